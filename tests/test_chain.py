"""The ledger's hash chain, as docs/trust.md promises it. In process, on a real SQLite file."""

import hashlib
import json
import shutil
import socket
import sqlite3
from contextlib import closing

import pytest
from box import Box, criterion

from scorecard.ledger.append import append, last_expired_run, link_hash, output_digest
from scorecard.ledger.check import HALVES, Inspection, inspect, is_half_whole, ledger_id, run_with_hash
from scorecard.ledger.records import Draft, Event, Measurement
from scorecard.ledger.store import Ledger
from scorecard.model.errors import Fault
from scorecard.model.verdict import DECLARED_MANUAL, Expectation, Outcome, decide
from scorecard.workspace.root import open_root
from scorecard.workspace.rulers import Ruler

DAY = 24 * 3600


@pytest.fixture(scope="module")
def criteria(tmp_path_factory):
    box = Box(tmp_path_factory.mktemp("cards"))
    box.card(criterion("A", target="<= 10 s"), criterion("B"), criterion("M", "manual"))
    return open_root(box.root).card_of("a").criteria


def measured(criterion, value, seconds=0.0):
    ruler = Ruler(criterion.command, "sh")
    if criterion.manual:
        return Measurement("a", criterion, ruler, DECLARED_MANUAL, None)
    outcome = Outcome(values={criterion.id: [value]}, seconds=seconds, stdout=f"it printed {value}")
    return Measurement("a", criterion, ruler, decide(Expectation(criterion.id, criterion.target), outcome), outcome)


def record(ledger, *measurements, command="verify", **more):
    with ledger.transaction():
        return append(ledger, command, Draft(list(measurements), **more))


@pytest.fixture(scope="module")
def three_runs(tmp_path_factory, criteria):
    """Each has results, entries, events and an output of its own."""
    with closing(Ledger(tmp_path_factory.mktemp("chain"), create=True)) as ledger:
        for value in "123":
            entries = [("note", key, value) for key in "xyz"]
            events = [Event("a", step, True, time=1.0) for step in "xyz"]
            record(ledger, measured(criteria["A"], value), measured(criteria["M"], ""), entries=entries, events=events)
    return ledger.path.parent


@pytest.fixture
def ledger(box, three_runs):
    shutil.copytree(three_runs, box / three_runs.name)
    with closing(Ledger(box.root, create=True)) as ledger:
        yield ledger


@pytest.fixture
def empty(box):
    with closing(Ledger(box.root, create=True)) as ledger:
        yield ledger


def edit(ledger, statements):
    with closing(sqlite3.connect(ledger.path)) as connection:
        connection.executescript(statements)


def column(ledger, query):
    return [value for (value,) in ledger.rows(query)]


def rebuild(ledger, ages_in_days):
    """Date the runs back and hash them anew, as whoever can write the file can."""
    previous = ""
    for (run, time, *rest, _), age in zip(list(ledger.rows("SELECT * FROM runs")), ages_in_days, strict=True):
        previous = link_hash(previous, (run, time - age * DAY, *rest))
        ledger.change("UPDATE runs SET time = ?, hash = ? WHERE id = ?", [(time - age * DAY, previous, run)])


def test_each_hash_covers_its_run_and_the_hash_before(ledger):
    link, previous = record(ledger, command="audit"), ""
    for *row, stored in ledger.rows("SELECT * FROM runs ORDER BY id"):
        previous = hashlib.sha256(json.dumps([previous, *row], separators=(",", ":")).encode()).hexdigest()
        assert stored == previous
    assert (link.run, link.hash) == (4, previous)
    assert (row[2], row[3].partition("@")[2]) == ("audit", socket.gethostname())
    assert inspect(ledger, None) == Inspection(4, previous, {})


def test_an_empty_ledger_is_whole(empty):
    assert (inspect(empty, None), ledger_id(empty)) == (Inspection(0, "", {}), "")


def test_a_ledger_is_known_by_its_first_run(ledger):
    assert ledger_id(ledger) == column(ledger, "SELECT hash FROM runs")[0][:16]


def test_a_run_is_found_by_the_start_of_its_hash(ledger):
    inspection = inspect(ledger, None)
    assert run_with_hash(ledger, inspection.head[:12]) == inspection.runs
    assert run_with_hash(ledger, "no hash") is None


def test_each_half_of_an_untouched_ledger_is_whole(ledger):
    assert all(is_half_whole(ledger.root, half) for half in HALVES)


def test_a_long_chain_is_whole(empty, criteria):
    with empty.transaction():
        for _ in range(300):
            append(empty, "verify", Draft())
    record(empty, measured(criteria["A"], "5"))
    assert not inspect(empty, None).breaks
    assert all(is_half_whole(empty.root, half) for half in HALVES)


