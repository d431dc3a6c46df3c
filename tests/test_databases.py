"""`change apply` and `rollback` leave a live SQLite database alone."""

import os
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from box import needs
from gate import Gate

from scorecard.improve.change_record import find_change
from scorecard.improve.changes.journal import _Intent
from scorecard.improve.changes.patch import store_of_changes, write_patch
from scorecard.ledger.records import to_json
from scorecard.ledger.store import Ledger

SPILL = "pragma cache_size=1; begin; insert into t select randomblob(900000)"


def script(name, sql, ending="c.close()"):
    return f"import os, sqlite3, sys; c = sqlite3.connect({name!r}); c.executescript({sql!r}); {ending}"


def editing(name, sql="insert into t values (2)", ending="c.close()"):
    return f"echo 5 > T.txt; {shlex.join([sys.executable, '-c', script(name, sql, ending)])}"


def execute(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)


def crash(path, sql):
    subprocess.run([sys.executable, "-c", script(str(path), sql, "os._exit(0)")], check=True)


@contextmanager
def held(path, sql="select * from t"):
    code = script(str(path), sql, "print(flush=True); sys.stdin.read(); c.close()")
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def refusal(gate, step, name, **options):
    before = gate.box.contents()
    answer = gate(step, name, **options)
    assert answer.code == 1 and gate.box.contents() == before, answer
    return " ".join(answer["refusals"])


@pytest.fixture
def gate(box):
    execute(box / "store", "create table t(a)")
    return Gate(box)


@pytest.mark.parametrize(
    ("mode", "sql"),
    [("delete", "select * from t"), ("delete", "begin; select * from t"), ("wal", "select * from t")],
    ids=["idle", "reading", "wal"],
)
def test_an_open_database_is_neither_applied_to_nor_rolled_back(gate, mode, sql):
    execute(gate.box / "store", f"pragma journal_mode={mode}")
    name = gate.approved(editing("store"))
    for step in ("apply", "rollback"):
        with held(gate.box / "store", sql) as user:
            assert f"store is in use by process {user.pid}" in refusal(gate, step, name)
        assert gate(step, name).code == 0


def test_a_database_is_found_behind_a_link_and_when_it_is_removed(gate):
    name = gate.approved("echo 5 > T.txt; rm store")
    with held(gate.box / "store"):
        assert "in use" in refusal(gate, "apply", name)
    (gate.box / "near").symlink_to("store")
    name = gate.approved(editing("near"))
    with held(gate.box / "store"):
        assert "in use" in refusal(gate, "apply", name)
    assert gate("apply", name).code == 0


@needs("unshare")
def test_a_lock_shows_a_process_that_cannot_be_seen(gate):
    apart = ("unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc")
    if subprocess.run([*apart, "true"], capture_output=True).returncode:
        pytest.skip("this account may not make namespaces")
    name = gate.approved(editing("store"))
    with held(gate.box / "store", "begin; select * from t"):
        assert "holds a lock" in refusal(gate, "apply", name, before=apart)


@needs("sqlite3")
@pytest.mark.parametrize(("mode", "sql"), [("wal", "insert into t values (1)"), ("delete", SPILL)], ids=["wal", "hot"])
def test_the_journal_of_a_crash_is_refused_until_the_advised_command_clears_it(gate, mode, sql):
    execute(gate.box / "store", f"pragma journal_mode={mode}")
    name = gate.approved(editing("store"))
    crash(gate.box / "store", sql)
    subprocess.run(refusal(gate, "apply", name).split("`")[1], shell=True, check=True)
    assert not list(gate.box.root.glob("store-*"))
    gate("trial", name), gate("approve", name, "--why", "again")
    assert gate("apply", name).code == 0


def test_a_persistent_journal_may_be_removed_and_is_then_no_edit(gate):
    name = gate.applied(editing("store", "pragma journal_mode=persist; insert into t values (1)"))
    assert "PERSIST" in refusal(gate, "rollback", name)
    (gate.box / "store-journal").unlink()
    assert gate("rollback", name).code == 0


def test_a_new_database_is_not_put_beside_an_old_journal(gate):
    name = gate.approved(editing("new", "create table t(a)"))
    gate.box.put("new-wal", "left over")
    assert "move it away" in refusal(gate, "apply", name)


def test_the_side_files_of_a_live_database_stay(gate):
    crash(gate.box / "store", "pragma journal_mode=wal; insert into t values (1)")
    name = gate.approved("echo 5 > T.txt; rm store-wal store-shm")
    assert "not empty" in refusal(gate, "apply", name)


def test_a_journal_is_not_written_without_its_database(gate):
    execute(gate.box / "store", "pragma journal_mode=wal")
    name = gate.approved(editing("store", ending="os._exit(0)"))
    assert "without its database" in refusal(gate, "apply", name)


def test_other_open_files_and_other_databases_are_no_obstacle(gate):
    gate.box.put("trade"), gate.box.put("trade-journal")
    name = gate.approved("echo 5 > T.txt; echo more >> trade; echo more >> trade-journal")
    with held(gate.box / "store"), open(gate.box / "trade"):
        assert gate("apply", name).code == 0


def test_a_killed_apply_is_not_undone_under_a_connection(gate):
    root, name = gate.box.root, gate.approved(editing("store"))
    original = gate.box.contents()
    with closing(Ledger(root)) as ledger:
        change = find_change(ledger, name)
    gate.box.put(".scorecard/patch.journal", to_json(_Intent(change, change.patch)).replace('"kept"', '"applied"'))
    write_patch(store_of_changes(root), root, change.patch)
    with held(root / "store"):
        assert "interrupted" in refusal(gate, "apply", name)
        assert gate("review").code == 1
    assert gate("review").code == 0 and gate.box.contents() == original


def test_the_ledger_is_not_written_under_another_name(gate):
    name = gate.approved(editing("store"))
    (gate.box / "store").unlink()
    os.link(gate.box / ".scorecard/ledger.db", gate.box / "store")
    assert "is the ledger" in " ".join(gate("apply", name)["refusals"])
    gate.box.succeed("ledger", "check")
