"""What the clients' protocols have in common. It is Claude Code's, from which the others depart in places."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from msgspec import Struct

from scorecard.jobs.hook.model import Answer, Event, Moment
from scorecard.model.errors import UsageError
from scorecard.model.wording import encodable

_Value = TypeVar("_Value")
NO_EVENT = "standard input is not a hook's event ({}); let a coding agent run this: see `scorecard hook install --help`"


class Reply(Struct, frozen=True):
    # For standard output, each on a line of its own.
    objects: list[dict[str, object]]
    # Where a client has no other way to the user.
    standard_error: str = ""


class Protocol:
    """One event of one client."""

    client: ClassVar[str]
    # The events that the hook answers. All but a subagent's stop are installed.
    moments: ClassVar[Mapping[str, Moment]]
    project_variable: ClassVar[str] = ""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields

    def is_recognised(self) -> bool:
        raise NotImplementedError

    @property
    def name(self) -> str:
        return str(self.fields.get("hook_event_name") or "Stop")

    def moment(self) -> Moment:
        return self.moments.get(self.name, "other")

    def event(self) -> tuple[Event, list[str]]:
        """With what the user must be told about it."""
        if (moment := self.moment()) == "other":
            return Event(moment=moment, folder=Path()), []
        project = self.project()
        stated = Path(self.get("cwd", str) or project or ".")
        folder, troubles = _existing(stated) or project, []
        if not folder:
            raise UsageError(f"the agent's folder `{stated}` is gone, so nothing was checked; start it in another")
        if not _existing(stated):
            troubles.append(f"the agent's folder `{stated}` is gone, so {project} was checked")
        # A subagent's event names its parent's transcript too.
        transcript = self.text("agent_transcript_path" if moment == "subagent-stop" else "transcript_path")
        # No call to the system takes a NUL. Spelt out, it names a file that is missing, and the card is still checked.
        transcript = transcript and transcript.replace("\0", r"\x00")
        event = Event(
            moment=moment,
            folder=folder,
            project=project,
            conversation=self.text("conversation_id") or self.text("session_id") or "",
            turn=self.text("turn_id") or self.text("generation_id") or "",
            prompt=self.prompt() if moment == "prompt" else "",
            transcript=folder / os.path.expanduser(transcript) if transcript else None,
            logged_at=self.logged_at(),
            last_message=self.text("last_assistant_message"),
            turn_text=self.text("prompt_response"),
            is_second_stop=self.is_second_stop(),
            background=self.background() if moment == "stop" else frozenset(),
        )
        return event, troubles

    def project(self) -> Path | None:
        folder = os.environ.get(self.project_variable, "")
        return Path(folder).resolve() if os.path.isdir(folder) else None

    def prompt(self) -> str:
        return self.text("prompt") or ""

    def logged_at(self) -> float | None:
        return None

    def is_second_stop(self) -> bool:
        return bool(self.get("stop_hook_active", bool))

    def background(self) -> frozenset[str]:
        return frozenset()

    def reply(self, answer: Answer) -> Reply:
        reply = decision_of(answer)
        if answer.briefing:
            reply["hookSpecificOutput"] = {"hookEventName": self.name, "additionalContext": answer.briefing}
        if answer.for_the_user:
            reply["systemMessage"] = message_of(answer)
        return Reply([reply] if reply else [])

    def get(self, key: str, kind: type[_Value]) -> _Value | None:
        value = self.fields.get(key)
        if value is not None and not isinstance(value, kind):
            raise UsageError(NO_EVENT.format(f"its `{key}` is no {kind.__name__}"))
        return value

    def text(self, key: str) -> str | None:
        """A client that cuts a text short may leave half of a surrogate pair."""
        text = self.get(key, str)
        return text and encodable(text)


def _existing(folder: Path) -> Path | None:
    """Also `.` may be gone."""
    with suppress(OSError, ValueError):
        return folder.resolve(strict=True) if folder.is_dir() else None
    return None


def decision_of(answer: Answer) -> dict[str, object]:
    return {"decision": "block", "reason": answer.reason} if answer.reason else {}


def message_of(answer: Answer) -> str:
    return "\n".join(f"scorecard: {each}" for each in answer.for_the_user)
