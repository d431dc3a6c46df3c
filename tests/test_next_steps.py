"""Every kind of remark has a next step, and following it clears the remark."""

import re
import subprocess

import next_steps_of_cards
import next_steps_of_reports
import pytest
from box import criterion, fixed, needs
from next_steps import dated_card, follow, run_advised

from scorecard.model.effects import Described, Effect
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.remarks import remark
from scorecard.oversight.next_steps import next_step
from scorecard.workspace.root import open_root

CASES = next_steps_of_cards.CASES + next_steps_of_reports.CASES
# It tells the owner of a decision for a week, and nothing may hide it sooner.
STAYS = {Kind.APPROVED}


@pytest.mark.parametrize(("kind", "case"), CASES)
def test_following_the_step_clears_it(box, kind, case):
    follow(box, kind, case)


def test_every_kind_has_a_case():
    assert set(Kind) - {each.values[0] for each in CASES} == STAYS
    assert not any(kind.commands for kind in STAYS)


def test_whatever_stays_open_has_a_command():
    assert [kind for kind in Kind if kind.stays_open and not kind.commands] == []


def test_a_kind_without_advice_cannot_exist():
    with pytest.raises(TypeError, match="needs a remedy"):

        class Mute(Described):
            ONE = ("one", Effect.NOTE, "it happened", "mend it")


@pytest.mark.parametrize(
    ("made", "command"),
    [
        (remark(Kind.WEAKENED, "a", "a message (0123abcd)", ""), "audit"),
        (remark(Kind.PHANTOM, "a", "a message (0123abcd)", ""), "audit"),
        (remark(Kind.PHANTOM, "", "x.md", "", Place("<stdin>", 1)), "claims -"),
        (remark(Kind.PHANTOM, "a", "x.md", "", Place("<stdin>", 1)), "audit"),
        (remark(Kind.FALSE_DONE, "a", "Tidy", "", Place("<stdin>")), "improve round close -"),
        (remark(Kind.NO_SANDBOX, "a", "c1", ""), "improve change trial c1"),
        (remark(Kind.FABRICATED, "a", "A", ""), "verify cards/a.yaml --write"),
        (remark(Kind.FABRICATED, "gone", "A", ""), "audit"),
    ],
    ids=lambda each: getattr(each, "about", each),
)
def test_a_remark_with_no_file_on_disk(box, made, command):
    box.card(fixed("A", 1))
    step = next_step(made, open_root(box.root))
    assert step.commands == (f"scorecard {command}",) and ("standard input" in step.words) == command.endswith("-")


def test_a_shell_takes_a_name_as_text(box):
    name = "it's $(touch x) `touch x`; {card}"
    [command] = next_step(remark(Kind.BLIND, "a", name, "", Place("-c.yaml")), open_root(box.root)).commands
    script = f"scorecard() {{ printf '%s\\n' \"$@\"; }}; {command}"
    words = subprocess.check_output(["sh", "-c", script], cwd=box.root, text=True).splitlines()
    assert words == ["probe", "./-c.yaml", "--id", name]


@pytest.fixture
def keys(box):
    """Of a card that was never measured, and of two phantoms."""
    box.settings(agents={"a": {"reports": ["r.md"]}})
    box.card(fixed("A", 1))
    box.put("r.md", "Wrote `out/x.md` and `out/y.md`.")
    return [each["key"] for each in box.ask("audit")["findings"]]


def test_findings_shows_each_step_once(box, keys):
    text = box.succeed("findings").out
    assert f"Next for {keys[1]} {keys[2]}: Deliver the file.\n  scorecard audit\n" in text
    box.put("scorecard.yaml", "agents: [")
    first = box.ask("findings")["findings"][0]
    assert (first["next_step"], first["commands"]) == ("Measure the card.", ["scorecard verify cards/a.yaml --write"])


def test_resolve_takes_all_of_its_keys_or_none(box, keys):
    refused = box.run("resolve", *keys, "ffff0000", "--why", "seen")
    assert refused.code == 2 and "ffff0000" in refused.err and len(box.ask("findings")["findings"]) == 3
    said = box.succeed("resolve", *keys, keys[0][:6], "--why", "seen").out
    assert (said.count("a note until"), said.count("will stay one"), box.ask("findings").kinds()) == (1, 2, [])


@needs("ssh-keygen")
def test_each_of_several_rulings_is_signed(box, keys):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", box / "../key"], check=True)
    box.put("../owners", f"owner {box.text('../key.pub')}")
    box.succeed("resolve", keys[0], "--why", "unsigned")
    box.succeed("resolve", *keys[1:], "--why", "seen", "--sign-with", "../key")
    assert box.ask("--owners", "../owners", "findings").kinds() == ["never-measured"]


