"""One HTML page that loads nothing from outside."""

import re
from contextlib import suppress

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scorecard.model.document import Document, tally
from scorecard.model.exit_codes import CLEAN, FAULT, WRONG_USAGE
from scorecard.model.kinds import OF_A_REPORT
from scorecard.model.remarks import Remark
from scorecard.model.wording import counted
from scorecard.text.dates import format_time, parse_time, readable_time, split_at_times
from scorecard.views.formats import night
from scorecard.views.formats.choice import Screen
from scorecard.views.formats.sections import USERS_COLUMNS, Section, as_text, one_line
from scorecard.views.formats.view import TONE_OF, closing_lines, sections

_IN_BACKTICKS = re.compile(r"`([^`\n]+)`")


def with_code(text: str) -> Markup:
    """What stands in backticks becomes code. All of it stays text."""
    return Markup(_IN_BACKTICKS.sub(r"<code>\1</code>", str(escape(as_text(text)))))


def page(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("scorecard.views.formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: as_text(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    )
    environment.filters.update(
        utc_time=format_time, readable_time=readable_time, split_at_times=split_at_times, with_code=with_code
    )
    return environment.get_template(template).render(tone_of=TONE_OF, **values) + "\n"


def render(document: Document, screen: Screen) -> str:
    totals = document.counts if document.results and not document.shows_only else None
    # The totals say what that line would.
    closing = [line for line in closing_lines(document) if not (totals and line.startswith(tally(totals)))]
    return page(
        "document.html",
        document=document,
        totals=totals,
        summary=document.faults + closing,
        sections=night.sections(document, has_room=True) if document.layout.brief else _worst_first(document),
        accusations=_accusations(document),
        outcome=_outcome(document),
        time_in=_time_in,
    )


def _worst_first(document: Document) -> list[Section]:
    is_crossed = any(each.kind == "redline" and each.verdict in ("FAIL", "BROKEN") for each in document.results)
    leading = ("Red lines", "Findings", "Unverified") if is_crossed else ("Findings", "Unverified")
    return sorted(sections(document), key=lambda section: section.title not in leading)


def _outcome(document: Document) -> str:
    """For the title. A command that only shows things has none."""
    if document.ended_with or document.exit_code in (FAULT, WRONG_USAGE):
        return "could not finish"
    if document.shows_only:
        return ""
    if document.exit_code == CLEAN:
        waived = sum(bool(each.waived) for each in document.results)
        return f"{counted(waived, 'failure')} waived" if waived else "nothing failed"
    parts = [counted(len(document.findings), "finding")] if document.findings else []
    parts += (f"{count} {verdict}" for verdict in ("FAIL", "BROKEN") if (count := document.counts[verdict]))
    parts += ["refused"] if document.refusals else []
    return ", ".join(parts) or "unverified"


def _time_in(cell: str, column: str = "") -> float | None:
    if cell.endswith("Z") and column not in USERS_COLUMNS:
        with suppress(ValueError):
            return parse_time(cell)
    return None


def _accusations(document: Document) -> dict[str, list[Remark]]:
    """The findings about each criterion, by its name as its row shows it. A report's file may share such a name."""
    by_name: dict[str, list[Remark]] = {}
    for finding in document.findings:
        if finding.kind not in OF_A_REPORT:
            by_name.setdefault(one_line(finding.about), []).append(finding)
    return by_name
