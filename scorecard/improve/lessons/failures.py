"""Which repeated failures are worth a lesson."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from scorecard.improve.lessons.model import Lesson, id_of
from scorecard.improve.masked_events import masked_events
from scorecard.ledger.events import Failure, blame, events_of
from scorecard.ledger.records import Event
from scorecard.ledger.store import Ledger
from scorecard.model.wording import printable
from scorecard.text.masking.texts import excerpt, mask

_FAILURES_TO_LEARN = 3
_LONGEST_TOOL, _LONGEST_ERROR = 40, 140


class _Failures:
    """One agent's failures, and when each of its tools last worked."""

    def __init__(self) -> None:
        self.failures: dict[Failure, list[Event]] = defaultdict(list)
        self._worked: dict[str, float] = {}

    def note(self, event: Event) -> None:
        if event.ok:
            for tool in event.tools or ():
                self._worked[tool] = max(event.moment, self._worked.get(tool, event.moment))
        elif event.error:
            self.failures[blame(event)].append(event)

    def counting(self, failure: Failure) -> list[Event]:
        """The events that count towards a lesson. In a transcript, a success wipes out the slips before it."""
        events = self.failures[failure]
        unmended = [each for each in events if each.moment >= self._worked.get(failure.tool, each.moment)]
        if any(each.from_transcript for each in unmended):
            return unmended
        return [each for each in events if not each.from_transcript]


def lessons_from(ledger: Ledger, added: Iterable[Event]) -> Iterator[Lesson]:
    """One for each failure among the added events that has now come three times. They have no lease yet."""
    records: dict[str, _Failures] = defaultdict(_Failures)
    for event in added:
        records[event.agent].note(event)
    for agent, record in records.items():
        if fresh := [failure for failure in record.failures if record.counting(failure)]:
            for event in masked_events(events_of(ledger, agent)):
                record.note(event)
        for failure in fresh:
            if len(events := record.counting(failure)) >= _FAILURES_TO_LEARN:
                yield _lesson(failure, events)


def _lesson(failure: Failure, events: list[Event]) -> Lesson:
    last = max(events, key=lambda event: event.moment)
    from_transcript = any(event.from_transcript for event in events)
    tool, error = failure.tool, failure.error
    if from_transcript:
        tool, error = _one_line(tool, _LONGEST_TOOL), _one_line(error, _LONGEST_ERROR)
    text = f"{tool or 'A step'} keeps failing with: {error}"
    return Lesson(
        id_of(last.agent, text),
        last.agent,
        text,
        observed=last.moment,
        expires=0.0,
        confidence=0.0,
        tool=failure.tool,
        error=failure.error,
        step=last.step,
        from_transcript=from_transcript,
    )


def _one_line(text: str, length: int) -> str:
    return excerpt(" ".join(printable(mask(text)).split()), length)
