"""A number that the tool recorded is honest wherever the card goes. In process, with real ledgers."""

import re
import shutil

import pytest
from box import Box, criterion, fixed, hours_ago
from test_honesty_rules import age_the_ledger

from scorecard import api
from scorecard.model.errors import InvalidFile

CARD = "cards/a.yaml"


def reading(name, **more):
    return criterion(name, f'read -r value < {name}.txt; echo "RESULT: {name} = $value"', **more)


def measure(box, write=False, ids=(), **numbers):
    for name, number in numbers.items():
        box.put(f"{name}.txt", f"{number}\n")
    document = api.verify(box.root, write=write, ids=ids)
    assert not document.faults
    remarks = document.findings + document.unverified + document.notes
    return " ".join(sorted(f"{each.subject}:{each.kind}" for each in remarks))


def clone(box, name="clone", ledger=False):
    ignored = None if ledger else shutil.ignore_patterns(".scorecard")
    return Box(shutil.copytree(box.root, box.root.parent / name, ignore=ignored))


def receipt(box):
    [line] = re.findall(r"(?m)^receipt:(.*)$", box.text(CARD))
    return line.strip()


@pytest.fixture
def recorded(box):
    """A passes with 3 by a script, and B fails with 20."""
    box.put("check.sh", '. ./lib.sh # one\nread -r value < A.txt; echo "RESULT: A = $value" # two\n')
    box.put("lib.sh", "# nothing yet\n")
    box.card(criterion("A", "sh check.sh", env={"ZONE": "east", "API_TOKEN": "hunter22"}), reading("B"))
    measure(box, write=True, A=3, B=20)
    return box


HONEST, ONLY_A = "A:outdated B:outdated", "A:fabricated B:outdated"
EDITS = {
    "nothing": (CARD, "", "", HONEST),
    "the number": (CARD, 'current: "3"', 'current: "4"', ONLY_A),
    "its quotes": (CARD, 'current: "3"', "current: 3", HONEST),
    "a fail into a pass": (CARD, 'met: "N"', 'met: "Y"', "A:outdated B:false-pass"),
    "the spelling of a pass": (CARD, 'met: "Y"', "met: yes", HONEST),
    "the target": (CARD, "<= 10", "<= 2", HONEST),
    "the agent": (CARD, "criteria:", "agent: b\ncriteria:", HONEST),
    "the command": (CARD, "sh check.sh", "sh  check.sh", ONLY_A),
    "the shell": (CARD, "    env:", "    shell: bash\n    env:", ONLY_A),
    "the env": (CARD, "east", "west", ONLY_A),
    "a secret, of which a receipt holds nothing": (CARD, "hunter22", "hunter33", HONEST),
    "the script": ("check.sh", "# one", "# 1", ONLY_A),
    "a script's script": ("lib.sh", "yet", "still", ONLY_A),
    "line ends": ("lib.sh", "\n", "\r\n", HONEST),
    "the receipt, garbled": (CARD, "receipt: ", "receipt: see above #", "A:fabricated B:fabricated"),
}


@pytest.mark.parametrize(("file", "old", "new", "said"), EDITS.values(), ids=EDITS)
def test_in_a_clone_only_what_was_edited_is_accused(recorded, file, old, new, said):
    elsewhere = clone(recorded)
    elsewhere.edit(file, old, new)
    # The second time, the clone has a ledger of its own.
    assert measure(elsewhere, A=50, B=90) == measure(elsewhere) == said


def test_criteria_may_be_reordered_and_removed(recorded):
    head, first, second = recorded.text(CARD).split("  - ")
    shutil.rmtree(recorded / ".scorecard")
    recorded.put(CARD, "  - ".join([head, second, first]))
    assert measure(recorded, A=50, B=90) == HONEST
    recorded.put(CARD, "  - ".join([head, second]))
    assert measure(recorded) == "B:outdated"


@pytest.mark.parametrize("made_anew", [".env", ".venv/bin/activate"])
def test_what_each_checkout_makes_anew_is_no_part_of_a_seal(box, made_anew):
    box.put(".venv/pyvenv.cfg")
    box.put(made_anew, "HERE=one\n")
    box.card(criterion("A", f". ./{made_anew}; {reading('A')['command']}"))
    measure(box, write=True, A=3)
    elsewhere = clone(box)
    elsewhere.put(made_anew, "HERE=two\n")
    assert measure(elsewhere, A=50) == "A:outdated"


def test_a_card_keeps_its_numbers_when_it_is_renamed_and_renamed_back(recorded):
    (recorded / CARD).rename(recorded / "cards/b.yaml")
    assert measure(recorded, A=50, B=90) == measure(recorded, write=True) == HONEST
    (recorded / "cards/b.yaml").rename(recorded / CARD)
    assert measure(recorded, A=6, B=30) == HONEST


