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
    found = ledger.rows("SELECT name FROM events WHERE name IN (SELECT value FROM json_each(?))", to_json(ids))
    # json_each may end a text at its first NUL.
    with_nul = {each for each in ids if "\0" in each and ledger.first("SELECT 1 FROM events WHERE name = ?", each)}
    return {name for (name,) in found} | with_nul


def agents_with_events(ledger: Ledger) -> list[str]:
    return [agent for (agent,) in ledger.rows("SELECT DISTINCT agent FROM events ORDER BY agent")]


def events_of(ledger: Ledger, agent: str, after: float = float("-inf")) -> Iterator[Event]:
    """Oldest first."""
    return _read(ledger, "SELECT body FROM events WHERE agent = ? AND time > ? ORDER BY time, id", agent, after)


def start_of_latest(ledger: Ledger, agent: str, count: int) -> float | None:
    """The time after which the agent has at most so many events. None if it has no more than that in all."""
    row = ledger.first("SELECT time FROM events WHERE agent = ? ORDER BY time DESC LIMIT 1 OFFSET ?", agent, count)
    return float(row[0]) if row else None


def calls_of(ledger: Ledger, agent: str, tool: str, after: float) -> Iterator[Event]:
    """The events that used this tool, newest first."""
    query = "SELECT body FROM events WHERE agent = ? AND time > ? AND instr(body, ?) ORDER BY time DESC, id DESC"
    return (each for each in _read(ledger, query, agent, after, to_json(tool)) if tool in (each.tools or ()))


def _read(ledger: Ledger, query: str, *values: object) -> Iterator[Event]:
    for (body,) in ledger.rows(query, *values):
        try:
            yield _decode(body)
        except msgspec.DecodeError as error:
            raise ledger.damaged(f"an event: {error}") from None
