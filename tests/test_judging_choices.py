"""Which of several files a claim is held against, and what a transcript adds to that."""

import time

import pytest
from test_judging import TEXT, claim, judge, rows

from scorecard.oversight.claims.judging import Case, Judge
from scorecard.workspace.root import open_root


@pytest.mark.parametrize(
    ("files", "others"),
    [
        (["backup/plan.md", "x/y/plan.md"], []),
        (["kept/plan.md", "x/y/plan.md"], [claim("kept/plan.md", is_called_backup=True)]),
        (["z/kept/plan.md", "x/y/plan.md"], [claim("kept/plan.md", is_called_backup=True)]),
    ],
    ids=["by its folder", "by the report's word", "further down"],
)
def test_the_original_is_judged_before_its_backup(box, files, others):
    assert rows(box, judge(box, files, claim("plan.md"), *others))[0] == "found x/y/plan.md"


@pytest.mark.parametrize("files", [["a/plan.md", "z/y/plan.md"], ["z/plan.md", "a/y/plan.md"]], ids=["a", "z"])
def test_the_shallower_of_two_is_judged(box, files):
    assert rows(box, judge(box, files, claim("plan.md"))) == [f"found {files[0]}"]


@pytest.mark.parametrize(
    ("file", "size", "is_told"), [("out/x", 5, True), ("out", 100, False), ("out", 99, False)], ids=str
)
def test_a_size_that_was_not_compared_is_told(box, file, size, is_told):
    (judgment,) = judge(box, [file], claim("out", size=size))
    assert (judgment.status, bool(judgment.not_compared)) == ("found", is_told)


def test_the_likeliest_file_is_blamed_if_none_has_the_size(box):
    assert rows(box, judge(box, ["plan.md", "x/plan.md"], claim("plan.md", size=5))) == ["mismatch plan.md"]


# The files, all two hours old; what the transcript shows; the row; and words of its reason.
SHOWN = {
    "nothing": ([], {}, "phantom", "nowhere"),
    "written, and gone": ([], {"written_to": ["a/plan.md", "b/plan.md"]}, "unconfirmed", "written to a/plan.md,"),
    "work in another folder": ([], {"worked_in": "/job"}, "unconfirmed", "may be in /job"),
    "an old file": (["x/plan.md"], {}, "unchanged x/plan.md", ""),
    "an old file in a copied folder": (["x/plan.md"], {"touched_folders": ["x"]}, "found x/plan.md", ""),
    "an old file beside a copied folder": (["x/plan.md"], {"touched_folders": ["y"]}, "unchanged x/plan.md", ""),
    "written deeper down": (["plan.md", "x/plan.md"], {"written_to": ["x/plan.md"]}, "unchanged x/plan.md", ""),
}


@pytest.mark.parametrize(("files", "shown", "row", "words"), SHOWN.values(), ids=SHOWN)
def test_a_transcript_places_or_excuses_a_file(box, files, shown, row, words):
    for file in files:
        box.put(file, TEXT, 2)
    more = {key: each if key == "worked_in" else tuple(str(box / path) for path in each) for key, each in shown.items()}
    case = Case(claim("plan.md"), "a", "reports/a.md", time.time(), str(box.root), time.time() - 3600, **more)
    judgments = Judge(open_root(box.root), [case]).judgments()
    assert (rows(box, judgments), words in judgments[0].why) == ([row], True)


@pytest.mark.parametrize(("is_in_report", "line"), [(True, 7), (False, 0)])
def test_a_claim_that_left_its_report_has_no_line_there(is_in_report, line):
    assert Case(claim("plan.md", line=7), "a", "a.md", 0, "", is_in_report=is_in_report).stating_line == line
