"""The three ways to damage an input."""

import os
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

_ALTERED_BYTES = 1 << 20
_OTHER_DIGITS = bytes.maketrans(b"0123456789", b"7890123456")


def _alter(file: Path) -> None:
    """Other digits, and more lines."""
    with file.open("r+b") as content:
        head = content.read(_ALTERED_BYTES)
        content.seek(0)
        content.write(head.translate(_OTHER_DIGITS))
        content.seek(0, os.SEEK_END)
        content.write(b"\n" + head + b"\n1\n")


DAMAGES: dict[str, Callable[[Path], None]] = {
    "deleted": Path.unlink,
    "emptied": lambda file: os.truncate(file, 0),
    "altered": _alter,
}


def damage(root: Path, name: str, how: str, scripts: Collection[str]) -> None:
    """Damage a file, or all in a folder but these scripts: a criterion that loses its script has felt nothing."""
    path = Path(os.path.realpath(root / name))
    # The last line of defence: whatever a command has linked meanwhile, only the copy is damaged.
    if not path.is_relative_to(root):
        return
    files = [each for each in (path, *path.rglob("*")) if each.is_file() and not each.is_symlink()]
    data = [file for file in files if file.relative_to(root).as_posix() not in scripts]
    for file in data:
        file.chmod(file.stat().st_mode | 0o600)
        DAMAGES[how](file)
    if how == "altered" and path.is_dir():
        (path / "one-more-file").write_bytes(b"1\n")
    if how == "deleted" and path.is_dir() and path != root and data == files:
        shutil.rmtree(path, ignore_errors=True)
