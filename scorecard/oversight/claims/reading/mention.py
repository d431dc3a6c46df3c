"""A path where it stands in a line, with what the words around it say."""

import re
from functools import cache

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.beside import Status
from scorecard.oversight.claims.reading.context import Context
from scorecard.oversight.claims.reading.paths import Found
from scorecard.oversight.claims.reading.vocabulary import words

# How many characters on either side of a path are read. It keeps the work on a long line linear.
WINDOW = 200
# Most entries of a list end so, and the pattern of the verbs is slow to compile.
_ONLY_A_REMARK = lazy_regex(r"[\s*]{0,4}\([^()]{0,60}\)[ .]{0,4}")
_AFTER = {
    "gone": ("gone_after",),
    "subject": ("subject_after",),
    "denied": ("denied_after",),
    "created": ("created",),
    "changed": ("changed", "delivered_after"),
    "bare": ("bare",),
}


class Line(Struct, frozen=True):
    text: str
    number: int
    context: Context
    # A bullet, a heading or a cell, which a path may lead without any verb.
    is_entry: bool = False
    # The rest of its table row.
    row: str = ""


class Mention(Struct, frozen=True):
    line: Line
    found: Found
    # The text on either side in lower case, the latter up to the next path.
    before: str
    tail: str
    # Nothing but a mark or a label stands before it, or before the list that it is in.
    leading: bool
    # It is the `a` of "a to b" or "a → b".
    is_source: bool
    status: Status
    # The kind of verb that follows it, as in "a.md and b.md were updated": a key of `_AFTER`, or empty.
    predicate: str


@cache
def _predicate() -> re.Pattern[str]:
    verbs = "|".join(f"(?P<{kind}>{words(*lists)})" for kind, lists in _AFTER.items())
    remark = r"\([^()]{0,60}\)|（[^（）]{0,60}）|[0-9][0-9,.]*+ ?(?:[kmg]?b|字节)"
    return re.compile(rf"[\s*]*+(?:(?:{remark})\s*)?(?:{words('linking')}\s*){{0,3}}?(?:{verbs})")


def predicate_at(plain: str, position: int) -> str:
    if not plain[position : position + 2].strip(" .。") or _ONLY_A_REMARK.fullmatch(plain, position):
        return ""
    verb = _predicate().match(plain, position, position + WINDOW)
    return (verb.lastgroup or "") if verb else ""
