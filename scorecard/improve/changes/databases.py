"""SQLite databases that a patch must leave alone for now.

A connection keeps writing to a file that was replaced under it, and a journal is played into whichever file has its
database's name. SQLite itself is never asked: to open a database may recover it, checkpoint it or make a journal.
"""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scorecard.improve.change_record import FileChange, Version
from scorecard.improve.changes.patch import store_of_changes
from scorecard.ledger.store import Ledger
from scorecard.model.wording import quote_for_sh
from scorecard.text import files
from scorecard.workspace.store import Store

# Each journal, with a statement that makes SQLite play it into the database.
_JOURNALS = {"-wal": "PRAGMA wal_checkpoint(TRUNCATE)", "-journal": "PRAGMA quick_check"}
_WAL_INDEX = "-shm"
_SIDE_FILES = (*_JOURNALS, _WAL_INDEX)


def obstacles(root: Path, patch: list[FileChange]) -> list[str]:
    """Why writing this patch now could damage a database, each with its fix."""
    if ledger := [each.path for each in patch if _is_part_of(root / each.path, Ledger(root).path)]:
        # Not even read: closing any descriptor of a file drops all the locks that this process holds on it.
        return [f"{name} is the ledger under another name; leave it out of the change" for name in ledger]
    databases, found = _databases(root, patch), []
    users = _users(databases) if databases else {}
    for database in databases:
        if database in users or any(map(_is_locked, _with_side_files(database))):
            user = users.get(database, "a process that holds a lock on it")
            found.append(f"the database {files.relative(database, root)} is in use by {user}; stop that and run again")
        else:
            found += _full_journals(root, database)
    return found


def lone_journals(root: Path, patch: list[FileChange]) -> list[str]:
    """An objection to each journal that the patch writes without its database: a journal fits only one state of it."""
    store, written = store_of_changes(root), {_real(root / each.path) for each in patch}
    return [
        f"it writes the journal {each.path} without its database; make its `run` close the database, and try it again"
        for each in patch
        if (database := files.database_beside(root / each.path))
        and database not in written
        and _kept_head(store, each.after).startswith(files.JOURNAL_HEADERS)
    ]


def idle_side_files(root: Path, patch: list[FileChange]) -> set[str]:
    """Paths of the patch that hold no data. They come and go whenever their database is opened, which is no edit."""
    beside = {each.path: database for each in patch if (database := files.database_beside(root / each.path))}
    databases = _databases(root, patch) if beside else []
    return {
        name
        for name, database in beside.items()
        if database in databases and (name.endswith(_WAL_INDEX) or not _size(root / name))
    }


def _databases(root: Path, patch: list[FileChange]) -> list[Path]:
    """The real path of each database that the patch replaces, removes or creates, or whose side files it touches."""
    store, found = store_of_changes(root), []
    for each in patch:
        path = _real(root / each.path)
        if files.is_database(path) or _kept_head(store, each.after) == files.DATABASE_HEADER:
            found.append(path)
        elif (database := files.database_beside(path)) and files.is_database(database):
            found.append(database)
    return list(dict.fromkeys(found))


def _with_side_files(database: Path) -> list[Path]:
    return [database, *(Path(f"{database}{suffix}") for suffix in _SIDE_FILES)]


def _is_part_of(path: Path, database: Path) -> bool:
    identity = files.identity(path)
    return identity is not None and identity in map(files.identity, _with_side_files(database))


def _full_journals(root: Path, database: Path) -> Iterator[str]:
    name = files.relative(database, root)
    for suffix, statement in _JOURNALS.items():
        journal = Path(f"{database}{suffix}")
        if not _size(journal):
            continue
        if not _size(database):
            fix = "its database is gone, and it would be played into the new one: move it away"
        elif set(_head(journal)[:8]) == {0}:
            fix = "it holds no transaction, as journal_mode=PERSIST leaves it: remove it"
        else:
            command = f"sqlite3 {quote_for_sh(str(database))} '{statement}'"
            fix = f"it may hold data, so do not remove it: let SQLite clear it with `{command}`"
        yield f"the database {name} has a journal that is not empty, {name}{suffix}; {fix}, and run again"


def _users(databases: list[Path]) -> dict[Path, str]:
    """A process that has each open. Outside WAL mode an idle connection holds no lock, and shows only here."""
    import psutil

    by_identity = {files.identity(path): database for database in databases for path in _with_side_files(database)}
    by_identity.pop(None, None)
    users = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # it has ended, or is another account's
            if sys.platform == "linux":
                # These lead to the file even from a container, where it has another path.
                opened = list(Path(f"/proc/{process.pid}/fd").iterdir())
            else:
                opened = [Path(each.path) for each in process.open_files()]
            for identity in by_identity.keys() & map(files.identity, opened):
                users[by_identity[identity]] = f"process {process.pid} ({process.name()})"
    return users


def _is_locked(path: Path) -> bool:
    """Whether another process, of any account, holds a lock on any part of it. This takes none."""
    if sys.platform == "win32" or not os.path.isfile(path):
        return False  # Windows itself refuses to replace a database that is open
    import fcntl

    # The lock's type comes first in Linux's `struct flock`, and after its start, length and pid in BSD's.
    layout = "h30x" if sys.platform == "linux" else "20xh10x"
    try:
        with path.open("rb") as file:
            answer = fcntl.fcntl(file, fcntl.F_GETLK, struct.pack(layout, fcntl.F_WRLCK))
    except OSError:
        return False  # a file system without locks
    return bool(struct.unpack(layout, answer)[0] != fcntl.F_UNLCK)


def _real(path: str | Path) -> Path:
    """The path behind any links, since SQLite keeps the side files there."""
    return Path(os.path.realpath(path))


def _size(path: Path) -> int:
    return path.stat().st_size if os.path.isfile(path) else 0


def _head(path: Path) -> bytes:
    return files.head_of(path, len(files.DATABASE_HEADER))


def _kept_head(store: Store, version: Version | None) -> bytes:
    return _head(store.get(version.content)) if version and version.kind == "file" else b""
