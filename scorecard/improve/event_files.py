"""Reads events as programs log them: JSON Lines or a JSON list, with keys of their own among ours."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scorecard.ledger.records import Event
from scorecard.model.errors import InvalidFile, Problem
from scorecard.text.dates import parse_time
from scorecard.text.masking.texts import excerpt

_MOST_PROBLEMS = 20
# Events without a time happened in their order.
_BETWEEN_EVENTS = 1e-6
_YEAR_5000 = 1e11
_KEYS = tuple(key for key in Event.__struct_fields__ if key not in ("from_transcript", "form"))
_OTHER_SPELLINGS = {"timestamp": "time", "@timestamp": "time", "ts": "time", "tool": "tools", "need": "needs"}
_SECONDS_AS_TEXT = re.compile(r"[0-9]{9,14}(?:\.[0-9]+)?")
# What lies between two events. Files that were joined have a BOM there.
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_decode_exact = msgspec.json.Decoder(Event).decode
# Python writes NaN for a number that is missing.
_lenient = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


class EventFile(Struct):
    events: list[Event] = []
    # The keys that mean nothing here, and were left out.
    other_keys: set[str] = set()


def read_events(text: str, name: str, now: float) -> EventFile:
    read, problems = EventFile(), []
    for line, value in _values(text if "\n" in text else text.replace("\r", "\n")):
        try:
            event = value if isinstance(value, Event) else _event_of(value, read.other_keys)
            read.events.append(_stored_form(event, now + (len(read.events) + 1) * _BETWEEN_EVENTS))
        except ValueError as error:
            problems.append(Problem(name, line, f"{excerpt(str(error), 300)}; nothing was added"))
            if len(problems) == _MOST_PROBLEMS:
                break
    if problems:
        raise InvalidFile(problems)
    return read


def _values(text: str) -> Iterator[tuple[int, object]]:
    """Each JSON value with the line where it starts, or the error in its place."""
    start, line, line_end = 0, 1, -1
    while (gap := _BETWEEN.match(text, start)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        is_first_on_its_line = start > line_end
        if is_first_on_its_line:
            line_end = found if (found := text.find("\n", start)) >= 0 else len(text)
            with suppress(ValueError, RecursionError):  # several times faster, and enough for most lines
                event = _decode_exact(text[start:line_end])
                if not (event.from_transcript or event.form):
                    start = line_end
                    yield line, event
                    continue
        try:
            value, end = _lenient.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            value, end = ValueError(f"is not JSON ({getattr(error, 'msg', error)})"), line_end
        yield line, value
        line, start = line + text.count("\n", start, end), end


def _event_of(value: object, other_keys: set[str]) -> Event:
    advice = "an event is one JSON object with at least `agent`, `step` and `ok`"
    if not isinstance(value, dict):
        raise ValueError(f"{value if isinstance(value, ValueError) else 'is no object'}; {advice}")
    fields: dict[str, Any] = {key: value[key] for key in _KEYS if key in value}
    for key in [key for key in value if key not in _KEYS]:
        meant = _OTHER_SPELLINGS.get(key.lower(), key.lower())
        if meant in _KEYS and meant not in fields:
            fields[meant] = value[key]
        elif (slip := _slip_for(meant)) and slip not in value:
            raise ValueError(f"unknown key `{excerpt(key)}`; did you mean `{slip}`? If not, rename it")
        else:
            other_keys.add(key)
    # An empty cell of a spreadsheet, a list of one without its brackets, and a step that is a number.
    fields = {key: each for key, each in fields.items() if each != "" or key in ("agent", "step", "ok")}
    fields |= {key: [fields[key]] for key in ("tools", "needs") if isinstance(fields.get(key), str)}
    fields |= {key: str(fields[key]) for key in ("agent", "step") if type(fields.get(key)) is int}
    try:
        # JavaScript may cut an emoji in half, and the lone surrogate could not be stored.
        whole = json.dumps(fields, ensure_ascii=False, allow_nan=False).encode(errors="replace")
        return msgspec.json.decode(whole, type=Event, strict=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{error}; {advice}") from None


@cache
def _slip_for(key: str) -> str | None:
    """Our key that this is one slip of the finger from. To leave it out would lose what it holds."""
    from rapidfuzz.distance import OSA

    near = (each for each in _KEYS if len(each) > 3 and each[0] == key[:1] and OSA.distance(each, key) == 1)
    return next(near, None)


def _stored_form(event: Event, now: float) -> Event:
    """With its time in seconds and its id as text."""
    for key in ("expected", "actual", "confidence", "seconds", "cost"):
        if not math.isfinite(getattr(event, key) or 0):
            raise ValueError(f"`{key}` is no finite number; write null, or leave it out")
    time = now if event.time is None else _seconds(event.time)
    return replace(event, time=time, id=None if event.id is None else str(event.id))


def _seconds(time: float | str) -> float:
    if isinstance(time, str) and not _SECONDS_AS_TEXT.fullmatch(time):
        try:
            return parse_time(time)
        except ValueError as error:
            raise ValueError(f"time `{time}` {error}") from None
    # As seconds it would lie past the year 5000, so it is in the milliseconds of JavaScript, Java and pandas.
    seconds = float(time) / 1000 if float(time) > _YEAR_5000 else float(time)
    if not math.isfinite(seconds) or abs(seconds) > _YEAR_5000:
        raise ValueError(f"time {float(time):g} is not in seconds or milliseconds since 1970")
    return seconds
