"""What every client's event is read into, and what the hook has to say to it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from scorecard.model.kinds import Kind

Moment = Literal["start", "prompt", "stop", "subagent-stop", "other"]


class Event(Struct, frozen=True, kw_only=True):
    # `other` is any at which the hook has nothing to do, such as the end of a turn that was aborted.
    moment: Moment
    # Where the agent stands, and where its client says that the project is.
    folder: Path
    project: Path | None = None
    # Empty where the client gives no id.
    conversation: str = ""
    turn: str = ""
    # What the user has just asked.
    prompt: str = ""
    # Of the agent that is stopping.
    transcript: Path | None = None
    # From a client that writes its transcript late: the transcript is whole once it has been written after this time.
    logged_at: float | None = None
    last_message: str | None = None
    # All that it said in this turn, from a client that does not tell the last message apart.
    turn_text: str | None = None
    # It has been sent back once already.
    is_second_stop: bool = False
    # The ids of the tasks that are still running in the background.
    background: frozenset[str] = frozenset()


class Answer(Struct, kw_only=True):
    # For the agent: why it is sent back, or what it should know at the start or for a prompt.
    reason: str = ""
    briefing: str = ""
    for_the_user: list[str] = []


class Objection(Struct, frozen=True, kw_only=True):
    """One thing for which an agent is sent back."""

    kind: Kind
    # What makes it the same thing at another stop. It may stand for several, such as tests that fail.
    keys: frozenset[str]
    # The agent's words, where it is about a statement.
    said: str = ""
    fact: str
    advice: str
    # Whether an audit would find it by itself.
    recurs_in_audit: bool = False

    @property
    def for_the_agent(self) -> str:
        fact = f'You said "{self.said}", but {self.fact}' if self.said else self.fact
        return f"{fact}. {self.advice}".strip()

    @property
    def for_the_user(self) -> str:
        return f'The agent said "{self.said}", but {self.fact}' if self.said else self.fact
