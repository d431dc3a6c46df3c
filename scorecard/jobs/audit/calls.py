"""The calls in an agent's transcripts become events, each once."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.evidence.transcripts.model import Call, Command, Edit, Gap, Prompt, Reply, Step, Transcript
from scorecard.improve.calls.outcomes import Outcome, used_by
from scorecard.improve.calls.programs import Form, runs_in
from scorecard.improve.signals.called import CALLED
from scorecard.improve.signals.kinds import LOOKS_BACK
from scorecard.ledger.entries import Book
from scorecard.ledger.events import known_ids
from scorecard.ledger.records import Event, digest_of
from scorecard.model.errors import InvalidFile
from scorecard.text.masking.texts import excerpt

# A scheduled agent may begin each night alike. It does not write this many characters twice by chance.
_TOO_LONG_FOR_CHANCE = 1000
_OUTPUT_TAIL = 300
_ID_LENGTH, _FORM_LENGTH, _LONGEST_NAME = 16, 4, 100
# Calls without a time happened in their order.
_BETWEEN_CALLS = 1e-6

# Keyed by a digest of the agent and the file's name: its time and size. Audits judged turns before they took calls.
_READ = Book("calls-read", tuple[int, int])
# Keyed by the trail at a turn's last call. A fork may stamp its copies with its own time, and only this shows them.
_TRAILS = Book("calls-trail", bool)


class _Taken(Struct, frozen=True):
    event: Event
    # Empty for a subagent's call, and while it could be alike by chance.
    trail: str
    turn: int
    is_own: bool


class _Trail:
    """A digest of all that an agent or a subagent has said and done so far, without the times."""

    def __init__(self, agent: str) -> None:
        self._digest = hashlib.sha256(agent.encode(errors="surrogatepass"))
        self._written = 0

    def see(self, step: Step, gist: str) -> None:
        self._digest.update(f"{gist}\0".encode(errors="surrogatepass"))
        if isinstance(step, Reply | Command):
            self._written += len(step.text)
        if isinstance(step, Command | Call):
            self._digest.update((step.output or "")[-_OUTPUT_TAIL:].encode(errors="surrogatepass"))

    @property
    def mark(self) -> str:
        return self._digest.hexdigest()[:_ID_LENGTH]

    @property
    def is_telling(self) -> bool:
        return self._written >= _TOO_LONG_FOR_CHANCE


class Listener:
    """Notes a transcript's calls while its steps are walked, by whoever walks them."""

    def __init__(
        self, agent: str, transcript: Transcript, modified: float, too_old: float, measuring: frozenset[Form]
    ) -> None:
        self._measuring = measuring
        self._agent, self._conversation, self._modified, self._too_old = agent, transcript.id, modified, too_old
        self.taken: list[_Taken] = []
        # When each tool was last called with no event to show it.
        self.called: dict[str, float] = {}
        self._trails: dict[str, _Trail] = {}
        self._alike = Counter[tuple[float, str]]()
        self._turn = 0
        transcript.steps = self._passing(transcript.steps)

    def _passing(self, steps: Iterable[Step]) -> Iterator[Step]:
        settled, launched, last_edit = set[str](), dict[str, float | None](), None
        timed_out = set[str]()
        for step in steps:
            yield step
            if isinstance(step, Command):
                # One in the background comes again and again, and its seconds are those of its launch.
                if step.id in settled:
                    continue
                if step.state != "ended" or (step.status is None and step.output is None):
                    # A timeout is an event once. If the command goes on and ends after all, that is another.
                    if step.has_timed_out and step.id not in timed_out:
                        timed_out.add(step.id)
                        self._see(step)
                    else:
                        self._note_names(replace(step, has_timed_out=False))
                    launched[step.id] = step.seconds
                    continue
                settled.add(step.id)
                step = replace(step, seconds=None) if launched.pop(step.id, None) == step.seconds else step
            # One patch gives an edit for each of its files.
            edit = (step.subagent, step.time, step.line) if isinstance(step, Edit) else None
            if not (edit and edit == last_edit):
                self._see(step)
            last_edit = edit

    def _see(self, step: Step) -> None:
        if isinstance(step, Gap):
            return
        if isinstance(step, Call) and step.has_failed is None and not step.output:
            self._note_names(step)
            return
        if step.subagent not in self._trails:
            self._trails[step.subagent] = _Trail(f"{self._agent} {step.subagent}")
        trail, gist = self._trails[step.subagent], _gist(step)
        trail.see(step, gist)
        if isinstance(step, Prompt | Reply):
            self._turn += isinstance(step, Prompt)
        elif outcome := self._note_names(step):
            event = self._event(outcome, self._id(step.time, gist, trail), self._time(step))
            is_own = not step.subagent
            self.taken.append(_Taken(event, trail.mark if is_own and trail.is_telling else "", self._turn, is_own))

    def _time(self, step: Step) -> float:
        return self._modified - 1 + len(self.taken) * _BETWEEN_CALLS if step.time is None else float(step.time)

    def _note_names(self, step: Command | Edit | Call) -> Outcome | None:
        if (time := self._time(step)) < self._too_old:
            return None
        used = used_by(step, self._measuring)
        for name in set(used.names).difference(used.outcome.tools if used.outcome else ()):
            self.called[name] = max(time, self.called.get(name, time))
        return used.outcome

    def _id(self, time: float | None, gist: str, trail: _Trail) -> str:
        """The same in any file that repeats the call. Several calls may be alike and share one time."""
        if time is None:
            return digest_of([trail.mark, "" if trail.is_telling else self._conversation])[:_ID_LENGTH]
        alike = (time, digest_of(gist))
        self._alike[alike] += 1
        return digest_of([self._agent, alike, self._alike[alike]])[:_ID_LENGTH]

    def _event(self, outcome: Outcome, id: str, time: float) -> Event:
        tools, seconds = tuple(excerpt(each, _LONGEST_NAME) for each in outcome.tools), outcome.seconds
        return Event(
            self._agent,
            step=tools[-1],
            ok=outcome.error is None,
            time=time,
            id=id,
            tools=tools,
            error=outcome.error,
            seconds=None if seconds is None else round(seconds, 2),
            from_transcript=True,
            form=digest_of(outcome.form)[:_FORM_LENGTH] if outcome.form and seconds is not None else "",
        )


