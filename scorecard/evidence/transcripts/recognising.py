"""Telling a transcript's format from its records, and the conversation's id and folder with it."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from scorecard.evidence.transcripts.source import Source
from scorecard.evidence.transcripts.values import Fields, fields, name, objects, string, tagged, text_of
from scorecard.model.patterns import lazy_regex
from scorecard.text.files import head_of

# How many lines are asked for the format and the folder.
_MOST_ASKED = 2000
_BLOCK = 1 << 16
# An array, UTF-16, or a first line that is only the beginning of a value.
_ONE_VALUE = lazy_regex(rb"\s*(?:\[|\xff\xfe|\xfe\xff|\{(?:[^\n]{0,1000}[{\[,])?\s*\n)")


class Format(Struct, frozen=True):
    client: str
    # Its file in `formats/`.
    module: str
    has: Callable[[Fields], bool]
    # Whether a later record may name the folder, if the first does not.
    names_folder: bool = False


class Heading(Struct):
    format: Format
    id: str = ""
    folder: str = ""
    # Whether it is a subagent's own file.
    has_parent: bool = False


def _is_claude(record: Fields) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return "content" in fields(record, "message")
    is_aside = kind in ("system", "progress", "attachment", "queue-operation")
    return is_aside and ("sessionId" in record or "session_id" in record)


def _is_codex(record: Fields) -> bool:
    if record.get("type") in ("session_meta", "turn_context", "response_item", "event_msg", "compacted"):
        return "payload" in record
    is_bare_item = record.get("type") == "function_call" or (record.get("type") == "message" and "role" in record)
    return is_bare_item or record.get("record_type") == "state" or {"id", "timestamp", "instructions"} <= record.keys()


def _is_codex_exec(record: Fields) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")


def _is_gemini(record: Fields) -> bool:
    is_message = record.get("type") in ("user", "gemini") and {"id", "content"} <= record.keys()
    has_reply = any(each.get("type") == "gemini" for each in objects(record.get("messages")))
    return is_message or has_reply or {"sessionId", "projectHash"} <= record.keys()


def _is_copilot(record: Fields) -> bool:
    kinds = ("session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start")
    return record.get("type") in kinds and "data" in record


def _is_cursor(record: Fields) -> bool:
    return record.get("role") in ("user", "assistant") and "content" in fields(record, "message")


def _is_opencode(record: Fields) -> bool:
    is_empty = record.get("messages") == [] and "id" in fields(record, "info")
    return is_empty or any("parts" in each and "info" in each for each in objects(record.get("messages")))


def _is_atif(record: Fields) -> bool:
    has_step = any(each.get("source") in ("user", "agent") for each in objects(record.get("steps")))
    return has_step or string(record.get("schema_version")).startswith("ATIF")


def _is_mini_swe(record: Fields) -> bool:
    is_its_prompt = record.get("role") == "system" and "exactly ONE bash code block" in text_of(record.get("content"))
    is_named = string(record.get("trajectory_format")).startswith("mini-swe-agent")
    return is_its_prompt or is_named or "mini_version" in fields(record, "info")


def _is_chat(record: Fields) -> bool:
    roles = ("system", "developer", "user", "assistant", "tool")
    messages = objects(record.get("messages")) or [record]
    return any(each.get("role") in roles and ("content" in each or "tool_calls" in each) for each in messages)


# The first that has a record takes the file.
FORMATS = (
    Format("Claude Code", "claude", _is_claude, names_folder=True),
    Format("Codex", "codex", _is_codex, names_folder=True),
    Format("Codex", "codex_items", _is_codex_exec),
    Format("Gemini CLI", "gemini", _is_gemini),
    Format("Copilot CLI", "copilot", _is_copilot),
    Format("Cursor", "cursor", _is_cursor),
    Format("OpenCode", "opencode", _is_opencode),
    Format("ATIF", "atif", _is_atif),
    Format("mini-swe-agent", "mini_swe", _is_mini_swe),
    Format("OpenAI chat", "chat", _is_chat),
)
# For a message.
KNOWN_CLIENTS = ", ".join(dict.fromkeys(each.client for each in FORMATS))


def recognise(source: Source) -> Heading | None:
    """It leaves the source ready to be read in that format."""
    with source.open() as file:
        head = file.read1(_BLOCK).removeprefix(codecs.BOM_UTF8)
    is_one_value = _ONE_VALUE.match(head)
    if is_one_value:
        source.hold_whole()
    heading, has_objects = _heading(source)
    # The value may be on one line that is past the limit of a line, or may follow a program's own words.
    if not (has_objects or is_one_value) and re.search(rb"^[{\[]", head, re.M) and source.hold_whole():
        heading, _ = _heading(source)
    source.warnings.clear()
    return heading


def _heading(source: Source) -> tuple[Heading | None, bool]:
    heading, has_objects = None, False
    for record in source.records(most_lines=_MOST_ASKED):
        if not record or not isinstance(record, dict):
            continue
        has_objects = True
        if heading := heading or next((Heading(each) for each in FORMATS if each.has(record)), None):
            _note(heading, record)
            if heading.folder or not heading.format.names_folder:
                break
    if heading and heading.format.module == "gemini":
        heading.folder = gemini_project_of(source.path)
    elif heading and heading.format.module == "cursor":
        heading.id = source.path.stem
    return heading, has_objects


def _note(heading: Heading, record: Fields) -> None:
    payload = fields(record, "payload") if record.get("type") in ("session_meta", "turn_context") else {}
    ids = [record.get(key) for key in ("sessionId", "session_id", "thread_id", "instance_id")]
    ids += [payload.get("id"), fields(record, "data").get("sessionId"), fields(record, "info").get("id")]
    if "instructions" in record:
        ids.append(record.get("id"))
    heading.id = heading.id or next(filter(None, map(name, ids)), "")
    heading.folder = folder_in(record) or folder_in(payload)
    if heading.format.module == "codex" and not heading.folder:
        heading.folder = tagged(text_of(record.get("content")), "cwd") or ""
    is_spawned = "thread_spawn" in fields(payload, "source", "subagent")
    heading.has_parent |= is_spawned or record.get("isSidechain") is True or record.get("kind") == "subagent"


def folder_in(record: Fields) -> str:
    """Where the conversation began, by the record that opens it."""
    paths = ((), ("data", "context"), ("extra",), ("agent", "extra"), ("info", "config", "environment"))
    folders = [*(fields(record, *path).get("cwd") for path in paths), fields(record, "info").get("directory")]
    if isinstance(several := fields(record, "agent", "extra").get("cwds"), list):
        folders += several
    return next(filter(None, map(string, folders)), "")


def gemini_project_of(chat: Path) -> str:
    """Gemini CLI names the project in a file beside its folder of chats."""
    return head_of(chat.parent.parent / ".project_root", _BLOCK).decode(errors="replace").strip()
