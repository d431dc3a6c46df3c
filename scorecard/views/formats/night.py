"""An audit as its owner reads it: what needs them, then what flipped. Nothing is said twice."""

from msgspec.structs import replace

from scorecard.model.document import Document
from scorecard.model.kinds import Kind
from scorecard.model.remarks import Remark
from scorecard.model.rows import Result
from scorecard.model.verdict import MEASURED
from scorecard.model.wording import counted, quote_for_sh
from scorecard.views.formats.night_remarks import section_of_items
from scorecard.views.formats.sections import Section, one_line
from scorecard.views.formats.view import notes_to_tell, section_of_records, section_of_results


def sections(document: Document, has_room: bool = False) -> list[Section]:
    """Where there is room, as on a page, passing criteria and drift are listed unasked."""
    is_verbose = document.layout.verbose or has_room
    passed = {(each.agent, each.id) for each in document.results if _has_passed(each)}
    # Any other flip is told in its criterion's own row.
    recoveries = [flip for flip in document.flips or () if (flip.agent, flip.id) in passed]
    if not has_room:
        passed -= {(flip.agent, flip.id) for flip in recoveries}
    unmeasured = [
        each for each in document.results if each.verdict not in MEASURED and not _needs_owner(each, document)
    ]
    passing = [each for each in document.results if (each.agent, each.id) in passed]
    remarked = {(each.agent, each.subject) for each in (*document.findings, *document.unverified, *_drift(document))}
    ring = [row for row in document.ring if row.outcome in ("timing", "hard") and (row.agent, row.id) not in remarked]
    corrected = [note for note in document.notes if note.kind == Kind.CORRECTED]
    every = [
        *_in_the_way(document),
        section_of_items("Corrected since the last audit", corrected, "doubt", document.layout),
        _waived(document),
        section_of_records("Changed since the last audit", recoveries),
        _results("Not measured", unmeasured, document),
        section_of_records("Signals", document.signals or ()),
        section_of_items("Notes", _notes(document, is_verbose), "quiet", document.layout),
        section_of_records("Ring", ring if is_verbose else ()),
        _results("Passing", passing if is_verbose else [], document),
    ]
    return [section for section in every if section.rows]


def failures(document: Document) -> list[Section]:
    """What stands in the way of exit code 0, and waived failures."""
    return [section for section in (*_in_the_way(document), _waived(document)) if section.rows]


def _in_the_way(document: Document) -> list[Section]:
    needing = [each for each in document.results if _needs_owner(each, document)]
    return [
        _results("Red lines", [each for each in needing if each.kind == "redline"], document),
        section_of_items("Findings", document.findings, "bad", document.layout),
        _results("Metrics", [each for each in needing if each.kind != "redline"], document),
        section_of_items("Unverified", document.unverified, "doubt", document.layout),
    ]


def _waived(document: Document) -> Section:
    return _results("Waived", [each for each in document.results if each.waived], document)


def with_counts(document: Document) -> Document:
    """The headline counts the flips, so it joins the other counts, below what needs the owner."""
    counts = [document.headline] if document.headline else []
    if not document.layout.verbose:
        passing, drift = sum(map(_has_passed, document.results)), len(_drift(document))
        parts = [f"{passing} passing"] if passing else []
        parts += [f"{counted(drift, 'number')} that moved since `verify --write`"] if drift else []
        counts += [f"`audit --verbose` lists {', and '.join(parts)}."] if parts else []
    return replace(document, headline="", summary=[*counts, *document.summary])


def _has_passed(result: Result) -> bool:
    return result.verdict == "PASS" and not result.unverified


def _needs_owner(result: Result, document: Document) -> bool:
    if result.verdict == "FAIL":
        return not result.waived
    return result.unverified or (document.strict and result.verdict != "PASS")


def _drift(document: Document) -> list[Remark]:
    return [note for note in document.notes if note.kind == Kind.OUTDATED]


def _notes(document: Document, lists_drift: bool) -> list[Remark]:
    keys, doubted = {note.key for note in document.notes}, {each.key for each in document.unverified}
    # The note of a resolved finding already says who resolved it, and why.
    left_out = {each.note for each in document.layout.rulings if each.is_in_force and each.note.subject in keys}
    left_out.update(note for note in document.notes if note.kind == Kind.CORRECTED)
    if not lists_drift:
        left_out.update(_drift(document))
    return [note for note in notes_to_tell(document) if note not in left_out and note.key not in doubted]


def _results(title: str, results: list[Result], document: Document) -> Section:
    flips = {(flip.agent, flip.id): flip for flip in document.flips or ()}
    section, rows = section_of_results(title, results, shows_change=False), []
    for result, row in zip(results, section.rows, strict=True):
        if flip := flips.get((result.agent, result.id)):
            # A waived result's reason has the waiver, and the flip's has the earlier number.
            why = result.reason if result.waived else flip.reason
            row = replace(row, detail=one_line(f"{flip.was} at the last audit, and now: {why}"))
        if _needs_owner(result, document):
            name = quote_for_sh(str(result.name))
            operand = f"-- {name}" if result.agent.startswith("-") else name
            step = f"See why with `scorecard explain {operand}`, mend it, and run `scorecard verify --id {name}`."
            row = replace(row, next_step=one_line(step))
        rows.append(row)
    return replace(section, rows=rows)
