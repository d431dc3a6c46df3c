"""Each client's event is read, and answered, in its own protocol."""

import json
import os
import subprocess
import sys

import pytest
from box import criterion

from scorecard.jobs.hook.clients.adapters import protocol_of
from scorecard.jobs.hook.clients.in_force import is_a_double, seconds_to_run
from scorecard.jobs.hook.installing.commands import install
from scorecard.jobs.hook.model import Answer
from scorecard.model.errors import UsageError

CLAUDE = {"hook_event_name": "Stop", "session_id": "s", "transcript_path": "t.jsonl"}
CODEX = CLAUDE | {"turn_id": "1"}
GEMINI = CLAUDE | {"hook_event_name": "AfterAgent", "timestamp": "2026-01-01T00:00:00Z"}
COPILOT = {"sessionId": "s", "timestamp": 1, "transcriptPath": "t.jsonl", "stopReason": "end_turn"}
COPILOT_AS_CLAUDE = CLAUDE | {"timestamp": "2026-01-01T00:00:00Z", "stop_reason": "end_turn"}
CURSOR = {"hook_event_name": "stop", "conversation_id": "s", "transcript_path": "t.jsonl", "loop_count": 0}
START, SUBAGENT = {"hook_event_name": "SessionStart"}, {"hook_event_name": "SubagentStop"}
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "Go."}
COPILOT_START = {"sessionId": "s", "timestamp": 1, "source": "new"}
CURSOR_START = {"hook_event_name": "sessionStart", "conversation_id": "s"}


@pytest.fixture
def here(box, monkeypatch):
    """No settings of this machine's own agents are read."""
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX", "GEMINI", "CURSOR", "COPILOT"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(box / "../home"))
    monkeypatch.chdir(box.root)
    return box


def protocol(fields):
    return protocol_of(json.dumps(fields).encode())


def event(fields):
    return protocol(fields).event()[0]


@pytest.mark.parametrize(
    ("fields", "client", "moment"),
    [
        ({}, "claude", "stop"),
        (CLAUDE | START, "claude", "start"),
        (CLAUDE | SUBAGENT | {"agent_type": "Explore"}, "claude", "subagent-stop"),
        (CLAUDE | SUBAGENT | {"agent_type": ""}, "claude", "other"),
        (CLAUDE | {"hook_event_name": "StopFailure"}, "claude", "other"),
        (START | {"transcript_path": "rollout-1.jsonl"}, "codex", "start"),
        (CODEX | {"hook_event_name": "Interrupt"}, "codex", "other"),
        (GEMINI | START, "gemini", "start"),
        (GEMINI | {"hook_event_name": "BeforeAgent"}, "gemini", "prompt"),
        (GEMINI | {"hook_event_name": "BeforeTool"}, "gemini", "other"),
        (CLAUDE | PROMPT, "claude", "prompt"),
        (CLAUDE | PROMPT | {"prompt": "<task-notification>It ended."}, "claude", "other"),
        (CODEX | PROMPT, "codex", "prompt"),
        (PROMPT | {"timestamp": "2026-01-01T00:00:00Z"}, "copilot", "prompt"),
        (CURSOR_START | {"hook_event_name": "beforeSubmitPrompt"}, "cursor", "prompt"),
        (CURSOR_START | PROMPT, "cursor", "prompt"),
        (COPILOT_START, "copilot", "start"),
        (START | {"timestamp": "2026-01-01T00:00:00Z"}, "copilot", "start"),
        (COPILOT | {"response": "Done."}, "copilot", "subagent-stop"),
        (COPILOT_AS_CLAUDE | SUBAGENT, "copilot", "subagent-stop"),
        (COPILOT | {"agentId": "b", "parentAgentId": "a"}, "copilot", "other"),
        (COPILOT_AS_CLAUDE | {"agent_id": "b", "parent_agent_id": "a"}, "copilot", "other"),
        (COPILOT | {"stopReason": "abort"}, "copilot", "other"),
        ({"sessionId": "s", "prompt": "Go."}, "copilot", "prompt"),
        (CURSOR_START, "cursor", "start"),
        (CURSOR | {"hook_event_name": "Stop"}, "cursor", "stop"),
        (CURSOR | {"status": "aborted"}, "cursor", "other"),
        (CURSOR | {"status": "error"}, "cursor", "other"),
    ],
)
def test_the_client_and_the_moment_are_told_from_the_event(here, fields, client, moment):
    assert (protocol(fields).client, event(fields).moment) == (client, moment)


