"""What a round can get wrong, as tables."""

import pytest
from measurements import measurement

from scorecard.improve.rounds import rules
from scorecard.improve.rounds.model import Closing, Queued, Round
from scorecard.text.dates import DAY, WEEK, end_of_day

NOW = 20_000.5 * DAY
LAST_DUE = end_of_day(NOW + WEEK)


def a_round(**fields):
    return Round(**{"agent": "a", "goal": "Tidy", "tier": "standard", "status": "done"} | fields)


def queued(**fields):
    return {"action": "queue", "queue": Queued(**{"owner": "a", "accept": "T", "due": NOW + DAY} | fields)}


def assert_reason(reasons, words):
    assert [words in each for each in reasons] == ([True] if words else [])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"tier": "light"}, ""),
        ({"tier": "light", "steps": 0}, ""),
        ({"tier": "light", "steps": 2}, "2 steps"),
        ({"tier": "light", "files": ("a.md",)}, "a file"),
        ({"tier": "light", "external": True}, "an external action"),
        ({"steps": 2}, ""),
        ({"flags": ("rework",)}, ""),
        ({"flags": ("rework", "release", "incident")}, "the flag release"),
        ({"tier": "full", "steps": 2, "flags": ("release",)}, ""),
    ],
)
def test_the_tier(fields, words):
    assert_reason(rules.wrong_tier(a_round(**fields)), words)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, ""),
        ({"action": "now"}, "needs `change"),
        ({"action": "now", "change": "c1", "flags": ("rework",)}, ""),
        ({"action": "skip", "flags": ("release", "rework", "criticism")}, "the flag rework"),
        ({"action": "skip", "flags": ("release",), "queue": Queued(due=LAST_DUE + 1)}, ""),
        (queued(), ""),
        (queued(due=LAST_DUE), ""),
        (queued(due=LAST_DUE + 1), "within seven days"),
        *((queued(**{key: None}), "needs `queue") for key in ("owner", "accept", "due")),
    ],
)
def test_the_action(fields, words):
    assert_reason(rules.wrong_action(a_round(**fields), [], NOW), words)


@pytest.mark.parametrize(
    ("problem", "action", "since", "again", "words"),
    [
        ("Slow", "skip", [], "slow", "is back"),
        ("slow", "skip", [], "other", ""),
        ("", "skip", [], "", ""),
        ("slow", "queue", [], "slow", ""),
        ("slow", "skip", ["now"] * 9, "slow", "is back"),
        ("slow", "skip", ["now"] * 10, "slow", ""),
        ("slow", "skip", [None] * 10, "slow", "is back"),
    ],
)
def test_a_skipped_problem_that_is_back(problem, action, since, again, words):
    earlier = [a_round(problem=problem, action=action), *(a_round(action=each) for each in since)]
    assert_reason(rules.wrong_action(a_round(problem=again, action="skip"), earlier, NOW), words)


@pytest.mark.parametrize(
    ("fields", "is_accepted_since", "words"),
    [
        ({}, False, "the flag release"),
        ({}, True, ""),
        ({"flags": ("release",)}, False, "the flag incident"),
        ({"flags": ("release", "incident")}, False, ""),
        ({"action": "skip"}, False, ""),
        ({"goal": "Archive"}, False, ""),
        ({"goal": "Upload"}, False, ""),
    ],
)
def test_a_flag_that_was_refused_is_not_dropped(fields, is_accepted_since, words):
    closings = [Closing(a_round(flags=("release", "incident")), False), Closing(a_round(), is_accepted_since)]
    assert_reason(rules.dropped_flags(a_round(**fields), closings), words)


@pytest.mark.parametrize(
    ("accept", "words"),
    [
        (measurement(0), "already passes"),
        (measurement(None, command="manual"), "is manual"),
        (measurement(1), ""),
        (measurement(None), ""),
    ],
)
def test_what_may_accept_a_queue_item(accept, words):
    assert_reason(rules.wrong_acceptance(accept), words)


@pytest.mark.parametrize(
    ("tier", "reviewer", "signer", "words"),
    [
        ("full", "b", "c", ""),
        ("full", "b", " B", "who differ"),
        ("full", "A", "c", "who differ"),
        ("full", "", "", "who differ"),
        ("standard", "", "", ""),
    ],
)
def test_a_full_round_takes_three_names(tier, reviewer, signer, words):
    assert_reason(rules.unreviewed(a_round(tier=tier, reviewer=reviewer, signer=signer)), words)
