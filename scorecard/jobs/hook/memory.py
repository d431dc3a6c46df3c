"""What the hook keeps between its runs: digests and times, in the user's own folder of state."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from platformdirs import user_state_path

from scorecard.ledger.records import digest_of
from scorecard.text.dates import DAY
from scorecard.text.files import write_atomically

# The clients sweep their own transcripts after as long.
_LIFE = 30 * DAY


class Memory(Struct, omit_defaults=True):
    """Of one conversation."""

    # These two are from its start: the time, and a digest of each criterion's settings and ruler.
    began: float | None = None
    criteria: dict[str, str] | None = None
    # The last turn that was let through with nothing left to check.
    checked_turn: int | None = None
    # When a later one was let through. Its number is not known until the transcript is next read.
    checked_at: float | None = None
    # A criterion newly fails, and since this turn no message has either admitted it or reported finished work.
    pending_since: int | None = None
    # Digests of the tasks that ran in the background at the last stop, and of those taken for servers.
    background: set[str] = set()
    servers: set[str] = set()
    # The length of the turn's text that was last blocked.
    rejected: int = 0
    # The keys of what has blocked, has been admitted, or has been told to the user.
    settled: set[str] = set()
    # Those of what the last stop was blocked for.
    awaited: set[str] = set()


def _folder() -> Path:
    return user_state_path("scorecard", appauthor=False) / "conversations"


def _path(root: Path, conversation: str) -> Path:
    return _folder() / f"{digest_of((str(root), conversation))}.json"


def recall(root: Path, conversation: str) -> Memory:
    """To forget costs at most a second block for the same thing."""
    with suppress(OSError, ValueError):
        return msgspec.json.decode(_path(root, conversation).read_bytes(), type=Memory)
    return Memory()


def remember(root: Path, conversation: str, memory: Memory) -> None:
    path = _path(root, conversation)
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        _forget_old_ones()
    write_atomically(path, msgspec.json.encode(memory))


def _forget_old_ones() -> None:
    for path in _folder().glob("*.json"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _LIFE:
                path.unlink()
