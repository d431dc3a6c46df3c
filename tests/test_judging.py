"""The statuses of docs/claims.md: claims that are already read, held against real files in process."""

import hashlib
import time
import unicodedata

import pytest

from scorecard.oversight.claims.judging import Case, Judge
from scorecard.oversight.claims.reading.model import Certainty, Claim, Size
from scorecard.oversight.claims.roots import roots_for
from scorecard.workspace.root import open_root

FAINT, UNSURE, SURE = Certainty.FAINT, Certainty.UNSURE, Certainty.SURE
TEXT = "x" * 100
SHA256 = hashlib.sha256(TEXT.encode()).hexdigest()[:16]
TWO_AGENTS = {"a": {"roots": ["mine"]}, "b": {"roots": ["theirs"]}}


def claim(path, certainty=SURE, size=None, line=1, **more):
    return Claim(path, line, certainty, size=size and Size(f"{size} B", (size,)), **more)


def tree(path):
    return claim(path, from_tree=True)


def judge(box, files, *claims, agents=None, since=None, claimed_earlier=None):
    """`files` are names, or names with their content. A claim is agent a's, in reports/a.md."""
    for file in files:
        box.put(*((file, TEXT) if isinstance(file, str) else file))
    if agents:
        box.settings(agents=agents)
    cases = [Case(each, "a", "reports/a.md", time.time() + 60, str(box / "reports"), since) for each in claims]
    return Judge(open_root(box.root), cases).judgments(claimed_earlier)


def rows(box, judgments):
    """Each status, with the file that it rests on."""
    return [
        f"{each.status} {each.file.path.removeprefix(f'{box.root}/')}" if each.file else each.status
        for each in judgments
    ]


ONE_CLAIM = {
    "at its path": (["out/plan.md"], claim("out/plan.md"), "found out/plan.md"),
    "at a path that ends with it": (["x/out/plan.md"], claim("out/plan.md"), "found x/out/plan.md"),
    "behind ./": (["out/plan.md"], claim("./out/plan.md"), "found out/plan.md"),
    "a folder": (["out/plan.md"], claim("out/"), "found out"),
    "nowhere": (["out/other.md"], claim("out/plan.md"), "phantom"),
    "nowhere, and maybe a mention": ([], claim("plan.md", UNSURE), "unconfirmed"),
    "there, and maybe a mention": (["plan.md"], claim("plan.md", UNSURE), "found plan.md"),
    "there, and hardly a claim": (["plan.md"], claim("plan.md", FAINT), "found plan.md"),
    "nowhere, and hardly a claim": ([], claim("plan.md", FAINT), None),
    "empty, and hardly a claim": ([("plan.md", "")], claim("plan.md", FAINT), None),
    "empty": ([("plan.md", "")], claim("plan.md"), "mismatch plan.md"),
    "empty, and maybe a mention": ([("plan.md", "")], claim("plan.md", UNSURE), "unconfirmed plan.md"),
    "a folder with a file's name": (["plan.md/x"], claim("plan.md"), "mismatch plan.md"),
    "the right size": (["plan.md"], claim("plan.md", size=100), "found plan.md"),
    "the wrong size": (["plan.md"], claim("plan.md", size=200), "mismatch plan.md"),
    "the wrong hash": (["plan.md"], claim("plan.md", sha256="0" * 16), "mismatch plan.md"),
    "in another folder": (["docs/plan.md"], claim("out/plan.md"), "unconfirmed"),
    "in a folder whose name ends alike": (["layout/plan.md"], claim("out/plan.md"), "unconfirmed"),
    "in another folder, with its size": (["docs/plan.md"], claim("out/plan.md", size=100), "renamed docs/plan.md"),
    "a near name": (["summery.md"], claim("summary.md"), "unconfirmed"),
    "a near name, with its hash": (["summery.md"], claim("summary.md", sha256=SHA256), "renamed summery.md"),
    "a near name, with another size": (["summery.md"], claim("summary.md", size=99), "unconfirmed"),
    "a near name, maybe a mention": (["summery.md"], claim("summary.md", UNSURE, 100), "renamed summery.md"),
    "its neighbour in a series": (["day-05.md"], claim("day-06.md", size=100), "phantom"),
    "only the report has that name": (["reports/a.md"], claim("out/a.md", size=100), "phantom"),
    "that name sorts after the report's": (["work/a.md"], claim("out/a.md", size=100), "renamed work/a.md"),
    "another spelling first": (
        ["my plan.md", "plan.md"],
        claim("plan.md", spellings=("my plan.md",)),
        "found my plan.md",
    ),
    "the path after its spellings": (["plan.md"], claim("plan.md", spellings=("my plan.md",)), "found plan.md"),
    "from the report's folder": (["out/plan.md"], claim("../out/plan.md"), "found out/plan.md"),
    "through .. in the middle": (["plan.md"], claim("out/../plan.md"), "found plan.md"),
    "above every root": ([], claim("../../plan.md"), "unconfirmed"),
    "from another machine": (["out/plan.md"], claim("/elsewhere/job/out/plan.md"), "found out/plan.md"),
    "from Windows": (["out/plan.md"], claim("C:/job/out/plan.md"), "found out/plan.md"),
    "from another machine, in part": (["x/out/plan.md"], claim("/elsewhere/out/plan.md"), "unconfirmed"),
    "outside every root": ([], claim("/elsewhere/plan.md"), "unconfirmed"),
    "in node_modules, unasked": (["node_modules/x/plan.md"], claim("plan.md"), "phantom"),
    "in node_modules, as said": (["node_modules/x.js"], claim("node_modules/x.js"), "found node_modules/x.js"),
    "deep in node_modules": (["node_modules/x/y.js"], claim("node_modules/x/y.js"), "found node_modules/x/y.js"),
    "not in node_modules": (["node_modules/x.js"], claim("node_modules/plan.md"), "phantom"),
    "a tree's top is the project": (["plan.md"], tree("project/plan.md"), "found plan.md"),
    "the same path outside a tree": (["plan.md"], claim("project/plan.md"), "unconfirmed"),
    "a tree's top is further down": (["x/src/plan.md"], tree("project/src/plan.md"), "found x/src/plan.md"),
    "a tree's file is in another folder": (["x/plan.md"], tree("project/plan.md"), "unconfirmed"),
    "a tree's folder is another": (["lib/plan.md"], tree("project/src/plan.md"), "unconfirmed"),
    "a tree's top is a folder here": (["plan.md", "out/x"], tree("out/plan.md"), "unconfirmed"),
    "a tree's top is no folder here": (["plan.md"], tree("out/plan.md"), "found plan.md"),
    "a tree's top is a package too": (["plan.md", "project/x"], tree("project/plan.md"), "found plan.md"),
}


