"""mini-swe-agent's trajectories. Its one tool is the shell, so its edits are commands."""

import re
from collections.abc import Iterator

from scorecard.evidence.transcripts.actor import Actor
from scorecard.evidence.transcripts.formats.chat import messages_of
from scorecard.evidence.transcripts.model import Gap, Step
from scorecard.evidence.transcripts.results import Result, read_any_result
from scorecard.evidence.transcripts.source import Source
from scorecard.evidence.transcripts.values import Fields, fields, name, objects, string, text_of

_FENCE, _TAG = r"```(?:mswea_bash_command|bash)[ \t]*\n", "<mswea_bash_command>"
# One that is never closed takes the rest, or each later one would search to the end again.
_ACTION = re.compile(rf"{_FENCE}(.*?)\n```|{_TAG}(.*?)</mswea_bash_command>|(?P<unclosed>(?:{_FENCE}|{_TAG}).*)", re.S)


def read(source: Source) -> Iterator[Step]:
    actor, has_task = Actor(source), False
    for message in messages_of(source):
        if isinstance(message, Gap):
            yield message
            continue
        role, extra = message.get("role"), fields(message, "extra")
        source.set_time(extra.get("timestamp") or message.get("timestamp"))
        text = text_of(message.get("content") or message.get("output"))
        if role == "assistant" or message.get("object") == "response":
            yield from actor.give_up("stopped")
            yield from _act(message, actor)
        elif role == "exit":
            yield from actor.finish(actor.oldest_waiting(), Result(text))
        elif role == "user" and (not has_task or extra.get("interrupt_type") == "UserNewTask"):
            has_task = True
            yield from actor.prompt(text)
        else:
            result = read_any_result(text, extra)
            if result.status is None and re.search(r"</command> timed out", text):
                result.state = "stopped"
            elif text.startswith(("Command not executed", "Commands not executed")):
                result.state = "refused"
            yield from actor.finish(
                name(message.get("tool_call_id") or message.get("call_id")) or actor.oldest_waiting(), result
            )
    yield from actor.give_up()


def _act(message: Fields, actor: Actor) -> Iterator[Step]:
    text = "\n".join(text_of(each.get("content")) for each in objects(message.get("output")) or [message])
    yield from actor.reply(_ACTION.sub(r"\g<unclosed>", text).strip().removeprefix("THOUGHT:"))
    if actions := objects(fields(message, "extra").get("actions")):
        for action in actions:
            actor.begin(name(action.get("tool_call_id")), "bash", {"command": string(action.get("command"))})
    elif calls := objects(message.get("tool_calls")):
        for call in calls:
            actor.begin(name(call.get("id")), "bash", fields(call, "function").get("arguments"))
    elif len(blocks := [fenced + tagged for fenced, tagged, unclosed in _ACTION.findall(text) if not unclosed]) == 1:
        # Before version 2 the command was only in the text, and a message with several ran none.
        actor.begin("", "bash", {"command": blocks[0]})
