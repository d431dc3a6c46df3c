"""The layer that works anywhere: a copy, which bubblewrap mounts at the workspace's path, or which lies at its own."""

import os
import shutil
import stat
import tempfile
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import islice
from pathlib import Path

from scorecard.engine.sandbox.account import copy_rights
from scorecard.engine.sandbox.bubblewrap import Bubblewrap
from scorecard.engine.sandbox.inventory import Inventory
from scorecard.engine.sandbox.layer import Difference, Layer
from scorecard.engine.sandbox.surroundings import Mount
from scorecard.engine.scratch import remove_tree
from scorecard.model.errors import Fault
from scorecard.runner.pool import Runner
from scorecard.text.files import entries_of

Signature = tuple[int, int, int, int]
_MOST_MOUNTS = 100


class Copy(Layer):
    """It has every folder, and the files in `names`, taken from `source`: the workspace, or another copy of it."""

    def __init__(
        self,
        inventory: Inventory,
        names: Collection[str],
        source: Path,
        scratch: Path,
        bubblewrap: Bubblewrap | None,
        runner: Runner,
    ) -> None:
        super().__init__(inventory.root, bubblewrap.account if bubblewrap else None, hidden=())
        needed, free = sum(map(inventory.size_of, names)), shutil.disk_usage(scratch).free
        if needed > free:
            disk = scratch.parents[1]
            raise Fault(f"a copy needs {needed:,} B and {disk} has {free:,} free. Point TMPDIR at a larger disk.")
        holder = Path(tempfile.mkdtemp(dir=scratch))
        holder.chmod(0o755)
        self.base = self._edits = holder / (inventory.root.name or "workspace")
        self.root, self.outward = inventory.root if bubblewrap else self.base, inventory.outward
        self._inventory, self._source, self._bubblewrap, self._runner = inventory, source, bubblewrap, runner
        self._folders, self._outside_places = frozenset(inventory.folders), inventory.outside_places
        self._signatures: dict[str, Signature] = {}
        # The folders that hold nothing in the copy. While one keeps its signature, it need not be listed.
        self._empty: dict[str, Signature | None] = dict.fromkeys(
            self._folders - {name.rpartition("/")[0] for name in (*self._folders, *names, *inventory.links)}
        )
        self._fill(["", *inventory.folders], [*names, *inventory.links])

    def entered(self) -> AbstractContextManager[Runner]:
        if not self._bubblewrap:
            return nullcontext(self._runner)
        # What lies behind a link is shown at its own path too, so that it is one file under both names.
        places = {self._bubblewrap.mount_point: ""} | dict(islice(self._outside_places.items(), _MOST_MOUNTS))
        mounts = [Mount(real, ("--bind-try", str(self.base / name), real)) for real, name in places.items()]
        return self._bubblewrap.entered(self._runner, mounts, all_writable=True)

    def holds(self, name: str) -> str | None:
        place = self._inventory.place_of(os.path.realpath(self.workspace / name))
        return place.as_posix() if place else None

    def differences(self) -> list[Difference]:
        files, folders = self._scan(strictly=True)
        touched = {name for name in files.keys() | self._signatures if files.get(name) != self._signatures.get(name)}
        return [
            Difference(name, self._real(name), self.base / name if name in files or name in folders else None)
            for name in sorted(touched | (folders.keys() ^ self._folders))
        ]

    def _real(self, name: str) -> Path | None:
        if name in self._inventory.links:
            return self.workspace / name
        is_copied = name in self._signatures or name in self._folders
        return Path(os.path.realpath(self.workspace / name)) if is_copied else None

    def reset(self) -> None:
        files, folders = self._scan(strictly=False)
        # A folder that a command closed may hide anything, so it is made anew.
        spoilt = [name for name, is_open in folders.items() if name not in self._folders or not is_open]
        for name in spoilt + [name for name, signature in files.items() if signature != self._signatures.get(name)]:
            self.remove(name)
        changed = [name for name, signature in self._signatures.items() if files.get(name) != signature]
        self._fill(["", *(name for name in self._inventory.folders if not folders.get(name))], changed)

    def remove(self, name: str) -> None:
        remove_tree(self._place(name), self.account.launcher if self.account else "")

    def _vacate(self, name: str) -> None:
        self.remove(name)
        (self.base / name).parent.mkdir(parents=True, exist_ok=True)

    def _fill(self, folders: list[str], names: list[str]) -> None:
        # Paths are plain text here and in `_scan`: a `Path` for each would take as long as the system calls.
        for name in folders:
            target = f"{self.base}/{name}"
            with suppress(FileExistsError):
                os.mkdir(target)
            with suppress(OSError):
                copy_rights(self.account, real := os.stat(f"{self.workspace}/{name}"), target)
                if name in self._empty:
                    # With its real date, a change shows even within one tick of the file system's clock.
                    os.utime(target, ns=(real.st_atime_ns, real.st_mtime_ns))
                    self._empty[name] = _signature(os.lstat(target))
        for name in names:
            source, target = f"{self._source}/{name}", f"{self.base}/{name}"
            try:
                if name in self._inventory.links:
                    os.symlink(self._inventory.links[name], target)
                else:
                    shutil.copy2(source, target)
                    copy_rights(self.account, os.stat(source), target)
            except (FileNotFoundError, PermissionError):
                self._signatures.pop(name, None)  # gone meanwhile, or closed to us here as it is there
            else:
                self._signatures[name] = _signature(os.lstat(target))

    def _scan(self, strictly: bool) -> tuple[dict[str, Signature], dict[str, bool]]:
        """The files, and for each folder whether it can be read and written. `strictly`, an unread one is an error."""
        files, folders, pending = {}, {}, [""]
        while pending:
            prefix = pending.pop()
            path = f"{self.base}/{prefix}"
            for entry in list(os.scandir(path)) if strictly else entries_of(path):
                name = prefix + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    files[name] = _signature(entry.stat(follow_symlinks=False))
                    continue
                if not strictly and name in self._empty and self._empty[name] == _signature(os.lstat(entry.path)):
                    folders[name] = True
                    continue
                folders[name] = os.access(entry.path, os.R_OK | os.W_OK | os.X_OK)
                if folders[name] or strictly:
                    pending.append(f"{name}/")
        return files, folders


def _signature(status: os.stat_result) -> Signature:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, stat.S_IMODE(status.st_mode)
