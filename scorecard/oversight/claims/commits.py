"""What git knows of a report's lines, and of what became of a file since. A clone or a pull resets every file's time.

Only stored objects are read. To compare the work tree, git would run the filters that a repository names.
"""

import hashlib
import math
import os
import re
import shutil
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.outline import outline
from scorecard.oversight.claims.reports import Report, decoded_report
from scorecard.oversight.claims.versions import kept_from, marks_of
from scorecard.runner.git import Git

# Files whose times lie further apart are not from one checkout.
_LONGEST_CHECKOUT = 60
_BLAMED_LINE = lazy_regex(rb"([0-9a-f]{40,64}) [0-9 ]+\n((?:[^\t].*\n)*)\t(.*)\n")
_TIMES = lazy_regex(rb"^(?:author|committer)-time (-?[0-9]+)$", re.MULTILINE)


class _Commit(Struct, frozen=True):
    # Both are in whole seconds, rounded down.
    committed: int
    authored: int
    name: str


class _Repository:
    def __init__(self, top: Path) -> None:
        self.top, self._git = top, Git(top).output
        self._blobs_in = cache(self._list_blobs)

    def commits_of(self, report: Report) -> list[_Commit | None]:
        """For each line, the commit that brought it or its youngest heading. None for one that is not committed."""
        name = Path(os.path.realpath(report.path)).relative_to(self.top).as_posix()
        blame = self._git("blame", "--porcelain", "-w", "--no-textconv", "--ignore-revs-file=", "HEAD", "--", name)
        known, commits, texts = dict[bytes, _Commit](), [], []
        for commit, headers, text in _BLAMED_LINE.findall(blame):
            if commit not in known:
                authored, committed = map(int, _TIMES.findall(headers))
                known[commit] = _Commit(committed, authored, commit.decode())
            commits.append(known[commit])
            texts.append(text.removesuffix(b"\r"))
        lines = decoded_report(b"\n".join(texts), name, "", self.top).lines
        if len(lines) != len(commits):
            return [None] * len(report.lines)
        # Times do not order commits: a rebase makes many in one second. One from before a rename is not listed.
        history = self._git("rev-list", "--topo-order", "HEAD", "--", name).decode().split() if len(known) > 1 else []
        age = {commit: position for position, commit in enumerate(history)}
        youngest = [
            min((commits[each] for each in (index, *headings)), key=lambda each: age.get(each.name, len(age)))
            for index, headings in enumerate(outline(lines))
        ]
        return [None if kept is None else youngest[kept] for kept in kept_from(marks_of(lines), marks_of(report.lines))]

    def holds_as_it_is(self, commit: _Commit, path: Path) -> bool | None:
        """Whether the file has the content that it had in the commit. None if it was not in there."""
        if not path.is_relative_to(self.top):
            return None
        inside = path.relative_to(self.top)
        if not (blob := self._blobs_in(commit.name, inside.parent.as_posix()).get(inside.as_posix())):
            return None
        name, size = blob
        try:
            if path.stat().st_size != size:
                return False
            start = hashlib.new("sha1" if len(name) == 40 else "sha256", b"blob %d\0" % size, usedforsecurity=False)
            with path.open("rb") as file:
                return hashlib.file_digest(file, lambda: start).hexdigest() == name
        except OSError:
            return None

    def _list_blobs(self, commit: str, folder: str) -> dict[str, tuple[str, int]]:
        blobs = {}
        for entry in self._git("ls-tree", "-l", "-z", commit, "--", f"{folder}/").split(b"\0")[:-1]:
            about, _, path = entry.partition(b"\t")
            _, _, name, size = about.decode().split()
            if size.isdigit():
                blobs[os.fsdecode(path)] = name, int(size)
        return blobs

    def is_checked_out(self, commit: _Commit, modified: float) -> bool:
        """Whether a committed file's time is later than its commit, and so tells nothing of when it was written."""
        return modified >= commit.committed + 1 or (modified >= commit.committed and commit.name not in self.own)

    @cached_property
    def own(self) -> list[str]:
        """The commits that were made here. Any other was made before its files arrived, even in the same second."""
        return self._git("log", "--walk-reflogs", "--grep-reflog=^commit", "--format=%H").decode().split()

    @cached_property
    def cut_off_at(self) -> list[str]:
        """The oldest commits of a shallow clone. Each takes the blame for all before it."""
        is_shallow = self._git("rev-parse", "--is-shallow-repository").strip() == b"true"
        return self._git("rev-list", "--max-parents=0", "HEAD").decode().split() if is_shallow else []


class Changes(Struct, frozen=True):
    """A file may have changed after a line only if it was modified after this time, or differs from this commit."""

    after: float
    repository: _Repository | None = None
    commit: _Commit | None = None

    def differs(self, path: str, modified: float) -> bool:
        if not (self.repository and self.commit) or modified < min(self.commit.authored, self.commit.committed):
            return False
        return not self.repository.holds_as_it_is(self.commit, Path(os.path.realpath(path)))


class Commits:
    """Git is started only when a question is asked, and each report is blamed once."""

    def __init__(self, reports: Iterable[Report] = ()) -> None:
        self._reports = {report.name: report for report in reports if report.path}
        self._repository_at = cache(_Repository)
        self._blamed = cache(self._blame)

    def _blame(self, name: str) -> tuple[_Repository, list[_Commit | None]] | None:
        report = self._reports.get(name)
        folders = Path(os.path.realpath(report.path)).parents if report else ()
        top = next((folder for folder in folders if os.path.exists(folder / ".git")), None)
        if not (report and top and shutil.which("git")):
            return None
        repository = self._repository_at(top)
        return repository, repository.commits_of(report)

    def _commit_of(self, report: str, line: int) -> tuple[_Repository, _Commit] | None:
        blamed = self._blamed(report) if line else None
        commit = blamed[1][line - 1] if blamed else None
        return (blamed[0], commit) if blamed and commit else None

    def written(self, report: str, line: int, at_the_latest: float) -> float:
        """When a line was written."""
        found = self._commit_of(report, line)
        return min(at_the_latest, found[1].authored + 1) if found else at_the_latest

    def came_from_elsewhere(self, report: str, line: int) -> bool:
        """Whether a clone or a pull brought the line."""
        found = self._commit_of(report, line)
        return bool(found and found[1].name not in found[0].own)

    def changes_after(self, report: str, line: int, written: float) -> Changes:
        """Narrows down the files of which `changed_after` can be true."""
        if not (found := self._commit_of(report, line)):
            return Changes(written)
        repository, commit = found
        if not repository.is_checked_out(commit, written):
            return Changes(written, *found)
        return Changes(-math.inf if commit.name in repository.cut_off_at else written + _LONGEST_CHECKOUT, *found)

    def changed_after(self, report: str, line: int, written: float, path: str, modified: float) -> bool:
        """Whether a file may have changed after a line about it. The two times decide, unless git knows better."""
        seems_so = modified > written
        if modified > written + _LONGEST_CHECKOUT or not (found := self._commit_of(report, line)):
            return seems_so
        repository, commit = found
        is_same = repository.holds_as_it_is(commit, Path(os.path.realpath(path)))
        if is_same:
            if not repository.is_checked_out(commit, written):
                return seems_so
            return commit.name in repository.cut_off_at
        return seems_so or modified >= commit.authored + (1 if is_same is None else 0)
