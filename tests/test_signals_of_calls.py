"""`costlier`, and what the other signals make of the calls in transcripts."""

import random
import time
from contextlib import closing

import pytest

from scorecard.engine.run import Run
from scorecard.improve.change_record import CHANGES, Change, Proposal
from scorecard.improve.signals.chance import chance_of_t
from scorecard.improve.signals.kinds import candidates
from scorecard.improve.signals.standing import signals
from scorecard.improve.signals.timeline import Timeline
from scorecard.ledger.records import Event
from scorecard.ledger.store import Ledger
from scorecard.model.remarks import key_of
from scorecard.text.dates import format_time
from scorecard.workspace.root import open_root

DAY, NOW = 86400.0, time.time() // 1


def calls(count, days_ago, apart=3600, step="t", ok=True, **fields):
    fields = {"tools": (step,), "from_transcript": True} | fields
    return [Event("a", step, ok, NOW - days_ago * DAY + n * apart, **fields) for n in range(count)]


def nightly(*spells):
    seconds = [each for nights, each in spells for _ in range(nights)]
    return [calls(1, back + 0.5, seconds=each)[0] for back, each in enumerate(reversed(seconds))]


def standing(events):
    timeline = Timeline(sorted(events, key=lambda each: each.time))
    rules = candidates(timeline, "a", [])
    return [kind for kind, rule, subjects in rules for subject in list(subjects) if rule(timeline, subject, NOW)]


def tasks(count, days_ago, **fields):
    """Events as an agent reports them, a second apart."""
    return calls(count, days_ago, apart=1, **{"tools": (), "from_transcript": False} | fields)


def predictions(hits, misses, days_ago=2.99):
    return tasks(hits, days_ago, expected=10, actual=10) + tasks(misses, days_ago, expected=10, actual=20)


def easier_week(kinds_before, kinds, helped_before=0, helped=0):
    """Success rises from about none to all."""
    before = [each for kind in range(kinds_before) for each in tasks(9, 20, step=f"s{kind}", ok=False)]
    since = [each for kind in range(kinds) for each in tasks(9, 2, step=f"s{kind}")]
    aided = {"step": "s0", "intervened": True}
    return before + since + tasks(helped_before, 20, ok=False, **aided) + tasks(helped, 2, **aided)


CASES = {
    "16% of surprises": (predictions(84, 16), ["surprise"]),
    "15% of surprises": (predictions(85, 15), []),
    "ten predictions": (predictions(8, 2), ["surprise"]),
    "nine predictions": (predictions(0, 9), []),
    "old surprises": (predictions(0, 9, 3.01) + predictions(10, 0), []),
    "old hits": (predictions(90, 0, 3.01) + predictions(8, 2), ["surprise"]),
    "needed five times": (tasks(5, 29, needs=("ocr",)), ["gap"]),
    "needed four times of late": (tasks(4, 29, needs=("ocr",)) + tasks(4, 31, needs=("ocr",)), []),
    "good only long ago": (tasks(30, 38) + tasks(9, 2, ok=False), []),
    "five like errors": (calls(1, 9) + calls(5, 8, ok=False, error="no route"), ["drift"]),
    "unlike errors": (
        calls(1, 9) + calls(4, 8, ok=False, error="no route") + calls(1, 7.5, ok=False, error="full"),
        [],
    ),
    "half the kinds of task": (easier_week(6, 3), ["gaming"]),
    "over half the kinds of task": (easier_week(5, 3), []),
    "twice the help": (easier_week(1, 1, 3, 6), ["gaming"]),
    "less than twice the help": (easier_week(1, 1, 3, 5), []),
    "help for the first time": (easier_week(1, 1, 0, 6), []),
    "six like sequences": (tasks(6, 2, tools=("a", "t")), ["skill"]),
    "an old habit": (calls(5, 31, apart=DAY, tools=("a", "b", "t")), []),
    "two programs of its own": (calls(5, 9, apart=DAY, tools=("ls", "b", "t")), ["skill"]),
    "one program of its own": (calls(5, 9, apart=DAY, tools=("ls", "cat", "t")), []),
    "slower": (calls(20, 20, seconds=5) + calls(7, 2, seconds=10), ["costlier"]),
    "less than twice": (calls(20, 20, seconds=5) + calls(20, 2, seconds=9), []),
    "too few": (calls(20, 20, seconds=5) + calls(4, 2, seconds=900), []),
    "five against five": (calls(5, 17, seconds=5) + calls(5, 1, seconds=900), ["costlier"]),
    "two slow nights": (nightly((57, 5), (2, 900)), []),
    "three slow nights": (nightly((57, 5), (3, 900)), ["costlier"]),
    "still slow": (nightly((5, 5), (29, 90)), ["costlier"]),
    "the new normal": (nightly((30, 5), (33, 90)), []),
    "quick again": (nightly((30, 5), (20, 900), (3, 5)), []),
    "slow a second time": (nightly((20, 900), (20, 5), (4, 900)), ["costlier"]),
    "free until now": (calls(9, 20, cost=0) + calls(9, 2, cost=1), ["costlier"]),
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
    "looking around": (calls(9, 9, apart=DAY, tools=("ls", "cat", "grep")), []),
    "the usual checks": (calls(9, 9, apart=DAY, tools=("ruff", "mypy", "pytest", "go", "npm", "git")), []),
    "a pair": (calls(9, 9, apart=DAY, tools=("a", "t")), []),
}