@pytest.mark.parametrize(("files", "claimed", "row"), ONE_CLAIM.values(), ids=ONE_CLAIM)
def test_a_claim_gets_its_status(box, files, claimed, row):
    assert rows(box, judge(box, files, claimed)) == ([row] if row else [])


def test_an_accent_matches_however_the_disk_stores_it(box):
    (judgment,) = judge(box, [unicodedata.normalize("NFD", "out/café.md")], claim("out/café.md"))
    assert judgment.status == "found"


@pytest.mark.parametrize(
    ("files", "row"), [(["out/plan.md"], "found out/plan.md"), (["plan.md"], "unconfirmed"), ([], "phantom")]
)
def test_an_absolute_path_in_a_root_means_exactly_that_file(box, files, row):
    assert rows(box, judge(box, files, claim(f"{box.root}/out/plan.md"))) == [row]


@pytest.mark.parametrize(("files", "row"), [(["x/plan.md"], "found x/plan.md"), ([], "phantom")])
def test_an_absolute_path_may_name_the_root_by_a_link(box, tmp_path, files, row):
    (tmp_path / "alias").symlink_to(box.root)
    assert rows(box, judge(box, files, claim(f"{tmp_path}/alias/x/plan.md"))) == [row]


@pytest.mark.parametrize(
    ("path", "row"),
    [("/job/x/plan.md", "found mine/x/plan.md"), ("/job/plan.md", "unconfirmed"), ("/job/mine", "unconfirmed")],
)
def test_a_path_from_another_machine_must_end_with_the_whole_path_in_its_root(box, path, row):
    assert rows(box, judge(box, ["mine/x/plan.md", "theirs/y"], claim(path), agents=TWO_AGENTS)) == [row]


