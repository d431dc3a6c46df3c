"""The audit turns each call in a transcript into an event, once."""

import json
import os
import re
import shutil
import time

import pytest
from conversations import FAILING, Asks, Edits, Runs, Says, Uses, records, write_lines
from test_audited_transcripts import Fleet

from scorecard import api
from scorecard.engine import run as engine
from scorecard.engine.known_commands import is_vouched_for, known_commands
from scorecard.improve.signals import at_a_glance
from scorecard.improve.signals.at_a_glance import drift_stands, due_signals
from scorecard.jobs.audit.calls import AgentsCalls
from scorecard.ledger.events import events_of
from scorecard.ledger.store import Ledger
from scorecard.workspace.root import open_root

DAY = 86400
WORKS, DONE = Runs("netbox list", "3 devices"), Says("Done.")
BREAKS = [Runs("netbox list", f"error: request {n}f3a9c timed out after {n} ms", 2) for n in range(5)]


@pytest.fixture
def fleet(box):
    return Fleet(box)


def stored(fleet):
    return list(events_of(Ledger(fleet.box.root), "a"))


def steps_after_an_audit(fleet):
    fleet.audit()
    return [each.step for each in stored(fleet)]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_call_is_one_event_however_its_file_grows_or_is_copied(fleet, client):
    path = fleet.talk(WORKS, WORKS, Edits("a.py"), DONE, client=client)
    assert steps_after_an_audit(fleet) == steps_after_an_audit(fleet) == ["netbox", "netbox", "edit"]
    assert stored(fleet)[0].time == pytest.approx(fleet.began + 1, abs=0.01)
    shutil.copy(path, path.with_name("copy.jsonl"))
    path.rename(path.with_name("moved.jsonl"))
    fleet.talk(WORKS, WORKS, Edits("a.py"), DONE, Asks("More."), Runs("git push"), name="resumed", client=client)
    assert steps_after_an_audit(fleet) == ["netbox", "netbox", "edit", "git"]


def test_a_fork_with_new_times_adds_only_its_own_calls_and_a_nightly_routine_adds_all(fleet):
    shared = (Says("A long plan. " * 100), WORKS, DONE)
    fleet.talk(*shared)
    fleet.audit()
    fleet.talk(*shared, Asks("More."), Runs("git push"), name="fork", after=60)
    fleet.talk(WORKS, DONE, name="monday", after=120)
    fleet.talk(WORKS, DONE, name="tuesday", after=180)
    assert steps_after_an_audit(fleet) == ["netbox", "git", "netbox", "netbox"]


def test_calls_without_a_time_are_taken_once(fleet):
    for count in (2, 3):
        lines = [{key: each[key] for key in each if key != "timestamp"} for each in records(*[WORKS] * count)]
        write_lines(fleet.box / "logs/one.jsonl", lines)
        assert steps_after_an_audit(fleet) == ["netbox"] * count


def test_a_result_that_comes_after_the_audit_is_taken_by_the_next(fleet):
    lines = records(WORKS, BREAKS[0])
    write_lines(fleet.box / "logs/one.jsonl", lines[:-1])
    assert steps_after_an_audit(fleet) == ["netbox"]
    write_lines(fleet.box / "logs/one.jsonl", lines)
    fleet.audit()
    assert [each.ok for each in stored(fleet)] == [True, False]


def test_a_subagents_calls_count_once_even_if_the_glob_matches_its_file(fleet):
    fleet.box.settings(agents={"a": {"transcripts": ["logs/**/*.jsonl"]}})
    fleet.talk(Runs("git push"), DONE)
    lines = [each | {"isSidechain": True} for each in records(WORKS, began=fleet.began + 10, id="sub")]
    write_lines(fleet.box / "logs/one/subagents/agent-x.jsonl", lines)
    assert steps_after_an_audit(fleet) == ["git", "netbox"]


