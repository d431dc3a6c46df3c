"""The verdict table: from what a command did to what that means. Pure: no clock, disk or process."""

import re
from enum import IntEnum
from typing import Literal, get_args

from msgspec import Struct

from scorecard.model.number import EXACT, Number, parse_number, plain, read_number
from scorecard.model.patterns import lazy_regex
from scorecard.model.target import Target
from scorecard.model.wording import clip, first_few

Verdict = Literal["PASS", "FAIL", "BROKEN", "MANUAL", "SKIP"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
VERDICT_OF_LETTER = {verdict[0]: verdict for verdict in VERDICTS}
MEASURED = ("PASS", "FAIL")
SKIP_EXIT = 3
# So many DETAIL lines are kept for an id.
MOST_DETAILS = 1000

_SIGNALS_FROM = 128
_STATUSES_OF_SH = {124: " (timed out)", 126: " (cannot be run)", 127: " (not found)"}
_SKIP = lazy_regex(r"SKIP(?![A-Za-z0-9_])")
_NO_VALUE = lazy_regex(r"(?:[+-]?(?:nan|inf|infinity|∞))?\s*%?", re.IGNORECASE)


class Rule(IntEnum):
    """The rows of the verdict table, in the order that they are tried."""

    DECLARED_MANUAL = 1
    DID_NOT_FINISH = 2
    ASKED_TO_SKIP = 3
    BAD_EXIT = 4
    FAILED_INSIDE = 5
    NO_VALUE = 6
    UNREADABLE = 7
    MISSES_TARGET = 8
    MET_ON_NO_DATA = 9
    MEETS_TARGET = 10


MEANINGS = {
    Rule.DECLARED_MANUAL: "it is declared manual",
    Rule.DID_NOT_FINISH: "its command could not start, timed out or died of a signal",
    Rule.ASKED_TO_SKIP: "it asked to skip, which only its `skip_when` text in the output grants",
    Rule.BAD_EXIT: "its command exited with a code that `ok_exit` does not list",
    Rule.FAILED_INSIDE: "a program inside its command failed, or standard error shows a broken measurement",
    Rule.NO_VALUE: "it printed no value for this id",
    Rule.UNREADABLE: "its value is not exactly one number in the target's unit",
    Rule.MISSES_TARGET: "the number misses the target",
    Rule.MET_ON_NO_DATA: "the number meets the target, but comes from no data",
    Rule.MEETS_TARGET: "the number meets the target",
}


class Trace(Struct, frozen=True):
    """What a command did with files. Paths are spelt from the workspace."""

    opened: set[str] = set()
    listed: set[str] = set()
    missed: set[str] = set()
    # The absolute paths outside that it wrote to or tried to, and those of them that the sandbox kept it from.
    written_outside: set[str] = set()
    kept_from_writing: set[str] = set()
    # Whether a write in the workspace failed in one of the ways in which an overlay refuses one.
    was_refused: bool = False


class Lapse(Struct, frozen=True, omit_defaults=True):
    """A program inside a command failed, or left as it was a file that it should have written."""

    program: str
    # The ids whose numbers depend on it. None stands for all.
    ids: list[str] | None
    status: int = 0
    last_words: str = ""
    has_crashed: bool = False
    # It printed something, but nothing like a finding. So it is believed only if the number shows one.
    only_if_zero: bool = False
    file: str = ""
    may_be_input: bool = False


class Outcome(Struct, frozen=True, omit_defaults=True):
    """What one run of a command did. Its text is masked and capped."""

    exit: int = 0
    seconds: float = 0.0
    # Why it has no exit code: it could not start, timed out or died of a signal.
    failure: str = ""
    # The distinct values of each wanted id's RESULT lines.
    values: dict[str, list[str]] = {}
    other_ids: list[str] = []
    skip_texts: list[str] = []
    # The first line of standard error that shows a broken measurement.
    trouble: str = ""
    stdout: str = ""
    stderr: str = ""
    trace: Trace | None = None
    lapses: list[Lapse] = []
    # What its DETAIL lines name for each id, such as the tests that failed.
    details: dict[str, list[str]] = {}


class Expectation(Struct, frozen=True):
    id: str
    target: Target
    skip_when: str = ""
    ok_exit: tuple[int, ...] = ()
    timeout: float = 60.0


class Decision(Struct, frozen=True):
    verdict: Verdict
    rule: Rule
    reason: str
    # As the command printed it: a bare number stays bare.
    number: Number | None = None


DECLARED_MANUAL = Decision("MANUAL", Rule.DECLARED_MANUAL, "declared manual: no command measures it")


def timed_out(seconds: float, setting: str = "timeout") -> str:
    return f"timed out after {seconds:g} s; make it faster or raise `{setting}`"


def failure_of(outcome: Outcome) -> str:
    """Why a command that measures nothing did not succeed, if it did not."""
    failure = outcome.failure or (f"exited with {outcome.exit}" if outcome.exit else "")
    return failure + _last_words(outcome) if failure else ""


def decide(expected: Expectation, outcome: Outcome) -> Decision:
    values = outcome.values.get(expected.id, [])
    exit_allowed = outcome.exit == 0 or outcome.exit in expected.ok_exit
    skip_granted = expected.skip_when in outcome.skip_texts
    skips = [value for value in values if _SKIP.match(value)]

    # A shared run lasts as long as its most patient criterion allows; the others keep their own limit.
    if failure := timed_out(expected.timeout) if outcome.seconds > expected.timeout else outcome.failure:
        return Decision("BROKEN", Rule.DID_NOT_FINISH, failure + _last_words(outcome))
    if (skips and exit_allowed) or (outcome.exit == SKIP_EXIT and (skips or expected.skip_when)):
        return _answer_skip(expected, skips[0] if skips else "exit 3", skip_granted)
    if not exit_allowed:
        return Decision("BROKEN", Rule.BAD_EXIT, f"exited with {outcome.exit}{_last_words(outcome)}")
    if reason := next(filter(None, (_why_broken_by(lapse, expected, outcome) for lapse in outcome.lapses)), ""):
        return Decision("BROKEN", Rule.FAILED_INSIDE, reason)
    if outcome.trouble:
        return Decision("BROKEN", Rule.FAILED_INSIDE, f"standard error shows a broken measurement: {outcome.trouble}")
    if not values:
        others = f" (only for {', '.join(outcome.other_ids)})" if outcome.other_ids else ""
        reason = f"printed no line `RESULT: {expected.id} = <number>`{others}{_last_words(outcome)}"
        return Decision("BROKEN", Rule.NO_VALUE, reason)
    for value in values:
        if _NO_VALUE.fullmatch(value):
            return Decision("BROKEN", Rule.NO_VALUE, f"printed no value: `RESULT: {expected.id} = {value}`")
    return _judge_values(expected, values, skip_granted, outcome.details.get(expected.id, []))


def _why_broken_by(lapse: Lapse, expected: Expectation, outcome: Outcome) -> str:
    if lapse.ids is not None and expected.id not in lapse.ids:
        return ""
    if lapse.file:
        otherwise = "; or, if it only reads the file, list that under `inputs`" if lapse.may_be_input else ""
        return f"{lapse.file} is from an earlier run: `{lapse.program}` did not write it. Mend that program{otherwise}"
    if lapse.status in expected.ok_exit and not lapse.has_crashed:
        return ""
    numbers = filter(None, map(read_number, outcome.values.get(expected.id, ())))
    if lapse.only_if_zero and all(number.value for number in numbers):
        return ""
    meaning = _STATUSES_OF_SH.get(lapse.status, "")
    if lapse.status > _SIGNALS_FROM:
        meaning = f" (signal {lapse.status - _SIGNALS_FROM})"
    happened = f"`{lapse.program}` exited with {lapse.status}{meaning} inside the command"
    if lapse.only_if_zero:
        happened += ", with no finding to show for it"
    if lapse.has_crashed:
        return f"{happened}. It crashed, and `ok_exit` cannot excuse a crash. Mend it; output: {lapse.last_words}"
    allowing = sorted({*expected.ok_exit, lapse.status})
    last_words = f"; output: {lapse.last_words}" if lapse.last_words else _last_words(outcome) if outcome.stderr else ""
    return f"{happened}. Mend it, or set `ok_exit: {allowing}` if that is an answer{last_words}"


def _answer_skip(expected: Expectation, request: str, granted: bool) -> Decision:
    if granted:
        return Decision("SKIP", Rule.ASKED_TO_SKIP, f"skipped: {expected.skip_when}")
    why = f"its output does not say `{expected.skip_when}`" if expected.skip_when else "it has no `skip_when`"
    return Decision("FAIL", Rule.ASKED_TO_SKIP, f"asked to skip ({clip(request)}), but {why}")


def _judge_values(expected: Expectation, values: list[str], skip_granted: bool, details: list[str]) -> Decision:
    numbers = []
    for value in values:
        try:
            numbers.append(parse_number(value, grouped=False))
        except ValueError as error:
            return _unreadable(f"`{clip(value)}` {error}")
    number, target = numbers[0], expected.target
    if len({(each.value, each.unit or target.unit) for each in numbers}) > 1:
        return _unreadable(f"its lines disagree ({clip(', '.join(values))}); print one value for each id")
    readings = target.readings(number)
    if not readings:
        return _unreadable(f"{number} is in a unit that the target ({target}) does not name; use one unit for both")
    if len(readings) > 1:
        return _unreadable(_both_readings(number, target, readings[0]))
    shown = Number(number.digits, number.unit or target.unit)
    if not readings[0]:
        named = f": {first_few(details)}" if details else ""
        return Decision("FAIL", Rule.MISSES_TARGET, f"{shown} misses the target {target}{named}", number)
    if skip_granted:
        reason = f"skipped: {expected.skip_when}, so {shown} comes from no data"
        return Decision("SKIP", Rule.MET_ON_NO_DATA, reason)
    return Decision("PASS", Rule.MEETS_TARGET, f"{shown} meets the target {target}", number)


def _unreadable(why: str) -> Decision:
    return Decision("MANUAL", Rule.UNREADABLE, f"unreadable: {why}")


def _both_readings(number: Number, target: Target, passes_as_written: bool) -> str:
    if number.unit:
        as_written, as_fraction = number.digits, plain(EXACT.scaleb(number.value, -2))
    else:
        as_written, as_fraction = f"{number.digits}%", f"{plain(EXACT.scaleb(number.value, 2))}%"
    passing, failing = (as_written, as_fraction) if passes_as_written else (as_fraction, as_written)
    return f"{number} meets {target} if it means {passing} and misses it if it means {failing}; write % on both sides"


def _last_words(outcome: Outcome) -> str:
    lines = outcome.stderr.strip().splitlines() or outcome.stdout.strip().splitlines()
    if not lines:
        return "; no output"
    telling = outcome.trouble and not outcome.trouble.startswith("Traceback")
    return f"; output: {outcome.trouble if telling else clip(lines[-1].strip(), 300)}"
