"""Learning secret values, so that this process masks them also where they stand bare."""

from collections.abc import Iterable, Iterator, Mapping

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.assignments import assignments_in
from scorecard.text.masking.hints import looks_generated, looks_like_a_password
from scorecard.text.masking.known import KNOWN
from scorecard.text.masking.names import assigns_a_secret, holds_secret, is_stand_in
from scorecard.text.masking.ordinary import is_ordinary
from scorecard.text.masking.shapes import shape_spans

# Far quicker than the search for secrets, and few lines of a command have any of these.
_MAY_SET_A_SECRET = lazy_regex(
    r"(?:token|secret|pass|pwd|key|cred|_pat)(?:\w{0,20}+=|\w{0,20}+ = ['\"])"
    r"|-(?:token|secret|pass|pw|key|cred|auth|api|u |user )|://[^\s/@]{1,500}+@|bearer |login |mysql|sshpass|redis-cli"
    r"|password[ :]|token[ :]|密码"
)
_MOST_OF_A_COMMAND = 20_000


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


def learn_from_transcript(text: str) -> None:
    """Much of what an agent types is code and test data, so this passes over plain words and the names of a program."""
    text = text[:_MOST_OF_A_COMMAND]
    if not _MAY_SET_A_SECRET.search(text.lower()):
        return
    for line in text.splitlines():
        if _MAY_SET_A_SECRET.search(line.lower()):
            _add_unless_stand_in(filter(looks_like_a_password, _shapes_in(line)))
            _add_unless_stand_in(value.text for name, value in assignments_in(line) if _is_sure(name, value.text))


def _is_sure(name: str, value: str) -> bool:
    is_a_setting = name.isupper() or name.startswith("-") or "pass" in name.lower()
    is_secret = looks_like_a_password(value) if is_a_setting else looks_generated(value)
    return is_secret and not is_ordinary(name, value)


def secrets_in(text: str) -> Iterator[str]:
    yield from _shapes_in(text)
    yield from (value.text for _, value in assignments_in(text))


def _shapes_in(text: str) -> Iterator[str]:
    return (text[start:end] for start, end in shape_spans(text))


def _add_unless_stand_in(values: Iterable[str]) -> None:
    if real := [value for value in values if not is_stand_in(value)]:
        KNOWN.add(real)
