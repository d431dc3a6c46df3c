"""Which lessons still hold, and recalling them by their words."""

import time
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from msgspec import Struct

from scorecard.improve.change_record import IN_FORCE, all_changes
from scorecard.improve.lessons.model import LESSONS, Lesson
from scorecard.improve.lessons.states import State, names_in
from scorecard.improve.masked_events import masked_events
from scorecard.ledger.events import Failure, blame, events_of
from scorecard.ledger.search import search
from scorecard.ledger.store import Ledger
from scorecard.model.improve_rows import LessonRow
from scorecard.text.dates import format_time
from scorecard.workspace.config import Leases
from scorecard.workspace.root import open_root

_BATCH = 200


class _LaterEvents(Struct):
    """What an agent's events show from some time on: when each tool last worked, and each failure last came."""

    since: float
    successes: dict[str, float] = {}
    failures: dict[Failure, float] = {}


class Memory:
    """The ledger's lessons as they stand now."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._now = ledger, time.time()
        self._later_by_agent: dict[str, _LaterEvents] = {}

    @cached_property
    def _absorbed_at(self) -> dict[str, float]:
        in_force = (change for change in all_changes(self._ledger) if change.state in IN_FORCE)
        return {lesson: change.applications[-1] for change in in_force for lesson in change.proposal.absorbs}

    @cached_property
    def _leases(self) -> Leases:
        return open_root(self._ledger.root).config.lessons

    def _up_to_date(self, lesson: Lesson) -> Lesson:
        return lesson if lesson.leased_by_grammar else lesson.up_to_date(self._leases)

    def _later_events(self, agent: str, since: float) -> _LaterEvents:
        known = self._later_by_agent.get(agent)
        if not known or known.since > since:
            # Twice as far back as asked, so that many lessons do not each read the events again.
            known = self._later_by_agent[agent] = _LaterEvents(since - abs(self._now - since))
            for event in masked_events(events_of(self._ledger, agent, known.since)):
                if event.ok:
                    known.successes |= dict.fromkeys(event.tools or (), event.moment)
                else:
                    known.failures[blame(event)] = event.moment
        return known

    def why_not_recalled(self, lesson: Lesson) -> str:
        """Why a lesson no longer holds. Empty if it does."""
        lesson = self._up_to_date(lesson)
        if lesson.retired or lesson.expires <= self._now:
            return lesson.retired or "its lease ran out"
        if (state := lesson.state) and self._is_over(lesson, state):
            return f"its tool has {'failed' if state.is_recovery else 'succeeded'} since"
        absorbed = self._absorbed_at.get(lesson.id)
        return "an applied change has absorbed it" if absorbed and not self._has_recurred(lesson, absorbed) else ""

    def _is_over(self, lesson: Lesson, state: State) -> bool:
        """Whether its tool has since succeeded, for a fault, or failed, for a recovery."""
        later = self._later_events(lesson.agent, lesson.observed)
        failures = ((failure.tool, when) for failure, when in later.failures.items())
        return any(
            tool.casefold() == lesson.tool.casefold()
            if lesson.tool
            else frozenset() < names_in(tool) <= (state.subject or state.names)
            for tool, when in (failures if state.is_recovery else later.successes.items())
            if when > lesson.observed
        )

    def _has_recurred(self, lesson: Lesson, since: float) -> bool:
        later = [failure for failure, when in self._later_events(lesson.agent, since).failures.items() if when > since]
        if lesson.error:
            return Failure(lesson.tool, lesson.error) in later
        # A lesson that was added in words has no error of its own: it quotes one, or names the tool.
        return any(
            (each.error and each.error.casefold() in lesson.text.casefold()) or each.tool == lesson.tool != ""
            for each in later
        )

    def row(self, lesson: Lesson) -> LessonRow:
        lesson = self._up_to_date(lesson)
        expires = format_time(lesson.expires)
        return LessonRow(
            lesson.id,
            lesson.agent,
            lesson.tool,
            f"{lesson.confidence:g}",
            expires,
            lesson.text,
            self.why_not_recalled(lesson),
        )

    def recall(self, agent: str, query: str, top: int) -> list[LessonRow]:
        return list(islice((row for row in map(self.row, self._ranked(agent, query)) if not row.reason), top))

    def _ranked(self, agent: str, query: str) -> Iterator[Lesson]:
        ids = search(self._ledger, agent, query)
        while batch := list(islice(ids, _BATCH)):
            entries = LESSONS.latest_of(self._ledger, batch)
            yield from (entries[each].record.masked() for each in batch if each in entries)

    def every(self, agent: str | None) -> list[Lesson]:
        lessons = (entry.record for entry in LESSONS.latest(self._ledger).values())
        return [lesson.masked() for lesson in lessons if agent in (None, lesson.agent)]
