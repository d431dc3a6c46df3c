"""Many files of one name, and huge reports. Work is counted, never timed."""

import json
import os
import tracemalloc
from functools import partial
from random import Random

import msgspec
import pytest

from scorecard.ledger.records import ListDigest, digest_of
from scorecard.model.document import Document
from scorecard.model.rows import ClaimRow
from scorecard.oversight.claims.commits import Changes
from scorecard.oversight.claims.ends import ByName
from scorecard.oversight.claims.evidence import Candidate
from scorecard.oversight.claims.excuses import Excuses
from scorecard.oversight.claims.judging import Case, Judge
from scorecard.oversight.claims.listing import Listing, Listings, real
from scorecard.oversight.claims.reading.document import read_claims
from scorecard.oversight.claims.reading.model import Certainty, Claim, Size
from scorecard.oversight.statements.reading.message import read_message
from scorecard.views.formats.choice import Screen, render, render_in_pieces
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


def namesakes(box, sizes_and_times):
    listing, files = Listing([real(box.root)], set()), []
    for run, (size, modified) in enumerate(sizes_and_times):
        box.put(f"run{run}/result.json", "x" * size)
        os.utime(path := f"{real(box.root)}/run{run}/result.json", (modified, modified))
        files.append(Candidate(path, listing))
    return files


def test_the_index_leaves_out_no_namesake_that_asking_each_would_excuse(box):
    chance, config = Random(1), msgspec.structs.replace(open_root(box.root).config, cumulative=("run1*/*",))
    files = namesakes(box, [(chance.randint(0, 3000), chance.randint(1, 100)) for _ in range(40)])
    excuses = Excuses(files, config)
    for _ in range(100):
        stated, written = chance.randint(0, 4000), chance.randint(80, 110)
        size = chance.choice([None, Size("", (stated,)), Size("", (stated, stated * 1.024), 100)])
        claim = Claim(
            "result.json", 1, Certainty.SURE, size=size, sha256=chance.choice(["", "f" * 8]) if size else "f" * 8
        )
        flaws = {each: each.flaw(claim, config, partial(each.status.st_mtime.__gt__, written), None) for each in files}
        sound = [each for each, flaw in flaws.items() if not flaw or flaw.is_note]
        assert [each for each in dict.fromkeys(excuses.for_claim(claim, Changes(written))) if each in sound] == sound


@pytest.mark.parametrize(
    ("size", "sha256"),
    [(Size("9000 B", (9000,)), ""), (Size("9 KB", (9000, 9216), 1000), ""), (Size("7 B", (7,)), "f" * 8)],
)
def test_no_namesake_is_asked_about_a_size_or_hash_that_none_has(box, size, sha256):
    excuses = Excuses(namesakes(box, [(run, 100) for run in RUNS]), open_root(box.root).config)
    assert (
        list(excuses.for_claim(Claim("result.json", 1, Certainty.SURE, size=size, sha256=sha256), Changes(200))) == []
    )


def test_rows_that_come_in_parts_have_the_digest_of_the_whole():
    rows, digest = [(1, number, "份", b"\0", 0.5, None) for number in range(5)], ListDigest()
    digest.extend(rows[:2])
    digest.extend(rows[2:])
    assert digest.text() == digest_of(rows)


def test_very_many_rows_come_in_pieces_that_read_as_one_text():
    paths = [f"{'a' * (1 + number // 100)}.md" for number in range(2100)]
    document = Document(command="claims", claims=[ClaimRow("found", "", "r.md", 1, each, each, None) for each in paths])
    for name in ("table", "json"):
        sizes = list(map(len, render_in_pieces(document, name, Screen())))
        assert max(sizes) < sum(sizes) / 2
    rows = render(document, "table", Screen()).splitlines()[2:2102]
    assert [row.split()[1] for row in rows] == paths
    assert len({row.index("r.md") for row in rows}) == 1
    text = render(document, "json", Screen())
    assert [each["claimed"] for each in json.loads(text)["claims"]] == paths
    assert msgspec.json.format(text) + b"\n" == text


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
