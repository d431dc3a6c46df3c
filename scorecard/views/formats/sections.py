"""The parts of a page that people read, and the text in them."""

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.texts import mask

_INVISIBLE = lazy_regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
# A name or a quote stays as it was written, also where it looks like a time.
USERS_COLUMNS = ("agent", "id", "subject", "criterion", "claimed", "report", "quote")


class Row(Struct, frozen=True, gc=False):
    cells: list[str]
    detail: str = ""
    # A file and a line. A terminal leaves it whole, so that it can be clicked or pasted.
    place: str = ""
    # What to do about it. It may hold a command, so a terminal leaves it whole too.
    next_step: str = ""
    # The remarks that it stands for, where there are several. Only a page has room for them.
    members: tuple[str, ...] = ()


class Section(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[Row]
    tone: str = ""


def as_text(text: str) -> str:
    """Masked, with control characters spelt out so that they stay text."""
    text = mask(text)
    return text if text.isprintable() else _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    text = as_text(text)
    return text if text.isprintable() else " ".join(text.split())


def row_of(cells: list[str], detail: str = "", place: str = "") -> Row:
    return Row([one_line(cell) for cell in cells], detail and one_line(detail), place and one_line(place))
