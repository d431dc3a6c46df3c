"""The three ways to damage an input."""

import os
import posixpath
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from scorecard.engine.sandbox.layer import Layer
from scorecard.text.files import entries_of

Damage = Literal["deleted", "emptied", "altered"]
DAMAGES: tuple[Damage, ...] = get_args(Damage)
_ALTERED_BYTES = 1 << 20
_OTHER_DIGITS = bytes.maketrans(b"0123456789", b"7890123456")


def damage(layer: Layer, held: str, how: Damage, scripts: Collection[str]) -> None:
    """Damage a file, or all in a folder but these scripts: to break for want of a script shows no use of data."""
    is_folder = (layer.base / held).is_dir()
    if how == "deleted" and is_folder and held != "." and not any(each.startswith(f"{held}/") for each in scripts):
        layer.remove(held)
        return
    for file in list(_files_in(layer, held)) if is_folder else [held]:
        if file in scripts or not (layer.base / file).is_file():
            continue
        if how == "deleted":
            layer.remove(file)
        elif os.access(layer.workspace / file, os.R_OK):
            with suppress(FileNotFoundError):
                layer.put(file, partial(_write_damaged, layer.workspace / file, how))
    if how == "altered" and is_folder:
        layer.put(posixpath.normpath(f"{held}/one-more-file"), lambda path: path.write_bytes(b"1\n"))


def _files_in(layer: Layer, folder: str) -> Iterator[str]:
    for entry in entries_of(layer.base / folder):
        name = posixpath.normpath(f"{folder}/{entry.name}")
        if entry.is_file(follow_symlinks=False):
            yield name
        elif entry.is_dir(follow_symlinks=False) and name not in layer.hidden:
            yield from _files_in(layer, name)


def _write_damaged(real: Path, how: Damage, target: Path) -> None:
    """An altered file has other digits, and more lines."""
    with target.open("xb") as damaged, real.open("rb") as content:
        if how == "altered":
            head = content.read(_ALTERED_BYTES)
            damaged.write(head.translate(_OTHER_DIGITS))
            shutil.copyfileobj(content, damaged)
            damaged.write(b"\n" + head + b"\n1\n")
    shutil.copymode(real, target)
