"""The card that a project's checks make."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from scorecard.jobs.authoring.projects.model import OUT, VARIABLE, Attempt, Check, Role, line_of
from scorecard.model.number import plain
from scorecard.model.wording import printable
from scorecard.text.yaml.quoting import quote

_HEAD = """\
# Each criterion has six columns. Its command prints one line: RESULT: <id> = <number>
# `scorecard verify` runs them; `scorecard verify --write` also fills in `current` and `met`.
"""
_ONLY_CRITERION = """\
  - id: CARDS
    criterion: This workspace has a card
    command: scorecard measure files 'cards/*.yaml' --id CARDS
    target: ">= 1"    # or: <= 2%, between 3 and 5, 0.3 ± 0.01
    current:
    met:
    gain: {before: Nobody, fallback: "`scorecard lint`"}    # who did this until now; who notices if it dies
"""
_WIDTH = 118
# Coverage moves a little with timing, and with every edit.
_SLACK = Decimal("0.5")
_TIMES_SLOWER, _LEAST_MINUTES, _LEAST_MINUTES_TO_COMPILE = 5, 2, 10
_MEASURES: dict[Role, str] = {"tests": "tests", "lint": "problems", "types": "problems", "build": "exit"}


class _Row(Struct, frozen=True):
    criterion: str
    before: str
    fallback: str
    comment: str = ""


_FAILING = _Row(
    "Failing tests",
    "Whoever ran the tests, when they remembered to",
    "CI if there is one, else the next user of the code",
    "A red line. The files under `tests` are pinned: a failing test that is edited, skipped or deleted"
    " until it passes is the finding `weakened`.",
)
_TOTAL = _Row(
    "Tests that exist",
    "A reviewer, by reading each diff for deleted tests",
    "Nobody, since a smaller suite still passes",
    "Criteria with the same command share one run. With `ratchet`, `verify --write` tightens the target.",
)
_SKIPPED = _Row(
    "Skipped tests", "A reviewer, by reading each diff for skips", "Nobody, since a skipped test cannot fail"
)
_COVERAGE = _Row(
    "Lines that the tests run",
    "Whoever opened the coverage report, now and then",
    "Nobody, until untested code breaks",
    "Read from the report that this very run writes.",
)
_OTHERS: dict[Role, _Row] = {
    "lint": _Row("Problems that the linter finds", "Whoever ran the linter before a commit", "CI, or a reviewer"),
    "types": _Row("Type errors", "Whoever ran the type checker before a commit", "CI, or a user who meets the error"),
    "build": _Row("Exit status of the build", "Whoever built it for a release", "CI, or whoever builds it next"),
}


class Measured(Struct, frozen=True):
    check: Check
    attempt: Attempt
    # By id. None before it has run.
    numbers: dict[str, Decimal] | None = None
    seconds: float = 0.0

    @property
    def is_a_failing_build(self) -> bool:
        return self.check.role == "build" and bool(self.numbers and self.numbers[self.check.id])


def card_text(criteria: Sequence[str], left_out: Sequence[str]) -> str:
    comments = [line for each in left_out for line in _comment(each, "")]
    if comments:
        comments = [
            "#",
            *comments,
            "# Once that is mended, use `scorecard add`, or delete this card and run `init` again.",
        ]
    return _HEAD + "".join(f"{line}\n" for line in comments) + "criteria:\n" + ("\n".join(criteria) or _ONLY_CRITERION)


def timeout_for(measured: Measured) -> int:
    """In seconds, with room for a busy machine and a cold cache."""
    least = _LEAST_MINUTES_TO_COMPILE if measured.check.compiles else _LEAST_MINUTES
    return 60 * max(least, 1 + math.ceil(_TIMES_SLOWER * measured.seconds / 60))


def criteria_of(measured: Measured, timeout: int) -> list[str]:
    """The text of each. What fails today starts from today's number."""
    check, numbers = measured.check, measured.numbers or {}
    settings = [f"timeout: {timeout // 60}m"]
    if check.folder:
        settings.append(f"workdir: {quote(check.folder)}")
    if check.serial:
        settings.append("serial: true")

    def criterion(name: str, row: _Row, command: str, target: str, *more: str) -> str:
        title = row.criterion if check.id == check.role.upper() else f"{row.criterion} ({check.folder or check.tool})"
        columns = [f"criterion: {quote(title)}", f"command: {command}", f"target: {quote(target)}", "current:", "met:"]
        gain = ["gain:", f"  before: {row.before}", f"  fallback: {row.fallback}"]
        comment = _comment(f"{row.comment} {check.comment if name == check.id else ''}", "  ")
        keys = (f"    {line}" for line in (*columns, *more, *settings, *gain))
        return "\n".join([*comment, f"  - id: {quote(name)}", *keys, ""])

    def at_most(name: str) -> list[str]:
        return [f"<= {numbers[name]}", "ratchet: true"] if numbers.get(name) else ["<= 0"]

    command = _command(check, measured.attempt)
    if check.role != "tests":
        row = _OTHERS[check.role]
        if measured.is_a_failing_build:
            row = replace(
                row, comment="It failed when this card was written. Once it gives 0, `verify --write` holds it there."
            )
        return [criterion(check.id, row, command, *at_most(check.id))]
    total, skipped, shared = f"{check.id}.total", f"{check.id}.skipped", f"*{check.id}"
    pinned = ["tests:", *(f"  - {quote(each)}" for each in check.globs)] if check.tests else []
    failing = (
        _FAILING if pinned else replace(_FAILING, comment="A red line. Name its test files in `tests` to pin them.")
    )
    criteria = [
        criterion(check.id, failing, f"&{check.id} {command}", *at_most(check.id), "kind: redline", *pinned),
        criterion(total, _TOTAL, shared, f">= {numbers.get(total, 0)}", "ratchet: true"),
        # No ratchet: which tests are skipped depends on the machine.
        criterion(skipped, _SKIPPED, shared, f"<= {numbers.get(skipped, 0)}"),
    ]
    if measured.attempt.coverage and (measured.numbers is None or check.coverage_id in numbers):
        least = max(numbers.get(check.coverage_id, _SLACK) - _SLACK, Decimal(0))
        slack = f"tolerance: {_SLACK}"
        criteria.append(criterion(check.coverage_id, _COVERAGE, shared, f">= {plain(least)}%", "ratchet: true", slack))
    return criteria


def _command(check: Check, attempt: Attempt) -> str:
    """As YAML."""
    line = f"scorecard measure {_MEASURES[check.role]} --id {check.id} -- {attempt.line}"
    if not attempt.coverage or not line.isprintable():
        return quote(line)
    reading = line_of("scorecard", "measure", "coverage", f"{OUT}/{attempt.coverage.report}", "--id", check.coverage_id)
    # A new folder holds no report of an earlier run, and leaves nothing in the project.
    # On standard error, a complaint about the report would break the tests' numbers too.
    lines = [
        f"{VARIABLE}=$(mktemp -d)",
        line,
        *(f"{each} 2>&1" for each in (*attempt.coverage.then, reading)),
        f'rm -r "{OUT}"',
    ]
    return "\n      ".join(["|", *lines])


def _comment(text: str, indent: str) -> Iterator[str]:
    lines = textwrap.wrap(printable(text).strip(), _WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return (f"{indent}# {line}" for line in lines)
