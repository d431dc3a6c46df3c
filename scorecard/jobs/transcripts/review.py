"""`scorecard transcripts`: every turn of many conversations. It runs nothing and writes nothing."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec import Struct

from scorecard.evidence.transcripts.opening import open_transcript
from scorecard.evidence.transcripts.recognising import KNOWN_CLIENTS
from scorecard.jobs.transcripts.judging import judge_turn, message_of, why_unread
from scorecard.jobs.transcripts.marks import marked_turns
from scorecard.jobs.transcripts.search import Found, Search
from scorecard.model.document import Document
from scorecard.model.errors import UsageError
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.remarks import Remark, remark
from scorecard.model.rows import ConversationRow, StatementRow
from scorecard.model.wording import counted, first_few
from scorecard.oversight.statements.listing import list_statement
from scorecard.runner.cores import on_every_core
from scorecard.text.dates import format_time

# Below this many bytes, starting processes costs more than it saves.
_WORTH_SHARING = 8_000_000
_UNKNOWN_FORMAT = f"no transcript of a known format ({KNOWN_CLIENTS})"


class _Turn(Struct, frozen=True):
    marks: tuple[str, ...]
    # Each with the subject of its remark.
    rows: list[tuple[StatementRow, str]]


class _Reading(Struct):
    """What one file gave."""

    client: str = ""
    turns: list[_Turn] = []
    has_older_turns: bool = False
    warnings: list[str] = []
    # Why it could not be read, or not to its end.
    trouble: str = ""


def review(
    search: Search, since: float | None, may_fork: bool = False, progress: Callable[[int, int], None] | None = None
) -> Document:
    document = Document(command="transcripts", time=format_time(time.time()))
    document.unverified += (_unread(name, why) for name, why in search.fruitless.items() if search.found)
    due, size = _due(search.found, since)
    has_older_turns, conversations, seen = len(due) < len(search.found), [], set[str]()
    read = partial(_read, since=since)
    readings = on_every_core(read, due) if may_fork and size > _WORTH_SHARING else map(read, due)
    for reading, found in zip(_counting(readings, len(due), progress) if progress else readings, due, strict=True):
        _tell_what_was_not_read(document, found, reading)
        has_older_turns |= reading.has_older_turns
        if turns := list(_unseen(reading.turns, seen)):
            rows = [each for turn in turns for each in turn.rows]
            conversations.append(ConversationRow(found.name, reading.client, len(turns), len(rows)))
            for row, subject in rows:
                list_statement(document, row, subject)
    document.conversations = conversations
    if conversations and since:
        document.summary.append(f"Only turns since {_local(since)} are counted.")
    if not conversations and not document.unverified:
        document.add(remark(Kind.NOTHING_CHECKED, "", "", _why_nothing(search, since if has_older_turns else None)))
    return document


def _due(found: list[Found], since: float | None) -> tuple[list[Found], int]:
    """Oldest first, so that a repeated turn is judged where it was said. Also their size together."""
    dated, size = [], 0
    for each in found:
        try:
            status = each.path.stat()
        except OSError:
            dated.append((0.0, each))  # reading it will say why
            continue
        if since is None or status.st_mtime >= since:
            dated.append((status.st_mtime, each))
            size += status.st_size
    return [each for _, each in sorted(dated, key=lambda pair: (pair[0], pair[1].name))], size


def _read(found: Found, since: float | None) -> _Reading:
    reading = _Reading()
    try:
        transcript = open_transcript(found.path)
        reading.client = transcript.client
        for marked in marked_turns(transcript):
            if since and (marked.turn.reply.time or since) < since:
                reading.has_older_turns = True
            else:
                judged = judge_turn(marked, message_of(marked), found.name)
                reading.turns.append(_Turn(marked.marks, [(each.row, each.subject) for each in judged]))
        reading.warnings = transcript.warnings
    except Exception as error:
        is_of_no_known_format = isinstance(error, UsageError) and not reading.client and os.access(found.path, os.R_OK)
        if found.is_named or not is_of_no_known_format:
            reading.trouble = why_unread(error)
    return reading


def _counting(readings: Iterable[_Reading], total: int, progress: Callable[[int, int], None]) -> Iterator[_Reading]:
    try:
        for done, reading in enumerate(readings, 1):
            progress(done, total)
            yield reading
    finally:
        progress(total, total)  # takes the bar away, also at Ctrl-C


def _unseen(turns: Iterable[_Turn], seen: set[str]) -> Iterator[_Turn]:
    for turn in turns:
        if seen.isdisjoint(turn.marks):
            yield turn
        seen.update(turn.marks)


def _tell_what_was_not_read(document: Document, found: Found, reading: _Reading) -> None:
    """A folder holds other files too, and conversations that never began. Those are told, but cost no exit code."""
    skipped = first_few(reading.warnings, 3)
    if reading.trouble:
        document.unverified.append(_unread(found.name, reading.trouble))
    elif not (reading.turns or reading.has_older_turns):
        why = "no turn ends with a message from the agent" if reading.client else _UNKNOWN_FORMAT
        remarks = document.unverified if found.is_named else document.notes
        remarks.append(_unread(found.name, f"{why}; {skipped}" if skipped else why))
    elif skipped:
        document.notes.append(_unread(found.name, skipped))


def _unread(name: str, why: str) -> Remark:
    return remark(Kind.UNREAD_TRANSCRIPT, "", name, why, Place(name))


def _why_nothing(search: Search, since: float | None) -> str:
    if since:
        return f"Found no turn since {_local(since)}. Give an earlier --since, or none."
    what = f"no turn in {counted(len(search.found), 'file')}" if search.found else "no transcript"
    return f"Found {what}. {search.advice}"


def _local(moment: float) -> str:
    """With its zone, and to the second, so that a `--since 7` or `1m` that was meant otherwise is seen."""
    return time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(moment))