def _gist(step: Prompt | Reply | Command | Edit | Call) -> str:
    if isinstance(step, Call):
        return f"{step.tool} {step.subject}"
    return step.path if isinstance(step, Edit) else step.text


class AgentsCalls:
    """All that it adds is in the audit's one transaction, so an audit that is killed leaves the calls for the next."""

    def __init__(self, run: Run, agent: str) -> None:
        self._run, self._agent = run, agent
        self._too_old = run.started - LOOKS_BACK
        self._ids: set[str] = set()
        self._trails: set[str] = set()
        self._called: dict[str, float] = {}

    def unread(self, files: dict[str, os.stat_result]) -> set[str]:
        """Of these keys of files, those that may hold new calls."""
        recent = {key: status for key, status in files.items() if status.st_mtime >= self._too_old}
        read = _READ.latest_of(self._run.ledger, recent)
        return {key for key, status in recent.items() if key not in read or read[key].record != _version(status)}

    def listen_to(self, transcript: Transcript, status: os.stat_result) -> Listener:
        return Listener(
            self._agent, transcript, min(status.st_mtime, self._run.started), self._too_old, self._measuring
        )

    @cached_property
    def _measuring(self) -> frozenset[Form]:
        try:
            return runs_in(each.command for each in self._run.workspace.card_of(self._agent).criteria.values())
        except InvalidFile:
            return frozenset()  # the audit reports that elsewhere

    def take(self, key: str, status: os.stat_result, listener: Listener | None) -> None:
        """Once the file has been walked. There is no listener for one that has no calls of its own."""
        _READ.add(self._run.draft, key, _version(status))
        if not listener:
            return
        fresh = self._past_known_trails(listener.taken)
        self._ids |= known_ids(self._run.ledger, [str(each.event.id) for each in fresh])
        events = {str(each.event.id): each.event for each in fresh if each.event.id not in self._ids}
        self._ids.update(events)
        self._run.draft.events += events.values()
        for name, time in listener.called.items():
            self._called[name] = max(time, self._called.get(name, time))

    def finish(self) -> None:
        if self._called:
            called = {excerpt(name, _LONGEST_NAME): int(time) for name, time in self._called.items()}
            CALLED.add(self._run.draft, self._agent, called)

    def _past_known_trails(self, taken: list[_Taken]) -> list[_Taken]:
        """Also records the trails of the rest."""
        self._trails.update(_TRAILS.latest_of(self._run.ledger, (each.trail for each in taken if each.trail)))
        last_known = max((at for at, each in enumerate(taken) if each.trail in self._trails), default=-1)
        fresh = [each for at, each in enumerate(taken) if at > last_known or not each.is_own]
        for trail in {each.turn: each.trail for each in fresh if each.trail}.values():
            _TRAILS.add(self._run.draft, trail, True)
            self._trails.add(trail)
        return fresh


def _version(status: os.stat_result) -> tuple[int, int]:
    return status.st_mtime_ns, status.st_size
