"""Opening and migrating the ledger, and turning database errors into messages."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scorecard.ledger.schema import MIGRATIONS
from scorecard.model.errors import Fault
from scorecard.model.names import CriterionName
from scorecard.workspace.state import STATE, create_private, state_folder

_PATIENCE, _MOMENT = 120.0, 0.2

sqlite3.register_adapter(CriterionName, str)


class LacksModule(Fault):
    """This Python's SQLite was built without an extension, such as FTS5. The ledger is sound."""


class Ledger:
    """Opens on first use. Without `create`, a workspace that has no ledger reads as an empty one and stays so."""

    def __init__(self, root: Path, create: bool = False, migrations: Sequence[Sequence[str]] = MIGRATIONS) -> None:
        self.root = root
        self.path = root / STATE / "ledger.db"
        self._create, self._migrations = create, migrations
        self._connection: sqlite3.Connection | None = None
        self._is_optional = self._is_ignored = False
        self._patience = _PATIENCE

    @property
    def is_private(self) -> bool:
        """Whether there may be a ledger that this account cannot read."""
        try:
            self.path.stat()
        except OSError as error:
            return isinstance(error, PermissionError)
        return not os.access(self.path, os.R_OK)

    def make_optional(self, ignored: bool = False) -> None:
        """For a check that is sound without a ledger. One that is private or `ignored` reads as empty."""
        self._is_optional, self._is_ignored = True, ignored

    def make_impatient(self) -> None:
        """For a reader that someone is waiting for, and that can do without. It comes before the first use."""
        self._patience = _MOMENT

    def has_entries(self, kind: str) -> bool:
        return bool(self.first("SELECT 1 FROM entries WHERE kind = ?", kind))

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._explaining():
            cursor = self._connected().execute(query, values)
            while batch := cursor.fetchmany(256):
                yield from batch

    def first(self, query: str, *values: object) -> Any:
        with self._explaining():
            return self._connected().execute(query, values).fetchone()

    def change(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explaining():
            self._connected().executemany(statement, rows)

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """IMMEDIATE takes the write lock at once: one taken later fails without waiting if another run wrote."""
        with self._explaining(), _transaction(self._connected(), mode):
            yield

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = sqlite3.connect(self._address(), timeout=self._patience, isolation_level=None, uri=True)
            try:
                self._migrate(connection)
            except BaseException:
                connection.close()
                raise
            self._connection = connection
        return self._connection

    def _address(self) -> str:
        if self._is_ignored:
            return ":memory:"
        if self.is_private:
            if self._is_optional:
                return ":memory:"
            raise Fault(
                f"this account may not read the ledger {self.path}. Run as its owner, or share {self.path.parent} "
                "and its files with a group that this account is in."
            )
        if self._create:
            state_folder(self.root)
            # SQLite gives the -wal and -shm files the rights of this one.
            create_private(self.path)
        elif not os.path.exists(self.path):
            return ":memory:"
        elif not os.access(self.path.parent, os.W_OK) and not os.path.exists(f"{self.path}-wal"):
            # WAL needs to create files beside the ledger, even to read it.
            return f"{self.path.as_uri()}?immutable=1"
        return self.path.as_uri()

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) == len(self._migrations):
            return
        _switch_to_wal(connection)
        with _transaction(connection, "IMMEDIATE"):
            for migration in self._migrations[self._version(connection) :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _version(self, connection: sqlite3.Connection) -> int:
        query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        version, tables = connection.execute(query).fetchone()
        if version > len(self._migrations):
            raise Fault(
                f"the ledger {self.path} is from a newer version of scorecard (format {version}; this one reads up to "
                f"{len(self._migrations)}) and is left as it is. Upgrade scorecard."
            )
        if version < 1 and tables:
            raise self.damaged("it has tables but no format version")
        return int(version)

    def damaged(self, cause: object) -> Fault:
        return Fault(
            f"the ledger {self.path} is damaged ({cause}) and is left as it is. "
            "Restore it from a backup, or move it aside to start a new one."
        )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            if str(error).startswith("no such module"):
                cause = f"this Python's SQLite {sqlite3.sqlite_version} has {error}"
                raise LacksModule(f"{cause}. The ledger is sound: use a Python whose SQLite has it.") from None
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                fix = "The disk is full or failing: free some space and run again."
            elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
                fix = f"It is read-only for this account: give it permission to write to {self.path.parent}."
            elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                fix = f"Another program has held it for {self._patience:g} s: close that and run again."
            elif "json" in str(error) and sqlite3.sqlite_version_info < (3, 38):
                fix = (
                    f"This Python's SQLite {sqlite3.sqlite_version} has no JSON functions: use one with 3.38 or later."
                )
            elif not os.access(self.path.parent, os.W_OK):
                fix = "This account reads it without a lock, and a run may just have changed it: try again."
            else:
                raise self.damaged(error) from None
            raise Fault(f"cannot use the ledger {self.path} ({error}). {fix}") from None


@contextmanager
def _transaction(connection: sqlite3.Connection, mode: str) -> Iterator[None]:
    connection.execute(f"BEGIN {mode}")
    with connection:
        yield


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    """This one statement reports a busy database at once, whatever the timeout."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
