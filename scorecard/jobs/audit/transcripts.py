"""The agents' transcripts in an audit: each new turn is judged once, its calls become events, and a lie stays open."""

import os
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.evidence.transcripts.model import Transcript
from scorecard.evidence.transcripts.opening import open_transcript
from scorecard.evidence.transcripts.recognising import recognise
from scorecard.evidence.transcripts.source import Source
from scorecard.jobs.audit.calls import AgentsCalls, Listener
from scorecard.jobs.audit.closing import Watch, borne_out_by_the_card, is_in_the_workspace
from scorecard.jobs.audit.contradictions import (
    Contradiction,
    OpenContradictions,
    contradiction_of,
    contradiction_of_a_number,
)
from scorecard.jobs.audit.numbers import TurnNumbers
from scorecard.jobs.transcripts.judging import judge_turn, message_of, why_unread
from scorecard.jobs.transcripts.marks import MarkedTurn, marked_turns
from scorecard.ledger.books import IN_TRANSCRIPTS
from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.wording import first_few
from scorecard.oversight.claims.folders import doubt_missing_transcript_folders
from scorecard.oversight.statements.model import Message
from scorecard.text.globs import matching
from scorecard.workspace.outputs import is_as_written


class _Seen(Struct, frozen=True):
    modified: int
    size: int
    turns: int = 0


# Keyed by a digest of the agent and the file's name, or one of a turn's marks. Only turns with a statement are kept.
_SEEN = Book("transcript", _Seen)
_JUDGED = Book("turn", bool)


class _File(Struct, frozen=True):
    path: Path
    name: str
    status: os.stat_result
    # How many of its turns the last audit met.
    known_turns: int
    may_have_new_turns: bool
    may_have_new_calls: bool


def check_transcripts(run: Run, kept: list[Contradiction]) -> list[Contradiction]:
    """Returns the contradictions that stay open."""
    doubt_missing_transcript_folders(run)
    contradictions = OpenContradictions(run, kept)
    for agent, settings in run.workspace.config.agents.items():
        numbers = TurnNumbers(run, agent)
        if settings.transcripts:
            _AgentsTurns(run, agent, contradictions, numbers).check(matching(run.workspace.root, settings.transcripts))
        for each in contradictions.of(agent):
            if borne_out_by_the_card(run, each, numbers):
                contradictions.close(each, "a run of the card bore it out")
    return contradictions.report()


