"""Where each client departs from the common protocol, and how its events are told from the others'."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from scorecard.jobs.hook.clients.protocol import NO_EVENT, Protocol, Reply, decision_of, message_of
from scorecard.jobs.hook.model import Answer, Moment
from scorecard.model.errors import UsageError

_ENDED = ("completed", "failed", "killed", "stopped")
_CLAUDES_MOMENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SubagentStop": "subagent-stop",
}


class Claude(Protocol):
    client, project_variable = "claude", "CLAUDE_PROJECT_DIR"
    moments: ClassVar = _CLAUDES_MOMENTS

    def is_recognised(self) -> bool:
        return True

    def moment(self) -> Moment:
        # Its own helpers, such as the one that suggests a prompt, have an empty type.
        is_internal = self.name == "SubagentStop" and self.fields.get("agent_type") == ""
        # The news that a background task has ended comes as a prompt too.
        is_news = str(self.fields.get("prompt")).startswith("<task-notification>")
        return "other" if is_internal or is_news else super().moment()

    def background(self) -> frozenset[str]:
        tasks = (each for each in self.get("background_tasks", list) or [] if isinstance(each, dict))
        return frozenset(str(task.get("id")) for task in tasks if task.get("status") not in _ENDED)


class Codex(Protocol):
    """It drops a reply with a key that it does not know. Its start is Claude Code's in every field that is read."""

    client = "codex"
    moments: ClassVar = _CLAUDES_MOMENTS

    def is_recognised(self) -> bool:
        transcript = os.path.basename(str(self.fields.get("transcript_path")))
        return "turn_id" in self.fields or transcript.startswith("rollout-")


class Gemini(Protocol):
    client, project_variable = "gemini", "GEMINI_PROJECT_DIR"
    moments: ClassVar = {"SessionStart": "start", "BeforeAgent": "prompt", "AfterAgent": "stop"}

    def is_recognised(self) -> bool:
        is_its_start = self.name == "SessionStart" and {"timestamp", "transcript_path"} <= self.fields.keys()
        return is_its_start or self.name.startswith(("Before", "After"))

    def prompt(self) -> str:
        """Under `--prompt` it puts the briefing before the user's words."""
        return re.sub(r"(?s)\A<hook_context>.*?</hook_context>\s*", "", super().prompt())


class Copilot(Protocol):
    """Under its own names of events it sends camelCase and no name. Under Claude Code's names it sends snake_case."""

    client, project_variable = "copilot", "COPILOT_PROJECT_DIR"
    moments: ClassVar = {
        "sessionStart": "start",
        "userPromptSubmitted": "prompt",
        "agentStop": "stop",
        "subagentStop": "subagent-stop",
    }
    # The first of these fields that an event without a name has tells which it is.
    _NAME_BY_FIELD: ClassVar = {
        "response": "subagentStop",
        "stop_reason": "agentStop",
        "source": "sessionStart",
        "prompt": "userPromptSubmitted",
    }
    _OWN_NAMES: ClassVar = {
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "userPromptSubmitted",
        "Stop": "agentStop",
        "SubagentStop": "subagentStop",
    }

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._is_camel_case = "sessionId" in fields
        renamed = {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key): fields[key] for key in fields}
        super().__init__({"last_assistant_message": fields.get("response")} | renamed)

    def is_recognised(self) -> bool:
        return self._is_camel_case or not {"stop_reason", "timestamp"}.isdisjoint(self.fields)

    @property
    def name(self) -> str:
        if "hook_event_name" in self.fields:
            return self._OWN_NAMES.get(super().name, super().name)
        return next((name for field, name in self._NAME_BY_FIELD.items() if field in self.fields), "")

    def moment(self) -> Moment:
        # A subagent fires the main agent's stop too, with no message and with its parent's transcript.
        is_a_subagents = self.name == "agentStop" and self.fields.get("parent_agent_id")
        is_aborted = self.fields.get("stop_reason", "end_turn") != "end_turn"
        return "other" if is_a_subagents or is_aborted else super().moment()

    def logged_at(self) -> float | None:
        """Its stop brings no message. It logs the message and then the stop, and writes both a moment later."""
        from scorecard.evidence.transcripts import values

        return values.moment(self.fields.get("timestamp"))

    def reply(self, answer: Answer) -> Reply:
        progress: list[dict[str, object]] = [
            {"type": "progress", "message": line} for line in message_of(answer).splitlines()
        ]
        reply = decision_of(answer) | ({"additionalContext": answer.briefing} if answer.briefing else {})
        return Reply([*progress, reply] if reply else progress)


class Cursor(Protocol):
    client, project_variable = "cursor", "CURSOR_PROJECT_DIR"
    moments: ClassVar = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "stop": "stop",
        "subagentStop": "subagent-stop",
    }

    def is_recognised(self) -> bool:
        return not {"cursor_version", "conversation_id", "workspace_roots", "loop_count"}.isdisjoint(self.fields)

    @property
    def name(self) -> str:
        name = super().name
        return "beforeSubmitPrompt" if name == "UserPromptSubmit" else name[:1].lower() + name[1:]

    def moment(self) -> Moment:
        return super().moment() if self.fields.get("status", "completed") == "completed" else "other"

    def project(self) -> Path | None:
        # On Windows a root is spelt as in a URL: /c:/shop.
        roots = (re.sub("^/(?=[A-Za-z]:)", "", str(root)) for root in self.get("workspace_roots", list) or [])
        project = super().project() or next((Path(root).resolve() for root in roots if os.path.isdir(root)), None)
        if not project and self.fields.get("workspace_roots"):
            raise UsageError("the workspace's folder is gone, so nothing was checked; open another")
        return project

    def is_second_stop(self) -> bool:
        return bool(self.get("loop_count", int))

    def reply(self, answer: Answer) -> Reply:
        texts = {"followup_message": answer.reason, "additional_context": answer.briefing}
        reply: dict[str, object] = {key: text for key, text in texts.items() if text}
        if reply and self.moment() == "prompt":
            reply["continue"] = True
        return Reply([reply] if reply else [], message_of(answer))


# The first that recognises an event is its client.
PROTOCOLS: dict[str, type[Protocol]] = {each.client: each for each in (Cursor, Codex, Gemini, Copilot, Claude)}


def protocol_of(payload: bytes) -> Protocol:
    try:
        fields = json.loads(payload.decode(json.detect_encoding(payload), "replace"))
    except (ValueError, RecursionError) as error:
        raise UsageError(NO_EVENT.format(error)) from None
    if not isinstance(fields, dict):
        raise UsageError(NO_EVENT.format("it is no JSON object"))
    return next(protocol for each in PROTOCOLS.values() if (protocol := each(fields)).is_recognised())