def test_an_audit_that_dies_before_its_record_leaves_the_calls_for_the_next(fleet, monkeypatch):
    fleet.talk(WORKS, DONE)
    append = engine.append

    def dies(*arguments):
        append(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(engine, "append", dies)
        api.audit(fleet.box.root)
    assert not stored(fleet) and steps_after_an_audit(fleet) == ["netbox"]


def test_a_file_that_an_earlier_version_judged_gives_its_calls_and_is_not_judged_again(fleet, monkeypatch):
    fleet.talk(Runs("pytest", "3 passed in 0.1s"), Says("All tests pass."))
    with monkeypatch.context() as patch:
        patch.setattr(AgentsCalls, "take", lambda *_: None)
        assert fleet.tells() == (["backed"], [])
    assert fleet.tells() == ([], []) and [each.step for each in stored(fleet)] == ["pytest"]


def test_an_old_file_that_is_no_transcript_accuses_nobody(fleet):
    (path := fleet.box / "logs/old.jsonl").write_text("no transcript")
    os.utime(path, (time.time() - 20 * DAY,) * 2)
    assert fleet.tells() == ([], [])


def test_no_argument_output_or_secret_is_stored(fleet):
    token = "ghp_" + "a1B2" * 9
    fleet.talk(
        Runs("netbox get rack-seven", "a private row"), Runs("netbox get", f"a private row\nerror: bad {token}", 1)
    )
    fleet.audit()
    text = repr(stored(fleet))
    assert "error: bad" in text and not any(each in text for each in ("rack", "private", "a1B2"))


def test_drift_shows_in_the_same_audit_and_ends_at_the_next_success(fleet):
    fleet.talk(WORKS, Runs("pytest", "3 passed in 0.1s"), *BREAKS, *[Runs("pytest", FAILING, 1)] * 5, after=-4 * DAY)
    document, root = fleet.audit(), fleet.box.root
    assert [(each.kind, each.subject) for each in document.signals] == [("drift", "netbox")] and document.exit_code == 0
    assert [drift_stands(Ledger(root), "a", tool, time.time()) for tool in ("netbox", "pytest")] == [True, False]
    assert [each.signal.subject for each in due_signals(open_root(root), Ledger(root), "a", time.time())] == ["netbox"]
    assert not drift_stands(Ledger(root), "a", "netbox", time.time() + 11 * DAY)
    fleet.talk(WORKS, name="two")
    assert not fleet.audit().signals and not drift_stands(Ledger(root), "a", "netbox", time.time())


def test_an_audit_alone_brings_a_briefing_and_a_long_history_is_read_from_its_end(fleet, monkeypatch):
    shutil.rmtree(fleet.box / "cards")
    fleet.talk(*[Runs("git push")] * 9, WORKS, *BREAKS, after=-4 * DAY)
    fleet.audit()
    root = fleet.box.root
    assert is_vouched_for(root) and not known_commands(root)
    monkeypatch.setattr(at_a_glance, "_MOST_EVENTS", 7)
    assert [each.signal.kind for each in due_signals(open_root(root), Ledger(root), "a", time.time())] == ["drift"]


def test_a_listed_tool_is_used_under_any_of_its_names_whatever_became_of_the_call(fleet):
    tools = ["Bash", "Write", "NetBox", "jira", "scripts/bill.py", "jq", "idle"]
    fleet.box.settings(agents={"a": {"transcripts": ["logs/*.jsonl"], "tools": tools}})
    fleet.talk(Runs("git push"), name="first", after=-35 * DAY)
    fleet.talk(WORKS, Edits("a.py"), Uses("mcp__jira__sync", {}), Runs("python scripts/bill.py | jq .", "error: no"))
    for _ in range(2):
        assert [(each.kind, each.subject) for each in fleet.audit().signals] == [("unused", "idle")]


def test_a_file_of_events_cannot_pose_as_a_transcript(fleet):
    line = json.dumps({"agent": "a", "step": "s", "ok": True, "from_transcript": True})
    assert "from_transcript" in fleet.box.succeed("improve", "events", "add", "-", stdin=line).out
    assert [each.from_transcript for each in stored(fleet)] == [False]


def test_two_subagents_that_do_the_same_without_a_time_give_two_events(fleet):
    lines = records(DONE)
    for name in "xy":
        lines += [each | {"isSidechain": True, "agentId": name} for each in records(WORKS, id=name)]
    write_lines(fleet.box / "logs/one.jsonl", [each | {"timestamp": None} for each in lines])
    assert steps_after_an_audit(fleet) == ["netbox", "netbox"]


def test_a_tool_that_only_reads_drifts_too(fleet):
    broken = [Uses("mcp__netbox__list", {}, "HTTP 410", has_failed=True)] * 5
    fleet.talk(Uses("mcp__netbox__list", {}, "3 devices"), *broken)
    assert [(each.kind, each.subject) for each in fleet.audit().signals] == [("drift", "mcp__netbox__list")]


@pytest.mark.parametrize(
    "late",
    [
        Runs("netbox list", "Command timed out after 2m 0s", 143),
        Runs(
            "netbox list", "Command did not complete within its 120s timeout and was moved to the background (ID: b1)."
        ),
    ],
    ids=["stopped", "background"],
)
def test_a_call_that_times_out_is_a_failure(fleet, late):
    fleet.talk(WORKS, *[late] * 5, DONE)
    assert [(each.kind, each.subject) for each in fleet.audit().signals] == [("drift", "netbox")]
    assert [each.error for each in stored(fleet)[1:]] == ["timed out"] * 5


def test_the_seconds_that_a_client_states_come_first(fleet):
    path = fleet.talk(WORKS, client="codex")
    path.write_text(re.sub(r"Wall time: [\d.]+", "Wall time: 900.5", path.read_text()))
    fleet.audit()
    assert [each.seconds for each in stored(fleet)] == [900.5]


def test_a_script_that_the_card_runs_may_say_no_but_not_crash(fleet):
    (fleet.box / "cards").mkdir(exist_ok=True)
    row = {"id": "A", "criterion": "Paid", "command": "sh paid.sh", "target": ">= 1", "current": "", "met": ""}
    (fleet.box / "cards/a.yaml").write_text(json.dumps({"criteria": [row]}))
    fleet.talk(*(Runs("sh paid.sh", each, 1) for each in ("two are unpaid", "Error: no key")), Runs("./b.sh", "no", 1))
    fleet.audit()
    assert [each.error for each in stored(fleet)] == ["Error: no key", "no"]


def test_where_a_format_records_no_status_the_output_decides(fleet):
    outputs = ("3 devices", "Error: no token", "one has an error")
    messages = [{"role": "user", "content": "Work."}]
    for id, output in enumerate(outputs):
        call = {"id": str(id), "type": "function", "function": {"name": "bash", "arguments": '{"command": "netbox"}'}}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": str(id), "content": output},
        ]
    write_lines(fleet.box / "logs/one.jsonl", messages)
    fleet.audit()
    assert [each.error for each in stored(fleet)] == [None, "Error: no token"]
