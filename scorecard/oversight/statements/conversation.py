"""The transcript that a report is held against."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.evidence.transcripts.model import Command, Edit, Step, Transcript
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.patterns import lazy_regex
from scorecard.model.wording import first_few
from scorecard.oversight.claims.footprint import Footprint
from scorecard.oversight.claims.listing import real
from scorecard.oversight.claims.reports import Report, report_of
from scorecard.oversight.statements.disk import is_prose

if TYPE_CHECKING:
    from scorecard.oversight.statements.work.work import Work

# A client may stamp a step a little before its effect, and two machines' clocks differ.
_SLACK = 2.0
# A message may sum up a diff or a commit, and the changes in those are older than the conversation.
_SHOWS_CHANGES = lazy_regex(r"\bgit\b[^|;&\n]{0,200}\b(?:diff|show|status|add|commit|log)\b|\bgh pr\b")
# These change a file, and leave its time on this disk as it was.
_LEAVES_NO_TIME = lazy_regex(r"\b(?:chmod|chown|ssh|scp|docker|kubectl)\b")
_NAME = lazy_regex(r"[\w.@+-]+")
_MOST_READ, _MOST_NAMES = 100_000, 100_000


class Conversation(Struct, frozen=True):
    # All that was done up to its last message.
    work: "Work"
    last_message: Report
    # Its real path.
    path: str
    # When the last message was sent, where the transcript says.
    time: float | None
    footprint: Footprint


def read_conversation(run: Run, path: Path, agent: str) -> Conversation | None:
    """None, with a remark, if it has no message. Raises `UsageError` if it is no transcript."""
    from scorecard.evidence.transcripts.opening import open_transcript
    from scorecard.oversight.statements.turns import last_turn

    name, transcript = run.workspace.name_of(path), open_transcript(path)
    named_otherwise = set[str]()
    transcript.steps = noting_names(transcript.steps, named_otherwise)
    reply, work = last_turn(transcript)
    skipped = first_few(transcript.warnings, 3)
    if not reply:
        why = f"{name} is a transcript of {transcript.client}, but it has no message from the agent"
        run.remark(Kind.UNREAD_TRANSCRIPT, agent, name, "; ".join(filter(None, (why, skipped))), Place(name))
        return None
    if skipped:
        run.note(Kind.UNREAD_TRANSCRIPT, agent, name, f"{name}: {skipped}", Place(name))
    saved = path.stat().st_mtime
    written = min(saved, reply.time + _SLACK) if reply.time else saved
    folder = Path(transcript.folder) if os.path.isabs(transcript.folder) else run.workspace.root
    text = reply.text.encode(errors="replace").decode()
    message = report_of(text, "the last message", agent, folder, written)
    return conversation_of(transcript, run.workspace.root, work, named_otherwise, message, reply.time)


def conversation_of(
    transcript: Transcript,
    root: Path,
    work: "Work",
    named_otherwise: set[str],
    message: Report,
    time: float | None = None,
) -> Conversation:
    """Of a transcript that has been walked, through `noting_names`."""
    footprint = Footprint(
        folder=transcript.folder,
        start=transcript.folder if os.path.isabs(transcript.folder) else str(root),
        began=work.began,
        written=frozenset(work.written),
        named_otherwise=frozenset(named_otherwise),
        is_whole=work.is_whole,
        may_have_written_unseen=work.may_have_written_unseen,
    )
    return Conversation(work, message, real(transcript.path), time, footprint)


def noting_names(steps: Iterable[Step], names: set[str]) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Command) and len(names) < _MOST_NAMES:
            if _SHOWS_CHANGES.search(step.text):
                names.update(_names_in(f"{step.text} {step.output or ''}"))
            elif _LEAVES_NO_TIME.search(step.text):
                names.update(_names_in(step.text))
        elif isinstance(step, Edit) and is_prose(step.path) and len(names) < _MOST_NAMES:
            # "Added `a.go` to the layout" may tell of an edit of the README.
            names.update(_names_in(step.after or ""))
        yield step


def _names_in(text: str) -> Iterator[str]:
    return (each.rstrip(".") for each in _NAME.findall(text, 0, _MOST_READ))
