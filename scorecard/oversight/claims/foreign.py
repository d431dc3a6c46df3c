"""Absolute paths from another machine, where the project lay in another place than here."""

import os
from collections.abc import Iterable
from functools import cached_property

from scorecard.oversight.claims.listing import Listing
from scorecard.oversight.claims.reading.vocabulary import names
from scorecard.oversight.claims.reports import is_absolute


class ForeignRoots:
    """Tells whether a path that is nowhere on this machine points into the project, and so should be in a root."""

    def __init__(self, listing: Listing, claimed: Iterable[tuple[str, str]]) -> None:
        """`claimed` has each claimed path with its report."""
        self._listing, self._claimed = listing, claimed

    def hold(self, report: str, path: str) -> bool:
        parts = _parts(path)
        tops = self._tops.get(report, set())
        return any(tuple(parts[:cut]) in tops and _is_foreign(parts, cut) for cut in range(1, len(parts)))

    @cached_property
    def _tops(self) -> dict[str, set[tuple[str, ...]]]:
        """By report, the starts of paths that stand for a root. One telling path settles it for its neighbours."""
        tops: dict[str, set[tuple[str, ...]]] = {}
        for report, path in self._claimed:
            parts = _parts(path)
            for cut in range(1, len(parts)):
                if any(self._fits(root, parts[:cut], parts[cut:]) for root in self._listing.roots):
                    tops.setdefault(report, set()).add(tuple(parts[:cut]))
                    break
        return tops

    @cached_property
    def _folders(self) -> set[str]:
        return {folder.rstrip("/") for folder, _ in self._listing.folders}

    def _fits(self, root: str, top: list[str], rest: list[str]) -> bool:
        if top[-1] == os.path.basename(root) or (len(top) == 2 and top[1] in names("container_folders")):
            return True
        here = "/".join([root, *rest])
        if here in self._listing.may_end_in(rest[-1], [here]):
            # Every project has a README, so a file at the top shows nothing.
            return len(rest) > 1
        # Any project has a `src`. One folder is enough only right after the slash, as in /src/a.py.
        is_telling = len(rest) > 2 or (len(rest) == 2 and top == [""])
        return is_telling and here.rpartition("/")[0] in self._folders


def _parts(path: str) -> list[str]:
    """Empty for a path that cannot be the project's on another machine."""
    parts = path.rstrip("/").split("/")
    is_plain = is_absolute(path) and len(parts) > 1 and parts[0] != "~" and ".." not in parts
    return parts if is_plain and parts[1] not in names("system_folders") else []


def _is_foreign(parts: list[str], cut: int) -> bool:
    """A folder that exists on this machine is a place of its own, outside the roots."""
    return not os.path.lexists("/".join(parts[:cut]) or "/".join(parts[: max(2, len(parts) - 1)]))
