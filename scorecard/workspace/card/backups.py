"""Every write of a card goes through here: under a lock, from its latest bytes, with the old ones kept."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from scorecard.model.errors import UsageError
from scorecard.text import files
from scorecard.workspace.state import STATE, locked, state_folder

_KEPT = 50
# What `restore` replaced may hold a person's only copy of an edit, so it is never cleared away.
_BY_RESTORE = ".replaced"


def rewrite(root: Path, path: Path, change: Callable[[bytes], bytes]) -> bool:
    """Replace a card with `change` of it. Says whether that made a difference."""
    with locked(root, "cards"):
        files.sweep_temporaries([path])
        while True:
            old = files.read_input(path, files.relative(path, root))
            new = change(old)
            if new == old:
                return False
            _keep(root, path, old, ".yaml")
            # Editors do not take our lock, so look once more just before the swap.
            if path.read_bytes() == old:
                files.write_atomically(path, new)
                return True


def restore(root: Path, path: Path, writes: int = 1) -> Path | None:
    """Put back the card as it was before the tool's last writes. Returns where the replaced one is kept."""
    with locked(root, "cards"):
        kept = _backups(root, path)
        if not kept:
            raise UsageError(f"scorecard has never written {files.relative(path, root)}: there is nothing to restore")
        if writes > len(kept):
            raise UsageError(
                f"only {len(kept)} earlier versions of {files.relative(path, root)} are kept; lower --back"
            )
        wanted = kept[-writes].read_bytes()
        replaced = _keep(root, path, path.read_bytes(), _BY_RESTORE) if path.exists() else None
        files.write_atomically(path, wanted)
        return replaced


def _folder_name(root: Path, path: Path) -> str:
    name = files.relative(os.path.realpath(path), Path(os.path.realpath(root)))
    return f"{Path(name).stem[:40]}-{hashlib.sha256(os.fsencode(name)).hexdigest()[:8]}"


def _backups(root: Path, path: Path) -> list[Path]:
    return sorted((root / STATE / "backups" / _folder_name(root, path)).glob("[0-9]*"))


def _keep(root: Path, path: Path, content: bytes, suffix: str) -> Path:
    """Save a card's content as its newest backup, and clear the oldest away."""
    kept = _backups(root, path)
    number = int(kept[-1].stem) + 1 if kept else 1
    backup = state_folder(root, "backups", _folder_name(root, path)) / f"{number:09}{suffix}"
    files.write_atomically(backup, content, mode=0o600)
    for old in kept[:-_KEPT]:
        if old.suffix != _BY_RESTORE:
            old.unlink()
    return backup
