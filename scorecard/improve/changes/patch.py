"""A patch: what stands at its paths, and how it is put into a layer or written into the workspace."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from scorecard.engine.sandbox.layer import Layer
from scorecard.improve.change_record import FileChange, Version
from scorecard.text import files
from scorecard.workspace.store import Store


def store_of_changes(root: Path) -> Store:
    return Store(root, "changes", "Restore it, or propose the change again.")


def version_at(path: Path, follow: bool = False) -> Version | None:
    try:
        status = path.stat() if follow else path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(status.st_mode):
        return Version("link", os.readlink(path))
    if stat.S_ISREG(status.st_mode):
        return Version("file", files.sha256_of(path), stat.S_IMODE(status.st_mode))
    return Version("folder", mode=stat.S_IMODE(status.st_mode)) if stat.S_ISDIR(status.st_mode) else None


def reverse(patch: Iterable[FileChange]) -> list[FileChange]:
    return [FileChange(each.path, each.after, each.before) for each in patch]


def stands_at(root: Path, name: str, version: Version | None) -> bool:
    """Whether this version is at that path.

    In a copy, a link that leaves the workspace was a plain file or folder, and every other link was relative.
    """
    path = root / name
    found = version_at(path, follow=bool(version and version.kind != "link"))
    if not found or not version or found.kind != version.kind or version.kind == "file":
        return found == version
    return version.kind == "folder" or os.path.realpath(path) == os.path.realpath(path.parent / version.content)


def _from_the_top(patch: list[FileChange]) -> list[FileChange]:
    return sorted(patch, key=lambda each: each.path.split("/"))


def put_patch(store: Store, layer: Layer, patch: list[FileChange]) -> None:
    ordered = _from_the_top(patch)
    for each in reversed(ordered):
        if not each.after:
            layer.remove(each.path)
    for each in ordered:
        if each.after:
            layer.put(each.path, partial(_create, store, version=each.after))


def write_patch(store: Store, root: Path, patch: list[FileChange]) -> None:
    ordered = _from_the_top(patch)
    for each in reversed(ordered):
        path = root / each.path
        if each.before and not (each.after and each.after.kind == each.before.kind == "file"):
            if path.is_symlink() or not path.is_dir():
                path.unlink(missing_ok=True)
            else:
                with suppress(OSError):  # it stays if someone else has put something in it
                    path.rmdir()
    for each in ordered:
        if each.after:
            is_new = not os.path.lexists(root / each.path)
            _create(store, root / each.path, each.after)
            if is_new:
                _hand_to_folders_owner(root / each.path)


def _hand_to_folders_owner(path: Path) -> None:
    """Give a new path to the owner of its folder, or root would take from an agent the files that it moved."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(OSError):
            os.lchown(path, folder.st_uid, folder.st_gid)


def _create(store: Store, path: Path, version: Version) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if version.kind == "folder" and not path.is_dir():
        path.mkdir()
        path.chmod(version.mode | 0o700)
    elif version.kind == "link":
        path.symlink_to(version.content)
    elif version.kind == "file":
        files.write_atomically(path, store.get(version.content), version.mode)
