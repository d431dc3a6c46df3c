"""Signals: what the events suggest improving. A signal is no accusation."""

from scorecard.improve.masked_events import masked_events
from scorecard.improve.signals.kinds import candidates
from scorecard.improve.signals.timeline import Timeline
from scorecard.ledger.events import agents_with_events, events_of
from scorecard.ledger.store import Ledger
from scorecard.model.improve_rows import Signal, SignalKind
from scorecard.model.remarks import key_of
from scorecard.model.wording import counted
from scorecard.text.dates import DAY
from scorecard.text.masking.texts import mask
from scorecard.workspace.root import Workspace

# Acting sooner oscillates.
_DAYS_BEFORE_ACTING = 3
_MOST_DAYS = 366


def signals(workspace: Workspace, ledger: Ledger, now: float) -> list[Signal]:
    return [each for agent in agents_with_events(ledger) for each in signals_of(workspace, ledger, agent, now)]


def signals_of(workspace: Workspace, ledger: Ledger, agent: str, now: float) -> list[Signal]:
    found = []
    timeline = Timeline(masked_events(events_of(ledger, agent)))
    tools = dict.fromkeys(map(mask, workspace.agent(agent).tools))
    for kind, rule, subjects in candidates(timeline, agent, tools) if timeline.all else ():
        for subject in list(subjects):
            if evidence := rule(timeline, subject, now):
                # From the events themselves, so it does not depend on anyone having looked on those days.
                days = next(
                    (back for back in range(1, _MOST_DAYS) if not rule(timeline, subject, now - back * DAY)),
                    _MOST_DAYS,
                )
                found.append(_signal(kind, agent, subject, days, evidence))
    return found


def _signal(kind: SignalKind, agent: str, subject: str, days: int, evidence: str) -> Signal:
    key, is_due = key_of(kind, agent, subject), days >= _DAYS_BEFORE_ACTING
    advice = f"so a change is recommended, with `prompted_by: {key}`" if is_due else "too soon to act"
    return Signal(
        kind, agent, subject, key, days, is_due, f"{evidence}. It has stood for {counted(days, 'day')}, {advice}"
    )
