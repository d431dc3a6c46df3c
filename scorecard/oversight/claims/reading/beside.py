"""What stands beside a path: its size, its hash and its status."""

import re
from functools import cache, lru_cache
from typing import Literal

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.model import Size
from scorecard.oversight.claims.reading.vocabulary import pattern, words

Status = Literal["", "created", "changed", "undone", "gone", "untouched"]

TICKS = "✅✓✔☑✨🆕"
CROSSES = "❌✗✘⏳🚧⬜☐🔲⏸🔜"
_MULTIPLES = {"k": 1, "m": 2, "g": 3}
_PARTS = lazy_regex(r"[()（）\[\]|;；，。#←]|,(?![0-9]{3})|\.(?:\s|$)|\s[-–—]+\s|——|[:：](?![0-9a-f]{8})|<-+|\s\s+|//")
_DECORATION = lazy_regex(r"^[^\w~≈+<>]+|[^\w+]+$")
_SHA256 = lazy_regex(r"(?<![0-9a-z])(?:([0-9a-f]{64})|sha-?256\W{0,4}([0-9a-f]{8,64}))(?![0-9a-z])")


# A description is asked for its status and then for its size.
@lru_cache(maxsize=16)
def parts_of(text: str) -> tuple[str, ...]:
    """The short phrases of a description, without brackets, dashes and emphasis."""
    return tuple(phrase for part in _PARTS.split(text.lower()) if part and (phrase := _DECORATION.sub("", part)))


@cache
def _size_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"(?:{words('size_labels')}\s*)?(?P<size>(?P<roughly>~|≈|{words('roughly')})?\s*"
        rf"(?P<count>[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,4}}|[0-9]{{1,15}}(?:\.[0-9]{{1,4}})?)\s*"
        rf"(?:(?P<multiple>[kmg])i?b|{words('bytes').replace('(?<![a-z0-9_])', '')}))"
        rf"(?:\s+sha.*|\s*{words('after_size')})?"
    )


@lru_cache(maxsize=1024)
def size_in(parts: tuple[str, ...]) -> Size | None:
    """The file's size, from a phrase that says nothing else: in "uploads up to 10 MB" it is not the file's."""
    matches = [match for part in parts if not part.isalpha() and (match := _size_pattern().fullmatch(part))]
    exact = [match for match in matches if not match["multiple"]]
    if len(exact or matches) != 1 or _measures_something_else(" ".join(parts)):
        return None
    [match] = exact or matches
    count, power = float(match["count"].replace(",", "")), _MULTIPLES.get(match["multiple"], 0)
    text = match["size"].strip().upper().replace("BYTE", "byte").replace("byteS", "bytes")
    if not power and not match["roughly"]:
        return Size(text, (count,))
    step = 1024.0**power / 10 ** len(match["count"].partition(".")[2])
    return Size(text, (count * 1000**power, count * 1024**power), step)


def sha256_in(text: str) -> str:
    hashes = _SHA256.findall(text.lower()) if len(text) > 12 else []
    return "".join(hashes[0]) if len(hashes) == 1 and not _measures_something_else(text.lower()) else ""


def _measures_something_else(description: str) -> bool:
    return bool(pattern("other_sizes").search(description))


def status_in(text: str, parts: tuple[str, ...]) -> Status:
    """The status that a description, split into `parts`, gives its file. "Removed unused imports" is no status."""
    if text.isascii() and all(part[0].isdecimal() for part in parts):  # nothing, or only counts
        return ""
    # After "Removed the cache", a remark such as "(moved to b)" is about the cache.
    tells_of_content = bool(parts and pattern("removed").match(parts[0]))
    remarks = [] if tells_of_content else [part for part in parts[1:] if len(part) < 16]
    for status in ("gone", "undone", "untouched"):
        if any(map(pattern(status).fullmatch, (*parts[:1], *remarks))):
            return status
    if any(cross in text for cross in CROSSES):
        return "undone"
    if any(
        part.startswith("new") or pattern("created").match(part)
        for part in parts
        if pattern("created", "delivered_after").match(part)
    ):
        return "created"
    if any(map(pattern("changed", "delivered_after").match, parts)) or any(tick in text for tick in TICKS):
        return "changed"
    return "changed" if any(map(pattern("bare").fullmatch, parts[:3])) else ""
