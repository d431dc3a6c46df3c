"""The document as sections of rows, for the formats that people read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import msgspec
from msgspec import Struct

from scorecard.model.document import Document, tally
from scorecard.model.kinds import Kind
from scorecard.model.number import with_unit
from scorecard.model.remarks import Remark, SeenRemark, key_of
from scorecard.model.rows import ProbeRow, Result
from scorecard.text.masking.texts import spare
from scorecard.views.formats.sections import Row, Section, as_text, one_line, row_of
from scorecard.views.formats.statements import (
    files_not_read,
    how_many_held,
    statements_not_held,
    statements_of_reports,
    what_was_read,
)

# The field of a row that is a sentence, and goes under the row.
_DETAILS = ("text", "message", "reason", "evidence")
_LISTED = 5
# Their last line keeps its form when no card could be run, since that it counts nothing is news.
_ALWAYS_TALLIED = ("verify", "audit")
_RING_WORDS = {"hard": "in hard disagreement", "timing": "apart only by timing"}
_TONES = {
    "good": "PASS ok found elsewhere renamed agree sensitive keep better kept proven adopted backed",
    "bad": "FAIL wrong phantom mismatch unchanged hard toothless blind remove worse discarded unadopted contradicted",
    "doubt": "BROKEN MANUAL unconfirmed unverified cost unexplained insensitive fix stale unbacked",
    "quiet": "SKIP timing unprobed declined unchecked",
}
TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}


def sections(document: Document) -> list[Section]:
    """Those of any command but `audit`, whose own are in `night`."""
    return list(each_section(document))


def each_section(document: Document) -> Iterator[Section]:
    """Each is made when it is asked for, so that huge ones need not be held together."""
    every = _sections(document) if document.conversations is None else _sections_of_conversations(document)
    return filter(lambda section: section.rows, every)


def failures(document: Document) -> list[Section]:
    """Only what stands in the way of exit code 0, and waived failures."""
    if document.layout.is_gate:
        return sections(document)
    harmless = ("PASS",) if document.strict else ("PASS", "MANUAL", "SKIP")
    results = [each for each in document.results if each.unverified or each.verdict not in harmless]
    return sections(
        Document(
            command=document.command,
            against=document.against,
            results=results,
            conversations=document.conversations,
            statements=[row for row in document.statements if document.conversations and row.key],
            findings=document.findings,
            unverified=document.unverified,
        )
    )


def _sections_of_conversations(document: Document) -> Iterator[Section]:
    """Nothing is recorded, so no key is of use. A remark on a statement would only repeat its row."""
    yield from statements_not_held(document.statements)
    yield files_not_read("Not read", document.unverified)
    yield files_not_read("Passed over, whole or in part", document.notes)


def _sections(document: Document) -> Iterator[Section]:
    for title, is_red_line in (("Red lines", True), ("Metrics", False)):
        results = [result for result in document.results if (result.kind == "redline") == is_red_line]
        yield section_of_results(title, results, shows_change=bool(document.against))
    for title, records in _lists(document).items():
        yield section_of_records(title, records or ())
    yield statements_of_reports(document.statements)
    # These notes only repeat what stands above them.
    repeated = {remark.key for remark in document.unverified}
    repeated |= {key_of(row.status, row.agent, row.id) for row in document.probes or ()}
    yield section_of_remarks("Findings", document.findings, "bad")
    yield section_of_remarks("Unverified", document.unverified, "doubt")
    yield section_of_remarks("Notes", [note for note in notes_to_tell(document) if note.key not in repeated], "quiet")


def notes_to_tell(document: Document) -> list[Remark]:
    """A criterion that is marked for removal needs no `gain`."""
    return [note for note in document.notes if note.kind != Kind.UNGATED or note.about not in document.layout.to_remove]


def _lists(document: Document) -> dict[str, Sequence[Struct] | None]:
    return {
        "Evidence": document.evidence,
        "Scores": document.scores,
        "Ring": document.ring,
        "Claims": document.claims,
        "Probes": _probes(document),
        "Prune": [row for row in document.prune or () if not document.layout.is_gate or row.decision != "keep"],
        "History": document.history,
        "Trends": document.trends,
        "Selftest": document.selftest,
        "Rounds": document.rounds,
        "Recheck": document.recheck,
        "Queue": document.queue,
        "Changes": document.changes,
        "Knobs": document.knobs,
        "Signals": document.signals,
        "Lessons": document.lessons,
        "Standards": document.standards,
    }


def _probes(document: Document) -> list[ProbeRow]:
    """The evidence for an accusation stands once, under its finding."""
    accused = {finding.key for finding in document.findings}
    return [
        msgspec.structs.replace(row, evidence="") if key_of(row.status, row.agent, row.id) in accused else row
        for row in document.probes or ()
    ]


def _census(title: str, statuses: Iterable[str]) -> list[str]:
    counts = ", ".join(f"{count} {word}" for word, count in Counter(statuses).most_common())
    return [f"{title}: {counts}."] if counts else []


def closing_lines(document: Document) -> list[str]:
    if document.conversations:
        lines = [what_was_read(document.conversations), *document.summary, how_many_held(document.statements)]
        return [as_text(line) for line in lines]
    if document.conversations is not None:
        nothing = [each.message for each in document.unverified if each.kind == Kind.NOTHING_CHECKED]
        return [as_text(line) for line in nothing or ["No turn was read, so nothing was checked."]]
    lines = [
        *map(str, document.errors),
        *_census("Ring", (_RING_WORDS.get(row.outcome, row.outcome) for row in document.ring)),
        *_census("Claims", (row.status for row in document.claims)),
        *_census("Statements", (row.status for row in document.statements)),
        *document.summary,
        *(f"Refused: {why}" for why in document.refusals if not document.layout.is_gate),
    ]
    if document.layout.counts_findings or (not document.shows_only and (document.results or document.findings)):
        verdicts = f"{tally(document.counts)} " if document.results or document.command in _ALWAYS_TALLIED else ""
        lines.append(f"{verdicts}findings={len(document.findings)}")
    return [as_text(line) for line in lines]


def section_of_results(title: str, results: list[Result], shows_change: bool) -> Section:
    rows = []
    for result in results:
        value = with_unit(result.value, result.unit) if result.value else "-"
        change = [result.before or "-", result.change or "-"] if shows_change else []
        cells = [result.verdict, str(result.name), value, *change, result.target, result.criterion]
        rows.append(row_of(cells, "" if result.verdict == "PASS" else result.reason))
    change = ["before", "change"] if shows_change else []
    return Section(title, ["verdict", "id", "value", *change, "target", "criterion"], rows)


def section_of_remarks(title: str, remarks: list[Remark], tone: str) -> Section:
    dated = bool(remarks) and all(isinstance(each, SeenRemark) for each in remarks)
    rows = []
    for each in remarks:
        dates = [each.first_seen, each.last_seen] if dated and isinstance(each, SeenRemark) else []
        rows.append(row_of([each.kind, each.about, each.key, *dates], each.message))
    return Section(title, ["kind", "subject", "key", *(["first seen", "last seen"] if dated else [])], rows, tone)


def section_of_records(title: str, records: Sequence[Struct]) -> Section:
    """Any list of structs: a column for each field that some row fills, or each of its `columns`."""
    for each in map(msgspec.structs.asdict, records):
        for number in (each.get("value"), each.get("recomputed"), *each.get("last_values", ())):
            if number is not None:
                spare(str(number))
    shown = getattr(records[0], "columns", records[0].__struct_fields__) if records else ()
    names = [name for name in shown if any(_cell(getattr(each, name)) for each in records)]
    columns = [name for name in names if name not in _DETAILS]
    details = [name for name in names if name in _DETAILS]
    # Most columns repeat a few texts, which are then masked and held once.
    shown_as = lru_cache(maxsize=256)(one_line)
    rows = [
        Row(
            [shown_as(_cell(getattr(each, name))) for name in columns],
            shown_as("; ".join(filter(None, (_cell(getattr(each, name)) for name in details)))),
        )
        for each in records
    ]
    return Section(title, [name.replace("_", " ") for name in columns], rows)


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        more = f" and {len(value) - _LISTED} more" if len(value) > _LISTED else ""
        return ", ".join(map(str, value[:_LISTED])) + more
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else str(value)
