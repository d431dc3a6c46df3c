"""A workspace's folder of state, and the locks in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scorecard.errors import Fault
from scorecard.files import remedy

STATE = ".scorecard"
_LOCK_PATIENCE = 600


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
