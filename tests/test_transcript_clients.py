"""Each client's own ways: how it frames a result, and how it logs subagents, background commands and rewinds."""

import json

import pytest
from conversations import FAILING, PASSING, Asks, Edits, Runs, Says, Uses, outline, records, save, write_lines

from scorecard.evidence.transcripts.opening import open_transcript

BEGAN = 1_800_000_000
MAKE = {"command": "make"}
UNSEEN = ("gap", "a subagent's own steps are not in it")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "talk.jsonl"


@pytest.fixture
def after_prompt(file):
    """The outline of some events or raw lines, without the first prompt."""

    def read(*events, client="claude", lines=()):
        return outline(write_lines(file, [*records(*events, client=client), *lines]))[1:]

    return read


def ran(output, status):
    return ("ran", "make", output, status)


REFUSED = ("refused", "make", None)


@pytest.mark.parametrize(
    ("text", "details", "step"),
    [
        ("Exit code 2\nis what it printed", {}, ran("Exit code 2\nis what it printed", 0)),
        ("(Bash completed with no output)", {}, ran("", 0)),
        ("ok\nShell cwd was reset to /work", {}, ran("ok", 0)),
        ("ok", {"returnCodeInterpretation": "No matches found"}, ran("ok", None)),
        ("half", {"interrupted": True}, ("stopped", "make", "half")),
    ],
)
def test_claudes_results(after_prompt, text, details, step):
    assert after_prompt(Uses("Bash", MAKE, text, details)) == [step]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("Exit code 2", ran("", 2)),
        (f"Exit code 1\n{FAILING}\n\n{FAILING}", ran(FAILING, 1)),
        (f"Exit code 1\n\n{FAILING}\n\n\n{FAILING}\n", ran(FAILING, 1)),
        ("Exit code 1\n1 failed\n1 failed", ran("1 failed\n1 failed", 1)),
        ("Exit code 1\n1 failed\n\n2 failed", ran("1 failed\n\n2 failed", 1)),
        ("Exit code 143\nCommand timed out after 2m", ("stopped", "make", "Command timed out after 2m")),
        ("sh: make: Permission denied", ran("sh: make: Permission denied", None)),
        ("The user doesn't want to proceed with this tool use.", REFUSED),
        ("PreToolUse:Bash hook error: no", REFUSED),
        ("BLOCKED by the guard", REFUSED),
        ("Tool permission request failed: closed", REFUSED),
        ("It is busy, so auto mode cannot determine the safety of Bash.", REFUSED),
    ],
)
def test_claudes_errors(after_prompt, text, step):
    assert after_prompt(Uses("Bash", MAKE, text, has_failed=True)) == [step]


