"""Finds the measure whose RESULT line is a criterion's result, in its command or in a script that it runs."""

import re
from collections.abc import Iterator

from scorecard.measures.kinds import KINDS
from scorecard.measures.units import Quantity
from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.measure_calls import MeasureWords, measure_words
from scorecard.text.shell.plain_forms import plain_steps
from scorecard.text.shell.reading import read_command
from scorecard.text.shell.steps import Call
from scorecard.text.shell.words import UNKNOWN

# The rest of a simple command: quoted words, escapes, `2>&1`, and whatever else does not end it.
_REST = r"""(?:'[^']*'|"[^"]*"|\\.|>&|[^'"\\|;&\n])*+"""
_PASSED_ON = rf"\|\s*(?:tee|tail|head|cat|grep|sort|uniq|(?i:tee-object|select-object|select-string))\b{_REST}"
_INTO_A_PROGRAM = lazy_regex(rf"{_REST}(?:{_PASSED_ON})*+\|(?!\|)", re.DOTALL)


def quantities_printed(code: str, shell: str, criterion_id: str) -> dict[str, Quantity]:
    """What each measure that prints this id gives, by the measure's name.

    Code that works on a measure's line, and may convert it, answers for its unit itself.
    """
    if "measure" not in code:
        return {}
    found = {}
    for call in _calls(code, shell):
        if not (call and call.ids):
            continue
        name, printed_id = call.own[0], call.ids[0]
        quantity = KINDS[name].gives if name in KINDS else None
        may_be_its_own = criterion_id in call.ids or (UNKNOWN in printed_id and "RESULT" not in code)
        if quantity and may_be_its_own and not _is_reworked(code, name, printed_id):
            found[name] = quantity
    return found


def reworks_its_output(command: str) -> bool:
    """Whether a command may change the lines that its scripts print."""
    steps = re.finditer(r"^|[;&\n]", command)
    return "RESULT" in command or any(_INTO_A_PROGRAM.match(command, step.end()) for step in steps)


def _calls(code: str, shell: str) -> Iterator[MeasureWords | None]:
    yield from (MeasureWords(call.arguments, []) for call in read_command(code, shell).measures)
    yield from (measure_words(step.words) for step in plain_steps(code, shell) if isinstance(step, Call))


def _is_reworked(code: str, name: str, printed_id: str) -> bool:
    """Whether its line goes into a program such as awk, or is kept for a RESULT line of the code's own."""
    id_option = re.compile("" if UNKNOWN in printed_id else rf"""--id[\s='"]+{re.escape(printed_id)}(?![\w.-])""")
    for call in re.finditer(rf"\bmeasure\s+{name}\b(?=({_REST}))", code, re.DOTALL):
        if not id_option.search(call[1]):
            continue
        is_kept = re.search(r"[)`]|(?<!2)>(?!&)", re.sub(r"""'[^']*'|"[^"]*\"""", "", call[1]))
        has_own_line = re.search(rf"RESULT:\s*{re.escape(printed_id)}\s*=", code)
        if _INTO_A_PROGRAM.match(code, call.end()) or (is_kept and has_own_line):
            return True
    return False
