"""Signals for the hook, which has no time for a long history. Past a bound, the last audit's word is taken."""

from scorecard.improve.masked_events import masked_events
from scorecard.improve.signals.kinds import drift
from scorecard.improve.signals.standing import signals_of
from scorecard.improve.signals.timeline import Timeline
from scorecard.ledger.entries import Book
from scorecard.ledger.events import agents_with_events, calls_of, start_of_latest
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.model.improve_rows import Signal
from scorecard.text.dates import WEEK
from scorecard.workspace.root import Workspace

_MOST_EVENTS = 5000
# Keyed by agent: what stood at an audit.
_AUDITED = Book("signals", list[Signal])


def drift_stands(ledger: Ledger, agent: str, tool: str, now: float) -> bool:
    start, calls = start_of_latest(ledger, agent, _MOST_EVENTS), []
    for event in calls_of(ledger, agent, tool, float("-inf") if start is None else start):
        calls.append(event)
        if event.ok and event.moment <= now:
            break
    else:
        if start is not None:
            return any((each.kind, each.subject) == ("drift", tool) for each in _audited(ledger, agent, now))
    return bool(drift(Timeline(masked_events(reversed(calls))), tool, now))


def due_signals(workspace: Workspace, ledger: Ledger, agent: str, now: float) -> list[Signal]:
    """The agent's signals that have stood long enough for a change to be recommended."""
    is_short = start_of_latest(ledger, agent, _MOST_EVENTS) is None
    standing = signals_of(workspace, ledger, agent, now) if is_short else _audited(ledger, agent, now)
    return [each for each in standing if each.recommend]


def record_signals(ledger: Ledger, draft: Draft, standing: list[Signal]) -> None:
    for agent in sorted({*agents_with_events(ledger), *(each.agent for each in standing)}):
        own, last = [each for each in standing if each.agent == agent], _AUDITED.last(ledger, agent)
        if own or (last and last.record):
            _AUDITED.add(draft, agent, own)


def _audited(ledger: Ledger, agent: str, now: float) -> list[Signal]:
    last = _AUDITED.last(ledger, agent)
    return last.record if last and last.time > now - WEEK else []
