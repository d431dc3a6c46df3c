"""What every client's transcript is read into. Nothing here is masked yet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct


class _Step(Struct, frozen=True, kw_only=True):
    # Its line in the file, or its message's number in a file that is one JSON value. From 1.
    line: int = 0
    time: float | None = None
    # The id of the subagent that took it. Empty for the agent itself.
    subagent: str = ""


class Prompt(_Step, frozen=True):
    """What begins a turn: the user's words, a hook's reason, or the news that a background task has ended."""

    text: str


class Reply(_Step, frozen=True):
    """The agent's words to the user. Its reasoning is none."""

    text: str


class Command(_Step, frozen=True):
    """A shell's command. One that goes on in the background comes again, with the same id, whenever more is known."""

    text: str
    id: str = ""
    # All of it so far, without the client's framing. None where the transcript does not hold it.
    output: str | None = None
    # None where the transcript does not say.
    status: int | None = None
    # `stopped` is by the user or a timeout; `refused` never started.
    state: Literal["ended", "running", "stopped", "refused"] = "ended"
    # Whether the client or the reader left out a part of the output.
    is_cut: bool = False
    # Where it started, if that is known.
    folder: str = ""
    shell: Literal["sh", "pwsh"] = "sh"
    seconds: float | None = None
    # Whether the client stopped it, or moved it to the background, because its time was up.
    has_timed_out: bool = False


class Edit(_Step, frozen=True):
    """A change that an editing tool made to one file. One that failed or was refused is a `Call`."""

    # With slashes, and absolute if the transcript says where the agent stood.
    path: str
    change: Literal["created", "updated", "deleted"] = "updated"
    # The passage before and after. None where it is not known or is long, and before a whole file was written.
    before: str | None = None
    after: str | None = None


class Call(_Step, frozen=True):
    """The use of any other tool."""

    tool: str
    # The path, the query or the task that it was given.
    subject: str = ""
    # `reads` only looks, or keeps notes. `delegates` hands work to a subagent, and its output is that one's report.
    nature: Literal["reads", "delegates", "unknown"] = "unknown"
    # Of a tool that reads, it is kept only if that was a log or a `package.json`, or if it failed.
    output: str | None = None
    has_failed: bool | None = None
    seconds: float | None = None


class Gap(_Step, frozen=True):
    """Work may have been done here that the transcript does not show."""

    # It completes "the transcript is not whole: …".
    why: str
    # The summary or the subagent's report that stands in its place.
    account: str = ""


Step = Prompt | Reply | Command | Edit | Call | Gap


class Transcript(Struct, kw_only=True):
    path: Path
    # Such as `Claude Code`.
    client: str
    # The conversation's id and the folder that it began in. Empty where the file does not say.
    id: str = ""
    folder: str = ""
    # In the order in which they happened, with those of subagents among them. They can be walked once.
    steps: Iterator[Step]
    # What was skipped, in words. It is complete once the steps have been walked.
    warnings: list[str] = []
