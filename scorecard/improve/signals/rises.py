"""Where a step's seconds or cost rose, if they did and are still high."""

from bisect import bisect_right
from itertools import accumulate
from math import log, sqrt
from statistics import median

from msgspec import Struct

from scorecard.improve.signals.chance import chance_of_t
from scorecard.improve.signals.timeline import Amounts
from scorecard.text.dates import DAY, MONTH, WEEK

# Every step is tested each night, for its seconds and its cost.
_SIGNIFICANCE = 0.001
# After so long, the new level is the usual one.
_STANDS_FOR = MONTH
_ENOUGH, _ENOUGH_OVER_DAYS = 5, 3
# Of the logarithms. A few runs that happen to be alike do not show that a step never varies.
_LEAST_SPREAD = 0.1
_MOST_SPLITS = 500


class Scale(Struct, frozen=True):
    # Smaller values count as this, since 0 has no logarithm.
    smallest: float
    least_rise: float


SCALES = {"seconds": Scale(0.1, 1.0), "cost": Scale(1e-9, 0.0)}


class Rise(Struct, frozen=True):
    began: float
    before: list[float]
    since: list[float]


def rise_in(amounts: Amounts, scale: Scale, now: float, series: int) -> Rise | None:
    """The rise that still holds, if any. `series` is how many are tested for this step.

    An earlier shift, up or down, only ends what is compared.
    """
    start, end = bisect_right(amounts.times, now - _STANDS_FOR - MONTH), bisect_right(amounts.times, now)
    times, values = amounts.times[start:end], amounts.values[start:end]
    while len(times) >= _ENOUGH + _ENOUGH_OVER_DAYS and times[-1] > now - WEEK:
        at, chance = _likeliest_shift([log(max(each, scale.smallest)) for each in values])
        if chance * series >= _SIGNIFICANCE:
            break
        rise = Rise(times[at], values[:at], values[at:])
        if times[at + _ENOUGH_OVER_DAYS - 1] > now - _STANDS_FOR and _holds(rise, times[at:], scale):
            return rise
        times, values = times[at:], rise.since
    return None


def _likeliest_shift(logs: list[float]) -> tuple[int, float]:
    """The split that explains most, and its chance by a t test, multiplied by the number of splits tried."""
    count, sums = len(logs), [0.0, *accumulate(logs)]
    mean = sums[-1] / count

    def explained(at: int) -> float:
        return (sums[at] - at * mean) ** 2 * count / (at * (count - at))

    splits = range(count - _ENOUGH_OVER_DAYS, _ENOUGH - 1, -1 - count // _MOST_SPLITS)
    at = max(splits, key=explained)
    variance = (sum((each - mean) ** 2 for each in logs) - explained(at)) / (count - 2)
    t = sqrt(explained(at) / max(variance, _LEAST_SPREAD**2))
    return at, chance_of_t(t, count - 2) * len(splits)


def _holds(rise: Rise, times: list[float], scale: Scale) -> bool:
    """It has doubled, in enough runs, and the latest are high too: a step that was mended is not costlier."""
    before, since = max(median(rise.before), 0), median(rise.since)
    if since < 2 * before * (1 - 1e-12) or since - before <= scale.least_rise:
        return False
    bar = min(2 * before, sqrt(before * since))
    high = [time for time, value in zip(times, rise.since, strict=True) if value > bar]
    is_enough = len(high) >= _ENOUGH or (len(high) >= _ENOUGH_OVER_DAYS and high[-1] - high[0] > DAY)
    return is_enough and median(rise.since[-_ENOUGH:]) > bar