@pytest.mark.parametrize(
    ("leads_to", "path", "row"),
    [
        ("workspace/real", "link/plan.md", "found link/plan.md"),
        ("workspace/real", "link/other.md", "phantom"),
        ("outside", "link/plan.md", "unconfirmed link/plan.md"),
        ("outside", "link/other.md", "unconfirmed link/other.md"),
        ("outside", "link/../other.md", "phantom"),
        ("nothing", "link", "mismatch link"),
    ],
)
def test_a_link_counts_only_within_the_roots(box, tmp_path, leads_to, path, row):
    (box / "link").symlink_to(tmp_path / leads_to)
    assert rows(box, judge(box, ["real/plan.md", "../outside/plan.md"], claim(path))) == [row]


# Several files fit `plan.md`. The agent's own root is mine/.
CHOICES = {
    "another root": (["theirs/plan.md"], None, "elsewhere theirs/plan.md"),
    "no root": (["mine/x", "theirs/x", "plan.md"], None, "phantom"),
    "its own before another's": (["mine/x/plan.md", "theirs/plan.md"], None, "found mine/x/plan.md"),
    "its own, though empty": ([("mine/plan.md", ""), "theirs/plan.md"], None, "mismatch mine/plan.md"),
    "the exact size before its own": ([("mine/plan.md", "x" * 99), "theirs/plan.md"], 100, "elsewhere theirs/plan.md"),
    "a near size before its own": ([("mine/plan.md", "x"), "theirs/plan.md"], 99, "elsewhere theirs/plan.md"),
    "a sound one before an empty one": ([("mine/plan.md", ""), "mine/x/plan.md"], None, "found mine/x/plan.md"),
    "the shallowest": (["mine/plan.md", "mine/x/plan.md", "mine/a/plan.md"], None, "found mine/plan.md"),
}


@pytest.mark.parametrize(("files", "size", "row"), CHOICES.values(), ids=CHOICES)
def test_the_file_that_fits_best_is_judged(box, files, size, row):
    assert rows(box, judge(box, files, claim("plan.md", size=size), agents=TWO_AGENTS)) == [row]


@pytest.mark.parametrize(
    ("files", "row"),
    [
        ([("plan.md", TEXT, 2)], "unchanged plan.md"),
        ([("plan.md", TEXT, 0.5)], "found plan.md"),
        ([("plan.md", TEXT, 2), "x/plan.md"], "found x/plan.md"),
    ],
)
def test_new_work_is_no_older_than_since(box, files, row):
    assert rows(box, judge(box, files, claim("plan.md"), since=time.time() - 3600)) == [row]


SEVERAL_CLAIMS = {
    "a file that another claim names is no rename": (
        ["summery.md"],
        [claim("summary.md", size=100), claim("summery.md")],
        ["phantom", "found summery.md"],
    ),
    "nor one that another may name": (
        ["summery.md"],
        [claim("summary.md", size=100), claim("summery.md", UNSURE)],
        ["phantom", "found summery.md"],
    ),
    "a mere mention of it does not stand in the way": (
        ["summery.md"],
        [claim("summary.md", size=100), claim("summery.md", FAINT)],
        ["renamed summery.md"],
    ),
    "two spellings of one file": (["out/plan.md"], [claim("plan.md"), claim("out/plan.md")], ["found out/plan.md"]),
    "the wrong size is not hidden by another spelling": (
        ["out/plan.md"],
        [claim("plan.md"), claim("out/plan.md", size=5), claim("./out/plan.md")],
        ["mismatch out/plan.md"],
    ),
    "the surest spelling decides": (
        ["out/plan.md"],
        [claim("plan.md", UNSURE, 5), claim("out/plan.md")],
        ["found out/plan.md"],
    ),
    "one absent file, by its whole path too": ([], [claim("/job/out/plan.md"), claim("out/plan.md")], ["phantom"]),
    "one absent file, by a path from the top": ([], [claim("/plan.md"), claim("plan.md")], ["phantom"]),
    "two absent files": ([], [claim("/job/notes.md"), claim("plan.md")], ["unconfirmed", "phantom"]),
    "two absent files of one name": ([], [claim("out/plan.md"), claim("plan.md")], ["phantom", "phantom"]),
    "a present file excuses no absent one": (
        ["x/plan.md"],
        [claim("/job/plan.md"), claim("plan.md")],
        ["unconfirmed", "found x/plan.md"],
    ),
}


