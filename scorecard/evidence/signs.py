"""Looks for the signs of `signs.toml` in output."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from scorecard.evidence.alternatives import Alternatives
from scorecard.evidence.commands import Aim
from scorecard.evidence.output import load_patterns
from scorecard.evidence.runners.tested import Tested
from scorecard.model.patterns import lazy_regex

_PACKAGE_BANNER = lazy_regex(r"\S+@\S* (\S+)(?: \S.*)?")
_MAY_COUNT = Alternatives("(?i)pass|fail|通过|aprovado")
_LONGEST_SUMMARY, _MOST_BANNERS = 300, 40

Sign = Literal[
    "all_is_well",
    "never_began",
    "ran_no_test",
    "a_suite_failed",
    "compiler_error",
    "lint_error",
    "format_error",
    "verdict",
    "passes",
]


class Signs(Struct, frozen=True, forbid_unknown_fields=True):
    error: Alternatives
    warning: Alternatives
    all_is_well: Alternatives
    never_began: Alternatives
    ran_no_test: Alternatives
    a_suite_failed: Alternatives
    compiler_error: Alternatives
    lint_error: Alternatives
    format_error: Alternatives
    verdict: Alternatives
    passes: Alternatives
    counts: tuple[re.Pattern[str], ...]
    failing_test: re.Pattern[str]
    tests_pass: Alternatives
    banner: re.Pattern[str]
    hints: dict[Aim, Alternatives]


@cache
def _signs() -> Signs:
    return load_patterns(Path(__file__).with_name("signs.toml"), Signs)


def loosely_tested(output: str) -> Tested | None:
    """By the lines that count tests, or else by those that name failing ones. Its `runner` is empty."""
    counts = Counter[str]()
    for line in _MAY_COUNT.lines_in(output):
        if len(line) <= _LONGEST_SUMMARY:
            counts.update(_counts_in(line))
    failing = tuple(name.strip() for name in _signs().failing_test.findall(output))
    if not (counts or failing or _signs().tests_pass.is_in(output)):
        return None
    return Tested("", counts.get("failed", len(failing)), counts.get("passed"), None, None, failing)


def _counts_in(line: str) -> dict[str, int]:
    found = filter(None, (pattern.search(line) for pattern in _signs().counts))
    counts = {name: int(number) for each in found for name, number in each.groupdict().items() if number}
    if total := counts.pop("total", 0):
        counts.setdefault("passed", total - counts.get("failed", 0))
    return counts


def _line_with(sign: Alternatives, output: str) -> str:
    if (start := sign.start_in(output)) is None:
        return ""
    return output[output.rfind("\n", 0, start) + 1 :].partition("\n")[0].strip()


def error_in(output: str) -> str:
    return _line_with(_signs().error, output)


def warning_in(output: str) -> str:
    return _line_with(_signs().warning, output)


def shows(sign: Sign, output: str) -> bool:
    return bool(getattr(_signs(), sign).is_in(output))


def hints_at(aim: Aim, text: str) -> bool:
    return _signs().hints[aim].is_in(text)


def lines_hinting_at(aim: Aim, output: str) -> list[str]:
    return _signs().hints[aim].lines_in(output)


def commands_shown(output: str) -> list[str]:
    """The commands and tasks that a wrapper says it starts."""
    shown = list(dict.fromkeys(each.strip() for each in _signs().banner.findall(output)))[:_MOST_BANNERS]
    return [f"npm run {task[1]}" if (task := _PACKAGE_BANNER.fullmatch(each)) else each for each in shown]


def without_banners(output: str) -> str:
    return _signs().banner.sub("", output).strip()
