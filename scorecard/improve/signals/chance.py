"""Whether a success rate or an amount moved beyond chance."""

from bisect import bisect_left, bisect_right
from collections import Counter
from math import erfc, exp, lgamma, sqrt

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


def chance_of_so_high(values: list[float], others: list[float]) -> float:
    """The Mann-Whitney test, one-sided, in its normal form with ties: ranks make it proof against outliers."""
    others, pairs, total = sorted(others), len(values) * len(others), len(values) + len(others)
    wins = sum(bisect_left(others, each) + bisect_right(others, each) for each in values) / 2
    ties = sum(count**3 - count for count in Counter(values + others).values())
    variance = pairs / 12 * (total + 1 - ties / (total * (total - 1)))
    return erfc((wins - pairs / 2 - 0.5) / sqrt(2 * variance)) / 2 if variance > 0 else 1.0
