"""Reading JSON whose shape drifts. A value of an unexpected type counts as an absent one."""

import json
from datetime import datetime
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
Fields = dict[str, Any]

ANYTHING: msgspec.json.Decoder[Any] = msgspec.json.Decoder()
NOTHING = msgspec.Raw(b"null")
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
# In seconds it is the year 5138, so a later time is in milliseconds.
_LATEST = 1e11
_KEYS_OF_SECONDS = ("duration_seconds", "wall_time_seconds")
_LONGEST_CALL = 10**8


def decoded(content: bytes | msgspec.Raw, decoder: msgspec.json.Decoder[T]) -> T | None:
    """None if it is no JSON, or not of the decoder's type."""
    try:
        return decoder.decode(content)
    except msgspec.ValidationError:
        return None
    except (ValueError, RecursionError):
        mended = values_in(bytes(content))
    try:
        return decoder.decode(mended[0]) if len(mended) == 1 else None
    except (ValueError, RecursionError):
        return None


def values_in(content: bytes) -> list[bytes]:
    """The JSON values that follow one another in it, or none if one is damaged.

    They are mended of what msgspec refuses: half an emoji, invalid UTF-8, NaN and bare control characters.
    """
    text, position, found = content.decode(errors="replace").strip("\ufeff\0 \t\r\n"), 0, []
    try:
        while position < len(text):
            value, position = _LENIENT.raw_decode(text, position)
            found.append(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
            while text[position : position + 1].isspace():
                position += 1
    except (ValueError, RecursionError):
        return []
    return found


def fields(value: object, *path: str) -> Fields:
    """The object at that path of keys."""
    if isinstance(value, msgspec.Raw):
        value = decoded(value, ANYTHING)
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def fields_in_text(value: object) -> Fields:
    """An object that may be given as JSON text, as a tool's arguments often are."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        return fields(decoded(value.encode(), ANYTHING))
    return value if isinstance(value, dict) else fields(value)


def objects(value: object) -> list[Fields]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def name(value: object) -> str:
    """An id, which some clients write as a number."""
    return value if isinstance(value, str) else str(value) if isinstance(value, int) else ""


def first_string(found: Fields, *keys: str) -> str | None:
    for key in keys:
        if key in found and isinstance(value := found[key], str):
            return value
    return None


def seconds_in(found: Fields) -> float | None:
    """The duration that a client states among an object's fields or those of its `metadata`."""
    if (whole := integer((duration := fields(found, "duration")).get("secs"))) is not None:
        return max(whole + (integer(duration.get("nanos")) or 0) / 1e9, 0) if abs(whole) < _LONGEST_CALL else None
    values = (each.get(key) for each in (found, fields(found, "metadata")) for key in _KEYS_OF_SECONDS)
    return next((float(each) for each in values if isinstance(each, int | float) and 0 <= each < _LONGEST_CALL), None)


def integer(value: object) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def texts(content: object) -> list[str]:
    """The texts of a message's content, which is a string or a list of parts. Reasoning is left out."""
    found = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            found.append(part)
        elif isinstance(part, dict) and isinstance(text := part.get("text"), str) and not _is_reasoning(part):
            found.append(text)
    return found


def _is_reasoning(part: Fields) -> bool:
    return bool(part.get("thought")) or part.get("type") in ("thinking", "reasoning", "reasoning_text")


def text_of(content: object) -> str:
    return content if isinstance(content, str) else "\n".join(texts(content))


def moment(value: object) -> float | None:
    """An ISO time, or the seconds or milliseconds since the epoch."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return None
    elif not isinstance(value, (int, float)) or isinstance(value, bool):
        return None
    if not 0 < value < _LATEST * 1000:
        return None
    return value / 1000 if value > _LATEST else float(value)


def tagged(text: str, tag: str) -> str | None:
    """What stands between the first `<tag>` and the next `</tag>`."""
    _, opened, rest = text.partition(f"<{tag}>")
    return rest.partition(f"</{tag}>")[0] if opened else None


def text_or_json(content: object) -> str:
    """A tool's result, which a home-made harness may log as the object that the tool returned."""
    return json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else text_of(content)
