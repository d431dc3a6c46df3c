"""The `csv` measure."""

import io
import re
import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal
from pathlib import Path

import pandas

from scorecard.measures.cells import decimal_mark, read_cell
from scorecard.model.errors import UsageError
from scorecard.model.number import exact_sum, plain
from scorecard.model.wording import clip, suggest
from scorecard.text.decoding import open_text
from scorecard.text.spreadsheets import find_header

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|[合总小] *计|总和)[:：]?", re.IGNORECASE)


def aggregate(path: str, column: str, agg: str, where: Sequence[str], mark: str | None, skip_empty: bool) -> str:
    conditions = [_condition(each) for each in where]
    with open_text(Path(path)) as file:
        table, separator = _read(file.read(), path, [column, *(name for name, _ in conditions)])
    chosen = table
    for name, value in conditions:
        chosen = chosen[chosen[_fold(name)].map(_fold) == _fold(value)]
    cells, totals = chosen[_fold(column)], [] if conditions else _rows_of_totals(table)
    if agg == "count":
        return str((cells.drop(totals) != "").sum())
    mark = mark or decimal_mark(table[_fold(column)]) or _mark_of_file(table, separator)
    values = _without_totals(_numbers(cells[cells != ""] if skip_empty else cells, mark, path), totals, path)
    if agg == "sum":
        return plain(exact_sum(values))
    if not values:
        raise UsageError(f"{path} has no row to take the {agg} of; check the file and --where")
    return plain(exact_sum(values) / len(values) if agg == "mean" else min(values) if agg == "min" else max(values))


def _condition(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"--where `{text}` has no `=`; write COLUMN=VALUE")
    return name, value


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()).rstrip(".。")


def _read(text: str, path: str, needed: list[str]) -> tuple[pandas.DataFrame, str]:
    """The rows that are not empty, numbered as a spreadsheet numbers them."""
    header = find_header(text, lambda row: set(map(_fold, needed)) <= set(map(_fold, row)))
    if not header:
        widest = find_header(text, any)
        known = [name for name in widest[2] if name] if widest else []
        missing = next((name for name in needed if _fold(name) not in map(_fold, known)), needed[0])
        raise UsageError(f"{path} has no column `{missing}`; {suggest(missing, known)}")
    separator, position, names = header[0], header[1], list(map(_fold, header[2]))
    if repeated := [name for name in needed if names.count(_fold(name)) > 1]:
        raise UsageError(f"{path} has two columns called `{repeated[0]}`; rename one")
    # One column more than the header has shows a row with too many cells.
    labels = [name if names.count(name) == 1 else f"\0{n}" for n, name in enumerate([*names, "\0"])]
    try:
        table = pandas.read_csv(
            io.StringIO(text), sep=separator, header=None, names=labels, skiprows=position, dtype=str,
            keep_default_na=False, skip_blank_lines=False, skipinitialspace=True,
        )  # fmt: skip
    except ValueError as error:
        raise UsageError(
            f"{path} is no table ({str(error).strip()}); quote each cell that holds `{separator}`"
        ) from None
    table = table.fillna("").apply(lambda cells: cells.str.strip()).set_axis(table.index + position + 1).iloc[1:]
    if len(spilled := table.index[table[labels[-1]] != ""]):
        raise UsageError(
            f"{path} row {spilled[0]} has more cells than the header; quote each cell that holds `{separator}`"
        )
    return table[(table != "").any(axis=1)], separator


def _mark_of_file(table: pandas.DataFrame, separator: str) -> str | None:
    """A dot in another column proves nothing: it may be a date's or a version's."""
    if separator == ",":
        return "."
    return decimal_mark(cell for cell in table.to_numpy().ravel() if "," in cell)


def _rows_of_totals(table: pandas.DataFrame) -> list[Hashable]:
    labels = table.iloc[1:, 0].where(table.iloc[1:, 0] != "", table.iloc[1:, 1])
    return list(labels.index[labels.str.fullmatch(_TOTAL)])


def _without_totals(values: dict[Hashable, Decimal], totals: list[Hashable], path: str) -> list[Decimal]:
    """A spreadsheet's row of totals would count everything twice."""
    kept: list[Decimal] = []
    since_last_total = 0
    for row, value in values.items():
        if row not in totals:
            kept.append(value)
        elif value in (exact_sum(kept), exact_sum(kept[since_last_total:])):
            since_last_total = len(kept)
        else:
            raise UsageError(
                f"{path} row {row} is labelled as a total, but is not the sum above it; mend or relabel it"
            )
    return kept


def _numbers(cells: "pandas.Series[str]", mark: str | None, path: str) -> dict[Hashable, Decimal]:
    values, units = {}, set()
    for row, cell in cells.items():
        read = read_cell(cell, mark or ".")
        if not cell:
            raise UsageError(f"{path} row {row} has an empty cell in that column; fill it in, or pass --skip-empty")
        if not read:
            raise UsageError(
                f"{path} row {row} has `{clip(cell)}`, which is no number; correct it, or leave it out with --where"
            )
        if not mark and read != read_cell(cell, ","):
            raise UsageError(
                f"{path} row {row} has `{cell}`, whose mark may be decimal or for thousands; say which with --decimal"
            )
        units.add(read[1])
        if len(units - {""}) > 1 or units == {"", "%"}:
            raise UsageError(f"{path} row {row} has `{cell}`, in another unit than the rows above; use one unit")
        values[row] = read[0]
    return values
