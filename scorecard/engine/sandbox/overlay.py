"""The layer that costs nothing to make: an overlay of the real workspace, with all that differs in an upper folder.

The marks in that folder are those of the kernel's Documentation/filesystems/overlayfs.rst.
"""

import os
import shlex
import stat
import tempfile
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from scorecard.engine.sandbox.account import copy_rights
from scorecard.engine.sandbox.bubblewrap import Bubblewrap
from scorecard.engine.sandbox.layer import Difference, Layer
from scorecard.engine.sandbox.surroundings import Mount
from scorecard.engine.scratch import remove_tree
from scorecard.runner.pool import Runner
from scorecard.text.files import entries_of


class Overlay(Layer):
    def __init__(
        self, workspace: Path, hidden: Collection[str], scratch: Path, bubblewrap: Bubblewrap, runner: Runner
    ) -> None:
        super().__init__(workspace, bubblewrap.account, hidden)
        self.root = self.base = workspace
        self._bubblewrap, self._runner = bubblewrap, runner
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._folder.chmod(0o777)
        self._edits, self._work = self._folder / "edits", self._folder / "work"
        # The kernel writes to the upper folder as whoever mounted it, so a foreign account makes its own of the edits.
        self._upper = self._folder / "upper" if bubblewrap.account.is_foreign else self._edits
        self.reset()

    def entered(self) -> AbstractContextManager[Runner]:
        edits, upper, work = (shlex.quote(str(each)) for each in (self._edits, self._upper, self._work))
        prelude = f"mkdir -p {work} && {{ [ -d {upper} ] || cp -a {edits} {upper}; }}"
        path = self._bubblewrap.mount_point
        mount = Mount(path, ("--overlay-src", path, "--overlay", str(self._upper), str(self._work), path))
        return self._bubblewrap.entered(self._runner, [mount], prelude)

    def reset(self) -> None:
        for folder in (self._edits, self._upper, self._work):
            remove_tree(folder, self._bubblewrap.account.launcher)
        self._edits.mkdir()
        copy_rights(self.account, os.stat(self.workspace), self._edits)
        for name in self.hidden:
            self.remove(name)

    def holds(self, name: str) -> str | None:
        real, root = Path(os.path.realpath(self.workspace / name)), self._bubblewrap.mount_point
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else None

    def remove(self, name: str) -> None:
        self._vacate(name)
        os.mknod(self._edits / name, stat.S_IFCHR, 0)

    def _vacate(self, name: str) -> None:
        path = self._place(name)
        for parent in reversed(Path(name).parents[:-1]):
            if not os.path.lexists(self._edits / parent):
                (self._edits / parent).mkdir()
                with suppress(OSError):
                    copy_rights(self.account, os.stat(self.workspace / parent), self._edits / parent)
        remove_tree(path)

    def differences(self) -> list[Difference]:
        found = self._compare("", has_real_folder=True, is_opaque=False)
        return [each for each in found if each.name not in self.hidden]

    def _compare(self, prefix: str, has_real_folder: bool, is_opaque: bool) -> Iterator[Difference]:
        """An opaque folder was removed and made anew, so nothing real shows through it or its subfolders."""
        with os.scandir(self._upper / prefix) as scan:
            entries = list(scan)
        for entry in entries:
            name, real = prefix + entry.name, self.workspace / prefix / entry.name
            if name in self.hidden:
                continue
            is_there = has_real_folder and os.path.lexists(real)
            is_folder = is_there and real.is_dir() and not real.is_symlink()
            status = entry.stat(follow_symlinks=False)
            is_whiteout = stat.S_ISCHR(status.st_mode) and not status.st_rdev
            yield Difference(name, real if is_there else None, None if is_whiteout else Path(entry.path))
            if stat.S_ISDIR(status.st_mode):
                yield from self._compare(f"{name}/", is_folder, is_opaque or _is_opaque(entry.path))
            elif is_folder:
                yield from self._gone(f"{name}/", but=())
        if has_real_folder and is_opaque:
            yield from self._gone(prefix, but={entry.name for entry in entries})

    def _gone(self, prefix: str, but: Collection[str]) -> Iterator[Difference]:
        for entry in entries_of(self.workspace / prefix):
            if entry.name not in but:
                yield Difference(prefix + entry.name, Path(entry.path), None)
                if entry.is_dir(follow_symlinks=False):
                    yield from self._gone(f"{prefix}{entry.name}/", but=())


def _is_opaque(folder: str) -> bool:
    # bubblewrap mounts with `userxattr`.
    return "user.overlay.opaque" in os.listxattr(folder) and os.getxattr(folder, "user.overlay.opaque") == b"y"
