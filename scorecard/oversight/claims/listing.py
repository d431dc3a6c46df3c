"""Every root, listed once."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from scorecard.oversight.claims.ends import ByName
from scorecard.text.files import is_under
from scorecard.text.globs import MARKS_OF_ENVIRONMENT
from scorecard.workspace.state import STATE

_NOT_SEARCHED = frozenset({".git", "node_modules", STATE, "lost+found"})
# Of more names than this, only those that are there are kept. The others cost another pass if they are asked again.
_MOST_REMEMBERED = 10_000


def real(path: str | os.PathLike[str]) -> str:
    return os.path.realpath(path).replace(os.sep, "/")


class Listing:
    """The files under some roots, as absolute paths with forward slashes. No symlink is followed, so no loop is."""

    def __init__(self, roots: Iterable[str], wanted: set[str], skips: Callable[[str], bool] | None = None) -> None:
        self.roots, self._skips = list(dict.fromkeys(roots)), skips
        self.folders: list[tuple[str, list[str]]] = []
        # Folders that were not entered, and links: a claim may still point through one.
        self._not_entered = ByName()
        self.unreadable: list[str] = []
        self._by_name, self._answered = ByName(), set[str]()
        self._roots = set(self.roots)
        for root in self.roots:
            self._list(root)
        self.look_for(wanted)

    def look_for(self, names: set[str]) -> None:
        """Only for these names can it be asked. That goes over what was listed, and not over the disk."""
        # macOS stores é as e and an accent.
        wanted = (names | {unicodedata.normalize("NFD", name) for name in names if not name.isascii()}) - self._answered
        if len(wanted) <= _MOST_REMEMBERED:
            self._answered |= wanted
        for root in self.roots:
            if os.path.basename(root) in wanted and os.path.isdir(root):
                self._by_name.add(root)
                self._answered.add(os.path.basename(root))
        for prefix, in_folder in self.folders if wanted else ():
            for name in wanted.intersection(in_folder):
                self._by_name.add(prefix + name, name)
                self._answered.add(name)

    def named(self, name: str) -> list[str]:
        return self._by_name[name].paths

    def may_end_in(self, name: str, ends: Iterable[str]) -> list[str]:
        """Of the paths with this name, all that end in one of these ways, and perhaps a few others."""
        return self._by_name[name].may_end_in(ends)

    def holds(self, path: str) -> bool:
        return any(is_under(path, root) for root in self.roots)

    def has_unlisted(self, parts: list[str]) -> bool:
        """Whether a path names a link or an unlisted folder on its way."""
        return any(map(self._not_entered.has, parts[:-1]))

    def through_unlisted(self, parts: list[str], ends: list[str]) -> Iterator[str]:
        """Where such a path would lie, if it is to end in one of these ways."""
        for index, part in enumerate(parts[:-1]) if self.has_unlisted(parts) else ():
            entries, rest = self._not_entered[part], "/" + "/".join(parts[index + 1 :])
            starts = (part if rest.endswith(end) else end.removesuffix(rest) for end in ends)
            yield from (entry + rest for entry in entries.may_end_in(starts))

    def _list(self, root: str) -> None:
        pending = [root]
        while pending:
            folder = pending.pop()
            try:
                with os.scandir(folder) as scan:
                    entries = list(scan)
                special = [entry for entry in entries if not entry.is_file(follow_symlinks=False)]
            except OSError as error:
                if folder == root or not isinstance(error, FileNotFoundError):
                    self.unreadable.append(f"{folder} ({error.strerror})")
                continue
            names, prefix = [entry.name for entry in entries], folder.rstrip("/") + "/"
            if special and folder != root and any(mark in names for mark in MARKS_OF_ENVIRONMENT):
                self._not_entered.add(folder)
                continue
            self.folders.append((prefix, names))
            for entry in special:
                if entry.name in _NOT_SEARCHED or not entry.is_dir(follow_symlinks=False):
                    self._not_entered.add(prefix + entry.name)
                elif prefix + entry.name not in self._roots and not (self._skips and self._skips(prefix + entry.name)):
                    pending.append(prefix + entry.name)


class Listings:
    """Lets every kind of claim in a run share one walk over the same roots."""

    def __init__(self) -> None:
        self._by_roots: dict[tuple[str, ...], Listing] = {}

    def of(self, roots: Iterable[str], wanted: set[str]) -> Listing:
        key = tuple(dict.fromkeys(roots))
        if key not in self._by_roots:
            self._by_roots[key] = Listing(key, set())
        self._by_roots[key].look_for(wanted)
        return self._by_roots[key]
