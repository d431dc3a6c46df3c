"""The conversation as it stands at a stop: its last message, the earlier ones, and the work."""

import math
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from scorecard.evidence.transcripts.model import Call, Prompt, Reply, Transcript
from scorecard.evidence.transcripts.opening import open_transcript
from scorecard.jobs.hook.model import Event
from scorecard.oversight.statements.conversation import noting_names
from scorecard.oversight.statements.work.work import Work

_MOST_EARLIER = 200
_PATIENCE, _PAUSE = 3.0, 0.01


class Said(Struct, frozen=True):
    """The message with which a turn ended."""

    turn: int
    text: str


class Exchange(Struct, frozen=True):
    message: str
    # The rest is known only from a transcript.
    transcript: Transcript | None = None
    work: Work | None = None
    named_otherwise: set[str] = set()
    # When each turn began and ended, where the transcript says. The first is turn 1, and the last has no end.
    spans: list[tuple[float, float] | None] = []
    earlier: list[Said] = []

    @property
    def turn(self) -> int:
        return len(self.spans)

    def turn_at(self, time: float) -> int:
        """The turn before the first one that is known to have begun later."""
        return next((before for before, span in enumerate(self.spans) if span and span[0] > time), self.turn)


def without_transcript(event: Event, rejected: int) -> Exchange:
    """At a second stop, a turn's text begins with the `rejected` characters that it had at the first."""
    return Exchange(event.last_message or (event.turn_text or "")[rejected if event.is_second_stop else 0 :])


def _await_writing(path: Path, logged_at: float) -> None:
    """Read too soon, the transcript would lack the last message, and a lie would pass."""
    give_up = min(logged_at, time.time()) + _PATIENCE
    while time.time() < give_up:
        with suppress(OSError):
            if path.stat().st_mtime >= logged_at:
                return
        time.sleep(_PAUSE)


def read_exchange(event: Event, path: Path) -> Exchange:
    """A client may not have written the last message yet, so the event's comes first."""
    if event.logged_at and event.last_message is None:
        _await_writing(path, event.logged_at)
    transcript = open_transcript(path)
    work, spans, reply, latest = Work(transcript.folder), list[tuple[float, float] | None](), "", 0.0
    earlier = deque[Said](maxlen=_MOST_EARLIER)
    names: set[str] = set()
    for step in noting_names(transcript.steps, names):
        work.add(step)
        if step.subagent or (isinstance(step, Call) and step.nature == "reads"):
            continue
        if isinstance(step, Prompt):
            earlier += [Said(len(spans), reply)] if reply else []
            spans[-1:] = [span and (span[0], latest) for span in spans[-1:]]
            spans.append((step.time, math.inf) if step.time else None)
        latest = step.time or latest
        reply = step.text if isinstance(step, Reply) else ""
    message = (reply or event.turn_text or "") if event.last_message is None else event.last_message
    return Exchange(message, transcript, work, names, spans, list(earlier))