ROW, REMOVED, OUTPUT = "its row in `runs`", "it was removed; the chain goes on", "kept output"
COUNTER, ORPHANS = "runs were removed from the end", "it is not in `runs`, but has rows in"


def whole_run(run):
    tables = ("objects", "results", "entries", "events", "outputs")
    return f"DELETE FROM runs WHERE id = {run};" + "".join(f"DELETE FROM {each} WHERE run = {run};" for each in tables)


# The edit, and the words said of each run that is named.
TAMPERINGS = {
    "a verdict": ("UPDATE results SET verdict = 'FAIL' WHERE run = 2", {2: "in `results` was edited"}),
    "a number": ("UPDATE results SET value = '0' WHERE run = 3", {3: "in `results` was edited"}),
    "a definition": ("UPDATE objects SET body = '{}' WHERE kind = 'definition'", {1: "in `objects` was edited"}),
    "an entry": ("UPDATE entries SET body = '0' WHERE run = 2", {2: "in `entries` was edited"}),
    "an event": ("UPDATE events SET agent = 'b' WHERE run = 1", {1: "in `events` was edited"}),
    "an added entry": ("INSERT INTO entries VALUES (1, 99, 'note', 'x', '0')", {1: "in `entries` was edited"}),
    "a row in a table that had none": ("INSERT INTO objects VALUES (2, 99, 'x', 'x', '')", {2: "in `objects` was"}),
    "a removed result": ("DELETE FROM results WHERE run = 2 AND turn = 0", {2: "in `results` was edited"}),
    "two emptied tables": (
        "DELETE FROM entries WHERE run = 3; DELETE FROM events WHERE run = 3",
        {3: "in `entries`, `events` was edited"},
    ),
    "a row moved to another run": ("UPDATE entries SET run = 3 WHERE id = 1", {1: "`entries`", 3: "`entries`"}),
    "a run's time": ("UPDATE runs SET time = time - 1 WHERE id = 2", {2: ROW}),
    "who ran it": ("UPDATE runs SET user = 'owner' WHERE id = 3", {3: ROW}),
    "a run's digests": ("UPDATE runs SET parts = 'no JSON' WHERE id = 1", {1: ROW}),
    "a hash, to a low one": ("UPDATE runs SET hash = '0' WHERE id = 2", {2: ROW, 3: ROW}),
    "the last hash, to a high one": ("UPDATE runs SET hash = 'g' WHERE id = 3", {3: ROW}),
    "the first run removed": (whole_run(1), {1: f"{REMOVED} at run 2"}),
    "a run in the middle removed": (whole_run(2), {2: f"{REMOVED} at run 3"}),
    "the last run removed": (whole_run(3), {3: COUNTER}),
    "every run removed": (whole_run(1) + whole_run(2) + whole_run(3), {1: COUNTER}),
    "the counter turned back": ("UPDATE sqlite_sequence SET seq = 2", {4: "counter of runs"}),
    "a run removed, but not its rows": ("DELETE FROM runs WHERE id = 2", {2: f"{ORPHANS} results, entries, events"}),
    "a row of a run to come": ("INSERT INTO entries VALUES (9, 99, 'note', 'x', '0')", {9: f"{ORPHANS} entries"}),
    "a row of a run below zero": ("INSERT INTO entries VALUES (-1, 99, 'note', 'x', '0')", {-1: ORPHANS}),
    "a row of no run": ("INSERT INTO entries VALUES ('x', 99, 'note', 'x', '0')", {"x": ORPHANS}),
    "every output": ("UPDATE outputs SET body = body || ' '", dict.fromkeys((1, 2, 3), OUTPUT)),
    "an output removed early": ("DELETE FROM outputs WHERE run = 1", {1: "removed before its 30 days"}),
    "an output dated back": ("UPDATE outputs SET run = 1 WHERE run = 2", {1: OUTPUT}),
    "an output dated forward": ("UPDATE outputs SET run = 3 WHERE run = 2", {3: OUTPUT}),
}


@pytest.mark.parametrize(("statements", "expected"), TAMPERINGS.values(), ids=TAMPERINGS)
def test_tampering_shows_and_names_its_run(ledger, statements, expected):
    edit(ledger, statements)
    breaks = inspect(ledger, None).breaks
    assert not all(is_half_whole(ledger.root, half) for half in HALVES)
    assert breaks.keys() == {f"run {run}" for run in expected}
    for run, words in expected.items():
        assert words in breaks[f"run {run}"]


def test_a_later_run_does_not_hide_a_removed_one(ledger):
    edit(ledger, whole_run(3))
    assert record(ledger).run == 4
    assert inspect(ledger, None).breaks == {"run 3": f"{REMOVED} at run 4"}


