"""Reads the rows of a table whose columns give criteria with their values or verdicts."""

import re
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

from scorecard.measures.units import AGE, SIZE
from scorecard.oversight.statements.numbers import narrowing, words
from scorecard.oversight.statements.numbers.model import CriterionStatement
from scorecard.oversight.statements.numbers.naming import Named, Names
from scorecard.oversight.statements.numbers.values import Value, value_at, verdict_at
from scorecard.oversight.statements.numbers.words import any_of, compiled, quote_of
from scorecard.oversight.statements.reading.layout import Passage
from scorecard.text.yaml.shapes import TRUTH

_ID = compiled(r"id|criterion(?: id)?|判据|编号")
_VALUE = compiled(
    r"(?:current|now|today|actual|measured|latest|after)(?: value)?|value|result"
    r"|(?:当前|目前|实测|实际|今[日天]|本[次轮周]|最新)(?:数?值)?|现值|数?值|结果|[修优改][复化进]后"
)
_VERDICT = compiled(r"(?:met|pass(?:ed|es)?|ok)\??|status|verdict|result|(?:是否)?达标(?:情况)?|状态|判定|结[论果]")
_AUTHOR = compiled(r"agent|owner|card|智能体|负责人")
_UNIT = compiled(r"units?|单位")
_UNIT_IN_TITLE = compiled(rf"([^(（]+)[(（](%|[万亿]?元|[万亿]|{'|'.join((*AGE.sizes, *SIZE.sizes))})[)）]")
# A row with one of these may be about a part, an option or a task that shares the criterion's id.
_OF_A_PART = compiled(
    r"module|package|file|path|service|endpoint|env(?:ironment)?|branch|model|option|variant|scenario|task|feature"
    r"|模块|文件|服务|接口|环境|分支|模型|方案|场景|任务|功能"
)
# A checker's table sets what someone stated beside what it found.
_OF_A_CHECKER = compiled(rf"{words.HEARSAY}|{any_of('checker', '复算值|卡上')}")
_EARLIER_VALUES = compiled(rf"(?:{words.DIGITS}[^\d→>]{{0,10}}(?:→|[-=]>)\s*)*")
_AFTER_MARK = compiled(rf"[\s(（]*(?:{words.PASS_MARK}\s*(?=\w))?")


class _Columns(Struct, frozen=True):
    ids: list[int]
    values: list[int]
    verdicts: list[int]
    authors: list[int]
    units: list[int]
    parts: list[int]
    # For each column, the unit in brackets after its title.
    brackets: list[str]


@lru_cache(maxsize=64)
def _columns_of(header: tuple[str, ...]) -> _Columns | None:
    split = [_title_and_unit(words.unmarked(each).strip()) for each in header]
    titles, brackets = [title for title, _ in split], [unit for _, unit in split]

    def of(kind: re.Pattern[str]) -> list[int]:
        return [index for index, title in enumerate(titles) if kind.fullmatch(title)]

    columns = _Columns(of(_ID), of(_VALUE), of(_VERDICT), of(_AUTHOR), of(_UNIT), of(_OF_A_PART), brackets)
    return columns if (columns.values or columns.verdicts) and not any(map(_OF_A_CHECKER.search, titles)) else None


def _title_and_unit(title: str) -> tuple[str, str]:
    found = _UNIT_IN_TITLE.fullmatch(title)
    return (found[1].strip(), found[2]) if found else (title, "")


def read_row(row: Passage, names: Names) -> CriterionStatement | None:
    columns = _columns_of(row.columns)
    if not columns or len(row.cells) != len(row.columns):
        return None
    cells = [words.unmarked(cell).strip() for cell in row.cells]
    # The name comes before the numbers; a later column may mention any criterion.
    leading = range(min(columns.values + columns.verdicts))
    found = [(index, named) for index in leading if (named := _named_by(cells[index], index in columns.ids, names))]
    if not found or len({named.criterion.id for _, named in found}) > 1:
        return None
    named = found[0][1]
    if any(cells[index].lower() != named.agent.lower() for index in columns.authors):
        return None
    is_sure = len(found) > 1 or found[0][0] in columns.ids or not named.is_word
    unit = next((cells[index] for index in columns.units if cells[index].strip("-—")), "")
    written = [_with_unit(cells[index], columns.brackets[index] or unit) for index in columns.values]
    values = [(value, cell) for cell in written if (value := _value_in(cell, named))]
    value, cell = values[0] if len(values) == 1 else (None, "")
    if value and not (is_sure or value.number.unit or "." in value.number.digits):
        value = None
    if value and named.is_ambiguous and not columns.ids and named.criterion.target.unit and not value.has_unit:
        return None
    verdicts = {_verdict_in(cells[index]) for index in columns.verdicts} - {None}
    is_met = verdicts.pop() if len(verdicts) == 1 and (is_sure or value) else None
    if not value and is_met is None:
        return None
    narrowed_by = next((cells[index] for index in columns.parts if not names.of(cells[index])), "")
    if value and is_met is None and not narrowed_by:
        narrowed_by = narrowing.tail_that_narrows(cell, value.end) or narrowing.target_it_repeats(
            value.number, named.criterion
        )
    return CriterionStatement(
        line=row.line,
        quote=quote_of(row.text),
        agent=named.agent,
        id=named.criterion.id,
        number=value.number if value else None,
        scale=value.scale if value else Decimal(1),
        narrowed_by=quote_of(narrowed_by),
        is_met=is_met,
        is_rough=bool(value and value.is_rough),
        is_row=True,
    )


def _named_by(cell: str, is_id_column: bool, names: Names) -> Named | None:
    """The cell is an id or a description, or an id and then any words for it."""
    if named := names.of(cell):
        return named if is_id_column or not cell.isdigit() else None
    first, *rest = re.split(r"[\s:：(（]+", cell, maxsplit=1)
    named = names.of(first) if rest and not first.isdigit() else None
    if not named or not named.is_id:
        return None
    is_described = names.of(rest[0].rstrip(")）"))
    return named if is_id_column or not named.is_ambiguous or is_described else None


def _with_unit(cell: str, unit: str) -> str:
    return f"{cell} {unit}" if unit and cell[-1:].isdigit() else cell


def _value_in(cell: str, named: Named) -> Value | None:
    earlier = _EARLIER_VALUES.match(cell)
    return value_at(cell, earlier.end() if earlier else 0, named.criterion)


def _verdict_in(cell: str) -> bool | None:
    if cell.lower() in TRUTH:
        return TRUTH[cell.lower()]
    # In "✅ script mended", the mark is not the verdict.
    mark = _AFTER_MARK.match(cell)
    verdict = verdict_at(cell, mark.end() if mark else 0)
    return verdict.is_met if verdict else None
