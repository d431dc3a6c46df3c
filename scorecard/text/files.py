"""Reading within a limit, telling what a file is, and writing atomically."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from scorecard.model.errors import Fault, InvalidFile, Problem

STANDARD_INPUT = "<stdin>"
SIZE_LIMIT = 50_000_000
_BLOCK = 1 << 16
DATABASE_HEADER = b"SQLite format 3\0"
# A write-ahead log in either byte order, and a rollback journal with a transaction in it.
JOURNAL_HEADERS = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83", b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7")
_JOURNALS = ("-wal", "-journal")


def read_input(path: Path, name: str) -> bytes:
    """A file that a person or an agent wrote; `name` is what messages call it."""
    try:
        with path.open("rb") as file:
            return _read_limited(file, name)
    except OSError as error:
        fix = "correct the path" if isinstance(error, FileNotFoundError) else "check the path and its permissions"
        problem = Problem(name, 1, f"cannot be read ({error.strerror}); {fix}")
        raise InvalidFile([problem]) from None


def read_argument(argument: str) -> tuple[bytes, str]:
    """The content and the name of a file on the command line, where `-` is standard input."""
    if argument == "-":
        return _read_limited(sys.stdin.buffer, STANDARD_INPUT), STANDARD_INPUT
    return read_input(Path(argument), argument), argument


def _read_limited(file: BinaryIO, name: str) -> bytes:
    content = file.read(SIZE_LIMIT)
    if len(content) == SIZE_LIMIT:
        raise InvalidFile([Problem(name, 1, f"reaches the limit of {SIZE_LIMIT // 10**6} MB; split it")])
    return content


def sha256_of(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_if_readable(path: str | Path) -> str:
    """Empty for anything but a regular file that can be read."""
    with suppress(OSError):
        return sha256_of(path) if os.path.isfile(path) else ""
    return ""


def head_of(path: Path, length: int) -> bytes:
    """The first bytes of a regular file. Nothing for anything else, or for one that cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(length)
    return b""


def is_database(path: Path) -> bool:
    """Whether it is SQLite's. One that is new, encrypted or half written has no header, and only its journal tells."""
    length = len(DATABASE_HEADER)
    return head_of(path, length) == DATABASE_HEADER or any(
        head_of(Path(f"{path}{suffix}"), length).startswith(JOURNAL_HEADERS) for suffix in _JOURNALS
    )


def database_beside(path: Path) -> Path | None:
    """The real path of the database whose side file this would be, by its name."""
    stems = (str(path).removesuffix(suffix) for suffix in (*_JOURNALS, "-shm") if path.name.endswith(suffix))
    return next((Path(os.path.realpath(stem)) for stem in stems), None)


def identity(path: str | Path) -> tuple[int, int] | None:
    """What all the names of one file share, through symbolic and hard links alike. None where there is no file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def entries_of(folder: str | Path) -> list[os.DirEntry[str]]:
    """What a folder holds. Nothing for one that is gone, or closed to this account."""
    try:
        with os.scandir(folder) as scan:
            return list(scan)
    except (OSError, ValueError):
        return []


def relative(path: str | Path, root: Path) -> str:
    """A path as messages and the ledger spell it: from the workspace where it lies inside."""
    absolute, inside = os.path.abspath(path), os.path.join(root, "")
    return (absolute.removeprefix(inside) if absolute != str(root) else ".").replace(os.sep, "/")


def write_atomically(path: Path, content: bytes | Path, mode: int | None = None) -> None:
    """Write a file so that readers see all of the old or all of the new. A symlink, the mode and the owner survive."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:  # a device or a pipe, such as /dev/stdout, cannot be replaced
                _pour(content, file)
        else:
            _replace(Path(os.path.realpath(path)), content, mode)
    except OSError as error:
        raise Fault(f"cannot write {path} ({error.strerror}); it is unchanged. {remedy(error)}") from None


def _pour(content: bytes | Path, file: BinaryIO) -> None:
    if isinstance(content, bytes):
        file.write(content)
        return
    with content.open("rb") as source:
        file.writelines(iter(lambda: source.read(_BLOCK), b""))


def _replace(real: Path, content: bytes | Path, mode: int | None) -> None:
    old = real.stat() if real.exists() else None
    if mode is None and old:
        mode = stat.S_IMODE(old.st_mode)
    temporary = real.with_name(f"{_temporary_prefix(real)}{os.urandom(4).hex()}")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(temporary, flags, 0o666 if mode is None else 0o600), "wb") as file:
            _pour(content, file)
            file.flush()
            os.fsync(file.fileno())
        if old and hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(temporary, old.st_uid, old.st_gid)
        if mode is not None:
            temporary.chmod(mode)
        temporary.replace(real)
    finally:
        temporary.unlink(missing_ok=True)


def _temporary_prefix(real: Path) -> str:
    return f".{real.name[:60]}.scorecard-"


def sweep_temporaries(paths: Iterable[Path]) -> None:
    """Remove what killed writes of these files left behind. The caller holds the lock for writing them."""
    reals = [Path(os.path.realpath(path)) for path in paths]
    prefixes = set(map(_temporary_prefix, reals))
    for folder in {real.parent for real in reals}:
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.rpartition("-")[0] + "-" in prefixes:
                    (folder / name).unlink()


def remedy(error: OSError) -> str:
    import errno

    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "Free some disk space and run again."
    return "Make sure that the folder exists and that this account may write to it."
