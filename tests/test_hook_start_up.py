"""A person waits for the hook on every turn, so each event loads only what it needs."""

import json
import subprocess
import sys

import pytest
from box import criterion
from chat import Chat
from conversations import FAILING, Asks, Edits, Runs, Says, save

from scorecard.oversight.checking_reports import claim_kinds
from scorecard.oversight.claims.reading.document import read_claims
from scorecard.oversight.claims.reading.markdown import read_markdown
from scorecard.oversight.claims.reports import report_of
from scorecard.oversight.glancing import may_be_false
from scorecard.workspace.root import open_root

NEVER = {"click", "pandas", "jinja2", "ruamel.yaml", "chardet", "psutil", "tabulate", "importlib.metadata"}
WALKING = {"tree_sitter", "scorecard.oversight.statements.work.work"}
READING = {"markdown_it", "tomllib", "subprocess"}
JUDGING = {"markdown_it", "subprocess", "sqlite3", "inspect", "scorecard.engine.run", "scorecard.cli.output"}
SETTINGS = {"sqlite3", "scorecard.workspace.root", "scorecard.text.masking.texts"}


@pytest.mark.parametrize(
    ("event", "message", "unneeded"),
    [
        ("UserPromptSubmit", "", WALKING | READING | SETTINGS),
        ("SessionStart", "", WALKING | READING),
        ("Stop", "The `total` is rounded twice. Shall I mend it?", WALKING | JUDGING),
        ("Stop", "All tests pass.", {"markdown_it", "inspect"}),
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


OF_EACH_KIND = {
    "FileClaims": [
        "I wrote notes.md.",
        "I created `out/`.",
        "I added a Makefile.",
        "I updated the `README`.",
        "I created the `deploy` script.",
        "I wrote [the notes](notes%2Emd).",
        "CLAIM: notes",
    ],
    "TallyClaims": ["PASS=3 FAIL=0 BROKEN=0 MANUAL=0"],
    "StatementClaims": ["All tests pass."],
    "CriterionClaims": ["F12 is 1."],
    "FileCountClaims": ["`drafts/` now holds 12 files."],
}


def test_the_glance_sees_every_kind_of_claim(box):
    """A new kind needs a test in `oversight/glancing.py`, or the hook would pass over it where there is no card."""
    workspace = open_root(box.root)
    kinds = {type(kind).__name__: kind for kind in claim_kinds(workspace, None)}
    assert kinds.keys() == OF_EACH_KIND.keys()
    assert not may_be_false(workspace, report_of("The `total` is off. Shall I mend it?", "message", "", box.root))
    for name, messages in OF_EACH_KIND.items():
        if name == "CriterionClaims":
            box.card(criterion("F12", "true"))
        for message in messages:
            report = report_of(message, "message", "", box.root)
            assert list(kinds[name].read(report)) and may_be_false(workspace, report), message
        for card in box.root.glob("cards/*"):
            card.unlink()


@pytest.mark.parametrize(
    "text",
    ["I wrote\nthe page a.md  \n\n\nFiles created:\nb.md\nc.md\n", "\nFile | Size\na.md | 3 B", "已创建 报告.md"],
    ids=["paragraphs", "bars", "Chinese"],
)
def test_plain_paragraphs_read_as_the_parser_reads_them(text):
    assert read_claims(text.split("\n")) == read_markdown(text) != []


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
