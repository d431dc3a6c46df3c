"""The bytes that a change touched: keeping them, showing them and writing them."""

import difflib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from scorecard.engine.sandbox.layer import Layer
from scorecard.improve.changes.model import FileChange, Version
from scorecard.text import files
from scorecard.text.decoding import decode
from scorecard.text.masking.names import MASK
from scorecard.text.masking.texts import masked_lines
from scorecard.workspace.state import STATE
from scorecard.workspace.store import Store

# Side effects of running a command, which are neither measured nor applied.
_BY_PRODUCT = re.compile(rf"(?:^|/)(?:{re.escape(STATE)}|\.git|__pycache__|\.\w+_cache)(?:/|$)")
_LARGEST_DIFF = 1_000_000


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


def is_by_product(name: str) -> bool:
    return bool(_BY_PRODUCT.search(name))


def reverse(patch: Iterable[FileChange]) -> list[FileChange]:
    return [FileChange(each.path, each.after, each.before) for each in patch]


def stands_at(root: Path, name: str, version: Version | None) -> bool:
    """In a copy, a link that leaves the workspace was a plain file or folder, and every other link was relative."""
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
    """Otherwise root would take away from an agent the files that it moved."""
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


def diff_of(store: Store, patch: list[FileChange]) -> Iterator[str]:
    for each in patch:
        old, new = (_text(store, version) for version in (each.before, each.after))
        yield f"{each.path}: {_in_words(store, each.before)} becomes {_in_words(store, each.after)}"
        if old is not None and new is not None:
            yield from masked_diff(old, new)


def masked_diff(old: str, new: str) -> Iterator[str]:
    """The real lines are compared and the masked ones are shown, so a secret that changed is still a changed line."""
    shown_old, shown_new = masked_lines(old), masked_lines(new)
    for hunk in difflib.SequenceMatcher(None, old.splitlines(), new.splitlines()).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{_line_range(old_start, old_end)} +{_line_range(new_start, new_end)} @@"
        for kind, old_start, old_end, new_start, new_end in hunk:
            before, after = shown_old[old_start:old_end], shown_new[new_start:new_end]
            if kind == "equal":
                # Perhaps only one version shows that the line is secret.
                yield from (f" {one if one == other else MASK}" for one, other in zip(before, after, strict=True))
            else:
                yield from (f"-{line}" for line in before)
                yield from (f"+{line}" for line in after)


def _line_range(start: int, end: int) -> str:
    """As a unified diff spells it."""
    if end == start:
        return f"{start},0"
    return str(end) if end == start + 1 else f"{start + 1},{end - start}"


def _text(store: Store, version: Version | None) -> str | None:
    """None for a file that is no text, or too large to show."""
    if not version or version.kind != "file":
        return ""
    path = store.get(version.content)
    content = path.read_bytes() if path.stat().st_size <= _LARGEST_DIFF else b"\0"
    return None if b"\0" in content else decode(content)


def _in_words(store: Store, version: Version | None) -> str:
    if not version:
        return "nothing"
    if version.kind == "file":
        size = store.get(version.content).stat().st_size
        return f"file {version.content[:12]} ({size:,} B, mode {version.mode:o})"
    return f"a link to {version.content}" if version.kind == "link" else "a folder"
