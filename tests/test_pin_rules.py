"""What audits and approvals pin, by "Pins" in docs/audit.md. In process, with a real ledger."""

import json
import sqlite3
from contextlib import closing

import pytest
from box import REPOSITORY, criterion, hours_ago
from msgspec.structs import replace

from scorecard import api
from scorecard.engine.run import Run
from scorecard.ledger.books import PRUNINGS
from scorecard.ledger.findings import open_findings
from scorecard.ledger.records import Definition, digest_of
from scorecard.ledger.store import Ledger
from scorecard.model.errors import UsageError
from scorecard.model.names import CriterionName
from scorecard.oversight.pins.approving import approve
from scorecard.oversight.pins.book import Pin
from scorecard.oversight.pins.holding import KINDS
from scorecard.workspace.root import open_root
from scorecard.workspace.rulers import Ruler

# Only the shell's builtins, which keeps a run to milliseconds.
READS = 'read -r value < A.txt; echo "RESULT: A = $value"'
NEW, NEWER = {"command": f"{READS} # new"}, {"command": f"{READS} # newer"}
LITERAL, MANUAL = {"command": "echo 'RESULT: A = 1'"}, {"command": "manual"}
RED, LOOSE, TIGHT = {"kind": "redline"}, {"target": "<= 99"}, {"target": "<= 7"}
FAILS, BROKEN, GONE = {"gives": 50}, {"gives": ""}, {"gone": True}
SKIPS = {"skip_when": "idle", "gives": "SKIP idle"}


def put_card(box, edits):
    settings = dict(edits)
    box.put("A.txt", f"{settings.pop('gives', 5)}\n")
    rows = [] if settings.pop("gone", False) else [criterion("A", READS) | settings]
    box.card(*rows, criterion("B", "manual"), measured_at=hours_ago(0))


def audited(box, edits=None, **options):
    if edits is not None:
        put_card(box, edits)
    document = api.audit(box.root, **options)
    assert not document.faults
    return document


def about_pins(remarks):
    return [each for each in remarks if each.kind in KINDS]


def said(document):
    findings = sorted(each.kind for each in about_pins(document.findings))
    return " ".join(findings + ["note"] * len(about_pins(document.notes)))


def approved(box, subject, owners=None):
    run = Run(open_root(box.root, owners), "approve")
    with closing(run.ledger):
        approve(run, CriterionName.parse(subject), "agreed", None)
    return run.document.summary


def still_open(box, kinds=KINDS):
    with closing(Ledger(box.root)) as ledger:
        findings = [entry.record.finding for entry in open_findings(ledger).values()]
    return sorted(f"{each.kind} {each.about}" for each in findings if each.kind in kinds)


