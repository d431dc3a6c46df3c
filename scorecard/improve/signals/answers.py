"""Why a signal that has stood for days calls for no change. The briefing, the audit and the page all go by this."""

from bisect import bisect_right
from functools import cached_property

from msgspec import Struct

from scorecard.improve.change_record import CHANGES, IN_FORCE, Change
from scorecard.improve.signals.timeline import Timeline, between
from scorecard.ledger.entries import Entry
from scorecard.ledger.store import Ledger
from scorecard.model.improve_rows import SignalKind
from scorecard.model.remarks import key_of
from scorecard.text.dates import DAY, WEEK

# Acting sooner oscillates.
DAYS_BEFORE_ACTING = 3
_DAYS_OF_A_SUGGESTION = 30
_IN_A_ROW = 5
AWAITS = {"proposed": "its trial", "kept": "approval and `apply`"}


class Standing(Struct, frozen=True):
    """A signal, before any advice."""

    kind: SignalKind
    subject: str
    days: int
    grounds: str


class Answers:
    def __init__(self, ledger: Ledger, agent: str, timeline: Timeline, standing: list[Standing], now: float) -> None:
        self._ledger, self._agent, self._timeline, self._now = ledger, agent, timeline, now
        self._due = {(each.kind, each.subject) for each in standing if each.days >= DAYS_BEFORE_ACTING}

    def to(self, signal: Standing) -> str:
        """Why this signal calls for no change. Empty if it still does."""
        keys = {key_of(signal.kind, self._agent, signal.subject)}
        if signal.kind == "drift":
            keys.add(key_of("decline", self._agent, signal.subject))
        if signal.kind == "decline":
            tool = self._timeline.blamed[signal.subject][self._failures(signal.subject) - 1]
            if ("drift", tool) in self._due:
                return "and the `drift` of its tool is the same fault"
            if self._has_recovered(signal.subject):
                return "but the step works again"
            keys.add(key_of("drift", self._agent, tool))
        for entry in reversed(self._changes):
            if entry.record.proposal.prompted_by in keys and (answer := self._by_change(entry, signal)):
                return answer
        if signal.days > _DAYS_OF_A_SUGGESTION and self._is_unasked(signal):
            return "so it is taken to need no change"
        return ""

    @cached_property
    def _changes(self) -> list[Entry[Change]]:
        return list(CHANGES.latest(self._ledger).values())

    def _by_change(self, entry: Entry[Change], signal: Standing) -> str:
        """One that was left lying for a week is no answer, nor one that the events show not to have helped."""
        change = entry.record
        if change.state in AWAITS and entry.time > self._now - WEEK:
            return f"and the change {change.id} awaits {AWAITS[change.state]}"
        if change.state not in IN_FORCE:
            return ""
        applied = change.applied_at or entry.time
        if applied > self._now - DAYS_BEFORE_ACTING * DAY or not self._has_recurred(signal, applied):
            return f"and the change {change.id} was applied for it"
        return ""

    def _has_recurred(self, signal: Standing, since: float) -> bool:
        timeline = self._timeline
        times = {
            "drift": timeline.calls,
            "decline": timeline.step_failures,
            "costlier": timeline.steps,
            "surprise": timeline.surprises,
            "gap": timeline.needs,
        }.get(signal.kind)
        # A skill that was made goes on calling its tools in their order.
        return signal.kind != "skill" if times is None else between(times[signal.subject], since, self._now) > 0

    def _failures(self, step: str) -> int:
        return bisect_right(self._timeline.step_failures[step], self._now)

    def _has_recovered(self, step: str) -> bool:
        """After failures among successes that takes a run of successes. After an outage, one is enough."""
        successes, failures = self._timeline.step_successes[step], self._timeline.step_failures[step]
        count = self._failures(step)
        since = between(successes, failures[count - 1], self._now)
        was_out = count >= _IN_A_ROW and not between(successes, failures[count - _IN_A_ROW], failures[count - 1])
        return since >= (1 if was_out else _IN_A_ROW)

    def _is_unasked(self, signal: Standing) -> bool:
        """Nothing is broken, and only transcripts speak of it."""
        if signal.kind == "skill":
            return not self._timeline.sequences[signal.subject]
        return signal.kind == "unused" and not self._timeline.tasks
