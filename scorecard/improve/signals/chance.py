"""Whether a success rate or an amount moved beyond chance."""

from math import erfc, exp, lgamma, log1p, sqrt

SIGNIFICANCE = 0.01


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


def chance_of_so_few(successes: int, trials: int, other_successes: int, other_trials: int) -> float:
    """Fisher's exact test, one-sided: how likely so few successes are if both groups have one rate."""
    if successes * other_trials >= other_successes * trials:
        return 1.0
    total, all_successes = trials + other_trials, successes + other_successes
    probability, ways = 0.0, _log_choose(total, trials)
    for count in range(successes, max(0, all_successes - other_trials) - 1, -1):
        term = exp(_log_choose(all_successes, count) + _log_choose(total - all_successes, trials - count) - ways)
        probability += term
        if term <= probability * 1e-12:
            break  # the terms only shrink from here
    return probability


def chance_of_t(t: float, freedom: int) -> float:
    """The upper tail of Student's t, by Wallace's normal approximation."""
    normal = (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log1p(t * t / freedom))
    return erfc(normal / sqrt(2)) / 2
