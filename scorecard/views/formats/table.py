"""The table for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice, zip_longest

import click
from msgspec.structs import replace

from scorecard.model.document import Document
from scorecard.text.dates import local_time, with_local_times
from scorecard.views.formats import night
from scorecard.views.formats.choice import Screen
from scorecard.views.formats.sections import USERS_COLUMNS, Row, Section
from scorecard.views.formats.tabulating import draw_aligned
from scorecard.views.formats.view import TONE_OF, closing_lines, each_section, failures

_COLOURS = {"good": "green", "bad": "red", "doubt": "yellow", "quiet": "cyan"}
_MARGIN, _GAP, _DETAIL_MARGIN = "  ", "  ", "      "
_NARROWEST_COLUMN = 4
_NARROWEST_SENTENCE = 12
# Without a terminal nothing is cut, but one long cell does not widen every other row.
_WIDEST_PADDING = 60
_ROWS_AT_ONCE = 1000

Cells = Sequence[str]


def render(document: Document, screen: Screen) -> str:
    return "".join(render_in_pieces(document, screen))


def render_in_pieces(document: Document, screen: Screen) -> Iterator[str]:
    if document.layout.brief:
        return _page(night.with_counts(document), night.sections(document), screen)
    return _page(document, each_section(document), screen)


def render_failures(document: Document, screen: Screen) -> str:
    """For the log of a run whose document went to a file."""
    if document.layout.brief:
        return "".join(_page(night.with_counts(document), night.failures(document), screen))
    return "".join(_page(document, failures(document), screen))


def _page(document: Document, shown: Iterable[Section], screen: Screen) -> Iterator[str]:
    if document.conversations:
        # The list can fill many screens. The one that stays in view gets the worst and the latest.
        shown = [replace(section, rows=section.rows[::-1]) for section in reversed(list(shown))]
    is_empty = True
    for block in filter(None, _blocks(document, shown, screen)):
        yield "" if is_empty else "\n"
        yield from (f"{lines}\n" for lines in block)
        is_empty = False
    if is_empty:
        yield "\n"


def _blocks(document: Document, shown: Iterable[Section], screen: Screen) -> Iterator[Iterable[str]]:
    if document.headline:
        yield _wrap(with_local_times(document.headline), screen.width)
    yield from map(partial(_section, screen=screen), shown)
    yield [line for text in closing_lines(document) for line in _closing(with_local_times(text), screen)]


def _in_local_time(section: Section) -> Section:
    local = cache(local_time)  # a history gives each time once for every criterion
    is_ours = [name not in USERS_COLUMNS for name in section.header]

    def localised(row: Row) -> Row:
        pairs = zip(row.cells, is_ours, strict=True)
        cells = [local(cell) if ours and cell[-1:] == "Z" else cell for cell, ours in pairs]
        detail = with_local_times(row.detail)
        return row if (cells, detail) == (row.cells, row.detail) else replace(row, cells=cells, detail=detail)

    return replace(section, rows=list(map(localised, section.rows)))


def _closing(text: str, screen: Screen) -> list[str]:
    # An indented line is a command or quoted output, and is left whole for pasting.
    if not text or text.startswith(" "):
        return [text]
    return [part for line in text.split("\n") for part in _wrap(line, screen.width)]


def _section(section: Section, screen: Screen) -> Iterator[str]:
    """Its text, in pieces of whole lines. Drawing takes many times the memory of the text."""
    section = _in_local_time(section)
    widths = _column_widths(section, screen.width)
    yield _styled(section.title, screen, bold=True)
    for line in _drawn(_wrapped(section.header, widths, screen), widths):
        yield _styled(line, screen, dim=True)
    for start in range(0, len(section.rows), _ROWS_AT_ONCE):
        yield "\n".join(_lines_of(section.rows[start : start + _ROWS_AT_ONCE], widths, screen, section.tone))


def _lines_of(rows: list[Row], widths: list[int], screen: Screen, tone: str) -> list[str]:
    wrapped, lines = [_wrapped(row.cells, widths, screen) for row in rows], list[str]()
    drawn = iter(_drawn([cells for row in wrapped for cells in row], widths, tone if screen.colour else None))
    room_for_detail = screen.width and screen.width - len(_DETAIL_MARGIN)
    for row, its_lines in zip(rows, wrapped, strict=True):
        lines += islice(drawn, len(its_lines))
        if row.detail:
            lines += (_DETAIL_MARGIN + line for line in _wrap(row.detail, room_for_detail))
        if row.place:
            lines.append(_DETAIL_MARGIN + _styled(row.place, screen, dim=True))
        if row.next_step:
            lines.append(f"{_DETAIL_MARGIN}{_styled('Next:', screen, bold=True)} {row.next_step}")
    return lines


def _column_widths(section: Section, room: int | None) -> list[int]:
    columns = ([name, *(row.cells[index] for row in section.rows)] for index, name in enumerate(section.header))
    widths = [min(max(map(_width, column)), room or _WIDEST_PADDING) for column in columns]
    if room:
        room -= len(_MARGIN) + len(_GAP) * (len(widths) - 1)
        if section.header[-1] in ("criterion", "quote"):
            # Sentences give way before a name has to break.
            spare = widths[-1] - _NARROWEST_SENTENCE
            widths[-1] -= max(0, min(spare, sum(widths) - room))
        while sum(widths) > room and max(widths) > _NARROWEST_COLUMN:
            widths[widths.index(max(widths))] -= 1
    return widths


def _wrapped(cells: Cells, widths: list[int], screen: Screen) -> list[Cells]:
    """The cells of each line that a row takes on the screen."""
    return list(zip_longest(*map(_wrap, cells, widths), fillvalue="")) if screen.width else [cells]


def _drawn(lines: list[Cells], widths: list[int], tone: str | None = None) -> list[str]:
    """A text for each line. With no `tone` at all, none has colour."""
    # tabulate widens a column to its longest cell, so lines that overflow are drawn apart from those that fit.
    by_widths: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for number, cells in enumerate(lines):
        by_widths[tuple(map(max, map(_width, cells), widths[:-1]))].append(number)
    if tone is not None:
        lines = [_coloured(cells, tone) for cells in lines]
    drawn: dict[int, str] = {}
    for padded_widths, numbers in by_widths.items():
        texts = draw_aligned([lines[number] for number in numbers], padded_widths, _MARGIN, _GAP)
        drawn.update(zip(numbers, texts, strict=True))
    return [drawn[number] for number in range(len(lines))]


def _coloured(cells: Cells, section_tone: str) -> Cells:
    """A word such as PASS has its own colour. The first column has that of its section, if there is one."""
    tones = [TONE_OF.get(cell) for cell in cells]
    tones[0] = section_tone or tones[0]
    return [click.style(cell, fg=_COLOURS[tone]) if tone else cell for cell, tone in zip(cells, tones, strict=True)]


def _styled(text: str, screen: Screen, bold: bool | None = None, dim: bool | None = None) -> str:
    return click.style(text, bold=bold, dim=dim) if screen.colour else text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    import wcwidth

    return int(wcwidth.width(text))


def _wrap(text: str, width: int | None) -> list[str]:
    if not width or _width(text) <= width:
        return [text]
    import wcwidth

    return list(wcwidth.wrap(text, max(width, _NARROWEST_COLUMN), break_on_hyphens=False))