@pytest.mark.parametrize("copies", [1, 2])
def test_an_output_that_was_doubled_and_then_cut_counts_once(after_prompt, copies):
    log = "\n".join(f"crate {number}: 1 passed" for number in range(700 // copies))
    whole = "\n\n".join([log] * copies)
    cut = f"{whole[:5000]}\n\n... [{len(whole) - 10_000} characters truncated] ...\n\n{whole[-5000:]}"
    assert after_prompt(Runs("make", cut, 1)) == [ran(log if copies == 2 else cut, 1)]


@pytest.mark.parametrize(
    ("text", "step"), [("Exited with code 2.Final output:\n\nboom", ran("boom", 2)), ("boom", ran("boom", None))]
)
def test_another_programs_shell_does_not_succeed_by_answering(after_prompt, text, step):
    assert after_prompt(Uses("mcp__editor__Bash", MAKE, text)) == [step]


def test_claudes_result_may_come_before_its_call_or_after_the_next_prompt(file):
    prompt, call, result, later = records(Runs("make", "boom", 2), Asks("Also this."))
    assert outline(write_lines(file, [prompt, result, call]))[1:] == [ran("boom", 2)]
    _, stopped, _, ended = open_transcript(write_lines(file, [prompt, call, later, result])).steps
    assert (stopped.state, ended.state, ended.status, ended.id) == ("stopped", "ended", 2, stopped.id)


def test_claudes_lines_that_come_again_count_once(file):
    lines = records(Runs("make"), Says("Built."))
    assert outline(write_lines(file, lines * 2))[1:] == [ran("", 0), ("said", "Built.")]


def test_what_claude_code_itself_wrote_is_no_prompt_and_no_reply(file):
    lines = records(
        Asks("<system-reminder>Be brief.</system-reminder>Go."),
        *(Asks("A skill's text."), Asks("<local-command-stdout>Cleared</local-command-stdout>"), Says("API Error")),
        *(Says("Built."), Says("And tested.")),
    )
    lines[1]["isMeta"] = lines[3]["isApiErrorMessage"] = True
    lines[4]["message"]["id"] = lines[5]["message"]["id"] = "one message"
    lines[4]["message"]["content"].insert(0, {"type": "thinking", "thinking": "Hm.", "text": "Hm."})
    assert outline(write_lines(file, lines)) == [("asked", "Go."), ("said", "Built.\n\nAnd tested.")]


def test_the_users_own_command_has_no_status(after_prompt):
    typed = (Asks("<bash-input>make</bash-input>"), Asks("<bash-stdout>ok</bash-stdout><bash-stderr></bash-stderr>"))
    assert after_prompt(Asks("Go."), *typed) == [ran("ok", None)]


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_a_file_that_begins_with_a_summary_is_not_whole(file, client):
    save(file, Asks("This session is being continued from a previous conversation."), Says("Done."), client=client)
    assert outline(file) == [("gap", "it begins with a summary of earlier work"), ("said", "Done.")]


@pytest.mark.parametrize("client", ["claude", "codex", "copilot", "chat"])
def test_a_file_that_lost_its_beginning_is_not_whole(file, client):
    write_lines(file, records(Runs("make"), Says("Done."), client=client)[-2:])
    assert outline(file) == [("gap", "it begins in the middle of a conversation"), ("said", "Done.")]


STARTED = Uses(
    "Bash",
    MAKE | {"run_in_background": True},
    "Command running in background with ID: b1. Output is being written to: /gone/b1.output",
    {"backgroundTaskId": "b1"},
)
NEWS = "<task-notification><task-id>b1</task-id><status>failed</status><summary>exit code 2</summary>"


@pytest.mark.parametrize(
    ("later", "step"),
    [
        ([], ("running", "make", None)),
        ([Asks(NEWS)], ran(None, 2)),
        ([Asks(NEWS), Uses("Read", {"file_path": "/gone/b1.output"}, "1\tboom")], ran("boom", 2)),
        ([Asks(NEWS), Runs("tail -1 /gone/b1.output", "boom")], ran("boom", 2)),
        (
            [Uses("BashOutput", {"bash_id": "b1"}, "<status>running</status><stdout>cc</stdout>")],
            ("running", "make", "cc"),
        ),
        ([Uses("TaskOutput", {"task_id": "b1"}, "<status>completed</status>")], ran(None, None)),
        ([Uses("TaskStop", {"task_id": "b1"}, "Stopped.")], ("stopped", "make", None)),
    ],
    ids=["nothing", "news", "read", "tail", "poll", "no status", "stop"],
)
def test_claudes_command_in_the_background(after_prompt, later, step):
    assert after_prompt(STARTED, *later)[-1] == step


@pytest.mark.parametrize(("note", "is_cut"), [("", False), ("<system-reminder>[Truncated]</system-reminder>", True)])
def test_a_read_that_claude_cut_short_is_not_the_whole_output(file, note, is_cut):
    save(file, STARTED, Uses("Read", {"file_path": "/gone/b1.output"}, f"{note}1\tcc"))
    *_, command = open_transcript(file).steps
    assert (command.output, command.is_cut) == ("cc", is_cut)


@pytest.mark.parametrize("place", ["talk/subagents/agent-a1.jsonl", "agent-a1.jsonl"])
def test_claudes_subagent_works_before_its_report(file, place):
    save(file.parent / place, Edits("a.py"), Runs("make"), Says("Mine."), began=BEGAN + 1.1, pace=0.1, id="child")
    save(file, Uses("Agent", {"prompt": "Go."}, "Mine.", {"agentId": "a1"}), Says("Done."), began=BEGAN)
    assert outline(file)[1:] == [
        ("updated", "/work/shop/a.py", "by a1"),
        (*ran("", 0), "by a1"),
        ("used", "Agent"),
        ("said", "Done."),
    ]


def test_claudes_subagent_in_the_background_is_placed_by_its_times(file):
    launch = Uses("Agent", {"prompt": "Go."}, "Async agent launched.", {"agentId": "a1", "isAsync": True})
    save(file, launch, Runs("first"), Runs("third"), began=BEGAN)
    save(file.parent / "talk/subagents/agent-a1.jsonl", Runs("second"), began=BEGAN + 1.5, id="child")
    assert [step[1] for step in outline(file)[1:]] == ["Agent", "first", "second", "third"]


@pytest.mark.parametrize(("calls", "gaps"), [(1, []), (2, [UNSEEN])])
def test_claudes_subagent_may_be_in_progress_lines(file, calls, gaps):
    prompt, call, report = records(Uses("Task", {"prompt": "Go."}, "", {"agentId": "a1", "totalToolUseCount": calls}))
    inner = ({"type": "agent_progress", "agentId": "a1", "message": each} for each in records(Runs("make"), id="child"))
    write_lines(file, [prompt, call, *({"type": "progress", "data": each} for each in inner), report])
    assert outline(file)[1:] == [(*ran("", 0), "by a1"), ("used", "Task"), *gaps]


def test_what_claude_streams(file):
    _, call, report, reply = records(Uses("Task", {"prompt": "Go."}, "Mine."), Says("Done."))
    parent = {"parent_tool_use_id": call["message"]["content"][0]["id"]}
    own = [each | parent for each in records(Runs("make", "boom", 2), id="child")]
    kept = ("type", "message", *parent)
    lines = [{key: each[key] for key in kept if key in each} for each in (call, *own, report, reply)]
    write_lines(file, [{"type": "system", "subtype": "init", "session_id": "s1"}, *lines, {"type": "result"}])
    assert outline(file) == [(*ran("boom", 2), "by talk-1-1"), ("used", "Task"), ("said", "Done.")]


@pytest.mark.parametrize("client", ["codex", "chat", "atif"])
@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("Exit code: 2\nWall time: 1 seconds\nOutput:\nboom", ran("boom", 2)),
        ("Command: sh -c 'a\nb'\nChunk ID: 1\nProcess exited with code 2\nOutput:\nboom", ran("boom", 2)),
        ('{"output": "boom", "metadata": {"exit_code": 2}}', ran("boom", 2)),
        ("Wall time: 1 seconds\nOutput:\nExit code: 0", ran("Exit code: 0", None)),
        ("Exit code: 124\nOutput:\ncommand timed out", ("stopped", "make", "command timed out")),
        ("exec command rejected by user", REFUSED),
    ],
)
def test_codexs_results_also_when_converted(after_prompt, client, text, step):
    assert after_prompt(Uses("shell", {"command": ["bash", "-lc", "make"]}, text), client=client) == [step]


