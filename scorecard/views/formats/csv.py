"""The `history` list, or else the statements, as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import cache

from scorecard.model.document import Document
from scorecard.views.formats.choice import Screen
from scorecard.views.formats.sections import one_line


def render(document: Document, screen: Screen) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(_history(document) if document.conversations is None else _statements(document))
    # Without a BOM, Excel reads UTF-8 as the local code page.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"


def _history(document: Document) -> Iterator[Sequence[object]]:
    yield "time", "agent", "id", "value", "verdict"
    for row in document.history or ():
        yield row.time, _inert(row.agent), _inert(row.id), row.value, row.verdict


def _statements(document: Document) -> Iterator[Sequence[object]]:
    yield "time", "status", "kind", "quote", "evidence", "report", "line"
    for row in document.statements:
        yield row.time, row.status, row.kind, _inert(row.quote), _inert(row.evidence), _inert(row.report), row.line


@cache
def _inert(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    name = one_line(name)
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@＝＋－＠")) else name
