"""`hook install` and `hook uninstall`, and the entry that they write."""

import json
import os
import shutil
import subprocess

import pytest
from box import fixed, needs
from hypothesis import given
from hypothesis import strategies as st
from test_hook_clients import here, hooks  # noqa: F401

from scorecard.jobs.hook.clients.settings import SETTINGS, entries_of
from scorecard.jobs.hook.installing import json_text
from scorecard.jobs.hook.installing.commands import install, uninstall
from scorecard.jobs.hook.installing.entry import entry_for
from scorecard.model.errors import Fault, InvalidFile, UsageError

pytestmark = pytest.mark.usefixtures("here")
THEIRS = {"name": "收银台 é", "hooks": {"AfterAgent": [{"hooks": [{"command": "say done"}]}]}, "z": 1.0}
CLAUDES, GEMINIS = SETTINGS["claude"].file, SETTINGS["gemini"].file


def events(box, client):
    return sorted(entry.event for entry in entries_of(box / SETTINGS[client].file))


def test_each_client_gets_its_start_prompt_and_stop_and_nothing_stays_behind(box):
    install(box.root, list(SETTINGS), "")
    assert {client: events(box, client) for client in SETTINGS} == {
        "claude": ["SessionStart", "Stop", "UserPromptSubmit"],
        "codex": ["SessionStart", "Stop", "UserPromptSubmit"],
        "gemini": ["AfterAgent", "BeforeAgent", "SessionStart"],
        "copilot": ["agentStop", "sessionStart", "userPromptSubmitted"],
        "cursor": ["beforeSubmitPrompt", "sessionStart", "stop"],
    }
    assert json.loads(box.text(".cursor/hooks.json"))["version"] == 1
    assert not any(str(box.root).encode() in content for content in box.contents().values())
    uninstall(box.root, [])
    assert list(box.root.iterdir()) == [] and "not installed" in uninstall(box.root, [])[0]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS),
        json.dumps(THEIRS, separators=(",", ":")),
        json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n",
        "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n"),
        "",
        " \r\n",
        "\ufeff",
        '{\n  // Ours.\n  "hooks": {"enabled": true}, /* why */\n  "ui": {} // and why\n}\n',
        '{\n  "a": 1 /* why */ }',
        "{}",
        "{\n}\n",
        '{"hooks": {}}',
        '{\n  "hooks": {\n    "AfterAgent": [ ],\n    "SessionStart": [\n    ]\n  }\n}',
        '// Ours.\n{\n  "url": "http://a/*b", // why, } \n  "b": 1 // and why \n\n  /* last */\n}\n// The end.',
        '{\n  "hooks": { // none yet\n  }\n}',
        '{\r\n  "a": 1 // why\r\n}',
        '{\n  "a": 1 }',
        "{ /* nothing */ }",
    ],
)
def test_all_else_is_kept_and_uninstalling_restores_every_byte(box, text):
    box.put(GEMINIS, text)
    install(box.root, ["gemini"], "")
    once = box.text(GEMINIS)
    rest = iter(once)
    assert events(box, "gemini") == ["AfterAgent", "BeforeAgent", "SessionStart"] and all(each in rest for each in text)
    assert "\r" not in text or once.count("\n") == once.count("\r\n")
    assert "already in" in install(box.root, ["gemini"], "")[0] and box.text(GEMINIS) == once
    uninstall(box.root, [])
    assert box.text(GEMINIS) == text


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_what_is_added_is_indented_like_the_rest(box, indent):
    box.put(GEMINIS, json.dumps(THEIRS, indent=indent))
    install(box.root, ["gemini"], "")
    assert box.text(GEMINIS) == json.dumps(json.loads(box.text(GEMINIS)), indent=indent)


GAPS = st.sampled_from(["", " ", "\n", "\n  ", " /* a */ ", " // b \n", "\n  // c\n  ", "/* d\n */"])


@given(st.lists(GAPS, min_size=7, max_size=7), st.sampled_from(["\n", "\r\n"]), st.sampled_from([(), ("a",), ("b",)]))
def test_taking_out_undoes_adding_wherever_the_comments_stand(gaps, line_end, address):
    text = '{}{{{}"a": {{{}"x": 1{}}},{}"b": {{{}}}{}}}'.format(*gaps).replace("\n", line_end)
    both = json_text.added(json_text.added(text, address, "m", [1]), address, "n", [2])
    assert json_text.removed(json_text.removed(both, (*address, "n")), (*address, "m")) == text


@pytest.mark.parametrize("client", ["cursor", "copilot"])
@pytest.mark.parametrize("text", ["", "\n", '{\n  "version": 1\n}\n', '{\n  "hooks": {},\n  "version": 1\n}\n'])
def test_a_file_that_was_there_stays_however_little_it_held(box, client, text):
    box.put(SETTINGS[client].file, text)
    install(box.root, [client], "")
    uninstall(box.root, [])
    assert box.text(SETTINGS[client].file) == text


