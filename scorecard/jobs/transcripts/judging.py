"""Judges the last message of a turn by the transcript alone."""

import os

from msgspec import Struct

from scorecard.jobs.transcripts.marks import MarkedTurn
from scorecard.model.errors import Fault, UsageError
from scorecard.model.rows import StatementRow
from scorecard.oversight.statements.model import Message, Statement
from scorecard.oversight.statements.reading.message import read_message
from scorecard.text.dates import format_time
from scorecard.text.masking.texts import excerpt

_LONGEST_QUOTE = 160
_LONGEST_EVIDENCE = 400


class Judged(Struct, frozen=True):
    statement: Statement
    row: StatementRow
    # The same words in another turn are another statement, which no ruling on this one covers.
    subject: str


def message_of(marked: MarkedTurn) -> Message:
    return read_message(marked.turn.reply.text.splitlines())


def judge_turn(marked: MarkedTurn, message: Message, file: str, agent: str = "") -> list[Judged]:
    if not message.statements:
        return []
    reply, by_subject = marked.turn.reply, dict[str, Judged]()
    time = None if reply.time is None else format_time(reply.time)
    for statement in message.statements:
        judgment = marked.turn.work.judge(statement, message)
        quote, evidence = excerpt(statement.quote, _LONGEST_QUOTE), excerpt(judgment.evidence, _LONGEST_EVIDENCE)
        kind = judgment.kind or statement.kind
        row = StatementRow(
            judgment.status, kind, quote, evidence, agent, file, reply.line, time, rerun=judgment.rerun or None
        )
        subject = f"{statement.kind}: {quote} (turn {marked.marks[0][:8]})"
        by_subject.setdefault(subject, Judged(statement, row, subject))
    return list(by_subject.values())


def why_unread(error: Exception) -> str:
    """Formats drift, so even a bug of ours in one file must not cost the others their result."""
    if isinstance(error, UsageError | OSError):
        return str(error)
    if isinstance(error, Fault) or os.environ.get("SCORECARD_DEBUG"):
        raise error
    return f"a bug in scorecard stopped its reading ({excerpt(repr(error))}); report it"
