"""Reading entries: what runs recorded besides results."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from msgspec import Struct

from scorecard.ledger.records import Draft, Record, json_reader, to_json
from scorecard.ledger.store import Ledger
from scorecard.ledger.unreadable import unreadable
from scorecard.model.names import CriterionName
from scorecard.model.wording import encodable

Key = TypeVar("Key", str, CriterionName)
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

    def add(self, draft: Draft, key: str | CriterionName, record: Record) -> None:
        draft.log(self.kind, str(key), record)

    def all(self, ledger: Ledger, key: str | None = None, after_run: int = 0) -> list[Entry[Record]]:
        """Oldest first."""
        by_key, values = ("", []) if key is None else ("AND e.key = ?", [encodable(key)])
        where = f"e.kind = ? AND e.run > ? {by_key} ORDER BY e.id"
        return list(self._read(ledger, where, self.kind, after_run, *values))

    def last(self, ledger: Ledger, key: str | CriterionName) -> Entry[Record] | None:
        return self.latest_of(ledger, [str(key)]).get(str(key))

    def latest(self, ledger: Ledger) -> dict[str, Entry[Record]]:
        """The latest entry of each key."""
        return {entry.key: entry for entry in self.each_latest(ledger)}

    def each_latest(self, ledger: Ledger) -> Iterator[Entry[Record]]:
        where = "e.id IN (SELECT max(id) FROM entries WHERE kind = ? GROUP BY key) ORDER BY e.id"
        return self._read(ledger, where, self.kind)

    def latest_of(self, ledger: Ledger, keys: Iterable[Key]) -> dict[Key, Entry[Record]]:
        """The latest entry of each of these keys that has one."""
        asked = {encodable(str(key)): key for key in keys}
        ids = "SELECT (SELECT max(id) FROM entries WHERE kind = ? AND key = j.value) FROM json_each(?) j"
        entries = self._read(ledger, f"e.id IN ({ids}) ORDER BY e.id", self.kind, to_json(list(asked)))
        return {asked[entry.key]: entry for entry in entries}

    def _read(self, ledger: Ledger, where: str, *values: object) -> Iterator[Entry[Record]]:
        decode = json_reader(self._shape)
        for number, run, time, user, key, body in ledger.rows(f"{_SELECT} WHERE {where}", *values):
            try:
                yield Entry(number, run, time, user, key, decode(body))
            except ValueError as error:
                raise unreadable(ledger, f"entry {number}", error) from None
