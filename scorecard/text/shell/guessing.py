"""What a text may run when the grammar refuses it. A shell runs much that the grammar refuses.

The guess errs towards too much: a script that it missed could be replaced unseen.
"""

import re

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.programs import SCRIPT_SUFFIXES
from scorecard.text.shell.steps import Call, Doubt, Enter, Leave, Step
from scorecard.text.shell.words import UNKNOWN, calls_in

_COMMENT_LINE = lazy_regex(r"^[ \t]*#.*", re.MULTILINE)
_INNERMOST_SUBSTITUTION = lazy_regex(r"\$\([^()]*\)|`[^`]*`")
_SEPARATOR = lazy_regex(r"[;|()`]|(?<![<>])&|(?<!\\)\n")


def guess(text: str) -> list[Step]:
    """Two readings: one trusts the quotes, and one looks inside them, where a substitution may be."""
    text = _COMMENT_LINE.sub("", text)
    steps = [Doubt(), *_reading_of([_INNERMOST_SUBSTITUTION.sub(UNKNOWN, text)])]
    if "$(" in text or "`" in text:
        steps += _reading_of(_SEPARATOR.split(text))
    return steps


def _reading_of(pieces: list[str]) -> list[Step]:
    calls = (call for piece in pieces for call in calls_in(piece))
    return [Enter("guess"), *(call for call in calls if not _is_a_pattern(call)), Leave()]


def _is_a_pattern(call: Call) -> bool:
    """Taken for a program, the `*/*` of a `case` would put every file into the ruler."""
    return any("*" in word and not word.endswith(SCRIPT_SUFFIXES) for word in call.words[:1])
