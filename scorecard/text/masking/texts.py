"""Masking one text."""

import os
from collections.abc import Iterator

from scorecard.model.number import read_number
from scorecard.model.patterns import lazy_regex
from scorecard.model.wording import clip, encodable
from scorecard.text.masking.assignments import assignments_in
from scorecard.text.masking.known import DISTINCTIVE, KNOWN
from scorecard.text.masking.learning import learn
from scorecard.text.masking.names import MASK, SHORTEST
from scorecard.text.masking.shapes import Span, shape_spans

_RESULT = lazy_regex(r"RESULT[^\S\n]*+[:：][^=＝\n]{0,200}+[=＝]([^\n`'\"]{1,500}+)")
# Most cells of a table have none of what every shape needs: a sign, a flag, a long word or "Bearer".
_MAY_SHOW_A_SHAPE = lazy_regex(r"[:：-]|(?<![<>])=|(?<![\w.])[\w.]{16}|(?i:bearer)")
_DIGITS = lazy_regex(r"[0-9.eE+%-]++")
# The numbers that criteria gave. A reason or a finding that quotes one is readable even if a secret has those digits.
_measured: set[str] = set()

learn(os.environ)


def mask(text: str) -> str:
    return _masked(text, _measured)


def mask_output(text: str) -> str:
    """For what a command printed, where a number is a measurement only in a RESULT line."""
    return _masked(text, set())


def masked_lines(text: str) -> list[str]:
    """One for each of `text.splitlines()`. Masked as a whole, since a line from the middle of a key looks harmless."""
    by_line = [part for span in _spans(text, _measured) for part in _on_each_line(text, span)]
    return encodable(_replaced(text, by_line)).splitlines()


def _on_each_line(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    for line in text[start:end].splitlines(keepends=True):
        if line.strip():
            yield start + len(line) - len(line.lstrip()), start + len(line.rstrip())
        start += len(line)


def excerpt(text: str, length: int = 80) -> str:
    """Masked first, since a secret that is cut in two is no longer recognised."""
    return clip(mask(text), length)


def is_measurement(value: str) -> bool:
    """Whether the value of a RESULT line is a number. A password such as 1234abcd only looks like one."""
    number = read_number(value)
    return bool(number) and not (len(value) >= DISTINCTIVE and value[-1].isalpha() and value in KNOWN)


def spare(value: str) -> None:
    """From now on, `mask` leaves this measured number readable."""
    if number := read_number(value):
        _measured.update((number.digits, number.digits.lstrip("-"), str(number)))


def _masked(text: str, measured: set[str]) -> str:
    if len(text) < SHORTEST:
        return encodable(text)
    spans = _spans(text, measured)
    return encodable(_replaced(text, spans) if spans else text)


def _spans(text: str, measured: set[str]) -> list[Span]:
    if spans := KNOWN.spans(text):
        spans = [span for span in spans if not _lies_in_one_of(measured, text, span)]
    if _MAY_SHOW_A_SHAPE.search(text):
        spans += shape_spans(text)
    for _, value in assignments_in(text):
        spans.append((value.start, value.end))
    return spans


def _lies_in_one_of(numbers: set[str], text: str, span: Span) -> bool:
    start, end = span
    if text[start:end] in numbers:
        return True
    if not numbers or not text[start:end].isdecimal():
        return False
    before, after = _DIGITS.match(text[max(0, start - 100) : start][::-1]), _DIGITS.match(text, end, end + 100)
    return text[start - len(before[0]) if before else start : after.end() if after else end].rstrip(".%") in numbers


def _replaced(text: str, spans: list[Span]) -> str:
    parts, position = list[str](), 0
    readable = {index for start, end in _result_numbers(text) for index in range(start, end)}
    for start, end in sorted(spans):
        if start in readable and end - 1 in readable:
            continue
        if start >= position:
            parts += (text[position:start], MASK)
        position = max(position, end)
    return "".join(parts) + text[position:]


def _result_numbers(text: str) -> Iterator[Span]:
    return (line.span(1) for line in _RESULT.finditer(text) if is_measurement(line[1].strip()))
