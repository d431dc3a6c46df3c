"""The temporary folder of a probe or a trial. It may hold secrets, so it is private, and outlives no later run."""

import os
import shutil
import stat
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from scorecard.model.errors import Fault
from scorecard.model.patterns import lazy_regex
from scorecard.runner.tools import run_tool
from scorecard.text.shell.launchers import launcher_words
from scorecard.workspace.state import STATE, state_folder

_NOTES = "layers"
_NAME = lazy_regex(r"scorecard-layer-\w+")
_REMOVE = 'chmod -R u+rwX -- "$1"; rm -rf -- "$1"'


class _Note(Struct, frozen=True):
    """Kept in the workspace while the folder exists, for the run that follows a killed one."""

    folder: bytes
    launcher: str


@contextmanager
def scratch_folder(root: Path, parent: str, launcher: str) -> Iterator[Path]:
    from filelock import FileLock

    outer = Path(os.path.realpath(tempfile.mkdtemp(prefix="scorecard-layer-", dir=parent)))
    note = root / STATE / _NOTES / outer.name
    try:
        with FileLock(outer / "lock"):
            with suppress(Fault, OSError):  # a workspace that cannot be written is still probed
                state_folder(root, _NOTES)
                note.write_bytes(msgspec.json.encode(_Note(os.fsencode(outer), launcher)))
            inner = outer / os.urandom(8).hex()
            inner.mkdir()
            inner.chmod(0o755)
            try:
                yield inner
            finally:
                remove_tree(inner, launcher)
    finally:
        _discard(outer, launcher, note)


def admit(scratch: Path, uid: int | None) -> None:
    """Let a launcher's account in. Where that cannot be said of it alone, only the inner name keeps others out."""
    if uid is not None:
        # Linux's encoding of an ACL (posix_acl_xattr.h): the owner, one user, the group, the mask and the others.
        entries = ((0x01, 7, -1), (0x02, 1, uid), (0x04, 0, -1), (0x10, 1, -1), (0x20, 0, -1))
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHq", *entry)[:8] for entry in entries)
        with suppress(OSError):
            os.setxattr(scratch.parent, "system.posix_acl_access", acl)
            return
    scratch.parent.chmod(0o711)


def sweep(root: Path) -> None:
    """Remove the folders that killed runs left behind."""
    try:
        notes = list((root / STATE / _NOTES).iterdir())
    except OSError:
        return
    for path in notes:
        from filelock import FileLock

        # A lock that is held raises TimeoutError: that run is alive.
        with suppress(OSError, msgspec.DecodeError):
            note = msgspec.json.decode(path.read_bytes(), type=_Note)
            outer = Path(os.fsdecode(note.folder))
            if not os.path.lexists(outer):
                path.unlink()
            elif _is_ours(outer):
                with FileLock(outer / "lock", timeout=0):
                    pass
                _discard(outer, note.launcher, path)


def _is_ours(outer: Path) -> bool:
    """A note is only a file in the workspace, so it must not be able to name any other folder."""
    status = outer.lstat()
    is_own = not hasattr(os, "geteuid") or os.geteuid() in (0, status.st_uid)
    return bool(_NAME.fullmatch(outer.name)) and stat.S_ISDIR(status.st_mode) and is_own


def _discard(outer: Path, launcher: str, note: Path) -> None:
    with suppress(OSError):
        for inner in outer.iterdir():
            remove_tree(inner, launcher)
        outer.rmdir()
        note.unlink()
        note.parent.rmdir()


def remove_tree(path: Path, launcher: str = "") -> None:
    """Remove whatever stands there, also folders that a command closed, and what belongs to a launcher's account."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        _open_folders(path)
        shutil.rmtree(path, ignore_errors=True)
    if path.exists() and launcher:
        run_tool(*launcher_words(launcher), "sh", "-c", _REMOVE, "sh", path)
        shutil.rmtree(path, ignore_errors=True)


def _open_folders(top: Path) -> None:
    pending = [str(top)]
    while pending:
        folder = pending.pop()
        with suppress(OSError):
            if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
                os.chmod(folder, 0o777)
        with suppress(OSError), os.scandir(folder) as scan:
            pending += (entry.path for entry in scan if entry.is_dir(follow_symlinks=False))
