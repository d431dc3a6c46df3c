"""Codex's typed items, which its rollouts hold as events, and `codex exec --json` prints."""

import shlex
from collections.abc import Iterator

from scorecard.evidence.transcripts.actor import UNSEEN_SUBAGENT, Actor
from scorecard.evidence.transcripts.model import Gap, Step
from scorecard.evidence.transcripts.patches import Change, changes_of
from scorecard.evidence.transcripts.results import Result, read_result
from scorecard.evidence.transcripts.source import Source
from scorecard.evidence.transcripts.values import (
    Fields,
    fields,
    first_string,
    integer,
    name,
    objects,
    seconds_in,
    string,
    text_of,
)


def result_of_item(item: Fields) -> Result:
    output = first_string(item, "aggregated_output", "formatted_output", "stdout")
    result = Result() if output is None else read_result(output)
    status, result.seconds = integer(item.get("exit_code")), seconds_in(item)
    if item.get("status") == "declined":
        result.state = "refused"
    elif item.get("status") == "in_progress":
        result.state = "running"
    elif status == -1 or (
        status == 124 and "command timed out" in string(item.get("formatted_output")) + (output or "")
    ):
        result.state, result.has_timed_out = "stopped", status == 124
    else:
        result.status = status
    return result


def changes_in_item(item: Fields) -> list[Change]:
    """None of them if the patch was not applied."""
    if item.get("success") is False or item.get("status") in ("failed", "declined", "in_progress"):
        return []
    listed = objects(item.get("changes")) or [
        fields(told) | {"path": path} for path, told in fields(item, "changes").items()
    ]
    return [
        change
        for each in listed
        if (path := string(each.get("path")))
        for change in changes_of(
            first_string(each, "kind", "type") or "update",
            path,
            string(each.get("move_path")),
            string(each.get("unified_diff")),
        )
    ]


def read(source: Source) -> Iterator[Step]:
    """What `codex exec --json` prints. It leaves out the prompts' words."""
    actor = Actor(source)
    for event in source.records():
        if isinstance(event, Gap):
            yield event
        elif (kind := fields(event).get("type")) == "turn.started":
            yield from actor.prompt("")
        elif kind in ("item.started", "item.completed"):
            yield from _item(fields(event, "item"), actor, has_ended=kind == "item.completed")
    yield from actor.give_up()


def _item(item: Fields, actor: Actor, has_ended: bool) -> Iterator[Step]:
    kind, id = item.get("type") or item.get("item_type"), name(item.get("id"))
    if kind == "command_execution":
        if not actor.waiting(id):
            actor.begin(id, "sh", {"command": _words(string(item.get("command")))})
        if has_ended:
            yield from actor.finish(id, result_of_item(item))
    elif not has_ended:
        return
    elif kind in ("agent_message", "assistant_message"):
        yield from actor.reply(string(item.get("text")))
    elif kind == "file_change":
        yield from actor.changed(changes_in_item(item))
    elif kind == "mcp_tool_call":
        result = Result(text_of(fields(item, "result").get("content")), has_failed=item.get("status") == "failed")
        yield from actor.did(
            f"mcp__{name(item.get('server'))}__{name(item.get('tool'))}", item.get("arguments"), result
        )
    elif kind == "collab_tool_call":
        reports = [string(fields(state).get("message")) for state in fields(item, "agents_states").values()]
        yield actor.gap(UNSEEN_SUBAGENT, "\n".join(filter(None, reports)))


def _words(command: str) -> list[str] | str:
    """The words of `bash -lc '…'`, which is how it writes a command."""
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    return words if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command") and "sh" in words[0].lower() else command