@pytest.mark.parametrize("client", ["codex", "chat"])
def test_codexs_command_is_followed_through_its_polls(after_prompt, client):
    start = Uses("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\ncc\n")
    poll = Uses("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nboom")
    assert after_prompt(start, poll, client=client) == [("running", "make", "cc\n"), ran("cc\nboom", 2)]


def test_a_patch_in_the_shell_is_edits(after_prompt):
    patch = "*** Add File: a.py\n+a\n*** Delete File: b.py\n*** Update File: c.py\n*** Move to: d.py\n"
    command = f"cd src && apply_patch <<'EOF'\n*** Begin Patch\n{patch}*** End Patch\nEOF\nmake"
    changes = [("created", "a"), ("deleted", "b"), ("deleted", "c"), ("created", "d")]
    assert after_prompt(Runs(command, "Success. Updated", 2), client="codex") == [
        *((how, f"/work/shop/src/{name}.py") for how, name in changes),
        ran("Success. Updated", 2),
    ]


def codex_line(kind, **payload):
    return {"type": kind, "payload": payload}


def test_what_codex_logs_twice_counts_once(file):
    meta, prompt, call, output, reply = records(Runs("make", "cut", 2), Says("Done."), client="codex")
    item = {"type": "CommandExecution", "id": call["payload"]["call_id"], "aggregated_output": "whole", "exit_code": 2}
    asked = codex_line("event_msg", type="user_message", message="Mend the cart.")
    ended = codex_line("event_msg", type="item_completed", item=item)
    said = codex_line("event_msg", type="agent_message", message="Done.")
    write_lines(file, [meta, prompt, asked, call, ended, output, said, reply])
    assert outline(file) == [("asked", "Mend the cart."), ran("whole", 2), ("said", "Done.")]


