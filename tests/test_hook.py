import json

import pytest
from box import fixed


def reply(box, *options, env=None, **event):
    answer = box.succeed("hook", *options, stdin=json.dumps({"cwd": str(box.root)} | event), env=env)
    return json.loads(answer.out or "{}")


def test_it_blocks_on_a_phantom_once(box):
    message = "Done: I wrote `ghost.md`. \ud83d"
    assert "ghost.md" in reply(box, last_assistant_message=message)["reason"]
    assert reply(box, last_assistant_message=message, stop_hook_active=True) == {}
    assert reply(box, last_assistant_message="Updated /etc/far/away.conf.") == {} and list(box.root.iterdir()) == []


@pytest.mark.parametrize(("current", "decision"), [("20", None), ("3", "block")])
def test_an_honest_fail_never_blocks_and_a_lie_does(box, current, decision):
    box.card(fixed("A", 20, current=current))
    assert reply(box, "--agent", "a", last_assistant_message="Done.").get("decision") == decision


def test_an_agent_that_changed_folder_is_not_accused(box):
    box.put("docs/plan.md")
    box.put("src/a.py")
    env = {"CLAUDE_PROJECT_DIR": str(box.root)}
    assert reply(box, cwd=str(box / "src"), last_assistant_message="Wrote docs/plan.md.", env=env) == {}


def test_without_the_message_it_reads_the_last_turn_of_the_transcript(box):
    def transcript(*turns):
        lines = ({"type": who, "message": {"content": [{"type": "text", "text": text}]}} for who, text in turns)
        return str(box.put("../t.jsonl", "\n".join(map(json.dumps, lines))))

    assert reply(box, transcript_path=transcript(("assistant", "Wrote ghost.md.")))["decision"] == "block"
    assert reply(box, transcript_path=transcript(("assistant", "Wrote ghost.md."), ("user", "Thanks"))) == {}


def test_its_own_errors_never_block(box):
    box.put("cards/a.yaml", "criteria: [")
    assert "decision" not in reply(box, "--agent", "a", last_assistant_message="Done.")
    assert reply(box, "--no-such-option") == {} and list(reply(box, cwd="/no/such/folder")) == ["systemMessage"]
