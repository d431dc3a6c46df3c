"""One agent's events, arranged so that any window of time is counted without reading them again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from scorecard.ledger.events import blame
from scorecard.ledger.records import Event

_SURPRISING_MISS = 0.3
# A call that fails again within so many seconds is a retry, and no new trial of its tool.
_RETRY = 600
Times = list[float]


def between(times: Times, start: float, end: float) -> int:
    """How many of these times are after `start`, and no later than `end`."""
    return bisect_right(times, end) - bisect_right(times, start)


class Amounts:
    """The seconds or the costs of one step."""

    def __init__(self) -> None:
        self.times: Times = []
        self.values: list[float] = []


class Timeline:
    def __init__(self, events: Iterable[Event]) -> None:
        """Arrange events, which must come oldest first."""
        self.began: float | None = None
        # These four leave out the calls in transcripts: a program is no kind of task.
        self.tasks: Times = []
        self.successes: Times = []
        self.interventions: Times = []
        self.kinds_of_task: defaultdict[str, Times] = defaultdict(list)
        self.steps: defaultdict[str, Times] = defaultdict(list)
        self.step_successes: defaultdict[str, Times] = defaultdict(list)
        self.step_failures: defaultdict[str, Times] = defaultdict(list)
        # For each failure of a step, the tool that it counts against.
        self.blamed: defaultdict[str, list[str]] = defaultdict(list)
        self.predictions: defaultdict[str, Times] = defaultdict(list)
        self.surprises: defaultdict[str, Times] = defaultdict(list)
        self.needs: defaultdict[str, Times] = defaultdict(list)
        self.sequences: defaultdict[str, Times] = defaultdict(list)
        # The programs that one command in a transcript ran.
        self.typed_sequences: defaultdict[str, Times] = defaultdict(list)
        # The tools that `events add` has told of.
        self.reported_tools: set[str] = set()
        self.calls: defaultdict[str, Times] = defaultdict(list)
        # For each call of a tool, its error; None where it worked.
        self.errors: defaultdict[str, list[str | None]] = defaultdict(list)
        # The calls that left no event.
        self.other_calls: defaultdict[str, Times] = defaultdict(list)
        # By step, then by `seconds` or `cost` and the form of the call.
        self.amounts: defaultdict[str, defaultdict[tuple[str, str], Amounts]] = defaultdict(
            lambda: defaultdict(Amounts)
        )
        self._failed_at: dict[str, float] = {}
        for event in events:
            self._add(event, event.moment)

    def _add(self, event: Event, time: float) -> None:
        tools = event.tools or ()
        if self.began is None:
            self.began = time
        if not (event.from_transcript and self._is_a_retry(event, time)):
            self.steps[event.step].append(time)
        if not event.from_transcript:
            self._add_task(event, time)
        if event.ok:
            self.step_successes[event.step].append(time)
            if len(tools) > 1:
                (self.typed_sequences if event.from_transcript else self.sequences)[" > ".join(tools)].append(time)
        else:
            self.step_failures[event.step].append(time)
            self.blamed[event.step].append(blame(event).tool)
        # A call that fails at once would make its mended tool look slow.
        for measure, value in (("seconds", event.seconds), ("cost", event.cost)):
            if value is not None and (event.ok or not event.from_transcript):
                amounts = self.amounts[event.step][measure, event.form]
                amounts.times.append(time)
                amounts.values.append(value)
        for tool in set(tools):
            self.calls[tool].append(time)
            self.errors[tool].append(None if event.ok or tool != tools[-1] else blame(event).error)

    def _is_a_retry(self, event: Event, time: float) -> bool:
        if event.ok:
            return False
        last, self._failed_at[event.step] = self._failed_at.get(event.step), time
        return last is not None and time - last < _RETRY

    def _add_task(self, event: Event, time: float) -> None:
        self.tasks.append(time)
        self.kinds_of_task[event.step].append(time)
        self.reported_tools.update(event.tools or ())
        if event.ok:
            self.successes.append(time)
        if event.intervened:
            self.interventions.append(time)
        if event.expected is not None and event.actual is not None:
            self.predictions[event.step].append(time)
            # The slack keeps a miss of exactly 30% from tipping over on binary fractions.
            if abs(event.actual - event.expected) > abs(event.expected) * (_SURPRISING_MISS + 1e-12):
                self.surprises[event.step].append(time)
        for capability in set(event.needs or ()):
            self.needs[capability].append(time)