# The card of each night, or the subject of an `approve` of the card before; and what the last audit says.
NIGHTS = {
    "first seen": ([RED | LITERAL], ""),
    "unedited, and no longer failing": ([RED | FAILS, RED], ""),
    "tightened": ([{}, TIGHT], ""),
    "tightened, and put back": ([{}, TIGHT, {}], "loosened"),
    "loosened recurs": ([{}, LOOSE, LOOSE], "loosened"),
    "loosened, and undone": ([{}, LOOSE, {}], ""),
    "loosened, and half undone": ([{}, LOOSE, {"target": "<= 50"}], "loosened"),
    "a changed skip_when recurs": ([{"skip_when": "idle"}, *[{"skip_when": "shut"}] * 2], "loosened"),
    "a changed skip_when, undone": ([{"skip_when": "idle"}, {"skip_when": "shut"}, {"skip_when": "idle"}], ""),
    "a masked skip_when, unedited": ([{"skip_when": "no API_TOKEN=made-up-1"}] * 2, ""),
    "a skip_when changed where it is masked": ([{"skip_when": f"no API_TOKEN=made-up-{n}"} for n in "12"], "loosened"),
    "turned manual": ([{}, MANUAL], "loosened"),
    "turned manual, and undone": ([RED, RED | MANUAL, RED], ""),
    "removed recurs": ([{}, GONE, GONE], "removed"),
    "removed, and put back": ([{}, GONE, {}], ""),
    "removed, and put back looser": ([{}, GONE, LOOSE], "loosened"),
    "a new ruler": ([{}, NEW], "note"),
    "a new ruler is pinned": ([{}, NEW, NEW], ""),
    "a new ruler that only prints": ([{}, LITERAL], "ruler-changed"),
    "a red line's new ruler": ([RED, RED | NEW], "ruler-changed"),
    "a red line's new ruler recurs, though it fails": ([RED, RED | NEW, *[RED | NEW | FAILS] * 2], "ruler-changed"),
    "a red line's new ruler, undone": ([RED, RED | NEW, RED, RED | NEWER | FAILS], "note"),
    "a red line's new ruler fails": ([RED, RED | NEW | FAILS], "note"),
    "a red line's new ruler skips": ([RED | SKIPS, RED | NEW | SKIPS], "note"),
    "a new ruler as it turns red": ([{}, RED | NEW], "ruler-changed"),
    "a new ruler as it stops being red": ([RED, NEW], "loosened ruler-changed"),
    "a new ruler passes what failed": ([FAILS, NEW], "ruler-changed"),
    "a new ruler passes what failed before a broken night": ([FAILS, BROKEN, NEW], "ruler-changed"),
    "a new ruler passes what failed, after its own broken night": ([FAILS, NEW | BROKEN, NEW], "ruler-changed"),
    "a red line's new ruler passes after its own broken night": ([RED, RED | NEW | BROKEN, RED | NEW], "ruler-changed"),
    "a red line's new ruler is broken, and undone": ([RED, RED | NEW | BROKEN, RED], ""),
    "a new ruler fails after its own broken night": ([FAILS, NEW | BROKEN, *[NEW | FAILS] * 2], ""),
    "a new ruler for what passed is pinned on a broken night": ([{}, NEW | BROKEN, NEW], ""),
    "a new ruler after only a broken night": ([BROKEN, NEW], "note"),
    "a new ruler after a pass and a broken night": ([{}, BROKEN, NEW], "note"),
    "a new ruler after the failure was mended": ([FAILS, {}, NEW], "note"),
    "a new ruler fails too": ([FAILS, NEW | FAILS], "note"),
    "a looser target does not mend a failure": ([FAILS, LOOSE | FAILS, NEW], "ruler-changed"),
    "a failure under a looser target counts": ([{}, LOOSE | {"gives": 500}, NEW], "ruler-changed"),
    "a tightening beside a disputed ruler is pinned": ([RED, RED | NEW | TIGHT, RED], "loosened"),
    "an approved loosening": ([{}, LOOSE, "a", LOOSE], ""),
    "looser than was approved": ([LOOSE, {}, "a/A", LOOSE], "loosened"),
    "tightened since the approval": ([LOOSE, "a", {}, LOOSE], "loosened"),
    "tightened since the approval of one criterion": ([LOOSE, "a/A", {}, LOOSE], "loosened"),
    "the agent approved after the criterion": ([{}, "a/A", LOOSE, "a", LOOSE], ""),
    "the criterion approved after the agent": ([{}, "a", LOOSE, "a/A", LOOSE], ""),
    "an approved removal": ([{}, GONE, "a/A", GONE], ""),
    "a removal approved after the agent": ([{}, "a", GONE, "a/A", GONE], ""),
    "another criterion approved": ([{}, GONE, "a/B", GONE], "removed"),
    "an approved ruler": ([RED, RED | NEW, "a", RED | NEW], ""),
    "an approval keeps a failure": ([FAILS, "a", NEW], "ruler-changed"),
    "an approved ruler has not failed": ([FAILS, NEW, "a", NEWER], "note"),
    "nor has another": ([NEW | FAILS, {}, "a", NEWER], "note"),
}