@pytest.mark.parametrize(
    ("fields", "client"),
    [
        (CLAUDE, "claude"),
        (CODEX, "codex"),
        (GEMINI, "gemini"),
        (COPILOT, "copilot"),
        (COPILOT_AS_CLAUDE, "copilot"),
        (CURSOR, "cursor"),
    ],
)
def test_every_stop_is_read_alike(here, fields, client):
    read = event(fields)
    assert (protocol(fields).client, read.moment, read.conversation) == (client, "stop", "s")
    assert read.transcript == here / "t.jsonl" and not read.is_second_stop
    assert event(fields | ({"loop_count": 1} if client == "cursor" else {"stop_hook_active": True})).is_second_stop


@pytest.mark.parametrize(
    ("fields", "name", "value"),
    [
        (GEMINI | {"prompt_response": "All of it."}, "turn_text", "All of it."),
        (GEMINI | {"prompt_response": "All of it."}, "last_message", None),
        (COPILOT | {"response": "Found."}, "last_message", "Found."),
        (COPILOT | {"response": "Found."}, "transcript", None),
        (CLAUDE | SUBAGENT, "transcript", None),
        (CLAUDE | {"session_id": "\ud83d"}, "conversation", "\\ud83d"),
        (CLAUDE | {"background_tasks": [{"id": "7", "status": "running"}]}, "background", {"7"}),
        (CLAUDE | {"background_tasks": [{"status": "completed"}]}, "background", set()),
        (CLAUDE | SUBAGENT | {"background_tasks": [{"status": "running"}]}, "background", set()),
    ],
)
def test_what_only_some_clients_send(here, fields, name, value):
    assert getattr(event(fields), name) == value


def test_the_project_comes_from_the_clients_own_variable(here, monkeypatch):
    for name in ("CLAUDE", "GEMINI", "COPILOT", "CURSOR"):
        monkeypatch.setenv(f"{name}_PROJECT_DIR", str(here.put(f"{name}/file").parent))
    projects = [event(each).project for each in (CLAUDE, GEMINI, COPILOT, CURSOR, CODEX)]
    assert projects == [here / "CLAUDE", here / "GEMINI", here / "COPILOT", here / "CURSOR", None]
    read, troubles = protocol(CLAUDE | {"cwd": str(here / "gone")}).event()
    assert read.folder == here / "CLAUDE" and "gone" in troubles[0]
    monkeypatch.delenv("CURSOR_PROJECT_DIR")
    assert event(CURSOR | {"workspace_roots": [str(here / "GEMINI")]}).folder == here / "GEMINI"


def test_the_hooks_own_folder_may_be_gone(here):
    here.root.rmdir()
    with pytest.raises(UsageError, match="is gone"):
        event(CLAUDE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_event_may_come_as_powershell_pipes_it(encoding):
    assert protocol_of(f"{json.dumps(CURSOR)}\r\n".encode(encoding)).client == "cursor"


@pytest.mark.parametrize(
    "payload", [b"", b"[]", b"\xff{", b'{"cwd": 5}', pytest.param(b"[" * 100_000, id="deep"), b'{"cwd": "\\u0000"}']
)
def test_what_is_no_event_is_a_usage_error(here, payload):
    with pytest.raises(UsageError):
        protocol_of(payload).event()


@pytest.mark.parametrize("path", ["~a\0", "a\0"])
def test_a_nul_in_the_transcripts_path_makes_it_a_missing_file(here, path):
    with pytest.raises(FileNotFoundError):
        event(CLAUDE | {"transcript_path": path}).transcript.stat()


BLOCK, PROGRESS = {"decision": "block", "reason": "R"}, {"type": "progress", "message": "scorecard: U"}
CONTEXT = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "B"}}


