"""Finds the table in a file that a spreadsheet saved: its separator, and its header below any title."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice

_SEPARATORS = ",;\t|"
_HEADER_SEARCH = 50


def rows_of(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[str, int, list[str]] | None:
    """Find the header near the top of a text: its separator, its row counted from 0, and its cells."""
    found = []
    for separator in _SEPARATORS:
        try:
            rows = [[cell.strip() for cell in row] for row in islice(rows_of(text, separator), _HEADER_SEARCH)]
        except csv.Error:
            continue
        found += [(separator, number, row) for number, row in enumerate(rows) if is_header(row)]
    return max(found, key=lambda candidate: _rank(*candidate), default=None)


def _rank(separator: str, row_number: int, cells: list[str]) -> tuple[int, int, bool]:
    """How good a header is: the fullest first, since a title may be a column's name too, and then the highest."""
    filled = sum(1 for cell in cells if cell)
    # In a single column a comma separates nothing, so a tie goes to the semicolon.
    return filled, -row_number, separator == ";"
