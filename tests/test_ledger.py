import shutil
import sqlite3
from contextlib import closing

import pytest
from box import fixed, needs

from scorecard.ledger.check import inspect
from scorecard.ledger.store import Ledger

LEDGER = ".scorecard/ledger.db"


def query(box, statement):
    with closing(sqlite3.connect(box / LEDGER)) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def recorded(box):
    box.card(fixed("A", 5, current="2"))
    for command in ("audit", "verify"):
        box.run(command)
    box.succeed("improve", "events", "add", "-", stdin='{"agent": "a", "step": "s", "ok": true, "id": 1}')
    return box


def test_an_edit_of_any_column_or_the_removal_of_any_row_shows(recorded):
    clean = shutil.copy(recorded / LEDGER, recorded / "clean.db")
    statements = ["DELETE FROM runs WHERE id = 3", "DELETE FROM runs WHERE id = 1"]
    for table in ("runs", "objects", "results", "entries", "events", "outputs"):
        columns = query(recorded, f"SELECT name, type FROM pragma_table_info('{table}')")
        edits = {name: f"{name} + 100" if kind in ("INTEGER", "REAL") else f"{name} || 'x'" for name, kind in columns}
        statements += [f"DELETE FROM {table}", *(f"UPDATE {table} SET {name} = {edit}" for name, edit in edits.items())]
    for statement in statements:
        shutil.copy(clean, recorded / LEDGER)
        with closing(sqlite3.connect(recorded / LEDGER)) as database, database:
            database.execute(statement.replace("digest || 'x'", "randomblob(16)").replace("output || 'x'", "x'00'"))
        with closing(Ledger(recorded.root)) as ledger:
            assert inspect(ledger, None).breaks, statement


def test_the_check_names_the_place(recorded):
    query(recorded, "UPDATE results SET verdict = 'FAIL' WHERE run = 2")
    [finding] = recorded.ask("ledger", "check")["findings"]
    assert finding["subject"] == "run 2" and "`results`" in finding["message"]


def test_a_head_kept_elsewhere_shows_an_older_copy_put_back(recorded):
    older = shutil.copy(recorded / LEDGER, recorded / "older.db")
    head = recorded.ask("audit")["ledger_head"]
    recorded.succeed("ledger", "check", "--head", head)
    shutil.copy(older, recorded / LEDGER)
    recorded.succeed("ledger", "check")
    assert recorded.run("ledger", "check", "--head", head).code == 1


@needs("faketime")
def test_output_is_dropped_after_30_days_and_the_chain_holds(recorded):
    recorded.card(fixed("A", 6))
    recorded.run("verify", before=["faketime", "-f", "+31d"])
    [(kept,)] = query(recorded, "SELECT body FROM outputs")
    assert "A = 6" in kept
    recorded.succeed("ledger", "check")