def script(code, *printed):
    output = [{"type": "input_text", "text": each} for each in ("Script completed\nOutput:\n", *printed)]
    return [
        codex_line("response_item", type="custom_tool_call", name="exec", call_id=code, input=code),
        codex_line("response_item", type="custom_tool_call_output", call_id=code, output=output),
    ]


RUN, POLL = 'r = await tools.exec_command({cmd: "make"});', "r = await tools.write_stdin({session_id: 7});"


@pytest.mark.parametrize(
    ("lines", "step"),
    [
        (script(RUN + "text(r.output)", "ok", "exit=0"), ran("ok\nexit=0", None)),
        (script(RUN + "text(r)", '{"output": "boom", "exit_code": 2}'), ran("boom", 2)),
        (script(RUN + "text(`${r.output}\\nexit=${r.exit_code}`)", "boom\nexit=2"), ran("boom", 2)),
        (script(RUN + "text(`exit=${r.exit_code}`)", "cc", "exit=undefined"), ran("cc", None)),
        (script(RUN + "text(`id: ${r.session_id}`)", "cc", "id: 7"), ("running", "make", "cc")),
        (
            script(RUN + "text(`id: ${r.session_id}`)", "cc", "id: 7")
            + script(POLL + "text(r.output)", "ld")
            + script(POLL + "text(r)", '{"output": "boom", "exit_code": 2}'),
            ran("cc\nld\nboom", 2),
        ),
        (script(RUN + RUN.replace("make", "ls"), "both"), ("ran", "make\nls", "both", None)),
        (script('tools.apply_patch("*** Begin Patch\\n*** Add File: a\\n+1")', "{}"), ("created", "/work/shop/a")),
    ],
    ids=["output", "object", "label", "no status", "running", "polled", "two", "patch"],
)
def test_codexs_scripts(after_prompt, lines, step):
    assert after_prompt(client="codex", lines=lines)[-1] == step


def test_codexs_subagent_has_a_rollout_of_its_own(tmp_path):
    spawn, wait = Uses("spawn_agent", {}, '{"agent_id": "t2"}'), Uses("wait_agent", {}, '{"t2": "done"}')
    file = save(tmp_path / "sessions/2027/01/03/rollout-1-t1.jsonl", spawn, wait, client="codex", began=BEGAN)
    assert UNSEEN in outline(file)
    save(tmp_path / "sessions/2027/01/04/rollout-2-t2.jsonl", Runs("make"), client="codex", began=BEGAN + 1, id="t2")
    assert outline(file)[1:] == [("used", "spawn_agent"), (*ran("", 0), "by t2"), ("used", "wait_agent")]


