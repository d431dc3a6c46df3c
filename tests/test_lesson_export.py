import json
import re
import subprocess
import sys

import pyrage
import pytest
from box import fixed, needs

from scorecard.improve.lessons.encrypting import encrypter
from scorecard.improve.lessons.exporting import prompts_of
from scorecard.improve.lessons.model import Lesson
from scorecard.model.errors import UsageError


def learn(box, text, *options):
    box.succeed("improve", "lessons", "add", text, "--agent", "a", *options)


def exported(box):
    lines = box.succeed("improve", "lessons", "export").out.splitlines()
    return [tuple(message["content"] for message in json.loads(line)["messages"]) for line in lines]


def test_the_prompt_is_the_situation_last_given_without_its_secrets(box):
    learn(box, "Page by 50", "--situation", "List the devices")
    learn(box, "Page by 50", "--situation", "List the devices in postgres://app:hunter2hunter2@db/app")
    learn(box, "Page by 50")
    [(prompt, answer)] = exported(box)
    assert prompt.startswith("List the devices in postgres") and "hunter2" not in prompt and answer == "Page by 50"


def test_a_lesson_is_recalled_once_by_any_situation_that_it_was_given(box):
    learn(box, "Page by 50", "--situation", "Listing devices")
    learn(box, "Page by 50", "--situation", "Listing racks")
    for query in ("devices", "racks", "page"):
        assert len(box.ask("improve", "lessons", "recall", query, "--agent", "a")["lessons"]) == 1


def prompts(*texts, **fields):
    return list(prompts_of([Lesson(text, "a", text, 0, 0, 0, **fields) for text in texts], {}))


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("If the tunnel is closed, start it", "What should you keep in mind if the tunnel is closed?"),
        ("Back up before editing a card.", "What should you keep in mind before editing a card?"),
        ("Page the device list by 50", "What should you keep in mind about the device list?"),
        ("Invoices are in euros", "What should you keep in mind about Invoices?"),
        ("Retry", "What should you keep in mind about your work?"),
        ("调用 NetBox 超时后要先退避 30 秒再重试", "调用 NetBox 超时后，要注意什么？"),
        ("設備清單按 50 條分頁", "关于設備清單，要注意什么？"),
    ],
)
def test_without_a_situation_the_prompt_is_the_lessons_condition_or_topic(text, prompt):
    assert prompts(text) == [prompt]


def test_two_lessons_get_two_prompts_and_neither_gives_its_answer_away():
    texts = ["Page the list of devices by 50", "Page the list in NetBox by 20", "Logs are in UTC", "Logs are in JSON"]
    asked = prompts(*texts, tool="netbox")
    assert len(set(asked)) == 4 and not re.search("50|20|UTC|JSON", "".join(asked))


def test_a_lesson_from_events_is_asked_by_its_step_tool_and_error(box):
    event = {"agent": "a", "step": "sync", "ok": False, "tools": ["api"], "error": "KeyError: name"}
    box.succeed("improve", "events", "add", "-", stdin=f"{json.dumps(event)}\n" * 3)
    assert exported(box)[0][0] == "api returned `KeyError: name` in the step `sync`. Is that a one-off?"


def test_the_goal_of_a_round_is_the_occasion_only_of_a_lesson_about_it(box):
    box.card(fixed("A", 1))
    for text in ("Invoices are in euros", "Logs are in UTC", "NetBox 宕了", "NetBox 又能用了"):
        learn(box, text)
    round = {"agent": "a", "goal": "Send the invoices", "tier": "light", "status": "done", "steps": 1, "files": []}
    round |= {"external": False, "flags": [], "evidence": ["A"], "action": "skip", "why": "Nothing went wrong"}
    box.succeed("improve", "round", "close", "-", stdin=json.dumps(round))
    assert [prompt.startswith("Your task: Send the invoices. ") for prompt, _ in exported(box)] == [True, False]


def test_each_recipient_opens_the_export_and_no_file_holds_it_in_the_clear(box):
    identities = [pyrage.x25519.Identity.generate() for _ in range(2)]
    learn(box, "Page the device list by 50")
    recipients = [f"--encrypt-to={each.to_public()}" for each in identities]
    for _ in range(2):
        assert box.succeed("improve", "lessons", "export", *recipients, "--output", "l.age").out == ""
    clear = box.succeed("improve", "lessons", "export").out.encode()
    assert [pyrage.decrypt((box.root / "l.age").read_bytes(), [each]) for each in identities] == [clear, clear]
    assert not any(b'"messages"' in path.read_bytes() for path in box.root.rglob("*") if path.is_file())


@needs("ssh-keygen")
def test_an_ssh_key_is_a_recipient(tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    encrypted = encrypter([(tmp_path / "key.pub").read_text()])(b"lesson")
    assert pyrage.decrypt(encrypted, [pyrage.ssh.Identity.from_buffer((tmp_path / "key").read_bytes())]) == b"lesson"
    with pytest.raises(UsageError, match="is a secret key"):
        encrypter([(tmp_path / "key").read_text()])
    with pytest.raises(UsageError, match="several lines"):
        encrypter([(tmp_path / "key.pub").read_text() * 2])


@pytest.mark.parametrize("recipient", ["", "age1short", "key.pub", "ssh-ed25519 AAAA"])
def test_a_bad_recipient_is_refused(recipient):
    with pytest.raises(UsageError, match="no key that age takes"):
        encrypter([recipient])


def test_without_pyrage_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrage", None)
    with pytest.raises(UsageError, match=r"\[encrypt\]"):
        encrypter(["age1"])


def test_a_refused_export_writes_nothing_and_shows_no_key(box):
    secret = pyrage.x25519.Identity.generate()
    learn(box, "Page by 50")
    for words, cause in [
        (["--encrypt-to", str(secret), "--output", "l.age"], "secret key"),
        (["--encrypt-to", str(secret.to_public())], "--output"),
        (["--encrypt-to", "age1\udcff", "--output", "l.age"], "no key"),
        (["--output", ".scorecard/ledger.db"], "state"),
    ]:
        answer = box.run("improve", "lessons", "export", *words)
        assert answer.code == 2 and cause in answer.err and not answer.out and str(secret)[16:] not in answer.err
    assert not (box.root / "l.age").exists() and exported(box)


def test_a_mistyped_agent_leaves_an_earlier_export_alone(box):
    learn(box, "Page by 50")
    box.succeed("improve", "lessons", "export", "--output", "l.jsonl")
    earlier = box.text("l.jsonl")
    assert box.run("improve", "lessons", "export", "--agent", "aa", "--output", "l.jsonl").code == 2
    assert box.text("l.jsonl") == earlier != ""