@pytest.mark.parametrize(("files", "claims", "expected"), SEVERAL_CLAIMS.values(), ids=SEVERAL_CLAIMS)
def test_the_claims_of_a_report_are_judged_together(box, files, claims, expected):
    assert rows(box, judge(box, files, *claims)) == expected


def test_of_equal_spellings_the_first_gets_the_row(box):
    (judgment,) = judge(box, ["out/plan.md"], claim("plan.md", line=3), claim("out/plan.md", line=7))
    assert str(judgment.case.place) == "reports/a.md:3"
    assert judgment.case.identity == ("reports/a.md", "plan.md")


@pytest.mark.parametrize("file", ["summery.md", "docs/summary.md"])
def test_a_file_that_an_earlier_run_confirmed_is_no_rename(box, file):
    assert rows(box, judge(box, [file], claim("out/summary.md", size=100), claimed_earlier=set)) == ["phantom"]


def test_files_claimed_now_and_earlier_both_are_no_rename(box):
    claims = claim("summary.md", size=100), claim("summery.md")
    for claimed_earlier in (set, lambda paths: set()):
        assert judge(box, ["summery.md"], *claims, claimed_earlier=claimed_earlier)[0].status == "phantom"


@pytest.mark.parametrize(
    ("files", "claimed", "kind", "words"),
    [
        (["mine/plan.md"], claim("plan.md"), None, ""),
        (["mine/plan.md"], claim("plan.md", size=99), "size-differs", "and it has 100 B, not 99 B"),
        (["mine/plan.md"], claim("plan.md", size=5), "mismatch", "but it has 100 B, not 5 B"),
        (["theirs/plan.md"], claim("plan.md"), "elsewhere", "in another root: theirs/plan.md"),
        (["mine/plan.md"], claim("x/plan.md", size=100), "renamed", "mine/plan.md on disk, with exactly that size"),
        (["mine/plan.md"], claim("x/plan.md", sha256=SHA256), "renamed", "with exactly that SHA-256"),
        (["mine/plan.md", "theirs/plam.md"], claim("x/plan.md"), "unconfirmed", "there is only mine/plan.md;"),
        (["mine/x", "theirs/x"], claim("/job/plan.md"), "unconfirmed", "outside every root"),
        (["mine/x", "theirs/x"], claim("plan.md", UNSURE), "unconfirmed", "may be a mere mention"),
        (["mine/x"], claim("plan.md"), "unconfirmed", "/theirs (No such file or directory); make that folder readable"),
        ([], claim("plan.md"), "unconfirmed", "/mine (No such file or directory)"),
        (["mine/x", "theirs/x"], claim("plan.md"), "phantom", "nowhere in mine, theirs; deliver it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_judgment_names_its_remark_and_its_cause(box, files, claimed, kind, words):
    (judgment,) = judge(box, files, claimed, agents=TWO_AGENTS)
    assert judgment.kind == kind
    assert words in judgment.why


def test_a_phantom_names_the_whole_workspace_by_its_path(box):
    assert f"nowhere in {box.root};" in judge(box, [], claim("plan.md"))[0].why


@pytest.mark.parametrize(
    ("agents", "given", "agent", "own", "searched"),
    [
        ({}, [], "a", ["."], ["."]),
        (TWO_AGENTS, [], "a", ["mine"], ["mine", "theirs"]),
        (TWO_AGENTS | {"c": {}}, [], "c", ["."], [".", "mine", "theirs"]),
        (TWO_AGENTS, [], "", ["mine", "theirs"], ["mine", "theirs"]),
        (TWO_AGENTS, ["one", "two"], "a", ["one"], ["one", "two"]),
    ],
    ids=["no settings", "its own", "an agent without roots", "no known agent", "given roots"],
)
def test_the_roots_are_those_given_else_every_agents(box, agents, given, agent, own, searched):
    def paths(names):
        return [str(box / name) for name in names]

    box.settings(agents=agents)
    roots = roots_for(open_root(box.root), paths(given), {agent})
    assert (roots.by_agent, set(roots.every)) == ({agent: paths(own)}, set(paths(searched)))
