"""The verdict table of docs/verify.md, row by row and in process."""

import re

import pytest
from box import REPOSITORY, criterion
from hypothesis import given, settings
from hypothesis import strategies as st

from scorecard import api
from scorecard.model.target import parse_target
from scorecard.model.verdict import MEANINGS, Expectation, Lapse, Outcome, Rule, decide, failure_of

IDLE = {"skip_when": "idle", "skip_texts": ["idle"]}


def decided(*values, target="<= 10", skip_when="", ok_exit=(), timeout=None, **outcome):
    limit = {"timeout": timeout} if timeout else {}
    expected = Expectation("A", parse_target(target), skip_when, ok_exit, **limit)
    return decide(expected, Outcome(values={"A": list(values)} if values else {}, **outcome))


ROWS = {
    "died after a good number": (["5"], {"failure": "died"}, 2, "BROKEN"),
    "died after asking to skip": (["SKIP"], IDLE | {"failure": "died"}, 2, "BROKEN"),
    "a shared run outlasted its limit": (["5"], {"timeout": 2, "seconds": 2.1}, 2, "BROKEN"),
    "ended on its limit": (["5"], {"timeout": 2, "seconds": 2.0}, 10, "PASS"),
    "outlasted the default minute": (["5"], {"seconds": 60.5}, 2, "BROKEN"),
    "ended within the default minute": (["5"], {"seconds": 59.5}, 10, "PASS"),
    "skip granted": (["SKIP idle"], IDLE, 3, "SKIP"),
    "skip beside a number": (["5", "SKIP"], IDLE, 3, "SKIP"),
    "skip with an error line": (["SKIP"], IDLE | {"trouble": "grep: gone"}, 3, "SKIP"),
    "skip with exit 3": (["SKIP"], IDLE | {"exit": 3}, 3, "SKIP"),
    "skip with an ok_exit": (["SKIP"], IDLE | {"exit": 1, "ok_exit": (1,)}, 3, "SKIP"),
    "exit 3 alone": ([], IDLE | {"exit": 3}, 3, "SKIP"),
    "skip without skip_when": (["SKIP idle"], {}, 3, "FAIL"),
    "skip and exit 3 without skip_when": (["SKIP"], {"exit": 3}, 3, "FAIL"),
    "skip without the text": (["SKIP"], {"skip_when": "idle"}, 3, "FAIL"),
    "skip with another criterion's text": (["SKIP"], {"skip_when": "idle", "skip_texts": ["shut"]}, 3, "FAIL"),
    "exit 3 without the text": (["5"], {"skip_when": "idle", "exit": 3}, 3, "FAIL"),
    "exit 3 without skip_when": (["5"], {"exit": 3}, 4, "BROKEN"),
    "skip with exit 2": (["SKIP"], IDLE | {"exit": 2}, 4, "BROKEN"),
    "skip with exit 4": (["SKIP"], IDLE | {"exit": 4}, 4, "BROKEN"),
    "exit 1 after a good number": (["5"], {"exit": 1}, 4, "BROKEN"),
    "a negative exit": (["5"], {"exit": -1}, 4, "BROKEN"),
    "an exit that ok_exit lacks": (["5"], {"exit": 2, "ok_exit": (1,), "trouble": "grep: gone"}, 4, "BROKEN"),
    "an error line beside a good number": (["5"], {"trouble": "grep: gone"}, 5, "BROKEN"),
    "an error line and no number": ([], {"trouble": "grep: gone"}, 5, "BROKEN"),
    "no line": ([], {}, 6, "BROKEN"),
    "no line but the skip text": ([], IDLE, 6, "BROKEN"),
    "empty": ([""], {}, 6, "BROKEN"),
    "a lone percent sign": (["%"], {}, 6, "BROKEN"),
    "nan": (["NaN"], {}, 6, "BROKEN"),
    "inf": (["-inf"], {}, 6, "BROKEN"),
    "nan after a number": (["5", "nan"], {}, 6, "BROKEN"),
    "a word that starts with SKIP": (["SKIPPED"], IDLE, 7, "MANUAL"),
    "a ratio": (["6/10"], {}, 7, "MANUAL"),
    "a comma that may be a decimal point": (["1,000"], {}, 7, "MANUAL"),
    "lines that disagree": (["5", "6"], {}, 7, "MANUAL"),
    "lines in two units": (["5 s", "5 ms"], {"target": "<= 10 s"}, 7, "MANUAL"),
    "a foreign unit": (["5 ms"], {"target": "<= 10 s"}, 7, "MANUAL"),
    "a fraction or a percentage": (["0.5"], {"target": "<= 2%"}, 7, "MANUAL"),
    "misses": (["10.01"], {}, 8, "FAIL"),
    "misses on no data": (["50"], IDLE, 8, "FAIL"),
    "meets on no data": (["0"], IDLE, 9, "SKIP"),
    "meets on no data with an ok_exit": (["0"], IDLE | {"exit": 1, "ok_exit": (1,)}, 9, "SKIP"),
    "meets": (["10"], {}, 10, "PASS"),
    "meets without the skip text": (["5"], {"skip_when": "idle"}, 10, "PASS"),
    "meets beside another criterion's text": (["5"], {"skip_texts": ["idle"]}, 10, "PASS"),
    "meets with an ok_exit": (["5"], {"exit": 1, "ok_exit": (1,)}, 10, "PASS"),
    "one number spelt twice": (["5", "5.0 s"], {"target": "<= 10 s"}, 10, "PASS"),
    "meets as a fraction and as a percentage": (["0.01"], {"target": "<= 2%"}, 10, "PASS"),
}


