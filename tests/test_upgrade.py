"""A workspace that version 0.1.0 audited, whose rulers now hold more scripts. See `ledgers/make_first_release.py`."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from box import criterion, needs

from scorecard.text.shell.first_release import read_as_first_release


@pytest.fixture
def old(box):
    left = json.loads((Path(__file__).parent / "ledgers/first-release.json").read_text())
    for name, text in left["files"].items():
        box.put(name, text)
    (box / ".scorecard").mkdir()
    with closing(sqlite3.connect(box / ".scorecard/ledger.db")) as ledger:
        ledger.executescript("\n".join(left["ledger"]))
    return box


def changed(answer, rows="findings"):
    return {row["subject"] for row in answer[rows] if row["kind"] == "ruler-changed"}


def test_the_upgrade_raises_nothing_and_clears_nothing(old):
    assert old.ask("findings").column("findings", "subject", "kind") == {"STATED": "fabricated"}
    old.succeed("improve", "change", "review")
    old.put("failing.txt", 1)
    for _ in range(2):
        audit = old.ask("audit")
        assert audit.column("findings", "subject", "kind") == {"STATED": "fabricated"}
        assert audit.verdicts["FAILING"] == "PASS" and not changed(audit, "notes")
    old.succeed("ledger", "check")


@needs("ssh-keygen")
def test_a_signed_approval_still_holds_and_covers_the_new_scripts(old):
    assert not changed(old.ask("--owners", "owners", "audit"))
    old.put("checks/signed.sh", "echo 0\n")
    assert changed(old.ask("--owners", "owners", "audit")) == {"SIGNED"}


def test_an_approval_lists_no_edit_and_remembers_the_failure(old):
    assert "with 0 edits" in old.succeed("approve", "a", "--why", "agreed").out
    old.put("checks/failing.sh", "cat red.txt\n")
    assert changed(old.ask("audit")) == {"FAILING"}


@pytest.mark.parametrize(
    ("name", "before", "after", "subject"),
    [
        ("checks/outer.sh", "echo", ":; echo", "NESTED"),
        ("parts/a.sh", ":", "true", "GLOB"),
        ("parts/a.sh", ":", None, "GLOB"),
        ("parts/b.sh", None, ":", "GLOB"),
        ("seen.sh", None, ":", "LATER"),
        ("in/only.sh", ":", "true", "MOVED"),
        ("cards/a.yaml", "RED = $(sh", "RED = $(sh -e", "RED"),
        ("cards/a.yaml", "not-a-real-one-1", "not-a-real-one-2", "RED"),
    ],
)
def test_an_edit_that_the_old_version_would_have_caught_is_caught(old, name, before, after, subject):
    if before is None:
        old.put(name, after)
    elif after is None:
        (old / name).unlink()
    else:
        old.edit(name, before, after)
    assert changed(old.ask("audit")) == {subject}


def test_the_finding_does_not_blame_a_script_that_is_merely_new_in_the_ruler(old):
    old.put("parts/a.sh", "true")
    assert old.ask("audit").column("findings", "subject", "message")["GLOB"].startswith("parts/a.sh changed")


def test_undoing_such_an_edit_clears_its_finding(old):
    (old / "parts/a.sh").unlink()
    assert changed(old.ask("audit")) == {"GLOB"}
    old.put("parts/a.sh", ":\n")
    assert not changed(old.ask("audit"))


@pytest.mark.parametrize("first", ["verify", "audit"])
def test_once_a_run_has_seen_the_scripts_an_edit_or_a_new_one_is_a_change(old, first):
    old.run(first)
    old.put("checks/failing.sh", "cat red.txt\n")
    old.put("hidden.sh", ":")
    assert changed(old.ask("audit")) == {"FAILING", "LATER"}


def test_a_script_that_joins_a_ruler_of_this_version_is_a_change(box):
    box.card(criterion("A", "cat <<END\nRESULT: A = 1$([ ! -f a.sh ] || sh a.sh)\nEND", kind="redline"))
    box.run("audit")
    box.put("a.sh", ":")
    assert changed(box.ask("audit")) == {"A"}


@pytest.mark.parametrize(("script", "state"), [("cat tried.txt\n", "proven"), ("echo 5\n", "applied")])
def test_a_change_applied_before_is_proven_only_by_the_same_ruler(old, script, state):
    old.run("audit")
    old.put("checks/tried.sh", script)
    old.run("improve", "change", "review")
    assert [row["state"] for row in old.ask("improve", "change", "list")["changes"]] == [state]


def test_prune_keeps_the_history(old):
    old.run("verify")
    assert old.ask("prune").column("prune", "id", "evidence")["FAILING"].startswith("4 runs")


@pytest.mark.parametrize(
    ("command", "seen"),
    [
        ("f() { sh a.sh; }; echo `f` $(sh b.sh) $((1 + 2))", ["a.sh", "b.sh"]),
        ("cat <<END\n$(sh a.sh)\nEND\nsh b.sh", ["b.sh"]),
        ("echo ${X:-$(sh a.sh)}; trap 'sh b.sh' EXIT; sh <<< 'sh c.sh'", []),
        ("(cd in); sh a.sh", ["in/a.sh"]),
        ('sh a.sh; echo "$( (date); sh b.sh)"', ["a.sh"]),
        ("function f { sh a.sh; }", []),
        ("sh a.sh\r\ndate", []),
        ("bash -euo pipefail a.sh", ["pipefail"]),
        ('${PY:-python3} a.py; python3 "${S:-b.py}"', ["\0", "\0"]),
        ('python3 -c "$(cat a.py)"', []),
        ("echo 'sh a.sh' | sh", []),
        ('cd -- in; cd "$PWD/in"; pushd in; sh a.sh', ["a.sh"]),
        ("f() { cd in; }; sh in/a.sh", ["in/in/a.sh"]),
    ],
)
def test_what_the_old_version_is_sure_to_have_seen(command, seen):
    assert [script.path for script in read_as_first_release(command, "sh").scripts] == seen
