"""The lessons' embeddings, in a file beside the ledger. All can be made again, so no trouble with it stops a recall."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from scorecard.ledger.records import digest_of
from scorecard.workspace.state import STATE, create_private

Embed = Callable[[Sequence[str]], list[bytes]]
# Each batch is saved, so an interrupted first recall keeps what it did.
_BATCH = 256


def vectors_of(root: Path, model: str, texts: Sequence[str], embed: Embed) -> list[bytes]:
    """One for each text. Only those that this model has not seen are embedded, and no text is stored."""
    path = root / STATE / "meaning.db"
    keys = {text: digest_of([model, text]) for text in texts}
    known = _read(path, set(keys.values()))
    missing = [text for text, key in keys.items() if key not in known]
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        new = dict(zip((keys[text] for text in batch), embed(batch), strict=True))
        with suppress(OSError, sqlite3.Error), closing(_opened(path)) as store, store:
            store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new.items())
        known |= new
    return [known[keys[text]] for text in texts]


def _opened(path: Path) -> sqlite3.Connection:
    create_private(path)
    return sqlite3.connect(path)


def _read(path: Path, keys: set[str]) -> dict[str, bytes]:
    try:
        with closing(_opened(path)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)")
            return {key: vector for key, vector in store.execute("SELECT key, vector FROM vectors") if key in keys}
    except (OSError, sqlite3.OperationalError):
        return {}  # read-only or busy
    except sqlite3.DatabaseError:
        with suppress(OSError):
            path.unlink()
            return _read(path, keys)
        return {}
