"""Spells a table's row out as prose, where its columns say what the cells are."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from scorecard.oversight.statements.reading.checklists import is_of_work
from scorecard.oversight.statements.reading.clauses import is_unasserted_label, label_tokens
from scorecard.oversight.statements.reading.layout import Passage
from scorecard.oversight.statements.reading.setting import is_elsewhere, read_setting
from scorecard.oversight.statements.reading.tokens import has_phrase, has_role, shape, spell

_LONGEST_NAME, _MOST_COLUMNS = 80, 8
_OF_RESULTS = ("check", "filler", "passed", "verified", "preposition")


def spelt_out(row: Passage) -> Iterator[Passage]:
    """One passage for each check that has a column, and one for the rest of the row."""
    rest, ticks_off_work = [], _ticks_off_work(row)
    for position, (column, cell) in enumerate(zip(row.columns, row.cells, strict=False)):
        # The first cell names the row, whatever its column is called.
        use = _use_of(column[:_LONGEST_NAME]) if position or cell.isdecimal() else ""
        if use == "check" and _is_a_result(cell):
            text = f"{row.cells[0][:_LONGEST_NAME]} | {column[:_LONGEST_NAME]}: {cell}"
            yield replace(row, text=text, ticks_off_work=ticks_off_work and _is_a_bare_tick(cell))
        elif use == "count" and cell.strip("* ").isdecimal():
            rest.append(f"{cell} {column[:_LONGEST_NAME]}")
        elif use != "unasserted" and not cell.strip("* ").isdecimal():
            rest.append(cell)
    yield replace(row, text=" | ".join(rest))


def _ticks_off_work(row: Passage) -> bool:
    """As under the columns "Feature | Tests | Docs"."""
    pairs = zip(row.columns[:_MOST_COLUMNS], row.cells, strict=False)
    ticked = [column for column, cell in pairs if _is_a_bare_tick(cell)]
    first = row.columns[0] if row.columns else ""
    return is_of_work(ticked) or has_phrase(label_tokens(first[:_LONGEST_NAME]), "pieces_of_work")


def _is_a_bare_tick(cell: str) -> bool:
    return bool(shape("[tick cross]").fullmatch(spell(label_tokens(cell[:_LONGEST_NAME]))))


def is_a_matrix(row: Passage) -> bool:
    """Whether no column speaks of a check or a result, so that a tick only says that something is there."""
    columns = row.columns[:_MOST_COLUMNS]
    return any(columns) and not any(has_role(label_tokens(each[:_LONGEST_NAME]), *_OF_RESULTS) for each in columns)


@lru_cache(maxsize=256)
def _use_of(column: str) -> str:
    tokens = label_tokens(column)
    if is_unasserted_label(tokens) or is_elsewhere(tokens) or has_phrase(tokens, "earlier_columns"):
        return "unasserted"
    if shape("check? [passed failed skipped errors warnings] word?").fullmatch(spell(tokens)):
        return "count"
    return "check" if read_setting(column).subject else ""


def _is_a_result(cell: str) -> bool:
    result = shape("[all number ratio]* (?: [tick cross passed clean failed ratio] | zero errors ) (?! word )")
    return bool(result.match(spell(label_tokens(cell[:_LONGEST_NAME]))))