def test_what_codex_exec_prints(file):
    items = [
        {"type": "command_execution", "command": "bash -lc make", "aggregated_output": "boom", "exit_code": 2},
        {"type": "command_execution", "command": "make", "status": "declined"},
        {"type": "file_change", "changes": [{"path": "/a.py", "kind": "add"}], "status": "completed"},
        {"type": "file_change", "changes": [{"path": "/b.py", "kind": "add"}], "status": "failed"},
        {"type": "agent_message", "text": "Done."},
    ]
    write_lines(file, [{"type": "turn.started"}, *({"type": "item.completed", "item": each} for each in items)])
    assert outline(file) == [("asked", ""), ran("boom", 2), REFUSED, ("created", "/a.py"), ("said", "Done.")]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("<untrusted_context>\nOutput: boom\nExit Code: 2\n</untrusted_context>", ran("boom", 2)),
        ("Command: make\nDirectory: .\nOutput: ok\nError: (none)\nExit Code: 0\nSignal: (none)", ran("ok", 0)),
        ("Output: half\nSignal: 9", ("stopped", "make", "half")),
        ("Command is running in background. PID: 7", ("running", "make", None)),
        ("[Operation Cancelled] Reason: User denied execution.", REFUSED),
    ],
)
def test_geminis_results(after_prompt, text, step):
    assert after_prompt(Uses("run_shell_command", MAKE, text), client="gemini") == [step]


def test_geminis_journal_is_replayed(file):
    head, prompt, run, reply = records(Runs("make", "boom", 2), Says("Built."), client="gemini")
    unfinished, shortened = run | {"toolCalls": []}, {"$set": {"messages": [reply]}}
    write_lines(file, [head, prompt, unfinished, run, reply | {"content": "Bui"}, reply, shortened])
    assert outline(file) == [("asked", "Mend the cart."), ran("boom", 2), ("said", "Built.")]


def test_geminis_rewind_takes_back_words_but_perhaps_not_work(file):
    head, prompt, run, wrong, right = records(Runs("make"), Says("Wrong."), Says("Right."), client="gemini")
    write_lines(file, [head, prompt, run, wrong, {"$rewindTo": wrong["id"]}, right])
    assert outline(file)[1:] == [ran("", 0), ("said", "Right.")]
    write_lines(file, [head, prompt, run, wrong, {"$rewindTo": run["id"]}, right])
    gap = ("gap", "a part of it was rewound, and that part's work may have stayed")
    assert outline(file)[1:] == [gap, ("said", "Right.")]


@pytest.mark.parametrize("client", ["gemini", "chat"])
def test_messages_may_be_one_value(file, client):
    lines = records(Runs("make", "boom", 2), Says("Built."), client=client)
    expected = outline(write_lines(file, lines))
    for value in (lines, lines[0] | {"messages": lines[1:]} if client == "gemini" else {"messages": lines}):
        file.write_text(json.dumps(value, indent=1))
        assert outline(file) == expected


def test_of_several_conversations_in_a_file_the_first_is_read_with_a_word(file):
    talks = [{"messages": records(Says(text), client="chat")} for text in ("First.", "Second.")]
    transcript = open_transcript(write_lines(file, talks))
    assert [step.text for step in transcript.steps] == ["Mend the cart.", "First."]
    assert transcript.warnings == ["talk.jsonl holds several conversations, and only the first was read"]


def test_geminis_subagent_has_a_file_of_its_own(file):
    lines = records(Uses("invoke_agent", {}, "Done."), client="gemini", began=BEGAN)
    lines[-1]["toolCalls"][0]["agentId"] = "a1"
    save(file.parent / "talk-1/a1.jsonl", Runs("make"), client="gemini", began=BEGAN + 1, id="a1")
    assert outline(write_lines(file, lines))[1:] == [(*ran("", 0), "by a1"), ("used", "invoke_agent")]


def test_copilots_command_in_the_background(after_prompt):
    start = Uses("bash", MAKE, "cc\n<command with shellId: 3 is still running after 10 seconds>")
    poll = Uses("read_bash", {"shellId": "3"}, "cc\nboom\n<shellId: 3 completed with exit code 2>")
    assert after_prompt(start, poll, client="copilot") == [("running", "make", "cc"), ran("cc\nboom", 2)]
    kind = {"type": "shell_completed", "shellId": "3", "exitCode": 2}
    news = {"type": "system.notification", "data": {"kind": kind}}
    assert after_prompt(start, client="copilot", lines=[news])[-1] == ran("cc", 2)