@pytest.mark.parametrize("case", CASES)
def test_signals(case):
    assert standing(CASES[case][0]) == CASES[case][1]


@pytest.mark.parametrize(
    ("days", "words"),
    [(30, ""), (31, "for 31 days"), (90, "for 90 days"), (91, "for 91 days, so it is deletable")],
)
def test_a_listed_tool_that_is_not_called(days, words):
    timeline = Timeline(calls(1, 200) + calls(1, 100) + calls(1, days) + calls(1, 1, step="other"))
    [rule] = (rule for kind, rule, _ in candidates(timeline, "a", ["t"]) if kind == "unused")
    assert rule(timeline, "t", NOW).partition("not called ")[2] == words


@pytest.mark.parametrize(("t", "freedom", "chance"), [(1.812, 10, 0.05), (5.041, 8, 0.0005), (3.46, 60, 0.0005)])
def test_the_t_test_gives_the_textbook_value(t, freedom, chance):
    assert chance_of_t(t, freedom) == pytest.approx(chance, rel=0.1)


def test_a_rise_is_told_from_what_to_what_and_since_when(box):
    [signal] = advised(box, nightly((40, 5), (14, 900))).values()
    assert f"from 5 to 900 at {format_time(NOW - 13.5 * DAY)}: 14 events since, against 40" in signal.evidence
    assert (signal.days, signal.recommend) == (12, True)


def advised(box, events, change=None):
    run = Run(open_root(box.root), "improve")
    run.draft.events += events
    if change:
        kind, state, days_ago = change
        subject = "a > b > t" if kind == "skill" else "t"
        words = dict.fromkeys(("component", "hypothesis", "risks", "run"), "")
        proposal = Proposal(agent="a", prompted_by=key_of(kind, "a", subject), improves=(), **words)
        record = Change(id="c1", proposal=proposal, state=state, applications=(NOW - days_ago * DAY,))
        CHANGES.add(run.draft, "c1", record)
    run.commit()
    with closing(Ledger(box.root)) as ledger:
        return {each.kind: each for each in signals(run.workspace, ledger, NOW)}


DEAD = calls(30, 20) + calls(20, 9.9, apart=DAY / 2, ok=False)
FLAKY = calls(60, 20) + calls(7, 6.5, apart=DAY, ok=False) + calls(6, 6, apart=DAY)
HABIT = calls(9, 9, apart=DAY, tools=("a", "b", "t"))
ADVICE = {
    "one fault": (DEAD, None, {"decline": False, "drift": True}),
    "mended": (DEAD + calls(1, 0.1), None, {"decline": False}),
    "flaky": (FLAKY + calls(1, 0.1), None, {"decline": True}),
    "flaky no more": (FLAKY + calls(5, 0.3), None, {"decline": False}),
    "proposed": (DEAD, ("drift", "proposed", 0), {"decline": False, "drift": False}),
    "discarded": (DEAD, ("drift", "discarded", 0), {"decline": False, "drift": True}),
    "just applied": (DEAD, ("decline", "applied", 1), {"decline": False, "drift": False}),
    "did not help": (DEAD, ("drift", "settled", 4), {"decline": False, "drift": True}),
    "not called since": (calls(1, 13) + calls(5, 12, ok=False), ("drift", "settled", 5), {"drift": False}),
    "a habit": (HABIT, None, {"skill": True}),
    "a skill made": (HABIT, ("skill", "settled", 4), {"skill": False}),
    "an old habit": (calls(40, 40, apart=DAY, tools=("a", "b", "t")), None, {"skill": False}),
}


@pytest.mark.parametrize("case", ADVICE)
def test_what_calls_for_a_change(box, case):
    events, change, recommended = ADVICE[case]
    assert {kind: each.recommend for kind, each in advised(box, events, change).items()} == recommended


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
