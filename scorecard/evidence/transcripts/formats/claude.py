"""Claude Code: its sessions, its subagents' files, and what `claude -p --output-format stream-json` prints."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from scorecard.evidence.transcripts import results
from scorecard.evidence.transcripts.actor import BEGINS_COMPACTED, BEGINS_LATE, UNSEEN_SUBAGENT, Actor, Use
from scorecard.evidence.transcripts.formats.claude_results import result_of
from scorecard.evidence.transcripts.injected import is_summary, prompt_in
from scorecard.evidence.transcripts.model import Gap, Prompt, Reply, Step
from scorecard.evidence.transcripts.recent import Seen, keep
from scorecard.evidence.transcripts.results import Result, read_result
from scorecard.evidence.transcripts.source import Source
from scorecard.evidence.transcripts.subagents import Subagents
from scorecard.evidence.transcripts.tools import only_reads, task_in
from scorecard.evidence.transcripts.values import (
    NOTHING,
    Fields,
    decoded,
    fields,
    integer,
    moment,
    name,
    objects,
    string,
    tagged,
    text_of,
    texts,
)


class _Message(Struct):
    id: Any = None
    model: Any = None
    content: Any = None


class _Inner(Struct, rename="camel"):
    """The `data` of a progress line, or an attachment."""

    type: Any = None
    agent_id: Any = None
    prompt: Raw = NOTHING
    message: Raw = NOTHING


# A field of another type counts as absent, and must not cost the line.
_InnerOrOther = _Inner | str | float | bool | list[Raw] | None


class _Line(Struct, rename="camel"):
    type: Any = None
    uuid: Any = None
    parent_uuid: Any = None
    timestamp: Any = None
    cwd: Any = None
    agent_id: Any = None
    is_sidechain: Any = None
    is_meta: Any = None
    is_compact_summary: Any = None
    is_api_error_message: Any = None
    message: _Message | str | list[Any] | None = None
    tool_use_result: Raw = NOTHING
    data: _InnerOrOther = None
    attachment: _InnerOrOther = None
    streamed_parent: Any = msgspec.field(default=None, name="parent_tool_use_id")
    streamed_result: Raw = msgspec.field(default=NOTHING, name="tool_use_result")


_LINE = msgspec.json.Decoder(_Line)
_ANY = msgspec.json.Decoder()
_QUEUED = "queued_command"
# The client's own errands, whose files repeat the conversation.
_ERRANDS = ("acompact", "aprompt_suggestion", "aside_question")


def read(source: Source) -> Iterator[Step]:
    conversation = source.path.parent.parent if source.path.parent.name == "subagents" else _folder(source)
    source.spill_folder = conversation / "tool-results"
    session = _Session(source)
    for file in sorted((_folder(source) / "subagents").rglob("agent-*.jsonl")):
        session.follow(file)
    return session.steps()


def _folder(source: Source) -> Path:
    return source.path.parent / source.path.name.partition(".jsonl")[0]


def _blocks(kind: str, content: object) -> list[Fields]:
    parts = content if isinstance(content, list) else []
    return [each for each in parts if isinstance(each, dict) and each.get("type") == kind]


class _Session:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.main = Actor(source)
        self.subagents = Subagents(source)
        # The subagents whose lines are in this file, and those in the background whose steps are nowhere.
        self.inline: dict[str, Actor] = {}
        self.unseen: dict[str, bool] = {}
        self.seen = Seen()
        # The results that were written before their calls.
        self.early: dict[str, tuple[Fields, _Line]] = {}
        self.has_begun = self.has_root = self.is_subagents_own = False
        self.message_id = ""

    def follow(self, file: Path) -> None:
        id = file.stem.removeprefix("agent-")
        if id.startswith(_ERRANDS) or id in self.subagents or not file.is_file():
            return
        times = (moment(line.timestamp) for line in Source(file).records(_LINE) if isinstance(line, _Line))
        self.subagents.add(id, partial(self._read_subagent, file), next(filter(None, times), None))

    def _read_subagent(self, file: Path) -> Iterator[Step]:
        source = Source(file, self.source.warnings)
        source.spill_folder = self.source.spill_folder
        session = _Session(source)
        session.unseen = dict.fromkeys(self.subagents.ids, False)
        session.has_begun = session.is_subagents_own = True
        return session.steps()

    def steps(self) -> Iterator[Step]:
        """Each block of a message has a line of its own, so a reply is held until it is known to be whole."""
        held: Reply | None = None
        held_id = ""
        for step in self._steps():
            if held and isinstance(step, Reply) and held_id and held_id == self.message_id:
                held = replace(held, text=f"{held.text}\n\n{step.text}", time=step.time)
                continue
            if held:
                yield held
            held, held_id = (step, self.message_id) if isinstance(step, Reply) else (None, "")
            if not held:
                yield step
        if held:
            yield held

    def _steps(self) -> Iterator[Step]:
        for line in self.source.records(_LINE):
            if isinstance(line, Gap):
                yield line
                continue
            if line.uuid and not self.has_begun and not line.parent_uuid:
                self.has_root = True
            if line.type in ("user", "assistant"):
                yield from self._message(line, self._subagent_of(line))
            elif line.type == "progress" and isinstance(data := line.data, _Inner):
                if data.type == "agent_progress" and (inner := decoded(data.message, _LINE)):
                    inner.cwd = line.cwd
                    yield from self._message(inner, name(data.agent_id) or "sidechain")
            elif line.type == "attachment" and isinstance(note := line.attachment, _Inner) and note.type == _QUEUED:
                self.source.set_time(line.timestamp)
                yield from self._notifications(text_of(decoded(note.prompt, _ANY)), self.main)
        yield from self.subagents.rest()
        for actor in (*self.inline.values(), self.main):
            yield from actor.give_up()

    def _subagent_of(self, line: _Line) -> str:
        if not line.is_sidechain and line.streamed_parent is None:
            return ""
        if line.is_sidechain and not self.has_begun:
            self.is_subagents_own = True
        if line.is_sidechain and not self.is_subagents_own:
            return name(line.agent_id) or "sidechain"
        return name(line.streamed_parent)

    def _message(self, line: _Line, subagent: str) -> Iterator[Step]:
        if subagent and subagent in self.subagents:
            return
        if line.uuid and not self.seen.add((name(line.uuid), name(line.timestamp))):
            return
        self.source.set_time(line.timestamp)
        if self.subagents.ids:
            yield from self.subagents.until_now()
        if subagent and subagent not in self.inline:
            keep(self.inline, subagent, Actor(self.source, subagent, self.main.folder))
        actor = self.inline[subagent] if subagent else self.main
        actor.folder = string(line.cwd) or actor.folder
        message = line.message if isinstance(line.message, _Message) else _Message(content=line.message)
        if not self.has_begun:
            yield from self._beginning(line, message.content)
        steps = self._user(line, message, actor) if line.type == "user" else self._assistant(line, message, actor)
        yield from (step for step in steps if not isinstance(step, (Prompt, Reply))) if subagent else steps

    def _beginning(self, line: _Line, content: object) -> Iterator[Gap]:
        self.has_begun = True
        if line.is_compact_summary or is_summary(text_of(content)):
            yield self.main.gap(BEGINS_COMPACTED, text_of(content))
        elif (line.parent_uuid and not self.has_root) or any("tool_use_id" in each for each in objects(content)):
            yield self.main.gap(BEGINS_LATE)

    def _assistant(self, line: _Line, message: _Message, actor: Actor) -> Iterator[Step]:
        if line.is_api_error_message or message.model == "<synthetic>":
            return
        self.message_id = name(message.id)
        if said := texts(message.content):
            yield from actor.reply("\n\n".join(said))
        for block in _blocks("tool_use", message.content):
            id = name(block.get("id"))
            actor.begin(id, string(block.get("name")), block.get("input"))
            if id in self.early:
                yield from self._answer(*self.early.pop(id), actor)

    def _user(self, line: _Line, message: _Message, actor: Actor) -> Iterator[Step]:
        content = message.content
        if answers := _blocks("tool_result", content):
            for block in answers:
                yield from self._answer(block, line if len(answers) == 1 else _Line(), actor)
            return
        text = text_of(content).lstrip()
        if text.startswith("<bash-input>"):
            actor.begin("!", "bash", {"command": tagged(text, "bash-input")})
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            output = "\n".join(filter(None, (tagged(text, "bash-stdout"), tagged(text, "bash-stderr"))))
            yield from actor.finish("!", read_result(output, results.claude_background))
        elif text.startswith("[Request interrupted by user"):
            yield from actor.give_up("stopped")
        elif not line.is_compact_summary and (not line.is_meta or text.startswith(("Stop hook", "<task-notif"))):
            if (prompt := prompt_in(content)) is not None:
                yield from actor.prompt(prompt)
            yield from self._notifications(text, actor)

    def _answer(self, block: Fields, line: _Line, actor: Actor) -> Iterator[Step]:
        id = name(block.get("tool_use_id"))
        if not (use := actor.waiting(id) or actor.wait_again(id)):
            if id not in self.seen:
                keep(self.early, id, (block, line))
            return
        self.seen.add(id)
        text, has_failed = text_of(block.get("content")), block.get("is_error") is True
        is_detailed = use.role in ("runs", "delegates") or use.tool in ("Write", "Skill")
        details = (fields(line.tool_use_result) or fields(line.streamed_result)) if is_detailed else {}
        result = result_of(use, text, has_failed, details)
        if use.role == "polls" and not has_failed and result.state != "running":
            yield from self._report(task_in(use.arguments), result.text or "", actor)
        if use.role == "delegates" or details.get("status") == "forked":
            use.role = "delegates"
            yield from self._delegated(id, use, details, result)
        yield from actor.finish(id, result)

    def _delegated(self, id: str, use: Use, details: Fields, result: Result) -> Iterator[Step]:
        if not (agent := name(details.get("agentId"))):
            agent = named[1] if (named := re.search(r"^agentId: ([\w-]+)", result.text or "", re.M)) else ""
        if re.fullmatch(r"[\w-]{1,100}", agent):
            self.follow(self.source.path.with_name(f"agent-{agent}.jsonl"))
        is_launched = details.get("isAsync") or (result.text or "").startswith(("Async agent", "Spawned succ"))
        shown = next((self.inline[each] for each in (agent, id, "sidechain") if each in self.inline), None)
        calls = integer(details.get("totalToolUseCount"))
        has_file = agent in self.subagents or self.unseen.get(agent) is False
        result.is_followed = has_file or calls == 0 or bool(shown and not is_launched and shown.calls >= (calls or 1))
        if is_launched:
            result.text = None
            keep(self.unseen, agent, not has_file and not only_reads(use.tool, use.arguments))
        else:
            yield from self.subagents.until_report(agent)

    def _notifications(self, text: str, actor: Actor) -> Iterator[Step]:
        if not text.lstrip().startswith(("<task-notification>", "<system-reminder>", "[SYSTEM NOTIFICATION")):
            return
        for note in text.split("<task-notification>")[1:]:
            task, state = tagged(note, "task-id") or "", results.TASK_STATES.get(tagged(note, "status") or "")
            if state:
                status = re.search(r"exit code (-?\d{1,10})\)?$", tagged(note, "summary") or "")
                yield from actor.background.hear(task, Result(None, int(status[1]) if status else None, state))
                yield from self._report(task, tagged(note, "result") or "", actor)

    def _report(self, agent: str, account: str, actor: Actor) -> Iterator[Step]:
        """A subagent in the background has ended."""
        yield from self.subagents.until_report(agent)
        if self.unseen.get(agent):
            yield actor.gap(UNSEEN_SUBAGENT, account)
