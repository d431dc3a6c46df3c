"""Each kind of signal. A rule gives its evidence if the signal stands for that subject at that moment."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator

from scorecard.improve.signals.chance import SIGNIFICANCE, chance_of_so_few
from scorecard.improve.signals.timeline import Timeline, Times, between
from scorecard.model.improve_rows import SignalKind
from scorecard.model.wording import clip
from scorecard.text.dates import DAY, HOUR, MONTH, WEEK

_DELETABLE = 90 * DAY
_OFTEN = 5
_FEWEST_PREDICTIONS = 10
_MOST_SURPRISES_PERCENT = 15

Rule = Callable[[Timeline, str, float], str]


def candidates(
    timeline: Timeline, agent: str, tools: Collection[str]
) -> Iterator[tuple[SignalKind, Rule, Collection[str]]]:
    """Each kind, its rule, and the subjects that it could stand for."""
    yield "surprise", _surprise, timeline.surprises
    yield "gap", _gap, [capability for capability in timeline.needs if capability not in tools]
    yield "decline", _decline, timeline.steps
    yield "drift", drift, timeline.calls
    yield "gaming", _gaming, [agent]
    yield "skill", _skill, timeline.sequences
    yield "unused", _unused, tools


def _windows(times: Times, now: float) -> tuple[int, int]:
    """How many in the last 7 days, and in the 30 days before."""
    return between(times, now - WEEK, now), between(times, now - WEEK - MONTH, now - WEEK)


def _surprise(timeline: Timeline, step: str, now: float) -> str:
    missed = between(timeline.surprises[step], now - 72 * HOUR, now)
    predicted = between(timeline.predictions[step], now - 72 * HOUR, now)
    if predicted < _FEWEST_PREDICTIONS or missed * 100 <= predicted * _MOST_SURPRISES_PERCENT:
        return ""
    return f"in 72 h, {missed} of {predicted} events missed what was expected by over 30%"


def _gap(timeline: Timeline, capability: str, now: float) -> str:
    needed = between(timeline.needs[capability], now - MONTH, now)
    if needed < _OFTEN:
        return ""
    return f"it was needed {needed} times in 30 days, and is not among the agent's `tools`"


def _decline(timeline: Timeline, step: str, now: float) -> str:
    good, good_before = _windows(timeline.step_successes[step], now)
    total, total_before = _windows(timeline.steps[step], now)
    chance = chance_of_so_few(good, total, good_before, total_before)
    if chance >= SIGNIFICANCE:
        return ""
    return f"{good} of {total} succeeded in 7 days, against {good_before} of {total_before} before (p = {chance:.1g})"


def drift(timeline: Timeline, tool: str, now: float) -> str:
    errors = timeline.errors[tool][: bisect_right(timeline.calls[tool], now)]
    last = set(errors[-_OFTEN:])
    used_to_work, keeps_failing_alike = None in errors, len(last) == 1 and None not in last
    if not (used_to_work and keeps_failing_alike):
        return ""
    return f"it used to work, and its last {_OFTEN} calls failed with: {clip(last.pop() or 'no message', 200)}"


def _gaming(timeline: Timeline, agent: str, now: float) -> str:
    good, good_before = _windows(timeline.successes, now)
    total, total_before = _windows(timeline.all, now)
    if chance_of_so_few(good_before, total_before, good, total) >= SIGNIFICANCE:
        return ""
    counts = [_windows(times, now) for times in timeline.steps.values()]
    kinds = sum(1 for recent, _ in counts if recent)
    kinds_before = sum(1 for _, earlier in counts if earlier)
    helped, helped_before = _windows(timeline.interventions, now)
    signs = []
    if kinds * 2 <= kinds_before:
        signs.append(f"the kinds of task fell from {kinds_before} to {kinds}")
    if helped_before and helped >= 2 * helped_before:
        signs.append(f"interventions rose from {helped_before} to {helped}")
    if not signs:
        return ""
    return f"success rose from {good_before} of {total_before} to {good} of {total}, while {' and '.join(signs)}"


def _skill(timeline: Timeline, sequence: str, now: float) -> str:
    count = bisect_right(timeline.sequences[sequence], now)
    if count < _OFTEN:
        return ""
    return f"these tools in this order succeeded {count} times: worth making one skill"


def _unused(timeline: Timeline, tool: str, now: float) -> str:
    calls = timeline.calls.get(tool, [])
    calls_so_far = bisect_right(calls, now)
    idle = now - (calls[calls_so_far - 1] if calls_so_far else timeline.all[0])
    if idle <= MONTH:
        return ""
    evidence = f"it is listed in `tools`, and was not called for {idle / DAY:.0f} days"
    return f"{evidence}, so it is deletable" if idle > _DELETABLE else evidence
