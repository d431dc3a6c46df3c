"""The way out that a removed criterion's finding names. In process, with a real ledger."""

from contextlib import closing

import pytest
from box import criterion
from test_pin_rules import READS, about_pins, audited

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request, measure
from scorecard.oversight.pins.holding import check_pins
from scorecard.workspace.card.load import load_card
from scorecard.workspace.root import open_root

# The agents that have the criterion on each night, the words that b gives it, and whether it looks renamed.
MOVES = {
    "another took it over": (["a", "b"], "A", True),
    "another took it over nights ago": (["a", "b", "b", "b"], "A", True),
    "another has only its id": (["a", "b"], "something else", False),
    "another had it all along": (["ab", "b"], "A", False),
    "another had it earlier": (["b", "a", "b"], "A", False),
}


@pytest.mark.parametrize(("nights", "words", "looks_renamed"), MOVES.values(), ids=MOVES)
def test_only_a_criterion_that_was_taken_over_looks_renamed(box, nights, words, looks_renamed):
    box.put("A.txt", "5\n")
    for holders in nights:
        for agent, text in (("a", "A"), ("b", words)):
            held = [criterion("A", READS) | {"criterion": text}] * (agent in holders)
            box.card(*held, criterion("B", "manual"), agent=agent)
        document = audited(box)
    (finding,) = about_pins(document.findings)
    assert (finding.about, "looks renamed to b/A" in finding.message) == ("a/A", looks_renamed)


@pytest.mark.parametrize("for_an_agent", [False, True])
@pytest.mark.parametrize("is_renamed", [False, True])
def test_an_agent_is_not_told_how_to_approve(box, for_an_agent, is_renamed):
    audited(box, {})
    successor = load_card(box.card(criterion("A", READS), agent="b"), "b.yaml", "b").criteria["A"]
    run = Run(open_root(box.root), "verify", for_an_agent=for_an_agent)
    with closing(run.ledger):
        requests = [Request("b", successor, run.workspace.agent("b"))] * is_renamed
        check_pins(run, measure(run.runner, box.root, requests), ())
    assert {"scorecard approve" in each.message for each in run.document.findings} == {not for_an_agent}
