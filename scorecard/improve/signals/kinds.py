"""Each kind of signal. A rule gives its evidence if the signal stands for that subject at that moment."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from statistics import median

from scorecard.improve.calls.errors import steady
from scorecard.improve.signals.chance import SIGNIFICANCE, chance_of_so_few
from scorecard.improve.signals.rises import SCALES, rise_in
from scorecard.improve.signals.timeline import Timeline, Times, between
from scorecard.improve.tool_names import names_of_called, names_of_listed
from scorecard.model.improve_rows import SignalKind
from scorecard.model.wording import clip
from scorecard.text.dates import DAY, HOUR, MONTH, WEEK, format_time

# The last 7 days are compared with the 30 before.
LOOKS_BACK = WEEK + MONTH
# A tool that an agent has given up on would otherwise drift for ever.
_GIVEN_UP = 2 * WEEK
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
    yield "skill", _skill, dict.fromkeys([*timeline.sequences, *timeline.typed_sequences])
    yield "unused", _unused, tools
    yield "costlier", _costlier, timeline.amounts


def _windows(times: Times, now: float) -> tuple[int, int]:
    """How many in the last 7 days, and in the 30 days before."""
    return between(times, now - WEEK, now), between(times, now - LOOKS_BACK, now - WEEK)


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
    calls = bisect_right(timeline.calls[tool], now)
    last = timeline.errors[tool][max(calls - _OFTEN, 0) : calls]
    if None in last or len({steady(each or "") for each in last}) != 1 or None not in timeline.errors[tool][:calls]:
        return ""
    if tool not in timeline.reported_tools and timeline.calls[tool][calls - 1] < now - _GIVEN_UP:
        return ""
    return f"it used to work, and its last {_OFTEN} calls failed with: {clip(last[-1] or 'no message', 200)}"


def _gaming(timeline: Timeline, agent: str, now: float) -> str:
    good, good_before = _windows(timeline.successes, now)
    total, total_before = _windows(timeline.tasks, now)
    if chance_of_so_few(good_before, total_before, good, total) >= SIGNIFICANCE:
        return ""
    counts = [_windows(times, now) for times in timeline.kinds_of_task.values()]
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
    if count >= _OFTEN:
        return f"these tools in this order succeeded {count} times: worth making one skill"
    # An agent joins any two programs with `&&`. A habit is longer, and outlasts one sitting.
    days = {time // DAY for time in timeline.typed_sequences[sequence] if now - MONTH < time <= now}
    if len(days) < _OFTEN or not _is_a_procedure(sequence.split(" > ")):
        return ""
    return f"one command ran these programs in this order on {len(days)} of 30 days: worth making one skill"


def _is_a_procedure(names: list[str]) -> bool:
    """Looking around, running the usual checks and committing are things that every agent can do already."""
    # Few briefings get this far, and the knowledge of programs is slow to load.
    from scorecard.improve.signals.everyday import is_everyday

    return len(names) > 2 and len({name for name in names if not is_everyday(name)}) > 1


def _unused(timeline: Timeline, tool: str, now: float) -> str:
    names, latest = names_of_listed(tool), now if timeline.began is None else timeline.began
    for called, times in (*timeline.calls.items(), *timeline.other_calls.items()):
        if not names.isdisjoint(names_of_called(called)) and (so_far := bisect_right(times, now)):
            latest = max(latest, times[so_far - 1])
    idle = now - latest
    if idle <= MONTH:
        return ""
    evidence = f"it is listed in `tools`, and was not called for {idle / DAY:.0f} days"
    return f"{evidence}, so it is deletable" if idle > _DELETABLE else evidence


def _costlier(timeline: Timeline, step: str, now: float) -> str:
    """Each form of a command is compared with itself: a week of `git clone` does not make `git status` slow."""
    series = timeline.amounts[step]
    tested = sum(between(each.times, now - WEEK, now) > 0 for each in series.values())
    for (measure, form), amounts in series.items():
        if rise := rise_in(amounts, SCALES[measure], now, tested):
            return (
                f"its median `{measure}` rose from {median(rise.before):.4g} to {median(rise.since):.4g} "
                f"at {format_time(rise.began)}: {len(rise.since)} {'calls of one form' if form else 'events'} since, "
                f"against {len(rise.before)} before"
            )
    return ""