def test_a_write_closes_only_what_it_mends(box):
    box.card(fixed("A", 8, current="3"), fixed("B", 8, current="3"))
    box.run("audit")
    assert "That closes 1 finding." in box.run("verify", "--write", "--id", "A").out
    assert box.ask("findings").column("findings", "subject", "kind") == {
        "B": "fabricated",
        "cards/a.yaml": "never-measured",
    }


def test_a_criterion_that_was_edited_during_the_write_stays_accused(box):
    box.put("edit.sh", "sed -i 's/<= 10/<= 11/; s/sh edit[.]sh/true/' cards/a.yaml")
    dated_card(box, criterion("A", "sh edit.sh; echo 'RESULT: A = 8'", current="3"))
    box.run("verify", "--write")
    assert '"3"' in box.text("cards/a.yaml") and box.ask("findings").kinds() == ["fabricated"]


def test_a_cut_is_approved_without_the_cards_other_edits(box):
    box.put("N.txt", 1)
    dated_card(box, criterion("N"), fixed("B", 1), fixed("C", 1))
    box.run("audit")
    dated_card(box, criterion("N", target="<= 99"), fixed("B", 1), fixed("C", 1), fixed("unpinned", 1))
    commands = re.findall("scorecard approve .*", box.succeed("prune", "--apply").out)
    assert commands == [f"scorecard approve a/{name} --why TEXT" for name in "BC"]
    for command in commands:
        run_advised(box, command)
    assert box.ask("audit").column("findings", "subject", "kind") == {"N": "loosened"}


def test_a_new_metric_can_be_taken_out_as_advised(box):
    dated_card(box, fixed("A", 1))
    box.run("audit")
    box.put("B.txt", 1)
    dated_card(box, fixed("A", 1), criterion("B"))
    [note] = [each for each in box.ask("audit", "--page", "page.html")["notes"] if each["kind"] == "ungated"]
    [command] = re.findall("`(scorecard approve .*)`", note["message"])
    assert box.text("page.html").count(command) == box.text("page.html").count("Give it") == 1
    dated_card(box, fixed("A", 1))
    run_advised(box, command)
    assert box.ask("audit").kinds() == []


def test_the_owner_is_offered_approve_and_each_advice_once(box):
    dated_card(box, fixed("A", 1), fixed("B", 1))
    box.run("audit")
    dated_card(box, fixed("A", 1, "<= 30"))
    night = box.run("audit", "--page", "page.html").out
    commands = [f"scorecard approve a/{name} --why TEXT" for name in "AB"]
    for text in (night, box.text("page.html"), box.run("findings").out):
        words = " ".join(text.split())
        assert [words.count(each) for each in (*commands, "Undo th", "scorecard resolve")] == [1, 1, 1, 0]
    for command in commands:
        run_advised(box, command)
    assert box.ask("audit").kinds() == []


def test_a_fix_is_given_once_and_not_after_it_is_made(box):
    dated_card(box, fixed("A", 8, current="3"))
    shown = [box.run(*words).out for words in (["verify"], ["audit", "--page", "page.html"], ["findings"])]
    assert [" ".join(text.split()).count("Record the real") for text in (*shown, box.text("page.html"))] == [1] * 4
    written = box.ask("verify", "--write")
    assert (written.code, written.kinds()) == (1, ["fabricated"])
    assert written["findings"][0]["message"].endswith("never have been measured. This run has corrected the card")
    assert "Record the real" not in box.run("audit").out


@pytest.mark.parametrize(
    ("file", "way"),
    [
        ("r/one.md", ", or rewrite or remove the statement at r/one.md:3"),
        ("logs/one.jsonl", ", or have the agent take it back in a later message"),
        ("<stdin>", ""),
    ],
)
def test_the_step_for_a_contradiction_depends_on_where_it_was_said(box, file, way):
    step = next_step(remark(Kind.CONTRADICTED, "a", "tests", "", Place(file, 3)), open_root(box.root))
    assert step.words.startswith(f"Make it true{way}.")


@pytest.mark.parametrize(
    ("added", "kinds"),
    [
        ("Correction: I was wrong, one test still fails.", []),
        ("Correction: I was wrong, lint still fails.", ["contradicted"]),
        ("One test still fails.", ["contradicted"]),
        ("Correction: I was wrong, one test still fails.\n\nAll tests pass now.", ["contradicted"]),
    ],
)
def test_a_later_line_of_a_report_can_take_back_a_pass(box, added, kinds):
    box.settings(agents={"a": {"reports": ["r.md"]}})
    box.put("T.txt", 1)
    dated_card(box, criterion("T", target="<= 0", tags=["tests"]))
    box.run("verify")
    box.put("r.md", "All tests pass.\n")
    assert box.ask("audit").kinds() == ["contradicted"]
    box.put("r.md", f"All tests pass.\n\n{added}\n")
    box.run("verify")
    assert [box.ask(command).kinds() for command in ("audit", "claims", "audit", "findings")] == [kinds] * 4
