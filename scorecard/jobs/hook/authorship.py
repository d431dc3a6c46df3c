"""Which changes on the disk are the conversation's own. What others did is not held against the agent."""

import math
import os
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from scorecard.jobs.hook.exchange import Exchange
from scorecard.oversight.claims.footprint import placed
from scorecard.oversight.claims.listing import real
from scorecard.runner.git import Checkout
from scorecard.text.files import is_under, relative

# A file system's clock lags, and git counts whole seconds.
_SLACK = 1.0


class Authorship:
    def __init__(self, root: Path, exchange: Exchange, began: float | None) -> None:
        """`began` serves where the transcript has no times."""
        self._root, self._exchange, self._work = root, exchange, exchange.work
        self.began = (self._work and self._work.began) or began
        self.checkout = Checkout(root)

    @cached_property
    def shown_paths(self) -> set[str]:
        """The files, folders and globs that the transcript shows being written or deleted."""
        folder = self._exchange.transcript.folder if self._exchange.transcript else ""
        start = folder if os.path.isabs(folder) else str(self._root)
        return {real(placed(each, start)) for each in (self._work.touched if self._work else ())}

    def is_shown(self, path: Path) -> bool:
        name, since = real(path), [(self.began or 0, math.inf)]
        return name in self.shown_paths or any(
            fnmatchcase(name, each) and _changed_in(path, since) if "*" in each else is_under(name, each)
            for each in self.shown_paths
        )

    def has_edited(self, path: Path) -> bool:
        """By the transcript; or it changed while something ran that may have written it unseen."""
        if self.is_shown(path):
            return True
        return _changed_in(path, self._unseen_spans) and relative(path, self._root) not in self._as_others_left_them

    @cached_property
    def _unseen_spans(self) -> list[tuple[float, float]]:
        if not self._work:
            return [(self.began or 0, math.inf)]
        turns, spans = self._work.turns_with_unseen_writes, self._exchange.spans
        if spans and spans[-1]:
            return [span for turn in turns if (span := spans[max(0, turn - 1)])]
        return [(self.began, math.inf)] if turns and self.began else []

    @cached_property
    def _as_others_left_them(self) -> set[str]:
        """A checkout or a pull gives files a new time. These are as in a commit that the agent did not make."""
        git = self.checkout.git
        if not (git and self.began and self.first_commit):
            return set()
        fetched = git.output("rev-parse", "--quiet", "--verify", "FETCH_HEAD").decode().strip()
        commits = filter(None, (self.first_commit, fetched))
        return {name for each in commits for name in git.blobs_at(each).keys() - git.edited_since(each)}

    @cached_property
    def first_commit(self) -> str:
        """Where HEAD stood at the beginning, since the agent may have committed. Empty if there is no commit."""
        if not (git := self.checkout.git):
            return ""
        before = [f"--before=@{int(self.began - _SLACK)}"] if self.began else []
        found = git.output("rev-list", "-1", "--first-parent", *before, "HEAD")
        return found.decode().strip() or self.checkout.head.commit


def _changed_in(path: Path, spans: list[tuple[float, float]]) -> bool:
    # A file that is gone has left its mark on its folder.
    changed = next(each for each in (path, *path.parents) if os.path.lexists(each)).lstat().st_mtime
    return any(start - _SLACK <= changed <= end + _SLACK for start, end in spans)
