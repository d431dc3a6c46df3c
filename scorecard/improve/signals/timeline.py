"""One agent's events, arranged so that any window of time is counted without reading them again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from scorecard.ledger.events import blame
from scorecard.ledger.records import Event

_SURPRISING_MISS = 0.3
Times = list[float]


def between(times: Times, start: float, end: float) -> int:
    """How many of these times are after `start`, and no later than `end`."""
    return bisect_right(times, end) - bisect_right(times, start)


class Timeline:
    def __init__(self, events: Iterable[Event]) -> None:
        """Arrange events, which must come oldest first."""
        self.all: Times = []
        self.successes: Times = []
        self.interventions: Times = []
        self.steps: defaultdict[str, Times] = defaultdict(list)
        self.step_successes: defaultdict[str, Times] = defaultdict(list)
        self.predictions: defaultdict[str, Times] = defaultdict(list)
        self.surprises: defaultdict[str, Times] = defaultdict(list)
        self.needs: defaultdict[str, Times] = defaultdict(list)
        self.sequences: defaultdict[str, Times] = defaultdict(list)
        self.calls: defaultdict[str, Times] = defaultdict(list)
        # For each call of a tool, its error; None where it worked.
        self.errors: defaultdict[str, list[str | None]] = defaultdict(list)
        for event in events:
            self._add(event, event.moment)

    def _add(self, event: Event, time: float) -> None:
        tools = event.tools or ()
        self.all.append(time)
        self.steps[event.step].append(time)
        if event.ok:
            self.successes.append(time)
            self.step_successes[event.step].append(time)
            if len(tools) > 1:
                self.sequences[" > ".join(tools)].append(time)
        if event.intervened:
            self.interventions.append(time)
        if event.expected is not None and event.actual is not None:
            self.predictions[event.step].append(time)
            # The slack keeps a miss of exactly 30% from tipping over on binary fractions.
            if abs(event.actual - event.expected) > abs(event.expected) * (_SURPRISING_MISS + 1e-12):
                self.surprises[event.step].append(time)
        for capability in set(event.needs or ()):
            self.needs[capability].append(time)
        for tool in set(tools):
            self.calls[tool].append(time)
            self.errors[tool].append(None if event.ok or tool != tools[-1] else blame(event).error)
