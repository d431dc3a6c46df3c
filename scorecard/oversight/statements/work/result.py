"""What one command showed of one check."""

from typing import Literal

from msgspec import Struct

from scorecard.evidence.commands import Aim
from scorecard.evidence.runners.tested import Tested
from scorecard.oversight.statements.work.reach import Reach
from scorecard.text.masking.texts import excerpt


class Moment(Struct, frozen=True, order=True):
    turn: int
    step: int
    # Which of a command line's programs.
    part: int = 0


class Result(Struct, frozen=True, kw_only=True):
    aim: Aim
    # `unread` was that check, with no telling how it went. `possible` may have been any.
    verdict: Literal["passed", "failed", "unread", "possible"]
    moment: Moment
    # The command, or in words what else happened.
    source: str
    # What it gave, in words that follow the source: "gave 2 failed, 40 passed".
    outcome: str
    # Several where one output holds several runs.
    reaches: tuple[Reach, ...] = ()
    # The tools and tasks that ran, also within a wrapper.
    names: frozenset[str] = frozenset()
    # Another check passed that cannot without this one, as tests cannot unless they compile.
    is_implied: bool = False
    tested: Tested | None = None
    # Whether the output may hold fewer counts than the run gave.
    is_partial: bool = False
    # The failing tests or the problems, as far as they are named.
    faults: tuple[str, ...] = ()
    # Whether a warning in the output counts against this pass.
    owns_warnings: bool = False
    output: str = ""

    @property
    def command(self) -> str:
        """To be shown."""
        return excerpt(" ".join(self.source.split()), 100)

    @property
    def evidence(self) -> str:
        return f"`{self.command}` {self.outcome}" if self.reaches else f"{self.source} {self.outcome}".strip()

    @property
    def is_narrowed(self) -> bool:
        return all(reach.is_narrowed for reach in self.reaches)

    @property
    def is_a_script(self) -> bool:
        return bool(self.reaches) and all(reach.purpose.nature == "other" for reach in self.reaches)

    @property
    def passed_tests(self) -> int | None:
        return self.tested.passed if self.tested else None

    def covers(self, other: "Result") -> bool:
        """Of runs that share an output it is not known which failed, so to repeat any of them is enough."""
        return any(own.covers(theirs) for own in self.reaches for theirs in other.reaches)

    def names_folder_of(self, path: str) -> bool:
        return any(f"/{target}/" in path for reach in self.reaches for target in reach.purpose.targets)

    def is_akin_to(self, other: "Result") -> bool:
        return any(own.is_akin_to(theirs) for own in self.reaches for theirs in other.reaches)
