"""Reading entries: what runs recorded besides results."""

from collections.abc import Iterable, Iterator
from typing import Generic

from msgspec import Struct

from scorecard.ledger.records import Draft, Record, json_reader, to_json
from scorecard.ledger.store import Ledger
from scorecard.model.wording import encodable

_SELECT = "SELECT e.id, e.run, r.time, r.user, e.key, e.body FROM entries e JOIN runs r ON r.id = e.run"


class Entry(Struct, Generic[Record], frozen=True):
    id: int
    run: int
    time: float
    user: str
    key: str
    record: Record


class Book(Generic[Record]):
    """The entries of one kind, which all have one shape."""

    def __init__(self, kind: str, shape: type[Record]) -> None:
        self.kind, self._shape = kind, shape

    def add(self, draft: Draft, key: str, record: Record) -> None:
        draft.log(self.kind, key, record)

    def all(self, ledger: Ledger, key: str | None = None, after_run: int = 0) -> list[Entry[Record]]:
        """Oldest first."""
        by_key, values = ("", []) if key is None else ("AND e.key = ?", [encodable(key)])
        where = f"e.kind = ? AND e.run > ? {by_key} ORDER BY e.id"
        return list(self._read(ledger, where, self.kind, after_run, *values))

    def between(self, ledger: Ledger, first_key: str, last_key: str) -> list[Entry[Record]]:
        where = "e.kind = ? AND e.key BETWEEN ? AND ? ORDER BY e.id"
        return list(self._read(ledger, where, self.kind, first_key, last_key))

    def last(self, ledger: Ledger, key: str) -> Entry[Record] | None:
        return self.latest(ledger, [key]).get(key)

    def latest(self, ledger: Ledger, keys: Iterable[str] | None = None) -> dict[str, Entry[Record]]:
        """The latest entry of each key, or of each of these."""
        asked = {encodable(key): key for key in keys or ()}
        if keys is None:
            ids, values = "SELECT max(id) FROM entries WHERE kind = ? GROUP BY key", [self.kind]
        else:
            ids = "SELECT (SELECT max(id) FROM entries WHERE kind = ? AND key = j.value) FROM json_each(?) j"
            values = [self.kind, to_json(list(asked))]
        entries = self._read(ledger, f"e.id IN ({ids}) ORDER BY e.id", *values)
        return {asked.get(entry.key, entry.key): entry for entry in entries}

    def _read(self, ledger: Ledger, where: str, *values: object) -> Iterator[Entry[Record]]:
        decode = json_reader(self._shape)
        for number, run, time, user, key, body in ledger.rows(f"{_SELECT} WHERE {where}", *values):
            try:
                yield Entry(number, run, time, user, key, decode(body))
            except ValueError as error:
                raise ledger.damaged(f"entry {number}: {error}") from None