@pytest.mark.parametrize(("values", "given", "row", "verdict"), ROWS.values(), ids=ROWS)
def test_each_row_gives_its_verdict(values, given, row, verdict):
    decision = decided(*values, **given)
    assert (decision.rule, decision.verdict) == (row, verdict)
    assert (decision.number and decision.number.digits) == (values[0] if row in (8, 10) else None)


def test_a_manual_criterion_is_row_1(box):
    box.card(criterion("A", "manual"))
    (result,) = api.verify(box.root).results
    assert (result.rule, result.verdict, result.value) == (1, "MANUAL", None)


def test_the_rows_are_numbered_as_in_the_manual():
    documented = re.findall(r"^\| (\d+) \|.*\|.*\|$", (REPOSITORY / "docs/verify.md").read_text(), re.MULTILINE)
    assert list(map(int, documented)) == list(Rule) == list(MEANINGS)


@pytest.mark.parametrize(
    ("values", "given", "words"),
    [
        (["5"], {"timeout": 2, "seconds": 3}, "timed out after 2 s; make it faster or raise `timeout`; no output"),
        ([], {"failure": "died", "stdout": "one\ntwo\nthree\n"}, "died; output: three"),
        (["SKIP"], IDLE, "skipped: idle"),
        (["SKIP tired", "SKIP bored"], {}, "asked to skip (SKIP tired), but it has no `skip_when`"),
        ([], {"exit": 3, "skip_when": "idle"}, "asked to skip (exit 3), but its output does not say `idle`"),
        ([], {"exit": 2, "stdout": "out", "stderr": "first\n  last \n"}, "exited with 2; output: last"),
        ([], {"exit": 2, "trouble": "cat: gone", "stderr": "cat: gone\nbye"}, "output: cat: gone"),
        ([], {"exit": 1, "trouble": "Traceback (most", "stderr": "Traceback (most\nKeyError"}, "output: KeyError"),
        ([], {"exit": 1, "stderr": "x" * 1000}, "output: " + "x" * 299 + "…"),
        (["5"], {"trouble": "cat: gone"}, "standard error shows a broken measurement: cat: gone"),
        ([], {}, "printed no line `RESULT: A = <number>`; no output"),
        ([], {"other_ids": ["a", "B"]}, "`RESULT: A = <number>` (only for a, B)"),
        (["nan"], {}, "printed no value: `RESULT: A = nan`"),
        (["6/10"], {}, "unreadable: `6/10`"),
        (["5", "6"], {}, "its lines disagree (5, 6)"),
        (["5 ms"], {"target": "<= 10 s"}, "in a unit that the target (<= 10 s) does not name"),
        (["0.5"], {"target": "<= 2%"}, "if it means 0.5% and misses it if it means 50%"),
        (["0.95"], {"target": ">= 90%"}, "if it means 95% and misses it if it means 0.95%"),
        (["50%"], {"target": "<= 0.9"}, "if it means 0.50 and misses it if it means 50;"),
        (["50"], {"target": "<= 10%"}, "50% misses the target <= 10%"),
        (["0"], IDLE, "skipped: idle, so 0 comes from no data"),
        (["5%"], {}, "5% meets the target <= 10"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_the_reason_names_the_cause(values, given, words):
    assert words in decided(*values, **given).reason


@pytest.mark.parametrize(
    ("outcome", "failure"),
    [
        (Outcome(stderr="a warning"), ""),
        (Outcome(exit=2, stderr="no"), "exited with 2; output: no"),
        (Outcome(exit=2, failure="died"), "died; no output"),
    ],
)
def test_a_command_that_measures_nothing_fails_by_its_exit(outcome, failure):
    assert failure_of(outcome) == failure


# Each way to end early is rare, or hardly any example would get as far as the last rows.
outcomes = st.builds(
    lambda values, **fields: Outcome(values={"A": values}, **fields),
    st.sampled_from([["5"], ["5", "5.0"], ["50"]])
    | st.lists(st.sampled_from(["5", "5.0", "50", "nan", "", "6/10", "SKIP idle"]), max_size=2),
    exit=st.sampled_from([0] * 6 + [1, 2, 3]),
    failure=st.sampled_from([""] * 9 + ["died"]),
    trouble=st.sampled_from([""] * 7 + ["grep: gone"]),
    skip_texts=st.sampled_from([["idle"], []]),
)


def test_the_first_row_that_fits_decides():
    reached = set()

    @settings(max_examples=300)
    @given(outcomes, st.sampled_from(["idle", ""]), st.sampled_from([(), (1,)]))
    def check(outcome, skip_when, ok_exit):
        values, granted = set(outcome.values["A"]), skip_when in outcome.skip_texts
        asks = ("SKIP idle" in values and outcome.exit in (0, 3, *ok_exit)) or (outcome.exit == 3 and skip_when)
        table = [
            (outcome.failure, "BROKEN"),
            (asks, "SKIP" if granted else "FAIL"),
            (outcome.exit not in (0, *ok_exit), "BROKEN"),
            (outcome.trouble, "BROKEN"),
            (not values or values & {"", "nan"}, "BROKEN"),
            (not (values <= {"5", "5.0"} or values == {"50"}), "MANUAL"),
            (values == {"50"}, "FAIL"),
            (granted, "SKIP"),
            (True, "PASS"),
        ]
        row, verdict = next((row, verdict) for row, (fits, verdict) in enumerate(table, 2) if fits)
        decision = decide(Expectation("A", parse_target("<= 10"), skip_when, ok_exit), outcome)
        assert (decision.rule, decision.verdict) == (row, verdict)
        assert (decision.number is not None) == (row in (8, 10))
        reached.add(row)

    check()
    # A manual criterion has no command, and so no outcome.
    assert reached == set(Rule) - {Rule.DECLARED_MANUAL}


@pytest.mark.parametrize(
    ("value", "lapse", "ok_exit", "words"),
    [
        ("5", {"status": 1}, (), "exited with 1 inside the command. Mend it, or set `ok_exit: [1]`"),
        ("5", {"status": 1, "ids": ["A"]}, (), "exited with 1"),
        ("5", {"status": 1, "ids": ["B"]}, (), ""),
        ("5", {"status": 1}, (1,), ""),
        ("5", {"status": 1, "has_crashed": True}, (1,), "cannot excuse a crash"),
        ("5", {"status": 1, "only_if_zero": True}, (), ""),
        ("0", {"status": 1, "only_if_zero": True}, (), "with no finding to show for it"),
        ("5", {"status": 124}, (), "124 (timed out) inside"),
        ("5", {"status": 126}, (), "126 (cannot be run) inside"),
        ("5", {"status": 127}, (), "127 (not found) inside"),
        ("5", {"status": 128}, (), "128 inside"),
        ("5", {"status": 137}, (), "137 (signal 9) inside"),
        ("5", {"file": "out.xml"}, (0,), "out.xml is from an earlier run"),
    ],
)
def test_a_program_that_failed_inside_the_command(value, lapse, ok_exit, words):
    decision = decided(value, ok_exit=ok_exit, lapses=[Lapse(**{"program": "count", "ids": None} | lapse)])
    assert decision.verdict == ("BROKEN" if words else "PASS") and words in decision.reason


def test_a_miss_names_what_failed():
    assert decided("11", details={"A": ["test_tax"]}).reason.endswith(": test_tax")