@pytest.mark.parametrize(
    ("stop", "start", "sent_back", "briefed"),
    [
        *(
            (each, each | START, [BLOCK | {"systemMessage": "scorecard: U"}], CONTEXT)
            for each in (CLAUDE, CODEX, GEMINI)
        ),
        (COPILOT, COPILOT_START, [PROGRESS, BLOCK], {"additionalContext": "B"}),
        (CURSOR, CURSOR_START, [{"followup_message": "R"}], {"additional_context": "B"}),
    ],
)
def test_each_is_answered_in_its_own_words(stop, start, sent_back, briefed):
    reply = protocol(stop).reply(Answer(reason="R", for_the_user=["U"]))
    assert (reply.objects, reply.standard_error) == (sent_back, "scorecard: U" if stop is CURSOR else "")
    assert protocol(start).reply(Answer(briefing="B")).objects == [briefed]
    assert protocol(stop).reply(Answer()).objects == []


def hooks(name, command="scorecard hook", **fields):
    return json.dumps({"hooks": {name: [{"hooks": [{"type": "command", "command": command, **fields}]}]}})


@pytest.mark.parametrize(
    ("fields", "files", "seconds"),
    [
        (CLAUDE, {}, 540),
        (GEMINI, {}, 54),
        (COPILOT, {}, 25),
        (CURSOR, {}, 25),
        (CLAUDE, {".claude/settings.json": hooks("Stop", "uv run scorecard -C 'a b' hook", timeout=100)}, 90),
        (CLAUDE, {".claude/settings.json": hooks("Stop", "scorecard", args=["hook"], timeout=4)}, 2),
        (CLAUDE, {".claude/settings.json": hooks("Stop", "scorecard hook install", timeout=4)}, 540),
        (CLAUDE, {".claude/settings.json": hooks("SessionStart", timeout=4)}, 540),
        (CLAUDE, {".claude/settings.json": hooks("Stop", timeout="soon"), ".claude/settings.local.json": "{"}, 540),
        (
            CLAUDE,
            {".claude/settings.local.json": hooks("Stop", timeout=20), ".claude/settings.json": hooks("Stop")},
            15,
        ),
        (CLAUDE, {"../home/.claude/settings.json": hooks("Stop", timeout=20)}, 15),
        (CODEX, {".codex/config.toml": '[[hooks.Stop]]\nhooks = [{command = "scorecard hook", timeout = 20}]'}, 15),
        (GEMINI, {".gemini/settings.json": "\ufeff// Ours.\n" + hooks("AfterAgent", timeout=100_000)}, 90),
        (
            COPILOT,
            {".github/hooks/a.json": '{"hooks": {"agentStop": [{"bash": "scorecard hook", "timeoutSec": 20}]}}'},
            15,
        ),
        (COPILOT_AS_CLAUDE, {".claude/settings.json": hooks("Stop", timeout=100)}, 90),
        (COPILOT_AS_CLAUDE, {".claude/settings.json": hooks("Stop")}, 25),
        (CURSOR, {".claude/settings.json": hooks("Stop", timeout=100)}, 90),
    ],
)
def test_the_card_gets_the_timeout_less_a_margin(here, fields, files, seconds):
    for name, text in files.items():
        here.put(name, text)
    assert seconds_to_run(protocol(fields), event(fields), here.root, "") == seconds


