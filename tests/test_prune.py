from pathlib import Path

import pytest
from box import criterion, fixed

from scorecard.engine.run import Run
from scorecard.model.errors import Fault
from scorecard.oversight.verifying import verify
from scorecard.text.yaml.parsing import parse_source
from scorecard.workspace.card.cut import without_criteria
from scorecard.workspace.card.load import read_card
from scorecard.workspace.root import open_root


def live(box, series, **settings):
    box.settings(prune={"min_age": "0s", "min_runs": 5} | settings)
    for values in zip(*series.values(), strict=True):
        for name, value in zip(series, values, strict=True):
            box.put(f"{name}.txt", value)
        run = Run(open_root(box.root), "verify")
        verify(run, run.workspace.cards())


def rules(box):
    return {row["id"]: " ".join(filter(None, (row["rule"], row["by"]))) for row in box.ask("prune")["prune"]}


def test_each_rule(box):
    series = {
        "widest": [1, 50, 1, 50, 1, 50, 1, 50, 50],
        "wide": [1, 50, 1, 50, 1, 50, 1, 50, 1],
        "narrow": [1, 50, 1, 50, 1, 50, 1, 1, 1],
        "twice": [1, 50, 1, 50, 1, 1, 1, 1, 1],
        "stuck": [50, 51, 50, 51, 50, 51, 50, 51, 50],
        "closing": [90, 80, 70, 60, 50, 40, 30, 20, 15],
        "jitter": ["10.01", "9.99", "10.01", "9.99", "10.01", "9.99", 9, 9, 9],
        "green": [1] * 9,
        "patchy": [1, "nan", *[1] * 7],
    }
    box.card(*map(criterion, series), fixed("literal", 1), criterion("by-hand", "manual"))
    live(box, series, idle="0s")
    box.run("probe", "--id", "literal")
    expected = dict.fromkeys(["widest", "twice", "closing", "patchy"], "earning")
    expected |= dict.fromkeys(["wide", "narrow"], "covered widest") | {"stuck": "unreachable", "jitter": "noisy"}
    assert rules(box) == expected | {"green": "unanswered", "literal": "blind", "by-hand": "redline"}


def test_of_twins_the_dearer_goes(box):
    slow = criterion("slow", 'sleep 0.1; echo "RESULT: slow = $(cat slow.txt)"')
    box.card(slow, criterion("quick"))
    live(box, dict.fromkeys(["slow", "quick"], [1, 50] * 3))
    assert rules(box) == {"slow": "covered quick", "quick": "earning"}


def test_a_counterexample_shows_coverage_and_the_coverer_stays(box):
    box.card(
        criterion("A", counterexample="echo 50 | tee A.txt B.txt"),
        criterion("B"),
        criterion("C", counterexample="echo 50 > C.txt"),
    )
    live(box, dict.fromkeys("ABC", [1] * 5), idle="0s")
    box.succeed("probe")
    assert rules(box) == {"A": "covered B", "B": "earning", "C": "earning"}
    box.edit("cards/a.yaml", 'B.txt)\\""\n    target: "<= 10"', 'B.txt)\\""\n    target: "<= 99"')
    live(box, dict.fromkeys("ABC", [1] * 5), idle="0s")
    assert rules(box)["A"] == "earning"


def test_a_rewritten_criterion_is_judged_anew(box):
    box.card(fixed("A", 1), criterion("B"))
    live(box, {"B": [1] * 5}, idle="0s")
    box.run("probe")
    box.card(criterion("A"), criterion("B", target="<= 2"))
    assert rules(box) == {"A": "too-new", "B": "too-new"}


def test_apply_leaves_one_criterion_and_the_audit_quotes_the_evidence(box):
    box.card(fixed("A", 1), fixed("B", 1))
    for command in (["verify", "--write"], ["audit"], ["probe"]):
        box.run(*command)
    assert box.run("prune", "--gate").code == 1 and "stays" in box.succeed("prune", "--apply").out
    [finding] = box.ask("audit")["findings"]
    assert (finding["kind"], finding["subject"]) == ("removed", "B") and "only prints a literal" in finding["message"]


ROW = "{{id: {}, criterion: x, command: x, target: 1, current: , met: }}"


def cut(text, *ids):
    content = text.encode()
    return without_criteria(content, read_card(parse_source(content, "a.yaml"), Path("a.yaml")), ids).decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_cut_takes_its_own_comments_and_no_other_byte(newline):
    first = f"# head\ncriteria:\n  - {ROW.format('A')}\n    # about A\n# for all\n"
    doomed = "  # about B\n  - id: B  # here\n    criterion: |\n      # text\n"
    doomed += "    command: x\n    target: 1\n    current:\n    met:\n    # more\n"
    last = f"  # about C\n  - {ROW.format('C')}\n# tail\n"
    assert cut((first + doomed + last).replace("\n", newline), "B") == (first + last).replace("\n", newline)


@pytest.mark.parametrize("kept", ["A", "B", "C", "AC"])
def test_a_cut_in_a_flow_list(kept):
    def card(ids):
        return f"criteria: [{', '.join(map(ROW.format, ids))}]"

    assert cut(card("ABC"), *set("ABC") - set(kept)) == card(kept)


def test_a_criterion_that_others_merge_is_not_cut():
    with pytest.raises(Fault, match="unchanged"):
        cut(f"criteria:\n- &a {ROW.format('A')}\n- {{<<: *a, id: B}}\n", "A")


def test_a_cut_in_a_flow_list_of_many_lines():
    lines = {name: f"  # about {name}\n  {ROW.format(name)},\n" for name in "ABC"}
    assert cut(f"criteria: [\n{''.join(lines.values())}]", "B") == f"criteria: [\n{lines['A']}{lines['C']}]"