def test_a_file_that_a_person_wrote_for_the_hook_stays(box):
    box.put(CLAUDES, json.dumps(json.loads(hooks("Stop")), indent=2) + "\n")
    uninstall(box.root, [])
    assert json.loads(box.text(CLAUDES)) == {}


VALUES = st.recursive(st.text('"\\/*,{]é\n'), lambda inner: st.lists(inner, max_size=3), max_leaves=4)


@given(st.lists(VALUES, min_size=1, max_size=4), st.sampled_from([None, 0, 2]), st.integers(0, 3))
def test_splicing_means_what_it_would_on_the_values(items, indent, index):
    text, index = json.dumps({"a": items}, indent=indent), index % len(items)
    assert json.loads(json_text.added(text, ("a",), None, items)) == {"a": [*items, items]}
    assert json.loads(json_text.removed(text, ("a", index))) == {"a": items[:index] + items[index + 1 :]}


def test_a_link_and_the_permissions_stay(box):
    real = box.put("shared.json", '{"a": 1}')
    real.chmod(0o640)
    (box / ".claude").mkdir()
    (box / CLAUDES).symlink_to(real)
    install(box.root, ["claude"], "")
    assert (box / CLAUDES).is_symlink() and real.stat().st_mode & 0o777 == 0o640 and "Stop" in real.read_text()


