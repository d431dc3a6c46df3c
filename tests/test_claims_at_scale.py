"""Many files of one name, and huge reports. Work is counted, never timed."""

import tracemalloc

import pytest

from scorecard.oversight.claims.ends import ByName
from scorecard.oversight.claims.judging import Case, Judge
from scorecard.oversight.claims.listing import Listings, real
from scorecard.oversight.claims.reading.document import read_claims
from scorecard.oversight.claims.reading.model import Certainty, Claim, Size
from scorecard.oversight.statements.reading.message import read_message
from scorecard.workspace.root import open_root

RUNS = range(1, 31)


def judged(box, claims):
    """The status of each claim, given as its path and size, with the file that it rests on."""
    said = [Claim(path, 1, Certainty.SURE, size=size and Size(f"{size} B", (size,))) for path, size in claims]
    cases = [Case(each, "", "report.md", 2e10, str(box.root)) for each in said]
    judgments = Judge(open_root(box.root), cases).judgments()
    return [(each.status, each.file and each.file.path.removeprefix(f"{real(box.root)}/")) for each in judgments]


@pytest.mark.parametrize(
    ("path", "states_size", "status"),
    [
        ("run{}/out/result.json", False, "found"),
        ("/another/machine/run{}/out/result.json", False, "found"),
        ("old{}/result.json", True, "renamed"),
        ("run{}/out/reslt.json", True, "renamed"),
    ],
)
def test_each_of_many_namesakes_is_told_from_the_others(box, path, states_size, status):
    for run in RUNS:
        box.put(f"run{run}/out/result.json", "x" * run)
    claims = [(path.format(run), run if states_size else None) for run in RUNS]
    assert judged(box, claims) == [(status, f"run{run}/out/result.json") for run in RUNS]


def test_a_moved_file_is_found_among_over_a_thousand_namesakes(box):
    runs = range(1, 1051)
    for run in runs:
        box.put(f"run{run}/result.json", "x" * run)
    assert {status for status, _ in judged(box, [(f"old{run}/result.json", run) for run in runs])} == {"renamed"}


def test_a_bare_name_rests_on_the_one_namesake_that_is_sound(box):
    for run in RUNS:
        box.put(f"run{run}/result.json", "x" if run == 17 else "")
    assert judged(box, [("result.json", None)]) == [("found", "run17/result.json")]


def test_a_path_is_looked_for_only_among_those_that_end_like_it():
    paths = ByName(f"/work/run{run}/out/result.json" for run in range(1000))["result.json"]
    assert paths.may_end_in(["/run7/out/result.json"]) == ["/work/run7/out/result.json"]
    assert paths.may_end_in(["/gone/result.json"]) == []
    assert len(paths.may_end_in(["/out/result.json"])) == 1000


def test_a_run_walks_its_roots_once(box):
    listings, roots = Listings(), [real(box.root)]
    box.put("a.md", "x")
    listings.of(roots, set())
    box.put("b.md", "x")
    again = listings.of(roots, {"a.md", "b.md"})
    assert (len(again.named("a.md")), again.named("b.md")) == (1, [])


def test_a_table_is_read_without_holding_all_of_its_tokens():
    lines = ["| Part | Note |", "|---|---|", *["| the parser | simpler than it was |"] * 2000, "| `a.py` | created |"]
    read_claims(lines[:3] + lines[-1:])
    tracemalloc.start()
    try:
        claims, (_, peak) = read_claims(lines), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [(each.path, each.line) for each in claims] == [("a.py", 2003)]
    assert peak < 15 * sum(map(len, lines))


FILLER = "The parser is simpler than it was. " * 4000
ENDLESS = "the parser and " * 8000


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        (f"All 3 tests pass. {FILLER}All 4 tests pass.", [3, 4]),
        (f"If {ENDLESS}so on are mended, all 3 tests pass. All 4 tests pass.", [4]),
    ],
    ids=["many sentences", "one sentence"],
)
def test_a_huge_line_is_cut_only_between_sentences(line, counts):
    assert [each.passed for each in read_message([line]).statements] == counts