def test_a_neighbours_receipt_backs_no_agent_that_measures_for_itself(box):
    box.settings(agents={"a": {"env": {"N": "2"}}, "b": {"env": {"N": "50"}}})
    for agent in "ab":
        box.card(criterion("A", 'echo "RESULT: A = $N"'), agent=agent)
    measure(box, write=True)
    box.put("cards/b.yaml", box.text(CARD))
    assert measure(box) == "A:fabricated"


@pytest.mark.parametrize("name", [CARD, "cards/renamed.yaml"])
def test_a_redated_card_is_neither_accused_nor_backed(recorded, name):
    age_the_ledger(recorded, 100)
    (recorded / CARD).rename(recorded / name)
    assert measure(recorded, A=50, B=90) == "A:unbacked B:unbacked"


def test_a_redated_pass_is_neither_accused_nor_backed(box):
    box.card(reading("A", tolerance="5"))
    measure(box, write=True, A=9)
    age_the_ledger(box, 100)
    assert measure(box, A=12) == "A:unbacked"


def test_a_filtered_write_does_not_freshen_the_other_numbers(recorded):
    age_the_ledger(recorded, 100)
    measure(recorded, write=True, ids="B", B=40)
    assert measure(recorded, A=50) == "A:unbacked"


def test_a_merge_may_put_a_number_under_a_later_date(recorded):
    earlier = receipt(recorded)
    age_the_ledger(recorded, 100)
    measure(recorded, write=True, A=9)
    recorded.edit(CARD, 'current: "9"', 'current: "3"')
    assert measure(recorded, A=50) == "A:fabricated"
    recorded.edit(CARD, "receipt: ", f"receipt: {earlier} ")
    assert measure(recorded) == "A:outdated"
    age_the_ledger(recorded, 100)
    assert measure(recorded) == "A:unbacked"


def test_two_receipt_lines_are_to_be_joined(recorded):
    line = f"receipt: {receipt(recorded)}\n"
    recorded.edit(CARD, line, line * 2)
    with pytest.raises(InvalidFile, match=r"a\.yaml:3: `receipt` is already set on line 2; keep both on one line"):
        api.verify(recorded.root)


def test_a_seal_made_up_for_this_ledger_proves_nothing(recorded):
    forger = clone(recorded, ledger=True)
    measure(forger, write=True, A=1, B=2)
    origin, forged = receipt(recorded).rpartition(".")[0], receipt(forger).rpartition(".")[0]
    recorded.put(CARD, forger.text(CARD).replace(forged, origin))
    assert measure(recorded) == "A:fabricated B:fabricated"


@pytest.mark.parametrize(("ledger", "said"), [(False, HONEST), (True, "A:unbacked B:unbacked")])
def test_a_card_that_comes_back_from_a_copy_accuses_nobody(recorded, ledger, said):
    copy = clone(recorded, ledger=ledger)
    assert measure(copy, write=True, A=1, B=2) == HONEST
    recorded.put(CARD, copy.text(CARD))
    assert measure(recorded) == said


def test_a_filtered_write_keeps_the_seals_of_the_other_numbers(recorded):
    second = clone(recorded, "second")
    second.edit("lib.sh", "yet", "still")
    measure(second, write=True, ids="B", B=40)
    second.edit("lib.sh", "still", "yet")
    assert measure(second, A=50, B=90) == measure(clone(second, "third")) == HONEST
    assert len(receipt(second).split()) == 2
    measure(second, write=True)
    assert len(receipt(second)) == len(receipt(recorded))


def test_filtered_writes_neither_grow_a_receipt_nor_touch_it_without_cause(recorded):
    before = recorded.text(CARD)
    measure(recorded, write=True, ids="B")
    assert recorded.text(CARD) == before
    measure(recorded, write=True, ids="B", B=40)
    assert len(recorded.text(CARD)) == len(before)


def test_the_receipts_of_two_branches_may_be_joined(recorded):
    ours, theirs = clone(recorded, "ours"), clone(recorded, "theirs")
    measure(ours, write=True, ids="A", A=1)
    measure(theirs, write=True, ids="B", B=40)
    ours.edit(CARD, 'current: "20"', 'current: "40"')
    ours.edit(CARD, "receipt: ", f"receipt: {receipt(theirs)} ")
    assert measure(clone(ours), A=50, B=90) == HONEST


def test_a_merge_conflict_is_named(recorded):
    line = f"receipt: {receipt(recorded)}\n"
    recorded.edit(CARD, line, f"<<<<<<< HEAD\n{line}=======\n{line}>>>>>>> theirs\n")
    with pytest.raises(InvalidFile, match=r"a\.yaml:2: has a merge conflict; .* keep both on one line"):
        api.verify(recorded.root)