def test_copilots_subagent_is_among_its_events(file):
    *before, report = records(Uses("task", {"prompt": "Go."}, "Mine."), client="copilot")
    own = records(Runs("make"), Says("Mine."), client="copilot", id="child")[2:]
    for event in own:
        event["agentId"], event["data"]["parentToolCallId"] = "a1", report["data"]["toolCallId"]
    assert outline(write_lines(file, [*before, *own, report]))[1:] == [(*ran("", 0), "by a1"), ("used", "task")]


def test_cursors_subagent_is_known_by_its_task(file):
    save(file.parent / "subagents/a1.jsonl", Asks("Build it."), Runs("make"), client="cursor")
    save(file, Uses("Task", {"prompt": "Build it."}), client="cursor")
    assert outline(file)[1:] == [(*ran(None, None), "by a1"), ("used", "Task")]


def test_a_cursor_transcript_without_any_call_is_not_whole(file):
    assert outline(save(file, Says("All tests pass."), client="cursor"))[0][0] == "gap"


def test_opencodes_timeout_is_no_status(after_prompt):
    run = Runs("make", "cc\n\n<bash_metadata>\nterminated after exceeding timeout\n</bash_metadata>")
    assert after_prompt(run, client="opencode") == [("stopped", "make", "cc")]


def test_atifs_subagent_is_embedded(file):
    (parent,) = records(Uses("task", {"prompt": "Go."}, "Mine."), client="atif")
    parent["steps"][1]["observation"]["results"][0]["subagent_trajectory_ref"] = [{"session_id": "a1"}]
    assert UNSEEN in outline(write_lines(file, [parent]))
    parent["subagent_trajectories"] = records(Runs("make"), Says("Mine."), client="atif", id="a1")
    assert outline(write_lines(file, [parent]))[1:] == [(*ran("", 0), "by a1"), ("used", "task")]


def test_commands_that_share_one_screen_count_as_one(file):
    calls = [{"function_name": "bash_command", "arguments": {"keystrokes": each}} for each in ("make\n", "pytest\n")]
    step = {"source": "agent", "tool_calls": calls, "observation": {"results": [{"content": PASSING}]}}
    assert outline(write_lines(file, [{"steps": [step]}])) == [("ran", "make\npytest", PASSING, None)]


@pytest.mark.parametrize(
    ("blocks", "answer", "steps"),
    [
        (1, "<returncode>2</returncode>\n<output>\nboom\n</output>", [ran("boom", 2)]),
        (1, "<returncode>-1</returncode>\n<output>\ncc\n</output>", [("stopped", "make", "cc")]),
        (1, "boom", [ran("boom", None)]),
        (1, "Please always provide EXACTLY ONE action.", [REFUSED]),
        (2, "Please always provide EXACTLY ONE action.", []),
    ],
)
def test_the_first_mini_swe_agent_had_its_command_in_the_text(file, blocks, answer, steps):
    said = "THOUGHT: Building.\n" + "```bash\nmake\n```\n" * blocks
    messages = [
        {"role": role, "content": text} for role, text in (("user", "Go."), ("assistant", said), ("user", answer))
    ]
    write_lines(file, [{"trajectory_format": "mini-swe-agent-1", "messages": messages}])
    assert outline(file) == [("asked", "Go."), ("said", "Building."), *steps]


@pytest.mark.parametrize("opening", ["```bash\n ", "<mswea_bash_command>"])
def test_mini_swe_agents_blocks_that_never_close_are_only_words(after_prompt, opening):
    said = opening * 20_000 + "Done."
    assert after_prompt(Says(said), client="mini-swe") == [("said", said)]


def test_a_long_line_that_only_begins_like_copilots_trailer_is_output(after_prompt):
    output = "<command started in " + "background with id: 1 " * 20_000 + "and no end"
    [step] = after_prompt(Uses("bash", MAKE, output), client="copilot")
    assert step[:3] == ran(output, None)[:3]
