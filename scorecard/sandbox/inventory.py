"""What a copy of a workspace has to hold so that it shares no file with the real one, by hard link or symlink."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path


class Inventory:
    """Names are paths from the workspace. What lies behind a link that leaves it counts as its own, and is copied.

    Under bubblewrap (`confined`) a way out is harmless, so what is no data stays as it is: a link to a program or to a
    folder above, and the `.git` file of a worktree.
    """

    def __init__(self, root: Path, hidden: Collection[str], scratch: Path, confined: bool) -> None:
        self.root, self._real_root = root, Path(os.path.realpath(root))
        self._hidden, self._scratch, self._confined = hidden, scratch, confined
        self.folders: list[str] = []
        self.files: list[str] = []
        # Each link of the copy, with its target there.
        self.links: dict[str, str] = {}
        # Names that lead out. In a copy, the first for each place is a plain file or folder, and the rest are links.
        self.outward: set[str] = set()
        # Where the copy holds each real path. It holds each once, so a write shows under all of a file's names.
        self._placed = {str(self._real_root): "."}
        self._list()

    @cached_property
    def sizes(self) -> dict[str, int]:
        sizes = {}
        for name in self.files:
            with suppress(OSError):
                sizes[name] = os.stat(os.path.join(self.root, name)).st_size
        return sizes

    def place_of(self, real: str) -> Path | None:
        """Where in the copy a real path stands, if it does."""
        path = Path(real)
        holder = next((each for each in (path, *path.parents) if str(each) in self._placed), None)
        return holder and Path(self._placed[str(holder)], path.relative_to(holder))

    def _list(self) -> None:
        pending = [("", str(self._real_root))]
        while pending:
            prefix, folder = pending.pop()
            for entry in entries_of(folder):
                name, real = prefix + entry.name, entry.path
                if name in self._hidden:
                    continue
                if entry.is_symlink() or real in self._placed:
                    real = os.path.realpath(real)
                    if not self._is_copied_through(name, real, folder):
                        continue
                with suppress(OSError):
                    if entry.is_dir():
                        self.folders.append(name)
                        pending.append((f"{name}/", real))
                    # A `.git` that is a file points at the real repository.
                    elif entry.is_file() and (self._confined or entry.name != ".git"):
                        self.files.append(name)

    def _is_copied_through(self, name: str, real: str, folder: str) -> bool:
        """Settles what becomes of a link: whether the copy holds its content, a link, or nothing."""
        if not Path(real).is_relative_to(self._real_root):
            self.outward.add(name)
        if place := self.place_of(real):
            self.links[name] = os.path.relpath(self.root / place, (self.root / name).parent)
            return False
        leads_round = any(Path(each).is_relative_to(real) for each in (self._real_root, self._scratch, folder))
        is_data = os.path.isdir(real) or (os.path.isfile(real) and not os.access(real, os.X_OK))
        if self._confined and (leads_round or not is_data):
            self.links[name] = real
            return False
        if not leads_round:
            self._placed[real] = name
        return not leads_round


def entries_of(folder: str | Path) -> list[os.DirEntry[str]]:
    """None for a folder that is gone, or closed to this account."""
    try:
        with os.scandir(folder) as scan:
            return list(scan)
    except OSError:
        return []
