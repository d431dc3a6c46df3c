"""When the files that a check may depend on last changed, by their times on disk. This needs no transcript."""

import os
import stat
from bisect import bisect_right
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from scorecard.oversight.claims.listing import Listing
from scorecard.oversight.statements.work.changes import language_of
from scorecard.runner.git import repository_around

_PROSE = (".md", ".markdown", ".rst", ".adoc")
_LOGS = (".log", ".jsonl", ".pyc")
_CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".cache", ".gradle"})
# A folder's time and that of the entry which changed it differ by less.
_TICK = 0.02


class Modified(Struct, frozen=True, order=True, gc=False):
    time: float
    path: str

    @property
    def is_code(self) -> bool:
        return language_of(self.path) is not None


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE)


class Disk:
    """The files under `roots`, less those in `left_out`, logs, caches and what git ignores."""

    def __init__(self, roots: Collection[str], left_out: Collection[str]) -> None:
        self._roots, self._left_out = roots, set(left_out)

    def modified_after(self, moment: float) -> list[Modified]:
        """Oldest first. A file shows only its last change."""
        return self._all[bisect_right(self._all, moment, key=lambda each: each.time) :]

    def code_modified(self, start: float, end: float) -> list[str]:
        return [each.path for each in self.modified_after(start) if each.time <= end and each.is_code]

    @cached_property
    def _all(self) -> list[Modified]:
        skipped = self._left_out.union(*map(_ignored_by_git, self._roots))
        listing = Listing(self._roots, set(), lambda folder: folder in skipped or os.path.basename(folder) in _CACHES)
        return sorted(each for folder, names in listing.folders for each in _changes_in(folder, names, skipped))


def modified(path: Path, follow_links: bool = True) -> float:
    """0 for what is not there."""
    try:
        return os.stat(path, follow_symlinks=follow_links).st_mtime
    except OSError:
        return 0.0


def _ignored_by_git(root: str) -> set[str]:
    git = repository_around(Path(root)) if os.path.isdir(root) else None
    listed = git.output("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") if git else b""
    return {f"{root.rstrip('/')}/{name.rstrip('/')}" for name in os.fsdecode(listed).split("\0")[:-1]}


def _changes_in(folder: str, names: list[str], skipped: set[str]) -> Iterator[Modified]:
    last_arrival = 0.0
    for name in names:
        with suppress(OSError):
            status = os.stat(path := folder + name)
            last_arrival = max(last_arrival, status.st_ctime)
            if not (path in skipped or name.endswith(_LOGS) or stat.S_ISDIR(status.st_mode)):
                yield Modified(status.st_mtime, path)
    with suppress(OSError):
        # A deleted file leaves no other trace than a change of its folder which no entry explains.
        if (modified := os.stat(folder).st_mtime) > last_arrival + _TICK:
            yield Modified(modified, folder)
