"""Finds paths by how they end. Thousands of files may share a name, as `run1/result.json` and its neighbours do."""

import unicodedata
from collections.abc import Iterable

# So few paths are quicker to look through than to sort by their folders.
_FEW = 8


class ByEnd:
    """Paths with one name. They are sorted by their folders, from the innermost, as far as the questions need."""

    __slots__ = ("_by_folder", "_shared_parts", "paths")

    def __init__(self, paths: list[str], shared_parts: int = 1) -> None:
        self.paths, self._shared_parts = paths, shared_parts
        self._by_folder: dict[str, ByEnd] = {}

    def may_end_in(self, ends: Iterable[str]) -> list[str]:
        """Every path whose last parts are those of one of these ends, and perhaps a few others."""
        if len(self.paths) <= _FEW:
            return self.paths
        return list(dict.fromkeys(path for end in ends for path in self._narrowed(_parts(end.lstrip("/")))))

    def _narrowed(self, parts: list[str]) -> list[str]:
        group = self
        for folder in reversed(parts[:-1]):
            if len(group.paths) <= _FEW:
                break
            group = group._in(folder)
        return group.paths

    def _in(self, folder: str) -> "ByEnd":
        depth = self._shared_parts + 1
        if not self._by_folder:
            for path in self.paths:
                parts = _parts(path)
                its_folder = parts[-depth] if len(parts) >= depth else ""
                self._by_folder.setdefault(its_folder, ByEnd([], depth)).paths.append(path)
        return self._by_folder.get(folder) or ByEnd([], depth)


class ByName:
    """Paths with any names."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        # Most names have one path, which then stands for itself.
        self._groups: dict[str, ByEnd | str] = {}
        for path in paths:
            self.add(path)

    def add(self, path: str, name: str = "") -> None:
        """Every path of a name is added before the first question about it. A `name` that is given is not copied."""
        name = unicodedata.normalize("NFC", name or path.rpartition("/")[2])
        group = self._groups.get(name)
        if isinstance(group, ByEnd):
            group.paths.append(path)
        else:
            self._groups[name] = path if group is None else ByEnd([group, path])

    def has(self, name: str) -> bool:
        return unicodedata.normalize("NFC", name) in self._groups

    def __getitem__(self, name: str) -> ByEnd:
        group = self._groups.get(unicodedata.normalize("NFC", name))
        return group if isinstance(group, ByEnd) else ByEnd([] if group is None else [group])


def _parts(path: str) -> list[str]:
    return unicodedata.normalize("NFC", path).split("/")
