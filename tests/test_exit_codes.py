"""The exit codes of docs/verify.md, as they follow from the result document."""

import json

import pytest
from box import criterion, fixed, prints
from msgspec.structs import replace

from scorecard import api
from scorecard.model.document import FORMAT, Document, tally
from scorecard.model.errors import Problem
from scorecard.model.kinds import Kind
from scorecard.model.remarks import remark
from scorecard.model.rows import Result
from scorecard.model.verdict import Rule


def result(verdict, row):
    words = dict.fromkeys(("agent", "id", "unit", "reason", "criterion", "target", "stated"), "")
    # As when it is read back: an equal string, which is not the same object.
    return Result(verdict=json.loads(f'"{verdict}"'), rule=Rule(row), value=None, kind="metric", seconds=0, **words)


PASS, FAIL, BROKEN = result("PASS", 10), result("FAIL", 8), result("BROKEN", 4)
DECLARED, UNREADABLE = result("MANUAL", 1), result("MANUAL", 7)
SKIP, REFUSED_SKIP, NO_DATA = result("SKIP", 3), result("FAIL", 3), result("SKIP", 9)
WAIVED = replace(FAIL, waived=True)
PROBLEM = Problem("cards/a.yaml", 1, "no target")

# What the document holds beside a PASS, its exit code, and its exit code under --strict.
CODES = {
    "nothing else": ({}, 0, 0),
    "a note": ({"remarks": [Kind.OUTDATED]}, 0, 0),
    "a waived FAIL": ({"results": [WAIVED]}, 0, 0),
    "a declared MANUAL": ({"results": [DECLARED]}, 0, 3),
    "a granted SKIP": ({"results": [SKIP]}, 0, 3),
    "a target met on no data": ({"results": [NO_DATA]}, 0, 3),
    "a FAIL": ({"results": [FAIL]}, 1, 1),
    "a refused skip": ({"results": [REFUSED_SKIP]}, 1, 1),
    "a FAIL beside a waived one": ({"results": [WAIVED, FAIL]}, 1, 1),
    "a finding": ({"remarks": [Kind.FABRICATED]}, 1, 1),
    "a gate's no": ({"refusals": ["no"]}, 1, 1),
    "a FAIL beside what is unverified": ({"results": [BROKEN, SKIP, FAIL], "remarks": [Kind.UNCONFIRMED]}, 1, 1),
    "a finding beside a BROKEN": ({"results": [BROKEN], "remarks": [Kind.PHANTOM]}, 1, 1),
    "an invalid card": ({"errors": [PROBLEM]}, 2, 2),
    "an invalid card beside a FAIL": ({"errors": [PROBLEM], "results": [FAIL]}, 2, 2),
    "a BROKEN": ({"results": [BROKEN]}, 3, 3),
    "an unreadable result": ({"results": [UNREADABLE]}, 3, 3),
    "an unconfirmed claim": ({"remarks": [Kind.UNCONFIRMED]}, 3, 3),
    "a BROKEN beside a waived FAIL": ({"results": [WAIVED, BROKEN]}, 3, 3),
    "a fault": ({"faults": ["the disk is full"]}, 4, 4),
    "a fault beside all else": ({"faults": ["a bug"], "errors": [PROBLEM], "results": [FAIL, BROKEN]}, 4, 4),
    "an early end": ({"ended_with": 130, "faults": ["interrupted"]}, 130, 130),
    "only showing a bad past": ({"shows_only": True, "results": [FAIL, SKIP], "remarks": [Kind.PHANTOM]}, 0, 0),
    "only showing, with an invalid card": ({"shows_only": True, "errors": [PROBLEM]}, 2, 2),
    "only showing, with a fault": ({"shows_only": True, "faults": ["a damaged ledger"]}, 4, 4),
}


def document_with(results=(), remarks=(), **fields):
    document = Document(command="verify", results=[PASS, *results], **fields)
    for kind in remarks:
        document.add(remark(kind, "a", "A", "a message"))
    return document


@pytest.mark.parametrize(("holds", "code", "strict_code"), CODES.values(), ids=CODES)
def test_the_gravest_thing_in_the_document_sets_the_exit_code(holds, code, strict_code):
    assert document_with(**holds).exit_code == code
    assert document_with(**holds, strict=True).exit_code == strict_code


@pytest.mark.parametrize(
    ("criteria", "code", "strict_code"),
    [
        ([fixed("A", 1), fixed("B", "SKIP idle", skip_when="idle")], 0, 3),
        ([fixed("A", 1), criterion("B", f"echo idle; {prints('B', 0)}", skip_when="idle")], 0, 3),
        ([fixed("A", "SKIP idle", skip_when="idle")], 3, 3),
    ],
    ids=["a granted SKIP", "a target met on no data", "nothing measured"],
)
def test_strict_makes_a_real_skip_unverified(box, criteria, code, strict_code):
    box.card(*criteria)
    assert [api.verify(box.root, strict=strict).exit_code for strict in (False, True)] == [code, strict_code]


def test_the_tally_counts_every_verdict_in_one_order():
    counts = document_with([SKIP, WAIVED, FAIL, UNREADABLE, DECLARED, DECLARED]).counts
    assert tally(counts) == "PASS=1 FAIL=2 BROKEN=0 MANUAL=3 SKIP=1"


def test_the_document_has_the_format_that_the_manual_states():
    assert FORMAT == 1
