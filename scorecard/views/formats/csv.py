"""The `history` list as CSV that is safe to open in a spreadsheet."""

import csv
import io
from functools import cache

from scorecard.model.document import Document
from scorecard.views.formats.choice import Screen
from scorecard.views.formats.view import one_line


def render(document: Document, screen: Screen) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("time", "agent", "id", "value", "verdict"))
    writer.writerows(
        (row.time, _inert(row.agent), _inert(row.id), row.value, row.verdict) for row in document.history or ()
    )
    # Without a BOM, Excel reads UTF-8 as the local code page.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"


@cache
def _inert(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    name = one_line(name)
    return f"'{name}" if name.lstrip()[:1] in "=+-@＝＋－＠" else name
