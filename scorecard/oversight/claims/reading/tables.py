"""Reads a table's row, where a column's name says what its cells are."""

from collections.abc import Iterator

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.context import Context, Label, read_label
from scorecard.oversight.claims.reading.mention import WINDOW, Line
from scorecard.oversight.claims.reading.model import Claim
from scorecard.oversight.claims.reading.paths import LONGEST_PATH
from scorecard.oversight.claims.reading.prose import read_line
from scorecard.oversight.claims.reading.vocabulary import pattern

# Only so many columns describe a file, which keeps the work on a wide table linear.
_DESCRIBING_COLUMNS = 20
_COUNT = lazy_regex(r"[0-9][0-9,.]*")
_UNIT = lazy_regex(r"(?<![a-z])[kmg]i?b(?![a-z])")


def read_row(columns: list[str], cells: list[str], number: int, context: Context) -> Iterator[Claim]:
    row = list(zip(columns, cells, strict=False))
    described = [_spelt_out(column[:WINDOW].lower(), cell[:LONGEST_PATH]) for column, cell in row[:_DESCRIBING_COLUMNS]]
    for position, (column, cell) in enumerate(row):
        if cell:
            others = " | ".join(described[:position] + described[position + 1 :])[:LONGEST_PATH]
            yield from read_line(Line(cell.replace("<br>", ", "), number, context.under(_label(column)), True, others))


def _label(column: str) -> Label:
    return Label("consulted") if pattern("input_columns").fullmatch(column[:WINDOW].lower()) else read_label(column)


def _spelt_out(column: str, cell: str) -> str:
    """A cell as it would read without its column: under "Bytes" a count is a size, under "Limit" a size is none."""
    if cell[:1].isdecimal() and pattern("other_sizes", "other_size_columns").search(column):
        return ""
    if _COUNT.fullmatch(cell):
        unit = _UNIT.search(column) or pattern("bytes").search(column)
        return f"{cell} {unit[0]}" if unit else cell
    if pattern("yes", "no").fullmatch(cell.lower()) and pattern("done_columns").fullmatch(column.rstrip("?？")):
        return "✅" if pattern("yes").fullmatch(cell.lower()) else "❌"
    return cell
