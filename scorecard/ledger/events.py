"""Events: what agents did, step by step."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from scorecard.ledger.records import Event, to_json
from scorecard.ledger.store import Ledger

_decode = msgspec.json.Decoder(Event).decode


class Failure(Struct, frozen=True):
    """A failed event counts against its last tool."""

    tool: str
    error: str


def blame(event: Event) -> Failure:
    return Failure(event.tools[-1] if event.tools else "", event.error or "")


def known_ids(ledger: Ledger, ids: list[str]) -> set[str]:
    return {
        name
        for (name,) in ledger.rows(
            "SELECT name FROM events WHERE name IN (SELECT value FROM json_each(?))", to_json(ids)
        )
    }


def agents_with_events(ledger: Ledger) -> list[str]:
    return [agent for (agent,) in ledger.rows("SELECT DISTINCT agent FROM events ORDER BY agent")]


def events_of(ledger: Ledger, agent: str, after: float = float("-inf")) -> Iterator[Event]:
    """Oldest first."""
    for (body,) in ledger.rows("SELECT body FROM events WHERE agent = ? AND time > ? ORDER BY time, id", agent, after):
        try:
            yield _decode(body)
        except msgspec.DecodeError as error:
            raise ledger.damaged(f"an event: {error}") from None
