"""Knows a turn again: in a resumed or forked conversation, and in a file that was copied or written anew."""

import hashlib
from collections.abc import Iterator

from msgspec import Struct

from scorecard.evidence.transcripts.model import Command, Edit, Prompt, Reply, Step, Transcript
from scorecard.ledger.records import digest_of
from scorecard.oversight.statements.turns import Turn, walk_turns

# A scheduled agent may say "Done. Tests pass." every night. It does not write this many characters twice by chance.
_TOO_LONG_FOR_CHANCE = 1000
_OUTPUT_TAIL = 300


class MarkedTurn(Struct, frozen=True):
    turn: Turn
    # Two turns that share one of these are the same turn.
    marks: tuple[str, ...]
    has_run_something: bool


def marked_turns(transcript: Transcript) -> Iterator[MarkedTurn]:
    trail = _Trail(transcript)
    for turn in walk_turns(transcript, see=trail.see):
        yield MarkedTurn(turn, trail.marks_of(turn.reply), trail.has_run_something)
        trail.has_run_something = False


class _Trail:
    """What the steps so far have left: a digest of them all, and one of this turn's."""

    def __init__(self, transcript: Transcript) -> None:
        self._place = (str(transcript.path), transcript.id)
        self._whole, self._turn = hashlib.sha256(), hashlib.sha256()
        self._written_by_the_agent = 0
        self.has_run_something = False

    def see(self, step: Step) -> None:
        self.has_run_something |= isinstance(step, Command)
        if step.subagent:
            return
        if isinstance(step, Prompt):
            self._turn = hashlib.sha256()
        elif isinstance(step, (Reply, Command)):
            self._written_by_the_agent += len(step.text)
        gist = _gist(step).encode(errors="surrogatepass")
        self._whole.update(gist)
        self._turn.update(gist)

    def marks_of(self, reply: Reply) -> tuple[str, ...]:
        whole = self._whole.hexdigest()
        marks: list[object] = [] if reply.time is None else [(reply.time, self._turn.hexdigest())]
        # A fork may stamp its copies with its own time. Then only all that came before shows that it is the same turn.
        if reply.time is None or self._written_by_the_agent >= _TOO_LONG_FOR_CHANCE:
            marks.append(whole)
        else:
            marks.append((self._place, whole))
        return tuple(map(digest_of, marks))


def _gist(step: Step) -> str:
    if isinstance(step, (Prompt, Reply)):
        return f"{step.text}\0"
    if isinstance(step, Command):
        return f"{step.text} {step.status} {(step.output or '')[-_OUTPUT_TAIL:]}\0"
    return f"{step.path}\0" if isinstance(step, Edit) else ""
