"""How far one run of a check reaches, and whether another takes its place."""

import posixpath
import re
from itertools import takewhile

from msgspec import Struct

from scorecard.evidence.commands import Purpose
from scorecard.evidence.invocations import resolved
from scorecard.model.patterns import lazy_regex
from scorecard.text.files import is_under

# In a task's name these tell no suite or package from another.
_PLAIN_WORDS = lazy_regex(
    r"tests?|unit|run|ci|all|fix|checks?|lint|types?|typecheck|tsc|build|compile|format|fmt|cov|coverage|scripts?|sh"
    r"|verify|validate|strict|quiet|fast|clean|debug|release|assemble|package|install|prod|dev"
)
_ONLY_THE_FAILED = frozenset({"--lf", "--last-failed", "--onlyFailures", "--only-failures"})
_IN_A_BROWSER = ("playwright", "cypress")


class Reach(Struct, frozen=True):
    purpose: Purpose
    folder: str

    @property
    def suite(self) -> frozenset[str]:
        """What sets it apart from the ordinary run, as `e2e` does in `test:e2e`."""
        if self.purpose.nature == "task":
            words = re.findall(r"[a-z0-9]+", posixpath.basename(self.purpose.name).lower())
            return frozenset(word for word in words if not _PLAIN_WORDS.fullmatch(word))
        return frozenset({"e2e"} if self.purpose.name.startswith(_IN_A_BROWSER) else ())

    @property
    def is_narrowed(self) -> bool:
        return bool(self.purpose.targets)

    def is_akin_to(self, other: "Reach") -> bool:
        """Whether both may be runs of one suite, whichever parts of it."""
        languages = {self.purpose.language, other.purpose.language} - {""}
        is_nested = is_inside(self.folder, other.folder) or is_inside(other.folder, self.folder)
        return len(languages) < 2 and is_nested and self.suite == other.suite

    def covers(self, other: "Reach") -> bool:
        """Whether it checks all that the other did."""
        if not self.is_akin_to(other):
            return False
        if not other.is_narrowed:
            return not self.is_narrowed and is_inside(other.folder, self.folder)
        targets = [target for target in other.purpose.targets if target[:1] != "!"]
        # Beside a path, a name only narrows the run within that.
        paths = list(filter(_is_a_path, targets)) or targets
        return all(self._includes(target, other.folder) for target in paths) and (bool(paths) or not self._selects)

    @property
    def _selects(self) -> bool:
        return any(target[:1] != "!" for target in self.purpose.targets)

    def _includes(self, target: str, folder: str) -> bool:
        path = resolved(folder, target.partition("::")[0])
        if not self.is_narrowed:
            return is_inside(path, self.folder) or _stem(target) in self.folder
        is_like = holds if self.purpose.aims.isdisjoint({"tests", "general"}) else _is_like
        return any(
            each == target
            or is_inside(path, resolved(self.folder, each))
            or (_is_a_path(target) and is_like(each, target))
            for each in self.purpose.targets
        )

    def may_run(self, failing: str) -> bool:
        """Whether its targets name a failing test, its file or its package."""
        if not _ONLY_THE_FAILED.isdisjoint(self.purpose.targets):
            return True
        name = plain(failing)
        if any(each[:1] == "!" and plain(each) and plain(each) in name for each in self.purpose.targets):
            return False
        choices = (
            each for target in self.purpose.targets if target[:1] != "!" for each in re.split(r"\|| or ", target)
        )
        stems = [plain(_stem(target)) for target in choices]
        return any(stem in name for stem in stems if stem) if stems else plain(_stem(self.folder)) in name


def is_inside(path: str, folder: str) -> bool:
    """A folder that is not known, or not known in full, may hold anything."""
    if not folder or not path or folder == "." or (path[0] == "/") != (folder[0] == "/"):
        return True
    return is_under(path, folder)


def _is_a_path(target: str) -> bool:
    return "/" in target or "." in target


def _is_like(pattern: str, target: str) -> bool:
    """Runners take a glob, or any part of a path. The same file may be named from another folder."""
    return pattern.partition("*")[0] in target or target.endswith(posixpath.basename(pattern))


def holds(target: str, path: str) -> bool:
    """A checker takes whole names, up to a glob. Either path may start higher up than the other."""
    own, theirs = list(takewhile(frozenset("*{").isdisjoint, _parts(target))), _parts(path)
    is_within = any(theirs[at : at + len(own)] == own for at in range(len(theirs)))
    return is_within or any(own[at:] == theirs[: len(own) - at] for at in range(len(own)))


def _parts(path: str) -> list[str]:
    return [each for each in re.split(r"[/\\ ]", path.lower()) if each.strip(".")]


def _stem(target: str) -> str:
    return posixpath.basename(re.split("::|~", target)[-1]).partition(".")[0]


def plain(name: str) -> str:
    """Only its letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", name.lower())
