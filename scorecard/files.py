"""Reading within a limit, writing atomically, and the folder of state."""

import hashlib
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from scorecard.errors import Fault, InvalidFile, Problem

STATE = ".scorecard"
SIZE_LIMIT = 50_000_000
_LOCK_PATIENCE = 600
_BLOCK = 1 << 16
_OTHER_ENCODINGS = ["utf_16", "utf_32", "gb18030", "cp1252"]


def read_input(path: Path, name: str) -> bytes:
    """A file that a person or an agent wrote; `name` is what messages call it."""
    try:
        with path.open("rb") as file:
            return _read_limited(file, name)
    except OSError as error:
        problem = Problem(name, 1, f"cannot be read ({error.strerror}); check the path and its permissions")
        raise InvalidFile([problem]) from None


def read_argument(argument: str) -> tuple[bytes, str]:
    """The content and the name of a file on the command line, where `-` is standard input."""
    if argument == "-":
        return _read_limited(sys.stdin.buffer, "<stdin>"), "<stdin>"
    return read_input(Path(argument), argument), argument


def _read_limited(file: BinaryIO, name: str) -> bytes:
    content = file.read(SIZE_LIMIT)
    if len(content) == SIZE_LIMIT:
        raise InvalidFile([Problem(name, 1, f"reaches the limit of {SIZE_LIMIT // 10**6} MB; split it")])
    return content


def sha256_of(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def relative(path: str | Path, root: Path) -> str:
    """A path as messages and the ledger spell it: from the workspace where it lies inside."""
    absolute, inside = os.path.abspath(path), os.path.join(root, "")
    return (absolute.removeprefix(inside) if absolute != str(root) else ".").replace(os.sep, "/")


def write_atomically(path: Path, content: bytes | Path, mode: int | None = None) -> None:
    """Readers see the whole old file or the whole new one. A symlink, the mode and the owner survive."""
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


def state_folder(root: Path, *parts: str) -> Path:
    folder, ignore = root.joinpath(STATE, *parts), root / STATE / ".gitignore"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_bytes(b"*\n")
    except OSError as error:
        raise Fault(f"cannot keep the ledger and state in {folder} ({error.strerror}). {remedy(error)}") from None
    return folder


@contextmanager
def locked(root: Path, name: str, patience: float = _LOCK_PATIENCE) -> Iterator[None]:
    """Hold a workspace-wide lock, which the system frees if the process dies. Raises TimeoutError."""
    from filelock import FileLock

    with FileLock(state_folder(root) / f"{name}.lock", timeout=patience):
        yield


def _encoding_of(content: bytes) -> str:
    """As editors and spreadsheets save text, in the West and in China."""
    # Left to guess, the library takes a log of ticks, or one cut off in mid-character, for another code page.
    text = content.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    if text.count("\ufffd") * 4 <= beyond_ascii:
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_OTHER_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    return match.encoding if match else "utf-8-sig"


def decode(content: bytes) -> str:
    """A stray byte costs only itself."""
    return content.decode(_encoding_of(content), errors="replace")


def open_text(path: Path) -> TextIO:
    """For files of any size. The first block that is not ASCII tells the encoding."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b"")
        telling = next((block for block in blocks if not block.isascii()), b"")
    # In UTF-16 the line feed that ends the block has a second byte.
    return path.open(encoding=_encoding_of(telling + b"\0" * (b"\0" in telling and len(telling) % 2)), errors="replace")


def matching(root: Path, patterns: Sequence[str]) -> list[Path]:
    """The files that match any of these globs, where `**` spans folders."""
    # A file that is there is taken at its word, brackets and all.
    found = {pattern for pattern in patterns if os.path.isfile(os.path.join(root, pattern))}
    if globs := [pattern for pattern in patterns if pattern not in found]:
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.NODIR | glob.GLOBTILDE
        found.update(glob.glob(globs, root_dir=root, flags=flags))
    return [root / name for name in sorted(found)]


def matches(path: str, patterns: Sequence[str]) -> bool:
    """Whether a path ends in one of these globs."""
    from wcmatch import glob

    anywhere = [f"**/{pattern.removeprefix('./').rstrip('/')}{below}" for pattern in patterns for below in ("", "/**")]
    return bool(patterns) and glob.globmatch(
        path.lstrip("/"), anywhere, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB
    )


def folder_of_glob(pattern: str) -> str:
    """The folder before its first wildcard."""
    return os.path.dirname(pattern if os.path.exists(pattern) else re.split(r"[*?\[{]", pattern, maxsplit=1)[0]) or "."