@pytest.mark.parametrize(
    ("spell", "is_known"),
    [
        (lambda hashes: hashes[-1], True),
        (lambda hashes: hashes[0], True),
        (lambda hashes: hashes[1][:8].upper(), True),
        (lambda hashes: hashes[1][:7], False),
        (lambda hashes: hashes[1][1:], False),
        (lambda hashes: "", False),
    ],
    ids=["the last", "an earlier one", "eight capitals", "too short to prove anything", "its end", "empty"],
)
def test_a_kept_head_must_be_the_hash_of_a_run(ledger, spell, is_known):
    head = spell(column(ledger, "SELECT hash FROM runs"))
    assert list(inspect(ledger, head).breaks) == ([] if is_known else ["head"])


def test_only_a_kept_head_shows_a_rebuilt_chain(ledger):
    head = inspect(ledger, None).head
    rebuild(ledger, [1, 0, 0])
    assert not inspect(ledger, None).breaks
    assert "cut short, rewritten or replaced" in inspect(ledger, head).breaks["head"]


def test_a_damaged_file_is_a_fault_and_accuses_nobody(ledger):
    index = "CREATE INDEX runs_by_time ON runs (user)"
    edit(ledger, f"PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = '{index}' WHERE name = 'runs_by_time'")
    with pytest.raises(Fault, match="is damaged"):
        inspect(ledger, None)
    with pytest.raises(Fault, match="is damaged"):
        all(is_half_whole(ledger.root, half) for half in HALVES)


@pytest.mark.parametrize(
    ("ages_in_days", "kept"), [([29.9, 1, 0], [1, 2, 3]), ([30.1, 29.9, 0], [2, 3]), ([90, 60, 30.1], [])]
)
def test_outputs_are_dropped_after_30_days_and_the_chain_stays_whole(ledger, ages_in_days, kept):
    rebuild(ledger, ages_in_days)
    record(ledger)
    assert column(ledger, "SELECT run FROM outputs ORDER BY run") == kept
    assert not inspect(ledger, None).breaks


def test_nothing_has_expired_in_a_new_ledger(ledger):
    assert last_expired_run(ledger, column(ledger, "SELECT max(time) FROM runs")[0]) == 0


def test_the_same_output_is_kept_once_from_its_last_run(empty, criteria):
    for seconds in (1.0, 2.0):
        record(empty, measured(criteria["A"], "5", seconds))
    ((digest, run, body),) = empty.rows("SELECT * FROM outputs")
    assert (run, json.loads(body)) == (2, {"seconds": 0, "values": {"A": ["5"]}, "stdout": "it printed 5"})
    assert digest == output_digest(body) == hashlib.sha256(body.encode()).digest()[:16]
    assert column(empty, "SELECT output FROM results") == [digest, digest]
    assert not inspect(empty, None).breaks


def test_a_result_is_stored_as_it_was_measured(empty, criteria):
    record(empty, measured(criteria["A"], "2.50 s", 1.5), measured(criteria["B"], "11"), measured(criteria["M"], ""))
    query = """SELECT (SELECT digest FROM objects WHERE id = criterion), verdict, rule, value, unit, ms,
        (SELECT json_extract(body, '$.criterion') FROM objects WHERE id = definition), output IS NOT NULL
        FROM results ORDER BY turn"""
    assert list(empty.rows(query)) == [
        ("a/A", "PASS", 10, "2.50", "s", 1500, "A", 1),
        ("a/B", "FAIL", 8, "11", "", 0, "B", 1),
        ("a/M", "MANUAL", 1, None, "", 0, "M", 0),
    ]


def test_names_definitions_and_rulers_are_stored_once(ledger, criteria):
    record(ledger, measured(criteria["B"], "1"), measured(criteria["A"], "1"), measured(criteria["B"], "2"))
    assert column(ledger, "SELECT run FROM objects ORDER BY id") == [1] * 6 + [4] * 3
    assert column(ledger, "SELECT body FROM objects WHERE kind = 'criterion'") == [""] * 3


@pytest.mark.parametrize(("table", "count"), [("objects", 6), ("entries", 9), ("events", 9)])
def test_rows_are_numbered_in_the_order_they_were_made(ledger, table, count):
    assert column(ledger, f"SELECT id FROM {table} ORDER BY run, id") == list(range(1, count + 1))


def test_a_run_that_fails_leaves_nothing_behind(ledger, criteria):
    before = inspect(ledger, None)
    with pytest.raises(Fault):
        record(ledger, measured(criteria["B"], "1"), events=[Event("a", "x", True, time=1.0, id="twice")] * 2)
    assert inspect(ledger, None) == before
