"""A person waits for the hook on every turn, so each event loads only what it needs."""

import json
import subprocess
import sys

import pytest
from box import criterion
from chat import Chat
from conversations import FAILING, Asks, Edits, Runs, Says, save

NEVER = {"click", "pandas", "jinja2", "ruamel.yaml", "chardet", "psutil", "tabulate", "importlib.metadata"}
WALKING = {"tree_sitter", "scorecard.oversight.statements.work.work"}
READING = {"markdown_it", "tomllib", "subprocess"}
SETTINGS = {"sqlite3", "scorecard.workspace.root", "scorecard.text.masking.texts"}


@pytest.mark.parametrize(
    ("event", "message", "unneeded"),
    [
        ("UserPromptSubmit", "", WALKING | READING | SETTINGS),
        ("SessionStart", "", WALKING | READING),
        ("Stop", "The `total` is rounded twice. Shall I mend it?", WALKING),
        ("Stop", "All tests pass.", set()),
    ],
    ids=["prompt", "start", "nothing stated", "a statement"],
)
def test_what_an_event_does_not_load(box, event, message, unneeded):
    path = save(box / "../talk.jsonl", Asks("Go."), Runs("pytest -q", FAILING, 1), Says(message), folder=box.root)
    fields = {"hook_event_name": event, "transcript_path": str(path), "last_assistant_message": message}
    argv = [sys.executable, "-X", "importtime", "-m", "scorecard", "hook"]
    done = subprocess.run(argv, input=json.dumps(fields), cwd=box.root, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "scorecard.cli.hook_event" in loaded and not loaded & (NEVER | unneeded)
    assert "1 failed" in done.stdout if "pass" in message else done.stdout == ""


def test_a_message_that_states_nothing_still_tells_of_a_lost_transcript(box):
    reply = Chat(box).hook(hook_event_name="Stop", transcript_path="gone.jsonl", last_assistant_message="Hello.")
    assert "could not check the transcript" in reply["systemMessage"]


def test_a_card_that_comes_later_is_run(box):
    chat = Chat(box)
    assert chat.stop(Edits("cart.py"), "Shall I go on?") == {}
    box.card(criterion("A", "echo x >> ../runs; echo 'RESULT: A = 1'"))
    box.run("verify", "--write")
    chat.stop(Edits("till.py"), "Shall I go on?")
    assert chat.runs == 2