@pytest.mark.parametrize("fields", [CLAUDE, CODEX, GEMINI, COPILOT, CURSOR])
def test_an_installed_entry_gives_nine_minutes_also_from_a_folder_below(here, fields):
    client, below = protocol(fields).client, here.put("src/a.py").parent
    here.put(".git/HEAD")
    install(here.root, [client], "")
    assert seconds_to_run(protocol(fields), event(fields | {"cwd": str(below)}), below, client) == 540


@pytest.mark.parametrize("fields", [COPILOT_AS_CLAUDE, CURSOR])
def test_claudes_entry_gives_way_only_to_the_clients_own(here, fields):
    client = protocol(fields).client
    install(here.root, ["claude"], "")
    assert not is_a_double(protocol(fields), event(fields), "claude")
    install(here.root, [client], "")
    assert [is_a_double(protocol(fields), event(fields), each) for each in ("claude", client)] == [True, False]
    assert not is_a_double(protocol(fields), event(fields), "")
    here.put(".claude/settings.local.json", hooks("Stop"))
    assert is_a_double(protocol(fields), event(fields), "")
    assert not is_a_double(protocol(CLAUDE), event(CLAUDE), "claude")


def test_a_card_that_never_ends_costs_no_reply(box):
    box.card(criterion("A", "sleep 600"))
    box.put(".claude/settings.json", hooks("Stop", timeout=1))
    stop = json.dumps({"last_assistant_message": "I wrote `ghost.md`."})
    reply = box.succeed("hook", "--agent", "a", stdin=stop, env={"HOME": str(box / "../home")})
    assert "ghost.md" in reply["reason"] and "A" in reply["systemMessage"]


@pytest.mark.parametrize(
    ("words", "stdin", "key", "told"),
    [
        ("hook", "{", "systemMessage", "not a hook's event"),
        ("hook --wrong", json.dumps(GEMINI), "systemMessage", "--wrong"),
        ("hook --agent install --wrong", json.dumps(COPILOT), "message", "--wrong"),
        ("-C gone hook", json.dumps(CODEX), "systemMessage", "gone"),
        ("hook", json.dumps(CODEX | {"cwd": "/gone/\x1b[2J\ud83d/ghp_" + "aB3d" * 9}), "systemMessage", "\\x1b[2J"),
    ],
)
def test_an_error_is_told_to_the_user_and_never_blocks(box, words, stdin, key, told):
    reply = box.succeed(*words.split(), stdin=stdin)
    assert told in reply[key] and "decision" not in reply.out and "aB3d" not in reply.out + reply.err


def test_cursors_user_is_told_once_on_standard_error(box):
    reply = box.succeed("hook", stdin=json.dumps(CURSOR | {"workspace_roots": [str(box / "gone")]}))
    assert reply.out == "" and reply.err.count("is gone") == 1


def test_a_reason_is_masked_and_holds_no_control_character(box):
    message = f"CLAIM: out/\x1b[2J-ghp_{'aB3d' * 9}.md 10 B"
    reason = box.succeed("hook", stdin=json.dumps({"last_assistant_message": message}))["reason"]
    assert "out/" in reason and "\x1b" not in reason and "aB3d" not in reason


def test_an_event_that_is_not_ours_loads_neither_the_check_nor_the_installer(box):
    argv = [sys.executable, "-X", "importtime", "-m", "scorecard", "hook"]
    done = subprocess.run(argv, input='{"hook_event_name": "PreToolUse"}', cwd=box.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "") and "hook.clients" in done.stderr
    assert not [name for name in ("hook.installing", "hook.answering", "scorecard.ledger") if name in done.stderr]


def test_the_briefing_is_no_part_of_geminis_prompt(here):
    fields = {"hook_event_name": "BeforeAgent", "prompt": "<hook_context>The card\nis so.</hook_context>\n\nGo."}
    assert event(GEMINI | fields).prompt == "Go."


def test_cursor_is_told_to_go_on_with_the_prompt(here):
    assert protocol(CURSOR_START | PROMPT).reply(Answer(briefing="A note")).objects == [
        {"additional_context": "A note", "continue": True}
    ]
