"""The document as sections of rows, for the formats that people read."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from scorecard.model.document import Document, Remark, Result, SeenRemark, key_of, tally
from scorecard.model.number import with_unit
from scorecard.text.masking.texts import mask, spare

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
# The field of a row that is a sentence, and goes under the row.
_DETAILS = ("text", "message", "reason", "evidence")
_LISTED = 5
_TONES = {
    "good": "PASS ok found elsewhere renamed agree sensitive keep better kept proven adopted",
    "bad": "FAIL wrong phantom mismatch unchanged hard toothless blind remove worse discarded unadopted",
    "doubt": "BROKEN MANUAL unconfirmed unverified insensitive fix",
    "quiet": "SKIP timing unprobed declined",
}
TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}


class Row(Struct, frozen=True):
    cells: list[str]
    detail: str = ""


class Section(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[Row]
    tone: str = ""


def as_text(text: str) -> str:
    """Masked, with control characters spelt out so that they stay text."""
    text = mask(text)
    return text if text.isprintable() else _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    text = as_text(text)
    return text if text.isprintable() else " ".join(text.split())


def sections(document: Document) -> list[Section]:
    return [section for section in _sections(document) if section.rows]


def _sections(document: Document) -> Iterator[Section]:
    yield _records("Changed since the last audit", document.lists.get("flips", []))
    yield _results("Red lines", [result for result in document.results if result.kind == "redline"])
    yield _results("Metrics", [result for result in document.results if result.kind != "redline"])
    for name, records in document.lists.items():
        if name != "flips":
            yield _records(name.replace("_", " ").capitalize(), _worth_showing(document, name, records))
    # These notes only repeat what stands above them.
    doubted = {remark.key for remark in document.unverified}
    doubted |= {key_of(row.status, row.agent, row.id) for row in document.lists.get("probes", ())}
    yield _remarks("Findings", document.findings, "bad")
    yield _remarks("Unverified", document.unverified, "doubt")
    yield _remarks("Notes", [note for note in document.notes if note.key not in doubted], "quiet")


def _worth_showing(document: Document, name: str, records: list[Any]) -> list[Any]:
    """An audit has much to tell, so it leaves the rows that only confirm to its summary."""
    if document.command != "audit" or name not in ("ring", "claims"):
        return records
    return [each for each in records if getattr(each, "outcome", None) in ("timing", "hard")]


def _census(document: Document) -> Iterator[str]:
    for name, field in (("ring", "outcome"), ("claims", "status")):
        if counts := Counter(getattr(row, field) for row in document.lists.get(name, ())):
            yield f"{name.capitalize()}: {', '.join(f'{count} {word}' for word, count in counts.most_common())}."


def closing_lines(document: Document) -> list[str]:
    lines = [
        *map(str, document.errors),
        *_census(document),
        *document.summary,
        *(f"Refused: {why}" for why in document.refusals),
    ]
    if not document.shows_only and (document.results or document.findings or document.command == "claims"):
        lines.append(f"{tally(document.counts)} findings={len(document.findings)}")
    return [as_text(line) for line in lines]


def _row(cells: list[str], detail: str = "") -> Row:
    return Row([one_line(cell) for cell in cells], one_line(detail) if detail else "")


def _results(title: str, results: list[Result]) -> Section:
    rows = []
    for result in results:
        value = with_unit(result.value, result.unit) if result.value else "-"
        cells = [result.verdict, f"{result.agent}/{result.id}", value, result.target, result.criterion]
        rows.append(_row(cells, "" if result.verdict == "PASS" else result.reason))
    return Section(title, ["verdict", "id", "value", "target", "criterion"], rows)


def _remarks(title: str, remarks: list[Remark], tone: str) -> Section:
    dated = bool(remarks) and all(isinstance(each, SeenRemark) for each in remarks)
    rows = []
    for each in remarks:
        dates = [each.first_seen, each.last_seen] if dated and isinstance(each, SeenRemark) else []
        rows.append(_row([each.kind, each.about, each.key, *dates], each.message))
    return Section(title, ["kind", "subject", "key", *(["first seen", "last seen"] if dated else [])], rows, tone)


def _records(title: str, records: list[Any]) -> Section:
    """Any list of structs: a column for each field that some row fills, or each of its `columns`."""
    fields = [msgspec.structs.asdict(record) for record in records]
    for each in fields:
        for number in (each.get("value"), each.get("recomputed"), *each.get("last_values", ())):
            spare(str(number))
    shown = getattr(records[0], "columns", fields[0]) if records else ()
    names = [name for name in shown if any(_cell(each[name]) for each in fields)]
    columns = [name for name in names if name not in _DETAILS]
    details = [name for name in names if name in _DETAILS]
    rows = [
        _row([_cell(each[name]) for name in columns], "; ".join(filter(None, (_cell(each[name]) for name in details))))
        for each in fields
    ]
    return Section(title, [name.replace("_", " ") for name in columns], rows)


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        more = f" and {len(value) - _LISTED} more" if len(value) > _LISTED else ""
        return ", ".join(map(str, value[:_LISTED])) + more
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else str(value)
