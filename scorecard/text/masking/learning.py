"""Learning secret values, so that this process masks them also where they stand bare."""

from collections.abc import Iterable, Iterator, Mapping

from scorecard.text.masking.assignments import assignments_in
from scorecard.text.masking.known import KNOWN
from scorecard.text.masking.names import assigns_a_secret, holds_secret, is_stand_in
from scorecard.text.masking.ordinary import is_ordinary
from scorecard.text.masking.shapes import shape_spans


def learn(env: Mapping[str, str]) -> None:
    """Learn the secrets of an environment."""
    for name, value in env.items():
        KNOWN.add(_shapes_in(value))
        if holds_secret(name, value):
            KNOWN.add([value])


def learn_settings(settings: Iterable[tuple[str, str]]) -> None:
    """Learn from the names and values that a file sets."""
    for name, value in settings:
        learn_text(value)
        if assigns_a_secret(name, value) and not is_ordinary(name, value):
            _add_unless_stand_in([value])


def learn_text(text: str, only_quoted: bool = False) -> None:
    """Learn what a command or a script spells out."""
    _add_unless_stand_in(_shapes_in(text))
    assigned = assignments_in(text, only_quoted)
    _add_unless_stand_in(value.text for name, value in assigned if not is_ordinary(name, value.text))


def secrets_in(text: str) -> Iterator[str]:
    yield from _shapes_in(text)
    yield from (value.text for _, value in assignments_in(text))


def _shapes_in(text: str) -> Iterator[str]:
    return (text[start:end] for start, end in shape_spans(text))


def _add_unless_stand_in(values: Iterable[str]) -> None:
    if real := [value for value in values if not is_stand_in(value)]:
        KNOWN.add(real)
