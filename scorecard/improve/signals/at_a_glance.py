"""Signals for the hook, which has no time for a history of any length. It reads only the latest events."""

from scorecard.improve.masked_events import masked_events
from scorecard.improve.signals.kinds import LOOKS_BACK, drift
from scorecard.improve.signals.standing import Advised, signals_of
from scorecard.improve.signals.timeline import Timeline
from scorecard.ledger.events import calls_of, start_of_latest
from scorecard.ledger.store import Ledger
from scorecard.workspace.root import Workspace

_MOST_EVENTS = 100_000


def drift_stands(ledger: Ledger, agent: str, tool: str, now: float) -> bool:
    calls = []
    for event in calls_of(ledger, agent, tool, _start(ledger, agent)):
        calls.append(event)
        if event.ok and event.moment <= now:
            break
    return bool(drift(Timeline(masked_events(reversed(calls))), tool, now))


def due_signals(workspace: Workspace, ledger: Ledger, agent: str, now: float) -> list[Advised]:
    """The agent's signals for which a change is recommended."""
    start = _start(ledger, agent)
    due = [each for each in signals_of(workspace, ledger, agent, now, after=start) if each.signal.recommend]
    # `gaming` compares counts, so a part of its earlier window would mislead it.
    return [each for each in due if each.signal.kind != "gaming" or start < now - LOOKS_BACK]


def _start(ledger: Ledger, agent: str) -> float:
    start = start_of_latest(ledger, agent, _MOST_EVENTS)
    return float("-inf") if start is None else start
