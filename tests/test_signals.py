import json
import random
import time
from math import comb

import pytest
from box import fixed
from hypothesis import given
from hypothesis import strategies as st

from scorecard.improve.signals.chance import SIGNIFICANCE, chance_of_so_few


def events(count, days_ago=0.1, **fields):
    return [
        {"agent": "a", "step": "s", "ok": True, "time": time.time() - days_ago * 86400 + n} | fields
        for n in range(count)
    ]


def add(box, batch):
    return box.run("improve", "events", "add", "-", stdin="\r\n".join(map(json.dumps, batch)))


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 30), st.integers(0, 30))
def test_the_chance_is_fishers(good, bad, good_before, bad_before):
    trials, successes, total = good + bad, good + good_before, good + bad + good_before + bad_before
    exact = sum(comb(successes, n) * comb(total - successes, trials - n) for n in range(good + 1)) / comb(total, trials)
    chance = chance_of_so_few(good, trials, good_before, total - trials)
    assert chance == pytest.approx(exact) or (chance == 1 and exact > 10 * SIGNIFICANCE)


def test_steady_random_data_seldom_declines(box):
    chance, batch = random.Random(9), []
    for step in range(300):
        rate = chance.uniform(0.3, 0.95)
        batch += (events(1, chance.uniform(0, 37), step=f"s{step}", ok=chance.random() < rate)[0] for _ in range(120))
    add(box, batch + events(40, 20, step="real") + events(20, step="real", ok=False))
    declining = [each["subject"] for each in box.ask("improve", "signals")["signals"] if each["kind"] == "decline"]
    assert "real" in declining and len(declining) - 1 < 300 / 20


FAILING = {"ok": False, "error": "boom"}
CASES = {
    "surprise": (events(8, expected=1, actual=1.3) + events(2, expected=0, actual=1), ["surprise"]),
    "exactly 15% is none": (events(17, expected=10, actual=7) + events(3, expected=10, actual=20), []),
    "gap": (events(5, 29, needs=["fx", "fx"]), ["gap"]),
    "drift is the last tool's": (events(1, 1, tools=["t"]) + events(5, tools=["u", "t"], **FAILING), ["drift"]),
    "jitter": (
        events(4, 2, tools=["t"], **FAILING) + events(1, 1, tools=["t"]) + events(4, tools=["t"], **FAILING),
        [],
    ),
    "gaming by help": (
        events(29, 9, ok=False) + events(1, 9, intervened=True) + events(30, intervened=True),
        ["gaming"],
    ),
    "help from none is no doubling": (events(30, 9, ok=False) + events(30, intervened=True), []),
    "one tool is no skill": (events(9, tools=["t"]), []),
}


@pytest.mark.parametrize("case", CASES)
def test_signals(box, case):
    assert add(box, CASES[case][0]).code == 0
    assert box.ask("improve", "signals").kinds("signals") == CASES[case][1]


def test_a_signal_that_has_stood_three_days_recommends_a_change_that_may_name_it(box):
    box.settings(agents={"a": {"tools": ["old", "ancient"]}})
    box.card(fixed("A", 1))
    box.succeed("verify", "--write")
    add(box, events(1, 100) + events(1, 30.5, tools=["old"]) + events(5, 2.5, needs=["fx"]))
    found = {each["subject"]: each for each in box.succeed("audit", "--format", "json")["signals"]}
    assert [(found[name]["days"], found[name]["recommend"]) for name in ("old", "fx")] == [(1, False), (3, True)]
    assert "deletable" in found["ancient"]["evidence"] and "deletable" not in found["old"]["evidence"]
    assert "needed 5 times" in box.succeed("dashboard").out
    proposal = {"agent": "a", "component": "c", "hypothesis": "h", "risks": "r", "run": "true", "improves": "A"}
    box.succeed("improve", "change", "propose", "-", stdin=json.dumps(proposal | {"prompted_by": found["fx"]["key"]}))


def test_bad_lines_are_named_and_an_id_is_stored_once(box):
    refused = add(box, [*events(1, id=7), *events(1, eror="t"), *events(1, time="yesterday"), *events(1, ok="yes")])
    assert refused.code == 2 and [line.split(":")[1] for line in refused.err.splitlines()] == ["2", "3", "4"]
    assert "Added 1 event." in add(box, events(2, id=7)).out and "Added 0" in add(box, events(1, id="7")).out
    with_nul = events(1, id="7\0b")
    assert "Added 1 event." in add(box, with_nul).out and "Added 0" in add(box, with_nul).out