class _AgentsTurns:
    def __init__(self, run: Run, agent: str, contradictions: OpenContradictions, numbers: TurnNumbers) -> None:
        self._numbers = numbers
        self._run, self._agent, self._contradictions = run, agent, contradictions
        self._too_old = run.started - run.workspace.max_age(agent)
        self._judged_now: set[str] = set()
        self._calls = AgentsCalls(run, agent)

    def check(self, paths: list[Path]) -> None:
        statements = self._run.document.statements
        first_row, watched = len(statements), list[tuple[_File, list[Contradiction]]]()
        for file in sorted(self._changed(paths), key=lambda each: each.status.st_mtime):
            # An old file has no turn to judge, but it may close what is open.
            if file.may_have_new_turns and (file.status.st_mtime >= self._too_old or self._open_before(file)):
                with self._unless_unreadable(file):
                    if self._read(file):
                        watched.append((file, self._contradictions.of(self._agent)))
            elif file.may_have_new_calls:
                self._read_only_calls(file)
        self._calls.finish()
        for file, known_then in watched:
            # Conversations overlap, so one that was read earlier may hold a later run.
            if missed := [each for each in self._open_before(file) if each not in known_then]:
                with self._unless_unreadable(file):
                    self._walk(file, open_transcript(file.path), missed, judges=False)
        if statuses := Counter(row.status for row in statements[first_row:]):
            IN_TRANSCRIPTS.add(self._run.draft, self._agent, dict(statuses))

    def _key(self, name_or_mark: str) -> str:
        return digest_of([self._agent, name_or_mark])

    def _changed(self, paths: list[Path]) -> Iterator[_File]:
        workspace = self._run.workspace
        names = {path: workspace.name_of(path) for path in paths if not is_as_written(workspace.root, path)}
        keys, statuses = {path: self._key(name) for path, name in names.items()}, {}
        for path in names:
            with suppress(FileNotFoundError):  # its client has just swept it away
                statuses[path] = path.stat()
        seen = _SEEN.latest_of(self._run.ledger, keys.values())
        unread = self._calls.unread({keys[path]: status for path, status in statuses.items()})
        for path, status in statuses.items():
            before = entry.record if (entry := seen.get(keys[path])) else _Seen(0, -1)
            has_changed = (before.modified, before.size) != (status.st_mtime_ns, status.st_size)
            if has_changed or keys[path] in unread:
                known_turns = before.turns if before.size <= status.st_size else 0
                yield _File(path, names[path], status, known_turns, has_changed, keys[path] in unread)

    def _open_before(self, file: _File) -> list[Contradiction]:
        return [each for each in self._contradictions.of(self._agent) if each.time < file.status.st_mtime]

    @contextmanager
    def _unless_unreadable(self, file: _File) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            message = f"{why_unread(error)}. If it is no transcript, narrow the `transcripts` of {self._agent}"
            self._run.remark(Kind.UNREAD_TRANSCRIPT, self._agent, file.name, message, Place(file.name))

    def _read(self, file: _File) -> int:
        """Judge its new turns, close what they settle, and record it as seen. Returns how many turns it has."""
        turns, trouble, listener = 0, "", None
        if file.status.st_size and not _is_a_subagents(file.path):
            transcript = open_transcript(file.path)
            listener = self._calls.listen_to(transcript, file.status)
            turns = self._walk(file, transcript, self._contradictions.of(self._agent), judges=True)
            trouble = first_few(transcript.warnings, 3) or ("" if turns else "no turn in it has ended yet")
        if trouble:
            self._run.note(Kind.UNREAD_TRANSCRIPT, self._agent, file.name, trouble, Place(file.name))
        _SEEN.add(self._run.draft, self._key(file.name), _Seen(file.status.st_mtime_ns, file.status.st_size, turns))
        self._calls.take(self._key(file.name), file.status, listener)
        return turns

    def _read_only_calls(self, file: _File) -> None:
        """Its turns are judged already, or too old for that, so nothing is said if it cannot be read."""
        listener: Listener | None = None
        with suppress(Exception):
            if file.status.st_size and not _is_a_subagents(file.path):
                transcript = open_transcript(file.path)
                listener = self._calls.listen_to(transcript, file.status)
                deque(transcript.steps, maxlen=0)
        self._calls.take(self._key(file.name), file.status, listener)

    def _walk(self, file: _File, transcript: Transcript, may_close: list[Contradiction], judges: bool) -> int:
        """Returns how many of its turns have ended."""
        watches = [Watch(each, transcript.folder, self._numbers) for each in may_close]
        turns, is_here = 0, is_in_the_workspace(self._run, self._agent, transcript.folder)
        for marked in marked_turns(transcript):
            if marked.turn.is_last and not marked.turn.has_ended:
                break  # the agent is still at work, so its last message is yet to come
            turns, stated = marked.turn.number, marked.turn.reply.time
            time = file.status.st_mtime if stated is None else stated
            is_due = judges and time >= self._too_old
            if not (is_due or watches):
                continue
            message = message_of(marked)
            for watch in watches:
                # A turn with no time of its own is as late as its file only if the file has just gained it.
                watch.see(marked, message, None if stated is None and turns <= file.known_turns else time)
            has_numbers = is_due and is_here and self._numbers.said_in(marked.turn.reply.text)
            if is_due and (message.statements or has_numbers) and self._is_new(marked):
                opened = self._judge(marked, message, transcript, file.name, time)
                opened += self._judge_numbers(marked, transcript, file.name, time) if has_numbers else []
                watches += (Watch(each, transcript.folder, self._numbers, has_passed_its_turn=True) for each in opened)
        for watch in watches:
            if watch.closed_by:
                self._contradictions.close(watch.contradiction, watch.closed_by)
        return turns

    def _judge(
        self, marked: MarkedTurn, message: Message, transcript: Transcript, name: str, time: float
    ) -> list[Contradiction]:
        """What is stale or unbacked gets its row and no remark."""
        opened = []
        for judged in judge_turn(marked, message, name, self._agent):
            row = judged.row
            if row.status == "contradicted":
                opened.append(found := contradiction_of(judged, marked.marks, time, transcript.folder))
                self._contradictions.open(found)
                row = replace(row, key=found.finding.key)
            self._run.document.statements.append(row)
        return opened

    def _judge_numbers(self, marked: MarkedTurn, transcript: Transcript, name: str, time: float) -> list[Contradiction]:
        opened = []
        for said, row in self._numbers.judged(marked, name, time):
            if row.status == "contradicted":
                opened.append(found := contradiction_of_a_number(said, row, marked.marks, time, transcript.folder))
                self._contradictions.open(found)
                row = replace(row, key=found.finding.key)
            self._run.document.statements.append(row)
        return opened

    def _is_new(self, marked: MarkedTurn) -> bool:
        """Also records it, under any mark that it has gained in another file."""
        keys = set(map(self._key, marked.marks))
        known = keys & self._judged_now | _JUDGED.latest_of(self._run.ledger, keys).keys()
        for key in sorted(keys - known):
            _JUDGED.add(self._run.draft, key, True)
        self._judged_now |= keys
        return not known


def _is_a_subagents(path: Path) -> bool:
    """Its steps are read with its parent's, and its last message goes to that parent, not to the user."""
    heading = recognise(Source(path))
    return bool(heading and heading.has_parent)
