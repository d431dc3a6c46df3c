"""`events add`: takes JSON Lines, all or none."""

import math
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.lessons.keeping import learn_from_failures
from scorecard.improve.masked_events import masked_events
from scorecard.ledger.events import known_ids
from scorecard.ledger.records import Event, digest_of
from scorecard.ledger.search import update_index
from scorecard.model.errors import InvalidFile, Problem
from scorecard.model.wording import counted, suggest
from scorecard.text.dates import parse_time
from scorecard.text.masking.texts import excerpt, mask
from scorecard.workspace.state import locked

_MOST_PROBLEMS = 20
# Lines without a time happened in their order.
_BETWEEN_LINES = 1e-6
_YEAR_5000 = 1e11


def add_events(run: Run, text: str, name: str) -> None:
    events = list(masked_events(_read(text, name, run.started)))
    with locked(run.workspace.root, "lessons"):
        ids = [form for each in events for form in _forms_of(each.id)]
        seen = known_ids(run.ledger, ids)
        for event in events:
            if seen.isdisjoint(forms := _forms_of(event.id)):
                holds_secret = forms and mask(forms[0]) != forms[0]
                run.draft.events.append(replace(event, id=forms[1]) if holds_secret else event)
                seen.update(forms)
        lessons = learn_from_failures(run, run.draft.events)
        if not run.commit():
            return
    if lessons:
        update_index(run.ledger)
    repeated = len(events) - len(run.draft.events)
    summary = run.document.summary
    summary.append(f"Added {counted(len(run.draft.events), 'event')}.")
    if repeated:
        summary.append(f"{counted(repeated, 'event')} had an id that was already stored.")
    if lessons:
        summary.append(f"Learnt {counted(lessons, 'lesson')} from repeated failures.")


def _forms_of(event_id: str | int | None) -> tuple[str, ...]:
    """An id is stored as it is or, if it holds a secret, as its digest: a mask would make two ids one."""
    return () if event_id is None else (str(event_id), digest_of(event_id))


def _read(text: str, name: str, now: float) -> list[Event]:
    decode, events, problems = msgspec.json.Decoder(Event).decode, [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                events.append(_stored_form(decode(line), now + number * _BETWEEN_LINES))
        except (ValueError, RecursionError) as error:
            problems.append(Problem(name, number, f"{_advice(line, error)}; nothing was added"))
            if len(problems) == _MOST_PROBLEMS:
                break
    if problems:
        raise InvalidFile(problems)
    return events


def _advice(line: str, error: Exception) -> str:
    known = Event.__struct_fields__
    with suppress(ValueError, RecursionError):
        for key in msgspec.json.decode(line, type=dict[str, msgspec.Raw]):
            if key not in known:
                return f"unknown key `{excerpt(key)}`; {suggest(key, known)}"
    return f"{excerpt(str(error), 200)}; a line is one JSON object with at least `agent`, `step` and `ok`"


def _stored_form(event: Event, now: float) -> Event:
    """With its time in seconds and its id as text."""
    try:
        time = now if event.time is None else parse_time(event.time) if isinstance(event.time, str) else event.time
    except ValueError as error:
        raise ValueError(f"time `{event.time}` {error}") from None
    if not math.isfinite(time) or abs(time) > _YEAR_5000:
        raise ValueError(f"time {time:g} is not in seconds since 1970")
    return replace(event, time=float(time), id=None if event.id is None else str(event.id))