@pytest.mark.parametrize(("steps", "expected"), NIGHTS.values(), ids=NIGHTS)
def test_an_audit_holds_the_card_against_its_pins(box, steps, expected):
    for step in steps:
        outcome = approved(box, step) if isinstance(step, str) else audited(box, step)
    assert said(outcome) == expected


@pytest.mark.parametrize(
    ("nights", "words"),
    [
        ([{}, LOOSE], "its target went from <= 10 to <= 99. Undo that, or accept it with `scorecard approve a/A --why"),
        ([{}, GONE], "“A” is gone. Undo that"),
        ([{}, NEW], "its command changed; the new ruler is pinned"),
        ([FAILS, NEW], "its command changed, and what failed under the old ruler now passes."),
        ([RED, RED | NEW], "its command changed, and it measures a red line."),
        ([{}, LITERAL], "its command changed, and it now only prints a literal."),
        ([RED, RED | NEW, RED | NEW | FAILS], "its command changed, and that has not been approved."),
    ],
    ids=["loosened", "removed", "pinned", "failed", "red line", "literal", "disputed"],
)
def test_a_remark_names_the_edit_and_the_way_out(box, nights, words):
    document = [audited(box, night) for night in nights][-1]
    (remark,) = about_pins(document.findings + document.notes)
    assert (remark.about, words in remark.message) == ("a/A", True)


def test_a_pruned_criterion_is_removed_with_its_evidence(box):
    audited(box, {})
    run = Run(open_root(box.root), "prune")
    PRUNINGS.add(run.draft, CriterionName("a", "A"), "noisy: 9 flips")
    run.commit()
    (finding,) = about_pins(audited(box, GONE).findings)
    assert "was pruned at" in finding.message and "as noisy: 9 flips" in finding.message


def test_an_unchanged_pin_is_recorded_once(box):
    for _ in range(2):
        audited(box, {})
    with closing(Ledger(box.root)) as ledger:
        assert ledger.first("SELECT max(run) FROM entries WHERE kind = 'pin'") == (1,)


@pytest.mark.parametrize("pin", [audited, lambda box: approved(box, "a")], ids=["by an audit", "by an approval"])
def test_findings_close_when_the_edits_are_undone(box, pin):
    put_card(box, {})
    pin(box)
    for edits, expected in ((LOOSE, ["loosened a/A"]), ({}, [])):
        audited(box, edits)
        assert still_open(box) == expected


@pytest.mark.parametrize(
    ("listed", "file", "expected"),
    [(False, "b", ["removed a/A"]), (False, "renamed", ["removed a/A"]), (True, "b", ["removed a/A", "removed c/C"])],
)
def test_nothing_is_said_of_a_card_that_cannot_be_read(box, listed, file, expected):
    def list_agents(*names):
        box.settings(agents={name: {} for name in names} if listed else {})

    list_agents("a", "b", "c")
    box.card(criterion("B", "manual"), agent="b")
    box.card(criterion("C", "manual"), agent="c")
    audited(box, {})
    list_agents("a", "b")
    (box / "cards/b.yaml").unlink()
    (box / "cards/c.yaml").unlink()
    box.put(f"cards/{file}.yaml", "criteria: [")
    audited(box, GONE)
    assert still_open(box) == expected


def test_an_unreadable_card_closes_no_finding(box):
    for edits in ({}, LOOSE):
        audited(box, edits)
    box.put("cards/a.yaml", "criteria: [")
    audited(box)
    assert still_open(box) == ["loosened a/A"]


def test_an_unsigned_approval_moves_no_pin_and_closes_nothing(box):
    owners = str(box.put("owners", ""))
    for edits in ({}, LOOSE):
        audited(box, edits)
    assert "It does not count" in approved(box, "a", owners)[-1]
    assert still_open(box) == ["loosened a/A"]
    assert said(audited(box, {"target": "<= 98"})) == ""
    assert said(audited(box, owners=owners)) == "loosened"