@pytest.mark.parametrize(
    "content",
    [
        '{"a": ',
        "[]",
        '{"hooks": []}',
        '{"hooks": {"Stop": {}}}',
        '{"hooks": {}, "hooks": {}}',
        "{} // Claude Code allows no comment.",
        "{}".encode("utf-16"),
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_one_refused_file_keeps_all_from_being_written(box, content):
    box.put(CLAUDES, content)
    before = box.contents()
    with pytest.raises(InvalidFile, match=CLAUDES):
        install(box.root, ["gemini", "claude"], "")
    assert box.contents() == before and "not installed" in uninstall(box.root, [])[0]


def test_a_failed_write_undoes_the_others(box):
    box.put(CLAUDES, "{}")
    box.put(".cursor", "a file, where a folder is needed")
    before = box.contents()
    with pytest.raises(Fault):
        install(box.root, ["claude", "gemini", "cursor"], "")
    assert box.contents() == before


def test_an_entry_written_by_hand_is_not_doubled_and_lends_its_agent(box):
    box.put(CLAUDES, hooks("Stop", "scorecard hook --agent main", timeout=300))
    assert "Your own entry" in install(box.root, ["claude"], "")[1]
    stop, start, _ = entries_of(box / CLAUDES)
    assert (stop.fields["command"], start.event, start.agent) == ("scorecard hook --agent main", "SessionStart", "main")
    uninstall(box.root, [])
    assert entries_of(box / CLAUDES) == []


def test_an_install_from_before_prompts_gains_only_that_event(box):
    install(box.root, ["claude"], "")
    whole = json.loads(box.text(CLAUDES))
    box.put(CLAUDES, json.dumps({"hooks": {event: whole["hooks"][event] for event in ("SessionStart", "Stop")}}))
    install(box.root, ["claude"], "")
    assert json.loads(box.text(CLAUDES)) == whole
    uninstall(box.root, [])
    assert entries_of(box / CLAUDES) == []


def test_entries_in_other_files_are_counted_or_named(box):
    box.put(".codex/config.toml", '[[hooks.Stop]]\nhooks = [{command = "scorecard hook"}]')
    box.put("../home/.codex/hooks.json", hooks("Stop"))
    assert "twice" in "".join(install(box.root, ["codex"], "")) and events(box, "codex") == [
        "SessionStart",
        "UserPromptSubmit",
    ]


def test_uninstalling_leaves_what_the_user_has_added_since(box):
    install(box.root, ["claude"], "")
    content, more = json.loads(box.text(CLAUDES)), {"command": "make lint && scorecard hook"}
    content["hooks"]["Stop"][0]["hooks"] += [{"command": "openssf-scorecard hook"}, more]
    box.put(CLAUDES, json.dumps(content, indent=2))
    assert "still runs the hook" in uninstall(box.root, ["claude"])[1]
    left = {"hooks": {"Stop": [{"hooks": [{"command": "openssf-scorecard hook"}, more]}]}}
    assert box.text(CLAUDES) == json.dumps(left, indent=2)


def test_a_comment_inside_our_entry_is_not_lost(box):
    install(box.root, ["gemini"], "")
    box.edit(GEMINIS, "600000", "900000 // The suite is slow.")
    with pytest.raises(InvalidFile, match="comment"):
        uninstall(box.root, [])
    assert "slow" in box.text(GEMINIS)


def test_choosing_an_agent_changes_the_command_and_keeps_the_timeout(box):
    box.card(fixed("A", 1))
    box.card(fixed("A", 1), agent="小 b")
    assert "--agent NAME" in "".join(install(box.root, ["claude"], ""))
    box.edit(CLAUDES, "600", "900")
    install(box.root, ["claude"], "小 b")
    assert "--agent NAME" not in "".join(install(box.root, ["claude"], ""))
    assert [(each.agent, each.fields["timeout"]) for each in entries_of(box / CLAUDES)] == [
        ("小 b", 900),
        ("小 b", 600),
        ("小 b", 600),
    ]
    with pytest.raises(UsageError, match="no agent is called"):
        install(box.root, ["claude"], "c")
    with pytest.raises(UsageError, match="quoting"):
        entry_for("claude", "it's")


def test_by_default_it_installs_for_the_clients_that_there_are_signs_of(box, monkeypatch):
    monkeypatch.setenv("PATH", str(box / "bin"))
    with pytest.raises(UsageError, match="name one"):
        install(box.root, [], "")
    for sign in ("GEMINI.md", "../home/.codex/config.toml", "bin/claude", ".git/HEAD", ".github/workflows/ci.yml"):
        box.put(sign, "").chmod(0o755)
    assert "does nothing until" in "".join(install(box / "bin", [], ""))
    assert [client for client in SETTINGS if events(box, client)] == ["claude", "codex", "gemini"]


def test_the_commands_have_ordinary_exit_codes(box):
    box.card(fixed("A", 1))
    assert "/hooks" in box.succeed("hook", "--agent", "a", "install", "codex").out
    assert entries_of(box / ".codex/hooks.json")[0].agent == "a"
    refused = box.run("hook", "install", "emacs")
    assert (refused.code, refused.out) == (2, "")


def by_sh(entry, shell="sh"):
    return [shell, "-c", entry.get("bash", entry.get("command"))], "EVENT"


def by_cursors_sh(entry):
    return ["sh", "-c", f"{entry['command']} <<'END'\nEVENT\nEND"], ""


def by_powershell(entry):
    line = entry.get("commandWindows") or entry.get("powershell") or entry["command"]
    return ["pwsh", "-NoProfile", "-Command", line.replace("powershell ", "pwsh ", 1)], "EVENT"


def by_cursors_powershell(entry):
    return ["pwsh", "-NoProfile", "-Command", f"'EVENT' | & {{ $input | {entry['command']} }}"], ""


WAYS = [
    *((client, by_sh) for client in SETTINGS),
    pytest.param("gemini", lambda entry: by_sh(entry, "bash"), marks=needs("bash"), id="gemini-by_bash"),
    ("cursor", by_cursors_sh),
    *(pytest.param(client, by_powershell, marks=needs("pwsh")) for client in ("claude", "codex")),
    pytest.param("cursor", by_cursors_powershell, marks=needs("pwsh")),
]


@pytest.mark.parametrize("place", ["PATH", ".venv", "nowhere"])
@pytest.mark.parametrize(("client", "way"), WAYS)
def test_the_entry_finds_the_program_or_does_nothing_and_exits_0(tmp_path, client, way, place):
    """The program here only shows what it was given, and fails."""
    project, programs = tmp_path / "a $shop [1]", tmp_path / "bin"
    for folder in (programs, project / "src"):
        folder.mkdir(parents=True)
    for name in filter(shutil.which, ("sh", "bash", "cat", "git", "pwsh", "dirname")):
        # Not a link, since a launcher may look for its program beside itself.
        (programs / name).write_text(f'#!/bin/sh\nexec "{shutil.which(name)}" "$@"\n')
        (programs / name).chmod(0o755)
    argv, stdin = way(entry_for(client, "my agent"))
    venv = project / ".venv" / ("Scripts" if argv[0] == "pwsh" else "bin")
    if folder := {"PATH": programs, ".venv": venv}.get(place):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "scorecard").write_text('#!/bin/sh\necho "$SCORECARD_ENTRY $1 $2 [$3] $(cat)"; exit 2\n')
        (folder / "scorecard").chmod(0o755)
    subprocess.run(["git", "init", "-q", project], check=True)
    environment = {"PATH": str(programs), "HOME": os.environ["HOME"], "CLAUDE_PROJECT_DIR": str(project)}
    environment |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    start = project / "src" if client in ("claude", "codex") else project
    done = subprocess.run(argv, input=stdin, cwd=start, env=environment, capture_output=True, text=True)
    printed = f"{client} hook --agent [my agent] EVENT\n" if folder else ""
    assert (done.returncode, done.stdout, done.stderr) == (0, printed, "")
