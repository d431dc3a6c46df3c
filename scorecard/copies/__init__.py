"""The one way to copy a workspace. A copy shares no file with the real one, by hard link or symlink."""

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from scorecard.errors import Fault
from scorecard.state import STATE

Signature = tuple[int, int, int, int]


class Inventory(Struct):
    """What a workspace holds, by path from its root."""

    root: Path
    folders: list[str] = []
    sizes: dict[str, int] = {}
    # Links to other places in the workspace, each with its relative target.
    links: dict[str, str] = {}
    # Names that lead out of it. In a copy, the first for each place is a plain file or folder, and the rest are links.
    outward: set[str] = set()


def take_inventory(root: Path) -> Inventory:
    """What lies behind a link that leaves the workspace counts as the workspace's own, and is copied."""
    inventory, real_root = Inventory(root), Path(os.path.realpath(root))
    temporary, pending = Path(os.path.realpath(tempfile.gettempdir())), [("", real_root)]
    # Where the copy holds each real path. It holds each once, so a write shows under all of a file's names.
    placed = {str(real_root): "."}
    while pending:
        prefix, folder = pending.pop()
        for entry in _entries(folder):
            name, real = prefix + entry.name, entry.path
            if entry.is_symlink() or real in placed:
                real = os.path.realpath(real)
                if not Path(real).is_relative_to(real_root):
                    inventory.outward.add(name)
                if place := _place_of(Path(real), placed):
                    inventory.links[name] = os.path.relpath(root / place, root / prefix)
                    continue
                if any(each.is_relative_to(real) for each in (real_root, temporary, folder)):
                    continue  # it leads round to the workspace, the copy or itself
                placed[real] = name
            with suppress(OSError):
                if entry.is_dir() and name != STATE:
                    inventory.folders.append(name)
                    pending.append((f"{name}/", Path(real)))
                # A `.git` that is a file points at the real repository.
                elif entry.is_file() and entry.name != ".git":
                    inventory.sizes[name] = entry.stat().st_size
    return inventory


def _place_of(real: Path, placed: dict[str, str]) -> Path | None:
    holder = next((each for each in (real, *real.parents) if str(each) in placed), None)
    return holder and Path(placed[str(holder)], real.relative_to(holder))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            return list(scan)
    except OSError:
        return []


class Copy:
    def __init__(self, inventory: Inventory, root: Path, names: Collection[str]) -> None:
        self.root, self._inventory = root, inventory
        self._signatures: dict[str, Signature] = {}
        needed, free = sum(inventory.sizes[name] for name in names), shutil.disk_usage(root).free
        if needed > free:
            raise Fault(
                f"a copy needs {needed:,} B and {root.parent} has {free:,} free. Point TMPDIR at a larger disk."
            )
        self._fill([*names, *inventory.links])

    def changes(self) -> list[str]:
        """The paths that were touched, added or removed since the copy was made or reset."""
        now, folders = self._scan()
        touched = {name for name in now.keys() | self._signatures.keys() if now.get(name) != self._signatures.get(name)}
        return sorted(touched | folders.symmetric_difference(self._inventory.folders))

    def reset(self) -> None:
        now, folders = self._scan()
        for name in folders.difference(self._inventory.folders):
            shutil.rmtree(self.root / name, ignore_errors=True)
        for name in now:
            if now[name] != self._signatures.get(name):
                (self.root / name).unlink(missing_ok=True)
        self._fill([name for name, signature in self._signatures.items() if now.get(name) != signature])

    def _fill(self, names: Collection[str]) -> None:
        for folder in self._inventory.folders:
            (self.root / folder).mkdir(exist_ok=True)
            with suppress(OSError):
                (self.root / folder).chmod((self._inventory.root / folder).stat().st_mode | 0o700)
            _copy_owner(self._inventory.root / folder, self.root / folder)
        _copy_owner(self._inventory.root, self.root)
        for name in names:
            source, target = self._inventory.root / name, self.root / name
            try:
                if name in self._inventory.links:
                    target.symlink_to(self._inventory.links[name])
                else:
                    shutil.copy2(source, target)
                    _copy_owner(source, target)
            except (FileNotFoundError, PermissionError):
                self._signatures.pop(name, None)  # gone meanwhile, or closed to us here as it is there
            else:
                self._signatures[name] = _signature(target.lstat())

    def _scan(self) -> tuple[dict[str, Signature], set[str]]:
        found, folders, pending = {}, set(), [""]
        while pending:
            prefix = pending.pop()
            for entry in _entries(self.root / prefix):
                if not entry.is_dir(follow_symlinks=False):
                    found[prefix + entry.name] = _signature(entry.stat(follow_symlinks=False))
                else:
                    folders.add(prefix + entry.name)
                    pending.append(f"{prefix}{entry.name}/")
        return found, folders


def _signature(status: os.stat_result) -> Signature:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, stat.S_IMODE(status.st_mode)


def _copy_owner(source: Path, target: Path) -> None:
    """An agent behind a launcher has the same rights in the copy as in the workspace. Only root can arrange that."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        with suppress(OSError):
            status = source.stat()
            os.chown(target, status.st_uid, status.st_gid)
            target.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def copy_of(inventory: Inventory, names: Collection[str] | None = None) -> Iterator[Copy]:
    """A temporary copy with every folder, and these files or all."""
    with tempfile.TemporaryDirectory(prefix="scorecard-", ignore_cleanup_errors=True) as outer:
        # Another account can enter, as a launcher needs, but only if it is told the inner name.
        os.chmod(outer, 0o711)
        root = Path(os.path.realpath(outer), os.urandom(8).hex(), inventory.root.name or "workspace")
        root.mkdir(parents=True)
        yield Copy(inventory, root, inventory.sizes.keys() if names is None else names)