@pytest.mark.parametrize(
    ("subject", "edits", "left_open"),
    [
        ("a/A", ["a/A: its target went from <= 10 to <= 99", "a/A: its command changed"], ["removed a/B"]),
        ("a/B", ["a/B: it is gone"], ["loosened a/A"]),
        ("a/C", [], ["loosened a/A", "removed a/B"]),
        ("a", ["a/A: its target went from <= 10 to <= 99", "a/A: its command changed", "a/B: it is gone"], []),
    ],
)
def test_an_approval_lists_its_edits_and_closes_their_findings(box, subject, edits, left_open):
    box.put("A.txt", "5\n")
    for criteria in (
        [criterion("A", READS), criterion("B", "manual"), criterion("C", "manual")],
        [criterion("A", READS) | LOOSE, criterion("C", "manual")],
    ):
        box.card(*criteria)
        audited(box)
    box.card(criterion("A") | LOOSE | NEW, criterion("C", "manual"))
    heading, *lines = approved(box, subject)
    assert heading.startswith(f"Approved {subject} as it now is, with {len(edits)} edit")
    assert ([line.strip() for line in lines], still_open(box)) == (edits, left_open)


def test_an_approval_lists_a_change_of_ruler_in_either_direction(box):
    audited(box, {})
    for edits in (NEW, {}):
        put_card(box, edits)
        assert approved(box, "a")[1:] == ["  a/A: its command changed"]


@pytest.mark.parametrize(("subject", "retired", "stays"), [("a", True, False), ("a/A", True, True), ("a", False, True)])
def test_only_approving_a_retired_agent_closes_its_other_findings(box, subject, retired, stays):
    box.card(criterion("B", "manual"), agent="b")
    audited(box, FAILS | {"current": "1"})
    if retired:
        (box / "cards/a.yaml").unlink()
    approved(box, subject)
    assert still_open(box, ["fabricated"]) == ["fabricated a/A"] * stays


@pytest.mark.parametrize("subject", ["a/Z", "0", "z"])
def test_what_never_was_cannot_be_approved(box, subject):
    audited(box, {})
    with pytest.raises(UsageError):
        approved(box, subject)


def test_a_card_can_be_approved_before_any_audit(box):
    put_card(box, {})
    assert approved(box, "a/A") == ["Approved a/A as it now is, with 0 edits."]
    assert said(audited(box, LOOSE)) == "loosened"


@pytest.mark.parametrize(
    ("pinned", "digest_of_text", "today", "is_same"),
    [
        ("no key ***", "no key 123", "no key 123", True),
        ("no key ***", "no key 123", "no key 456", False),
        ("no key ***", "no key 456", "no key 123", False),
        ("no [key] ***", None, "no [key] 456", True),
        ("no [key] ***", None, "no k 456", False),
    ],
)
def test_a_masked_skip_when_is_compared_as_it_was_typed(pinned, digest_of_text, today, is_same):
    digest = {"skip_digest": digest_of(digest_of_text)} if digest_of_text else {}
    pin = Pin(Definition("x", "<= 1", skip_when=pinned), Ruler("x", "sh"), "", **digest)
    assert pin.definition_beside(replace(pin.definition, skip_when=today)).skip_when == (today if is_same else pinned)


def test_a_number_that_an_older_pin_masked_accuses_nobody():
    pin = Pin(Definition("x", "<= ***", tolerance="***"), Ruler("x", "sh"), "")
    today = Definition("x", "<= 1234", tolerance="5678")
    assert pin.definition_beside(today) == today


@pytest.mark.parametrize("approve_first", [False, True])
def test_pins_of_the_first_release_carry_over(box, approve_first):
    left = json.loads((REPOSITORY / "tests/ledgers/first-release.json").read_text())
    for name, text in left["files"].items():
        box.put(name, text)
    (box / ".scorecard").mkdir()
    with closing(sqlite3.connect(box / ".scorecard/ledger.db")) as ledger:
        ledger.executescript("PRAGMA synchronous = OFF;" + "\n".join(left["ledger"]))
    if approve_first:
        assert approved(box, "a") == ["Approved a as it now is, with 0 edits."]
    assert said(audited(box)) == ""
