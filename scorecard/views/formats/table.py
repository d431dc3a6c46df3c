"""The table for a terminal."""

import click

from scorecard.model.document import Document
from scorecard.views.formats.choice import Screen
from scorecard.views.formats.view import TONE_OF, Section, closing_lines, sections

_COLOURS = {"good": "green", "bad": "red", "doubt": "yellow", "quiet": "cyan"}
_MARGIN, _GAP, _DETAIL_MARGIN = "  ", "  ", "      "
_NARROWEST_COLUMN = 4
_NARROWEST_SENTENCE = 12
# Without a terminal nothing is cut, but one long cell does not widen every other row.
_WIDEST_PADDING = 60


def render(document: Document, screen: Screen) -> str:
    blocks = [_wrap(document.headline, screen.width)] if document.headline else []
    blocks += (_section(section, screen) for section in sections(document))
    blocks.append([line for text in closing_lines(document) for line in _closing(text, screen)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _closing(text: str, screen: Screen) -> list[str]:
    # An indented line is a command or quoted output, and is left whole for pasting.
    return [text] if text[:1] in " " else [part for line in text.split("\n") for part in _wrap(line, screen.width)]


def _section(section: Section, screen: Screen) -> list[str]:
    widths = _column_widths(section, screen.width)
    lines = [_styled(section.title, screen, bold=True)]
    lines += (_styled(line, screen, dim=True) for line in _lines(section.header, widths, Screen(screen.width), ""))
    room = screen.width and screen.width - len(_DETAIL_MARGIN)
    for row in section.rows:
        lines += _lines(row.cells, widths, screen, section.tone)
        if row.detail:
            lines += (_DETAIL_MARGIN + line for line in _wrap(row.detail, room))
    return lines


def _column_widths(section: Section, room: int | None) -> list[int]:
    columns = zip(section.header, *(row.cells for row in section.rows), strict=True)
    widths = [min(max(map(_width, column)), room or _WIDEST_PADDING) for column in columns]
    if room:
        room -= len(_MARGIN) + len(_GAP) * (len(widths) - 1)
        # Sentences give way before a name has to break.
        spare = widths[-1] - _NARROWEST_SENTENCE
        widths[-1] -= max(0, min(spare, sum(widths) - room)) if section.header[-1] == "criterion" else 0
        while sum(widths) > room and max(widths) > _NARROWEST_COLUMN:
            widths[widths.index(max(widths))] -= 1
    return widths


def _lines(cells: list[str], widths: list[int], screen: Screen, tone: str) -> list[str]:
    wrapped = [_wrap(cell, screen.width and width) for cell, width in zip(cells, widths, strict=True)]
    lines = []
    for number in range(max(map(len, wrapped))):
        parts = []
        for column, (pieces, width) in enumerate(zip(wrapped, widths, strict=True)):
            text = pieces[number] if number < len(pieces) else ""
            padding = " " * (width - _width(text))
            if screen.colour and (colour := _COLOURS.get(tone if tone and not column else TONE_OF.get(text, ""))):
                text = click.style(text, fg=colour)
            parts.append(text + padding)
        lines.append((_MARGIN + _GAP.join(parts)).rstrip())
    return lines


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
