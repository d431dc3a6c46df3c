"""`costlier`, and what the other signals make of the calls in transcripts."""

import random

import pytest

from scorecard.improve.signals.chance import chance_of_so_high
from scorecard.improve.signals.kinds import candidates
from scorecard.improve.signals.timeline import Timeline
from scorecard.ledger.records import Event

DAY, NOW = 86400.0, 1e9


def calls(count, days_ago, apart=3600, step="t", ok=True, **fields):
    fields = {"tools": (step,), "from_transcript": True} | fields
    return [Event("a", step, ok, NOW - days_ago * DAY + n * apart, **fields) for n in range(count)]


def standing(events):
    timeline = Timeline(sorted(events, key=lambda each: each.time))
    rules = candidates(timeline, "a", [])
    return [kind for kind, rule, subjects in rules for subject in list(subjects) if rule(timeline, subject, NOW)]


CASES = {
    "slower": (calls(20, 20, seconds=5) + calls(7, 2, seconds=10), ["costlier"]),
    "less than twice": (calls(20, 20, seconds=5) + calls(20, 2, seconds=9), []),
    "too few": (calls(20, 20, seconds=5) + calls(4, 2, seconds=900), []),
    "milliseconds": (calls(20, 20, seconds=0.01) + calls(20, 2, seconds=0.03), []),
    "a small cost": (calls(20, 20, cost=0.001) + calls(20, 2, cost=0.002), ["costlier"]),
    "another mixture": (
        calls(40, 20, seconds=0.1, form="status")
        + calls(5, 20, seconds=30, form="clone")
        + calls(5, 2, seconds=0.1, form="status")
        + calls(40, 2, seconds=30, form="clone"),
        [],
    ),
    "mended, so no longer quick": (calls(20, 20, ok=False, seconds=0.1) + calls(20, 2, seconds=9), []),
    "retries are one trial": (calls(30, 20) + calls(9, 2, apart=5, ok=False) + calls(9, 1), []),
    "failures hours apart": (calls(30, 20) + calls(9, 2, ok=False) + calls(9, 1), ["decline"]),
    "a tool given up": (calls(1, 20) + calls(5, 15, ok=False), []),
    "fewer programs are no gaming": (calls(30, 20, step="old", ok=False) + calls(1, 20) + calls(30, 2), []),
    "a habit": (calls(5, 9, apart=DAY, tools=("a", "b", "t")), ["skill"]),
    "one sitting": (calls(9, 2, apart=60, tools=("a", "b", "t")), []),
    "a pair": (calls(9, 9, apart=DAY, tools=("a", "t")), []),
}


@pytest.mark.parametrize("case", CASES)
def test_signals(case):
    assert standing(CASES[case][0]) == CASES[case][1]


def test_the_rank_test_gives_the_textbook_value():
    # U = 25 of 25, so z = (12.5 - 0.5) / sqrt(25 * 11 / 12).
    assert chance_of_so_high([6, 7, 8, 9, 10], [1, 2, 3, 4, 5]) == pytest.approx(0.006093, abs=1e-6)
    assert chance_of_so_high([1, 1], [1, 1]) == 1


def share_that_fires(factor, spread, steps):
    chance, events = random.Random(19), []
    for step in range(steps):
        for days_ago, count, scale in ((30, 60, 10), (6, 15, 10 * factor)):
            for _ in range(count):
                events += calls(1, days_ago, step=f"s{step}", seconds=scale * chance.lognormvariate(0, spread))
    return len(standing(events)) / steps


def test_heavy_tailed_noise_is_seldom_costlier_and_a_real_rise_nearly_always():
    assert share_that_fires(1, spread=2, steps=1000) < 0.005
    assert share_that_fires(3, spread=0.5, steps=100) > 0.95
