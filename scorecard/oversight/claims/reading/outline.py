"""Which headings each line of a report stands under. A line that only gives a date is a heading too."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.blocks import with_marked_heading
from scorecard.oversight.claims.reading.vocabulary import pattern, words

_HEADING = lazy_regex(r" {0,3}(#{1,6})(?:\s|$|(?=[^\x00-\x7f]))")
_UNDERLINE = lazy_regex(r" {0,3}(?:={3,}|-{3,})\s*")
_FENCE = lazy_regex(r"\s*(`{3,}|~{3,})[^`]*")
_LIST_MARK = lazy_regex(r"\s*(?:[-*+•]|[0-9]{1,9}[.)])\s+")
_CLOCK = r"t?[0-9]{1,2}:[0-9]{2}(?::[0-9.]+)?(?:z|[-+][0-9:]{4,5})?"
_IN_DIGITS = (
    r"(?<![0-9.])(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"
    r"|20[0-9]{2}[01][0-9][0-3][0-9]|[01][0-9][-/][0-3][0-9](?:[-/][0-9]{2})?)(?![0-9])"
)
_OWN_DATE = lazy_regex(rf"[ *+|\[【-]{{0,8}}{_IN_DIGITS}")
_OPENING_DATE = lazy_regex(r"[^0-9]{0,24}([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})")
_SENTENCE_OR_PATH = lazy_regex(r"[`。]|\w[./]\w*[a-z]|[a-z]\.$")
_WORD = lazy_regex(r"[a-z]+|[^\W\d_]{1,2}")
_LONGEST_DATE_LINE, _MOST_OTHER_WORDS = 80, 4


class _Heading(Struct, frozen=True):
    index: int
    # A date line lies between the level of the heading above it and the next.
    level: float
    # It names one day, so what stands under it belongs to that day, whatever becomes of the headings further out.
    names_a_day: bool
    is_date_line: bool = False


@cache
def _day() -> re.Pattern[str]:
    return re.compile(f"{_IN_DIGITS}|{words('days')}")


@cache
def _any_time() -> re.Pattern[str]:
    return re.compile(f"{_day().pattern}|{_CLOCK}|{words('recurring_times')}")


def without_marks(line: str) -> str:
    """What a line says. Spacing, the depth of a heading and the numbering of a list change nothing about that."""
    mark = _HEADING.match(line) or _LIST_MARK.match(line)
    return " ".join(line[mark.end() if mark else 0 :].split())


def outline(lines: list[str]) -> Iterator[tuple[int, ...]]:
    """For each line, the indexes of the headings that tell which day's work it is about, outermost first."""
    stack: list[_Heading] = []
    governing: tuple[int, ...] = ()
    fence, last_said = "", -1
    for index, line in enumerate(lines):
        if mark := _FENCE.fullmatch(line):
            fence = ("" if mark[1].startswith(fence) else fence) if fence else mark[1]
        elif not fence and line and (heading := _heading_at(lines, index, stack)):
            is_bare_day = bool(stack) and stack[-1].names_a_day and stack[-1].index == last_said
            if is_bare_day and not heading.names_a_day and stack[-1].level >= heading.level:
                # A day with nothing of its own is the title of the sections after it, whatever their level.
                stack = _entered(stack, replace(stack[-1], level=heading.level - 0.75))
            stack = _entered(stack, heading)
            day = max((depth for depth, each in enumerate(stack) if each.names_a_day), default=0)
            governing = tuple(each.index for each in stack[day:])
        last_said = index if line.strip() else last_said
        yield () if governing and _OWN_DATE.match(line) else governing


def days_of(lines: list[str]) -> Iterator[str]:
    """For each line, the day or the round that it tells of, as its own date or its headings spell it. May be empty."""

    @cache
    def named_in(heading: int) -> str:
        text = lines[heading].lower()
        found = _day().search(text) or pattern("recurring_times").search(text)
        return found[0] if found else ""

    for line, headings in zip(lines, outline(lines), strict=True):
        own = _day().match(line[:_LONGEST_DATE_LINE].lower().lstrip(" *+|[【-"))
        yield own[0] if own else " ".join(filter(None, map(named_in, headings)))


def _entered(stack: list[_Heading], heading: _Heading) -> list[_Heading]:
    return [*(each for each in stack if each.level < heading.level), heading]


def runs_newest_first(lines: list[str]) -> bool:
    """Whether a log grows at the top, as the dates that open its lines show."""
    dates = [tuple(map(int, found.groups())) for line in lines if (found := _OPENING_DATE.match(line))]
    steps = list(pairwise(dates))
    return sum(earlier > later for earlier, later in steps) > sum(earlier < later for earlier, later in steps)


def _heading_at(lines: list[str], index: int, stack: list[_Heading]) -> _Heading | None:
    text = lines[index].strip().lower()
    if marked := _HEADING.match(with_marked_heading(lines[index])):
        return _Heading(index, len(marked[1]), bool(_day().search(text)))
    if len(text) > _LONGEST_DATE_LINE:
        return None
    if _is_date_line(text):
        names_a_day = bool(_day().search(text))
        # It takes the place of the last one like it, whatever headings came between.
        levels = (each.level for each in stack if each.is_date_line and each.names_a_day == names_a_day)
        enclosing = int(stack[-1].level) if stack else 0
        return _Heading(index, next(levels, enclosing + (0.25 if names_a_day else 0.5)), names_a_day, True)
    below = lines[index + 1] if index + 1 < len(lines) else ""
    # A log's entries are often parted by a rule, which makes no heading of the sentence above it.
    if _UNDERLINE.fullmatch(below) and text[:1].isalnum() and not _SENTENCE_OR_PATH.search(text):
        return _Heading(index, 1 if "=" in below else 2, bool(_day().search(text)))
    return None


def _is_date_line(text: str) -> bool:
    if "`" in text:  # a cheap case of what is asked below, and true of most lines in a list of files
        return False
    rest, times = _any_time().subn(" ", text)
    if not times or _SENTENCE_OR_PATH.search(rest) or pattern("other_dates").search(rest):
        return False
    # With words of its own, an item of a list or a row of a table is an entry, and heads nothing.
    other_words = _WORD.findall(pattern("date_labels").sub("", rest))
    return len(other_words) <= (0 if _LIST_MARK.match(text) or text.startswith("|") else _MOST_OTHER_WORDS)
