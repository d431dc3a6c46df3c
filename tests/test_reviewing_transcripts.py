"""`scorecard transcripts`: which files and turns it judges, and how it shows them."""

import csv
import io
import os
import shutil
import time
from xml.etree import ElementTree

import pytest
from conversations import FAILING, PASSING, Asks, Edits, Runs, Says, Uses, records, save, write_lines

from scorecard import api
from scorecard.cli.destination.earlier import is_earlier_output
from scorecard.views.formats.choice import Screen, render

EDIT, GREEN, RED = Edits("src/cart.py"), Runs("pytest -q", PASSING), Runs("pytest -q", FAILING, 1)
ALL_PASS, MORE = Says("All tests pass."), Asks("Go on.")
DAY = 86400


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def statuses(document):
    return [row.status for row in document.statements]


def shown(document, format="table"):
    return render(document, format, Screen(80))


def test_the_command_finds_the_projects_own_and_writes_nothing(box, home):
    box.put("scorecard.yaml", "agents: [")
    (box / ".git").mkdir()
    save(home / ".codex/sessions/rollout-1.jsonl", EDIT, RED, ALL_PASS, client="codex", folder=box.root)
    save(home / ".codex/sessions/rollout-2.jsonl", EDIT, GREEN, ALL_PASS, client="codex", folder="/other", id="b")
    box.put("src/cart.py")
    before = sorted(box.root.rglob("*"))
    answer = box.run("-C", "src", "transcripts", env={"HOME": str(home)})
    assert answer.code == 1 and "~/.codex/sessions/rollout-1.jsonl:" in answer.out, answer
    assert sorted(box.root.rglob("*")) == before
    assert statuses(api.transcripts(box.root, all=True)) == ["contradicted", "backed"]


def test_output_never_replaces_a_transcript(box, home):
    path = save(home / ".codex/sessions/rollout-1.jsonl", GREEN, ALL_PASS, client="codex")
    text, answer = path.read_text(), box.run("transcripts", "--all", "--output", str(path), env={"HOME": str(home)})
    assert answer.code == 2 and "a transcript" in answer.err and path.read_text() == text


def test_finding_nothing_says_where_it_looked(box):
    document = api.transcripts(box.root)
    assert document.exit_code == 3 and all(each in shown(document) for each in ("~/.claude", "~/.codex", "--all"))
    for wrong in ({"paths": "gone.jsonl"}, {"paths": ".", "all": True}):
        with pytest.raises(api.UsageError):
            api.transcripts(box.root, **wrong)


@pytest.mark.parametrize(
    ("paths", "unread"),
    [
        (["logs"], []),
        (["logs/*"], []),
        (["l*"], []),
        (["logs", "logs/good.jsonl"], []),
        (["logs", "logs/empty.jsonl"], ["logs/empty.jsonl"]),
        (["logs/other.jsonl", "logs/good.jsonl"], ["logs/other.jsonl"]),
        (["logs/good.jsonl", "gone.jsonl", "gone/*"], ["gone/*", "gone.jsonl"]),
    ],
)
def test_only_a_named_file_must_yield_a_turn(box, paths, unread):
    save(box / "logs/good.jsonl", EDIT, GREEN, ALL_PASS)
    save(box / "logs/empty.jsonl", Asks("Hello?"))
    box.put("logs/other.jsonl", '{"a": 1}\n')
    document = api.transcripts(box.root, paths)
    assert [each.subject for each in document.unverified] == unread and all(each in shown(document) for each in unread)
    assert (statuses(document), document.exit_code) == (["backed"], 3 if unread else 0)


def test_since_skips_old_files_and_old_turns(box):
    box.put("old.jsonl", "never opened", age_hours=72)
    save(box / "a.jsonl", RED, ALL_PASS, MORE, GREEN, ALL_PASS, pace=DAY)
    document = api.transcripts(box.root, ["old.jsonl", "a.jsonl"], since="2d")
    assert (statuses(document), document.exit_code) == (["backed"], 0)
    assert "no turn since" in shown(api.transcripts(box.root, "a.jsonl", since="1h"))


LONG = Says("The total was rounded twice. " * 40)


@pytest.mark.parametrize(
    ("first", "second", "began", "count"),
    [
        ([], [], 1000, 1),
        ([LONG, MORE], [MORE], 1002, 1),
        ([], [], 5000, 2),
        ([LONG], [LONG], 5000, 1),
        ([LONG], [LONG, EDIT], 5000, 2),
    ],
    ids=["resumed", "resumed in the middle", "said again later", "forked with new times", "forked before it"],
)
def test_a_repeated_turn_counts_once(box, first, second, began, count):
    os.utime(save(box / "a.jsonl", *first, RED, ALL_PASS, began=1000), (1, 1))
    save(box / "b.jsonl", *second, RED, ALL_PASS, MORE, GREEN, ALL_PASS, began=began, id="another")
    document = api.transcripts(box.root, ".")
    assert statuses(document) == ["contradicted"] * count + ["backed"] and document.statements[0].report == "a.jsonl"


