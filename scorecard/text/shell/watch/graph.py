"""Commands, pipes, variables and files are the points of one graph, whose edges lead where the data goes."""

import re
from typing import Literal

from msgspec import Struct

from scorecard.text.shell.watch.model import Errors, Ids
from scorecard.text.shell.watch.outputs import Output
from scorecard.text.shell.watch.statements import Command

_PIPEFAIL = re.compile(r"^[^#\n]*-[a-z]*o +pipefail", re.MULTILINE)
_JOB_IDS = re.compile(r"\$!|\$\{!\}|\bjobs\b|%[0-9%+]\s")
_EXPORTED_FUNCTIONS = re.compile(r"\b(?:export|declare|typeset) +-[a-z]*f|\bset +-[a-z]*a")


class Habits(Struct, frozen=True):
    """What a command and its scripts do anywhere."""

    uses_pipefail: bool
    uses_job_ids: bool
    exports_functions: bool


def habits_in(text: str) -> Habits:
    return Habits(*(bool(each.search(text)) for each in (_PIPEFAIL, _JOB_IDS, _EXPORTED_FUNCTIONS)))


class Point(Struct, eq=False):
    kind: Literal["point", "results", "errors", "nowhere", "pipe", "file"] = "point"
    path: str = ""
    is_appended: bool = False
    # Whether it is the pipe of a `$(…)`, which is read to its end.
    is_substitution: bool = False
    into: list["Point"] = []
    # The ids that are printed here.
    prints: Ids = frozenset()

    def reached_ids(self) -> Ids:
        ids: set[str] = set()
        seen, pending = {self}, [self]
        while pending:
            point = pending.pop()
            if point.prints is None:
                return None
            ids |= point.prints
            for each in point.into:
                if each not in seen:
                    seen.add(each)
                    pending.append(each)
        return frozenset(ids)


class Surroundings(Struct):
    out: Point
    errors: Point
    # Standard input, and the conditions under which this runs.
    source: Point
    is_handled: bool = False
    is_conditional: bool = False
    # Whether the command has a subshell to itself.
    is_alone: bool = False
    # Whether it runs only if what came before it failed.
    is_fallback: bool = False


class Visit(Struct, eq=False):
    """One way in which a command is run. That of a function has one for each call."""

    command: Command
    around: Surroundings
    point: Point
    # The files that its options name, which it may write.
    written: Point
    # Its words, with the program put in where a variable holds that.
    words: list[str]

    @property
    def streams(self) -> list[Point]:
        """Those of its two that lead on."""
        return [each for each in (self.around.out, self.around.errors) if each in self.point.into]

    @property
    def output(self) -> Point:
        """Its standard output; or its standard error, where only that feeds a number."""
        if self.around.errors not in self.point.into:
            return self.around.out
        return next((each for each in self.streams if each.reached_ids() != frozenset()), self.around.out)

    @property
    def errors(self) -> Errors:
        errors = self.around.errors
        if errors is self.output:
            return "merged" if errors is self.around.out else "instead"
        return "shown" if errors.kind == "errors" else "hushed" if errors.kind == "nowhere" else "elsewhere"


class Handover(Struct, eq=False):
    """A file, from the command that should write it to those that read it."""

    output: Output
    writers: list[Command]
    point: Point
    is_appended: bool = False
    # Each with the path by which it reads the file.
    readers: dict[Visit, str] = {}