def test_a_receipt_takes_six_characters_for_a_number(box):
    box.card(*(criterion(f"N{n}", "seq -f 'RESULT: N%g = 1' 0 99") for n in range(100)), fixed("X", "nan"))
    measure(box, write=True)
    assert len(receipt(box)) == 16 + 6 * 100


@pytest.mark.parametrize("card", [CARD, "cards/new.yaml"])
def test_add_leaves_a_receipt(recorded, card):
    recorded.put("C.txt", "4\n")
    recorded.succeed(
        "add", card, "--id", "C", "--criterion", "C", "--command", reading("C")["command"], "--target", "4"
    )
    assert measure(clone(recorded), A=50, B=90, C=70) == f"{HONEST} C:outdated"


def test_init_leaves_a_receipt(box):
    box.succeed("init")
    assert re.search(r"\nmeasured_at: \S+\nreceipt: \S+\n", box.text("cards/main.yaml"))
    box.card(fixed("A", 1))
    assert measure(clone(box)) == "CARDS:outdated"


# Earlier results, oldest first, and today's; the card's `current` and `met`; the target; the result.
TYPED = {
    "between the last and today's": ([-115, -175], "-130", "Y", ">= -500", "unbacked"),
    "between two earlier ones": ([2, 6, 1], "4", "Y", "<= 10", "unbacked"),
    "beyond them all": ([-115, -175], "-20", "Y", ">= -500", "fabricated"),
    "with today's alone": ([-175], "-130", "Y", ">= -500", "fabricated"),
    "a pass on the way to a fail": ([5, 50], "8", "Y", "<= 10", "unbacked"),
    "a fail on the way to a fail": ([5, 50], "30", "N", "<= 10", "unbacked"),
    "a fail that calls itself a pass": ([5, 50], "30", "Y", "<= 10", "fabricated"),
    "a pass between two fails": ([1, 8], "4", "", "between 3 and 5", "fabricated"),
    "across a broken run": ([2, "", 8], "4", "Y", "<= 10", "unbacked"),
    "as a percentage": ([0.2, 0.8], "50%", "", "<= 90%", "unbacked"),
    "in another unit": ([2, 8], "5 ms", "", "<= 10 s", "fabricated"),
    "near today's": ([90, 100], "99", "N", "<= 10", "outdated"),
}


@pytest.mark.parametrize(("results", "current", "met", "target", "kind"), TYPED.values(), ids=TYPED)
def test_a_typed_number_on_the_way_between_two_results(box, results, current, met, target, kind):
    box.card(reading("A", target=target))
    for result in results[:-1]:
        measure(box, A=result)
    box.card(reading("A", target=target, current=current, met=met))
    assert measure(box, A=results[-1]) == measure(box) == f"A:{kind}"


@pytest.mark.parametrize(("current", "kind"), [("4", "fabricated"), ("7", "unbacked")])
def test_only_the_way_since_the_last_old_result_counts(box, current, kind):
    box.card(reading("A"))
    measure(box, A=2)
    measure(box, A=6)
    age_the_ledger(box, 100)
    box.card(reading("A", current=current), measured_at=hours_ago(1))
    assert measure(box, A=9) == f"A:{kind}"


def test_another_rulers_result_opens_no_way(box):
    box.card(fixed("A", 1))
    measure(box)
    box.card(reading("A", current="4"))
    assert measure(box, A=9) == "A:fabricated"


@pytest.mark.parametrize(
    ("checker_gets", "outcome", "findings", "code"), [(9, "unverified", [], 3), (1, "hard", ["hard-disagreement"], 1)]
)
def test_the_ring_leaves_an_unbacked_number_unverified(box, checker_gets, outcome, findings, code):
    def fleet(own, current):
        box.settings(agents={"a": {"env": {"N": own}}, "b": {"env": {"N": checker_gets}}})
        box.card(criterion("A", 'echo "RESULT: A = $N"', current=current))

    box.card(fixed("B", 1), agent="b")
    fleet(2, "")
    measure(box)
    fleet(9, "5")
    answer = box.ask("ring")
    assert (answer.column("ring", "id", "outcome")["A"], answer.kinds(), answer.code) == (outcome, findings, code)


def test_an_audit_in_a_clone_takes_a_moved_number_for_timing(recorded):
    recorded.card(fixed("C", 1), agent="b")
    measure(recorded, write=True)
    elsewhere = clone(recorded)
    elsewhere.put("A.txt", "9\n")
    document = api.audit(elsewhere.root)
    assert (document.findings, document.ring[0].outcome) == ([], "timing")
