"""What backs a card beside its own recent runs: a pull request's base, an unconverted number, a report's date."""

import time
from contextlib import closing

import pytest
from box import criterion
from msgspec.structs import replace
from test_honesty_rules import READS, age_the_ledger, said, verified

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request, measure
from scorecard.model.number import read_number
from scorecard.oversight.backing import Backing, Moment
from scorecard.oversight.honesty import check_honesty
from scorecard.workspace.card.load import load_card
from scorecard.workspace.root import open_root


def card_saying(box, current, met):
    return load_card(box.card(criterion("A", READS, current=current, met=met)), "a.yaml", "a")


@pytest.fixture
def run(box):
    box.put("A.txt", "50\n")
    card_saying(box, "", "")
    started = Run(open_root(box.root), "verify")
    with closing(started.ledger):
        yield started


def measured(run, card):
    request = Request("a", card.criteria["A"], run.workspace.agent("a"))
    return measure(run.runner, run.workspace.root, [request])[0]


# `current` and `met` at the base and now, the remark, and whether the run may close an older finding.
# The command gives 50, and the target is `<= 10`.
BASES = {
    "the number stood there": (("5", "Y"), ("5", "Y"), "outdated", False),
    "the number was lowered": (("7", "Y"), ("5", "Y"), "fabricated", True),
    "the number was raised": (("3", "Y"), ("5", "Y"), "fabricated", True),
    "the number is new": (("", "Y"), ("5", "Y"), "fabricated", True),
    "the pass stood there": (("", "Y"), ("", "Y"), "", False),
    "the pass was a miss": (("", "N"), ("", "Y"), "false-pass", False),
    "the pass is new": (("5", ""), ("5", "Y"), "false-pass", False),
    "the pass stood beside another number": (("5", "Y"), ("50", "Y"), "false-pass", True),
}


@pytest.mark.parametrize(("base", "now", "kind", "closes"), BASES.values(), ids=BASES)
def test_a_pull_request_answers_only_for_what_it_changed(box, run, base, now, kind, closes):
    earlier, card = card_saying(box, *base).criteria, card_saying(box, *now)
    check_honesty(run, card, [measured(run, card)], earlier)
    assert (said(run.document), "A" not in run.scopes[0].but) == (kind, closes)


@pytest.mark.parametrize(
    ("bare", "current", "kind"),
    [("5", "5", "outdated"), ("5", "2", "fabricated"), ("20", "20", "false-pass"), ("5", "50", "false-pass")],
)
def test_a_number_from_before_its_conversion_backs_itself_and_its_own_verdict(box, run, bare, current, kind):
    card = card_saying(box, current, "Y")
    check_honesty(run, card, [replace(measured(run, card), unconverted=read_number(bare))])
    assert said(run.document) == kind


@pytest.mark.parametrize(("hours", "last_run", "is_backed"), [(100, 1, True), (1, 1, False), (100, 0, False)])
def test_a_reports_line_is_backed_only_by_the_runs_of_its_time(box, run, hours, last_run, is_backed):
    verified(box, 5)
    age_the_ledger(box, 101)
    card = card_saying(box, "5", "Y")
    backing = Backing(run, card, moment=Moment(time.time() - hours * 3600, last_run))
    assert backing.of_number(measured(run, card), read_number("5")) == is_backed
