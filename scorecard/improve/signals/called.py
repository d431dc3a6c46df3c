"""When each tool was last called, for the calls that leave no event."""

from scorecard.ledger.entries import Book
from scorecard.ledger.records import Draft, json_reader
from scorecard.ledger.store import Ledger

# Keyed by agent: when each tool was last called, among the calls of one audit that left no event for it.
CALLED = Book("called", dict[str, int])


def called_by(ledger: Ledger, agent: str, draft: Draft) -> list[dict[str, int]]:
    drafted = (body for kind, key, body in draft.entries if (kind, key) == (CALLED.kind, agent))
    return [*(entry.record for entry in CALLED.all(ledger, agent)), *map(json_reader(dict[str, int]), drafted)]
