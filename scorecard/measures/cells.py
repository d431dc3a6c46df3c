"""Numbers as spreadsheets show them, in either convention of decimal mark."""

import re
from collections.abc import Iterable
from decimal import Decimal

from scorecard.model.number import half_width, read_number

_SHOWN = re.compile(r"(\()?([+-])?([$€£¥￥])? ?([+-]?[0-9.,' ]*[0-9](?:[eE][+-]?[0-9]+)?) ?([$€£¥%])?(?(1)\)|(-)?)")
_SPACED_THOUSANDS = re.compile(r"(?<=[0-9])[' ](?=[0-9]{3}(?![0-9]))")
_ODD_SPACES = str.maketrans("\xa0\u202f’", "  '")
_SWAP_MARKS = str.maketrans(".,", ",.")


def read_cell(text: str, mark: str) -> tuple[Decimal, str] | None:
    """Its value, and its currency or percent sign."""
    shown = _SHOWN.fullmatch(half_width(text).translate(_ODD_SPACES).removeprefix("'")) if len(text) < 400 else None
    if not shown:
        return None
    in_brackets, sign, currency, digits, unit, minus_behind = (part or "" for part in shown.groups())
    digits = _SPACED_THOUSANDS.sub("", digits)
    number = read_number(sign + (digits.translate(_SWAP_MARKS) if mark == "," else digits))
    if not number or number.unit:
        return None
    return number.value.copy_negate() if in_brackets or minus_behind else number.value, currency or unit


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that can be read in only one way. `1,234` can be read in both."""
    for cell in cells:
        if "," in cell or "." in cell:
            marks = [mark for mark in ".," if read_cell(cell, mark)]
            if len(marks) == 1:
                return marks[0]
    return None