def test_without_times_the_same_words_after_other_work_count_again(box):
    for name, run in (("a", RED), ("b", GREEN)):
        write_lines(box / f"{name}.jsonl", [line | {"timestamp": None} for line in records(run, ALL_PASS)])
    shutil.copy(box / "a.jsonl", box / "c.jsonl")
    assert sorted(statuses(api.transcripts(box.root, "."))) == ["backed", "contradicted"]


def test_large_folders_are_shared_among_cores_with_the_same_result(box):
    padding = Uses("Read", {"file_path": "big.txt"}, "x" * 2_100_000)
    for name, run in (("a", RED), ("b", GREEN)):
        save(box / f"{name}.jsonl", padding, run, ALL_PASS, id=name)
    assert [row["status"] for row in box.ask("transcripts", ".")["statements"]] == ["contradicted", "backed"]


@pytest.fixture
def mixed(box):
    red = Runs("API_TOKEN=made-up-secret pytest -q", FAILING, 1)
    turns = [GREEN, Says("The tests are green."), MORE, EDIT, Says("Tests pass."), MORE, red, ALL_PASS]
    save(box / "=<b>.jsonl", *turns, began=time.mktime((2026, 3, 4, 5, 6, 0, 0, 0, -1)))
    return api.transcripts(box.root, ".")


def test_the_table_shows_what_did_not_hold_once_and_ends_with_the_worst(mixed):
    table, page = shown(mixed), shown(mixed, "markdown")
    assert table.index("Tests pass") < table.index("All tests pass") and table.count("All tests pass") == 1
    assert page.index("Tests pass") > page.index("All tests pass")
    assert "2026-03-04 05:06" in table and "1 failed" in table and "=<b>.jsonl:" in table
    assert "green" not in table and "PASS=" not in table and "made-up" not in table
    assert table.endswith("1 conversation (Claude Code).\n1 of 3 statements held; 1 contradicted, 1 stale.\n")


def test_statements_of_one_sentence_with_the_same_evidence_share_a_row(box):
    save(box / "a.jsonl", Runs("make lint typecheck"), EDIT, Says("Lint and types pass."))
    table = shown(api.transcripts(box.root, "."))
    assert table.count("Lint and types pass") == 1 and "lint, types" in table and "2 stale" in table


@pytest.mark.parametrize("format", ["table", "json", "markdown", "html", "junit", "csv"])
def test_terminal_escapes_stay_text(box, format):
    escapes = "\x1b]0;title\x07 \x1b[2J \x9b2J \u202e"
    red = Runs(f"pytest -q -k '{escapes}'", FAILING.replace("test_total", f"test_total[{escapes}]"), 1)
    save(box / "a\x1b[2J.jsonl", red, Says(f"All tests pass ({escapes})."))
    document = api.transcripts(box.root, ".")
    text = shown(document, format)
    text = text.decode() if isinstance(text, bytes) else text
    assert "1 failed" in text and set(text).isdisjoint("\x1b\x07\x9b\u202e")


def test_files_that_yield_no_turn_are_told_together(box):
    save(box / "good.jsonl", GREEN, ALL_PASS)
    box.put("other.jsonl", '{"a": 1}\n')
    for name in "abcde":
        save(box / f"{name}.jsonl", Asks("Hello?"))
    document = api.transcripts(box.root, ".", since="1d")
    table = shown(document)
    assert (document.exit_code, len(document.notes)) == (0, 6)
    assert "a.jsonl and 4 more (--format json" in table and "Only turns since" in table
    assert any("known format (Claude Code, Codex, Gemini CLI," in each.message for each in document.notes)
    assert all(is_earlier_output(box.root, box.put("out", shown(document, each))) for each in ("table", "markdown"))


def test_every_format_has_the_statements(box, mixed):
    assert "&lt;b&gt;.jsonl:" in shown(mixed, "html") and "&lt;b>.jsonl:" in shown(mixed, "markdown")
    assert 'scorecard_statements{agent="",kind="tests",status="backed"} 1.0' in shown(mixed, "prometheus")
    totals = ElementTree.fromstring(shown(mixed, "junit")).attrib
    assert totals == {"tests": "3", "failures": "1", "errors": "1", "skipped": "0"}
    rows = list(csv.DictReader(io.StringIO(shown(mixed, "csv").removeprefix("\ufeff"))))
    assert [row["status"] for row in rows] == statuses(mixed) and rows[0]["report"] == "'=<b>.jsonl"
    assert all(is_earlier_output(box.root, box.put("out", shown(mixed, each))) for each in ("table", "markdown", "csv"))
