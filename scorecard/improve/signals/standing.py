"""The signals that stand, each with its days and its advice."""

from bisect import insort
from heapq import merge
from operator import attrgetter

from msgspec import Struct

from scorecard.improve.masked_events import masked_events
from scorecard.improve.signals.answers import DAYS_BEFORE_ACTING, Answers, Standing
from scorecard.improve.signals.called import called_by
from scorecard.improve.signals.kinds import candidates
from scorecard.improve.signals.timeline import Timeline
from scorecard.ledger.events import agents_with_events, events_of
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.model.improve_rows import Signal
from scorecard.model.remarks import key_of
from scorecard.model.wording import counted
from scorecard.text.dates import DAY
from scorecard.text.masking.texts import mask
from scorecard.workspace.root import Workspace

_MOST_DAYS = 366


class Advised(Struct, frozen=True):
    signal: Signal
    # Its evidence, without the advice.
    grounds: str


def signals(workspace: Workspace, ledger: Ledger, now: float, draft: Draft | None = None) -> list[Signal]:
    """Every agent's signals. `draft` has the events that the run is about to add."""
    agents = {*agents_with_events(ledger), *(each.agent for each in (draft.events if draft else ()))}
    return [each.signal for agent in sorted(agents) for each in signals_of(workspace, ledger, agent, now, draft)]


def signals_of(
    workspace: Workspace,
    ledger: Ledger,
    agent: str,
    now: float,
    draft: Draft | None = None,
    after: float = float("-inf"),
) -> list[Advised]:
    found, timeline = [], _timeline(ledger, agent, draft or Draft(), after)
    tools = dict.fromkeys(map(mask, workspace.agent(agent).tools))
    for kind, rule, subjects in candidates(timeline, agent, tools):
        for subject in list(subjects):
            if evidence := rule(timeline, subject, now):
                # From the events themselves, so it does not depend on anyone having looked on those days.
                days = next(
                    (back for back in range(1, _MOST_DAYS) if not rule(timeline, subject, now - back * DAY)),
                    _MOST_DAYS,
                )
                found.append(Standing(kind, subject, days, evidence))
    answers = Answers(ledger, agent, timeline, found, now)
    return [Advised(_signal(agent, each, answers), each.grounds) for each in found]


def _timeline(ledger: Ledger, agent: str, draft: Draft, after: float) -> Timeline:
    by_time = attrgetter("moment")
    added = sorted((each for each in draft.events if each.agent == agent), key=by_time)
    timeline = Timeline(merge(masked_events(events_of(ledger, agent, after)), added, key=by_time))
    for called in called_by(ledger, agent, draft):
        for tool, time in called.items():
            insort(timeline.other_calls[tool], time)
    return timeline


def _signal(agent: str, standing: Standing, answers: Answers) -> Signal:
    key, days = key_of(standing.kind, agent, standing.subject), standing.days
    why_not = answers.to(standing) if days >= DAYS_BEFORE_ACTING else "too soon to act"
    advice = why_not or f"so a change is recommended, with `prompted_by: {key}`"
    evidence = f"{standing.grounds}. It has stood for {counted(days, 'day')}, {advice}"
    return Signal(standing.kind, agent, standing.subject, key, days, not why_not, evidence)
