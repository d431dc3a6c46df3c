"""Draws rows with tabulate, which is imported as late and as cheaply as it can be."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

from scorecard.text.importing import import_without


def draw_aligned(rows: Sequence[Sequence[str]], widths: Sequence[int], margin: str, gap: str) -> list[str]:
    """A line for each row. `widths` are those of every column but the last, which is not padded."""
    tabulate = _import_tabulate(for_wide_text=not all(cell.isascii() for row in rows for cell in row[:-1]))
    # tabulate takes no widths, so a first row holds the columns open.
    spacers = ["-" * width for width in widths]
    alignments = ["left" for _ in spacers]
    return _draw(tabulate, [[*spacers, ""], *rows], (margin, gap, ""), colalign=alignments)[1:]


def draw_markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table. Nothing is padded: the page that shows it aligns it."""

    def rule(widths: list[int], alignments: list[str]) -> str:
        return "|" + "---|" * len(widths)

    return _draw(_import_tabulate(for_wide_text=False), rows, ("| ", " | ", " |"), rule, headers=header)


def _draw(
    tabulate: Any,
    rows: Sequence[Sequence[str]],
    borders: tuple[str, str, str],
    below_header: Callable[[list[int], list[str]], str] | None = None,
    **options: object,
) -> list[str]:
    """`borders` stand before, between and after the cells. A cell stays as it is, also `2.80` and `010`."""
    row = tabulate.DataRow(*borders)
    style = tabulate.TableFormat(
        lineabove=None,
        linebelowheader=below_header,
        linebetweenrows=None,
        linebelow=None,
        headerrow=row,
        datarow=row,
        padding=0,
        with_header_hide=None,
    )
    table: str = tabulate.tabulate(
        rows, tablefmt=style, stralign=None, disable_numparse=True, preserve_whitespace=True, **options
    )
    return table.split("\n")


def _import_tabulate(for_wide_text: bool) -> Any:
    """tabulate imports wcwidth if it can, which doubles its own import time and serves only text beyond ASCII."""
    if not for_wide_text:
        import_without("tabulate", "wcwidth")
    tabulate = importlib.import_module("tabulate")
    if for_wide_text and not tabulate.WIDE_CHARS_MODE:
        importlib.reload(tabulate)
    return tabulate
