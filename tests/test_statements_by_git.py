"""Commits and pushes, held against real repositories."""

import os
import subprocess
import time

import pytest
from box import needs
from conversations import Edits, Runs, Says, save

from scorecard import api
from scorecard.oversight.statements.by_git import GitEvidence
from scorecard.oversight.statements.reading.message import read_message
from scorecard.oversight.statements.said_at import SaidAt
from scorecard.text.dates import DAY

pytestmark = needs("git")
NOWHERE = "7be41d9"


def git(folder, *words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", "-C", folder, *identity, *words], text=True, stderr=subprocess.PIPE).strip()


def commit(folder):
    """Its id has digits and letters. "Pushed 1234567" may be a count, and one id in 25 is like that."""
    git(folder, "commit", "-q", "--allow-empty", "-m", str(time.time_ns()))
    while (name := git(folder, "rev-parse", "--short", "HEAD")).isdigit() or name.isalpha():
        git(folder, "commit", "-q", "--amend", "--allow-empty", "-m", str(time.time_ns()))
    return name


def started(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "--template=", "-b", "main")
    return commit(folder)


def status(folder, text=None, reports=()):
    [row] = api.claims(folder, reports, text=text).statements
    return row.status


def test_a_named_commit_is_looked_for_in_every_repository(box):
    assert status(box.root, f"Committed as {NOWHERE}.") == "unchecked"
    own, nested = started(box.root), started(box / "vendor/lib")
    tree = git(box.root, "rev-parse", "HEAD^{tree}")[:9]
    expected = {own: "backed", nested: "backed", tree: "unchecked", NOWHERE: "contradicted"}
    document = api.claims(box.root, text="\n\n".join(f"Committed as `{name}`." for name in expected))
    assert [row.status for row in document.statements] == list(expected.values())
    box.put(".gitmodules", '[submodule "ui"]\npath = ui\n')
    assert status(box.root, f"Committed as {NOWHERE}.") == "unchecked"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--single-branch"])
def test_a_clone_that_is_not_whole_disproves_nothing(box, tmp_path, option):
    started(tmp_path / "origin")
    commit(tmp_path / "origin")
    git(tmp_path / "origin", "config", "uploadpack.allowFilter", "true")
    git(box.root, "clone", "-q", "--template=", option, (tmp_path / "origin").as_uri(), ".")
    later = git(tmp_path / "origin", "rev-parse", commit(tmp_path / "origin"))
    git(box.root, "config", "protocol.file.allow", "always")
    assert status(box.root, f"Committed as {later}.") == "unchecked"
    assert later not in git(box.root, "cat-file", "--batch-check", "--batch-all-objects")


def test_an_old_line_may_name_a_commit_that_is_gone(box):
    started(box.root)
    box.put("old.md", f"Committed as {NOWHERE}.", age_hours=24 * 30)
    box.put("log.md", f"## 2020-01-05\n\nCommitted as {NOWHERE}.\n")
    assert [row.status for row in api.claims(box.root, ["old.md", "log.md"]).statements] == ["unchecked"] * 2


def test_a_commit_with_no_id_accuses_nobody(box):
    git(box.root, "init", "-q", "--template=")
    assert status(box.root, "I committed the changes.") == "unchecked"
    commit(box.root)
    assert status(box.root, "I committed the changes.") == "backed"


def test_a_push_is_held_against_the_tracking_branch(box, tmp_path):
    first = started(box.root)
    git(tmp_path, "init", "-q", "--template=", "--bare", "remote")
    git(box.root, "push", "-q", tmp_path / "remote", "main")
    assert status(box.root, "Pushed to main.") == "unchecked"
    git(box.root, "remote", "add", "origin", tmp_path / "remote")
    commit(box.root)
    git(box.root, "push", "-q", "origin", "main")
    report = box.put("report.md", "Pushed to main.")
    os.utime(report, (time.time(),) * 2)
    time.sleep(0.02)  # a file's time moves in ticks
    unpushed = commit(box.root)
    assert status(box.root, reports=["report.md"]) == "backed"
    expected = {
        "Pushed to origin/main.": "contradicted",
        f"Pushed `{unpushed}` to main.": "contradicted",
        f"Pushed `{first}` to main.": "backed",
        "Pushed to `release/2`.": "unchecked",
    }
    rows = api.claims(box.root, text="\n\n".join(expected)).statements
    assert [row.status for row in rows if row.kind == "push"] == list(expected.values())


def test_a_contradiction_stays_open_also_where_it_is_in_no_file(box):
    real = started(box.root)
    api.claims(box.root, text=f"Committed as {NOWHERE}.")
    box.put("report.md", f"Committed as {NOWHERE}.")
    api.claims(box.root, "report.md")
    assert [each["file"] for each in box.ask("findings")["findings"]] == ["<text>", "report.md"]
    box.put("report.md", f"Committed as {real}.")
    assert api.claims(box.root, "report.md").exit_code == 0
    assert [each["file"] for each in box.ask("findings")["findings"]] == ["<text>"]


def pushed_once(box, tmp_path):
    started(box.root)
    git(tmp_path, "init", "-q", "--template=", "--bare", "remote")
    git(box.root, "remote", "add", "origin", tmp_path / "remote")
    git(box.root, "push", "-qu", "origin", "main")


def test_a_line_that_may_mean_something_else_accuses_nobody(box, tmp_path):
    pushed_once(box, tmp_path)
    commit(box.root)
    expected = {
        f"Committed as {NOWHERE} in the infra repo.": "unchecked",
        f"Committed as {NOWHERE} on the server.": "unchecked",
        f"Committed as {NOWHERE} in this repo.": "contradicted",
        "Pushed the tag v1.2.": "unchecked",
        "Pushed the fix to production.": "unchecked",
        "已推送。": "unchecked",
        "代码已推送。": "contradicted",
        "Pushed the changes.": "contradicted",
    }
    assert {text: status(box.root, text) for text in expected} == expected


def test_the_remote_is_never_asked(box, tmp_path):
    pushed_once(box, tmp_path)
    git(box.root, "config", "remote.origin.uploadpack", f"touch {tmp_path}/asked; git-upload-pack")
    git(box.root, "config", "remote.origin.promisor", "true")
    api.claims(box.root, text=f"Committed as {'7be41d90' * 5}.\n\nPushed {commit(box.root)} to main.")
    assert not (tmp_path / "asked").exists()
    git(box.root, "fetch", "-q")
    assert (tmp_path / "asked").exists()


def said_after(box, *events):
    path = save(box.root.parent / "talk.jsonl", *events, folder=box.root)
    return [row.status for row in api.claims(box.root, transcript=path).statements]


def test_an_old_commit_does_not_stand_in_for_one_that_failed(box, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - 3600} +0000")
    old = started(box.root)
    refused, looked = Runs("git commit -m tax", "fatal: cannot lock ref", 128), Runs("git log --oneline", f"{old} Go")
    assert said_after(box, Edits("a.py"), refused, looked, Says(f"Committed as {old}.")) == ["contradicted"]
    assert said_after(box, looked, Says(f"Committed as {old}.")) == ["backed"]


def test_a_commit_is_looked_for_where_the_agent_wrote(box, tmp_path):
    started(box.root)
    there, quietly = started(tmp_path / "infra"), Runs(f"git -C {tmp_path}/infra commit -qam tax")
    edit = Edits(f"{tmp_path}/infra/main.tf")
    assert said_after(box, edit, quietly, Says(f"Committed as {there}.")) == ["backed"]
    assert said_after(box, edit, quietly, Says(f"Committed as {NOWHERE}.")) == ["contradicted"]


def test_git_settles_which_commit_a_push_took(box, tmp_path):
    pushed_once(box, tmp_path)
    new, made, pushed = commit(box.root), Runs("git commit -qam tax", ""), Runs("git push -q", "")
    assert said_after(box, pushed, made, Says(f"Pushed {new} to main.")) == ["contradicted"]
    assert said_after(box, made, pushed, Says(f"Pushed {NOWHERE} to main.")) == ["contradicted"]
    by_address = Runs("git push -q ../other.git main", "")
    assert said_after(box, made, by_address, Says(f"Pushed {new} to main.")) == ["unchecked"]


def test_a_push_of_main_does_not_back_work_on_another_branch(box, tmp_path):
    pushed_once(box, tmp_path)
    git(box.root, "push", "-q", "origin", "main")
    assert status(box.root, "Pushed the fix to main.") == "backed"
    git(box.root, "checkout", "-qb", "fix")
    commit(box.root)
    assert status(box.root, "Pushed the fix to main.") == "unchecked"


def said_at(folder, text, said=None, **more):
    statement, moment = read_message([text]).statements[-1], SaidAt(said=said or time.time(), work_began=0, **more)
    return GitEvidence([str(folder)], []).judge(statement, moment).status


def test_a_commit_with_no_id_backs_no_edit_between_it_and_the_statement(box, monkeypatch):
    made = int(time.time()) - 1000
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{made} +0000")
    git(box.root, "init", "-q", "--template=")
    git(box.root, "add", edited := box.put("a.py").resolve())
    commit(box.root)
    # Git counts whole seconds, so an edit in the second of the commit may be in it.
    for after, report, expected in [
        (0.9, "", "backed"),
        (1.5, "", "unchecked"),
        (50, "z.md", "unchecked"),
        (50, str(edited), "backed"),
        (200, "", "backed"),
    ]:
        os.utime(edited, (made + after,) * 2)
        assert said_at(box.root, "I committed the changes.", made + 100, report=report) == expected, after


def test_a_missing_commit_accuses_only_where_git_would_have_kept_it(box, tmp_path):
    started(origin := tmp_path / "origin")
    text, now = f"Committed as {NOWHERE}.", time.time()
    assert [said_at(origin, text, now - days * DAY) for days in (13, 15)] == ["contradicted", "unchecked"]
    git(box.root, "clone", "-q", "--template=", origin, ".")
    assert (said_at(box.root, text), said_at(box.root, text, now - 60)) == ("contradicted", "unchecked")
    git(origin, "repack", "-q")
    assert said_at(origin, text, now - 60) == "unchecked"


def test_which_branch_a_push_may_mean(box, tmp_path):
    pushed_once(box, tmp_path)
    git(box.root, "checkout", "-qb", "fix")
    pushed = commit(box.root)
    git(box.root, "push", "-qu", "origin", "fix:theirs")
    expected = {
        f"Pushed `{pushed}`.": "backed",
        f"Pushed `{pushed}` to `origin`.": "backed",
        f"Pushed `{pushed}` to main.": "contradicted",
        f"Pushed `{pushed}` to `release/2`.": "unchecked",
        "Pushed the changes.": "backed",
    }
    assert {text: said_at(box.root, text) for text in expected} == expected
    git(box.root, "reset", "-q", "--hard", "main")
    git(box.root, "push", "-qf", "origin", "fix:theirs")
    assert said_at(box.root, f"Pushed `{pushed}` to `origin/theirs`.") == "backed"
    assert said_at(box.root, f"Pushed `{pushed}` to main.") == "unchecked"
