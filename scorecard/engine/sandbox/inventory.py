"""What a copy of a workspace has to hold so that it shares no file with the real one, by hard link or symlink."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

from scorecard.text.files import entries_of


class Inventory:
    """Names are paths from the workspace. What lies behind a link that leaves it counts as its own, and is copied.

    Under bubblewrap (`confined`) the copy stands at the real path and a way out is harmless. So links inside keep
    their text, and what is no data stays as it is: a link to a program or to a folder above, and a `.git` file.
    """

    def __init__(self, root: Path, hidden: Collection[str], scratch: Path, confined: bool) -> None:
        self.root, self._real_root = root, Path(os.path.realpath(root))
        self._hidden, self._scratch, self._confined = hidden, scratch, confined
        self.folders: list[str] = []
        # The files of each folder. The workspace itself is "".
        self.files_in: dict[str, list[str]] = {}
        # Each link of the copy, with its target there.
        self.links: dict[str, str] = {}
        # Names that lead out. In a copy, the first for each place is a plain file or folder, and the rest are links.
        self.outward: set[str] = set()
        # Where the copy holds each real path. It holds each once, so a write shows under all of a file's names.
        self._placed = {str(self._real_root): "."}
        self._list()

    @cached_property
    def files(self) -> list[str]:
        return list(chain.from_iterable(self.files_in.values()))

    def size_of(self, name: str) -> int:
        """Asked only of the files that may be copied, since to ask it of all takes longer than to list them."""
        try:
            return os.stat(f"{self.root}/{name}").st_size
        except OSError:
            return 0

    def place_of(self, real: str) -> Path | None:
        """Where in the copy a real path stands, if it does."""
        path = Path(real)
        holder = next((each for each in (path, *path.parents) if str(each) in self._placed), None)
        return holder and Path(self._placed[str(holder)], path.relative_to(holder))

    @property
    def outside_places(self) -> dict[str, str]:
        """The outermost real paths outside that the copy holds, each with its name there."""
        outside = {real: name for real, name in self._placed.items() if name != "." and os.path.exists(real)}
        return {real: name for real, name in outside.items() if outside.keys().isdisjoint(map(str, Path(real).parents))}

    def _list(self) -> None:
        pending = [("", str(self._real_root))]
        while pending:
            prefix, folder = pending.pop()
            files = self.files_in[prefix[:-1]] = []
            for entry in entries_of(folder):
                name, real = prefix + entry.name, entry.path
                if name in self._hidden:
                    continue
                if entry.is_symlink() or real in self._placed:
                    real = os.path.realpath(real)
                    if not self._is_copied_through(name, real, folder):
                        continue
                try:
                    is_folder, is_file = entry.is_dir(), entry.is_file()
                except OSError:
                    continue
                if is_folder:
                    self.folders.append(name)
                    pending.append((f"{name}/", real))
                # A `.git` that is a file points at the real repository.
                elif is_file and (self._confined or entry.name != ".git"):
                    files.append(name)

    def _is_copied_through(self, name: str, real: str, folder: str) -> bool:
        """Settles what becomes of a link: whether the copy holds its content, a link, or nothing."""
        path = Path(folder, Path(name).name)
        if self._confined and self._points_inside(path):
            self.links[name] = os.readlink(path)
            return False
        if not Path(real).is_relative_to(self._real_root):
            self.outward.add(name)
        if place := self.place_of(real):
            relative = os.path.relpath(self.root / place, (self.root / name).parent)
            self.links[name] = str(self._real_root / place) if self._confined else relative
            return False
        leads_round = any(Path(each).is_relative_to(real) for each in (self._real_root, self._scratch, folder))
        if self._confined and (leads_round or not _is_data(real)):
            self.links[name] = real
            return False
        if not leads_round:
            self._placed[real] = name
        return not leads_round

    def _points_inside(self, link: Path) -> bool:
        if not link.is_relative_to(self._real_root) or not link.is_symlink():
            return False
        return Path(os.path.normpath(link.parent / os.readlink(link))).is_relative_to(self._real_root)


def _is_data(path: str) -> bool:
    """A compiled program finds its libraries from where it stands, so a copy of it might not start."""
    if not os.path.isfile(path):
        return os.path.isdir(path)
    with suppress(OSError), open(path, "rb") as file:
        return file.read(4) != b"\x7fELF"
    return False
