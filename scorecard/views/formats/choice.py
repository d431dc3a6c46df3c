"""Renders the document in the format of a given name, whose module is loaded only then."""

from collections.abc import Iterable
from importlib import import_module

from msgspec import Struct

from scorecard.model.document import Document

FORMATS = ("table", "json", "markdown", "junit", "prometheus", "html")


class Screen(Struct, frozen=True):
    """Where a table goes. A pipe has no width and no colour."""

    width: int | None = None
    colour: bool = False


def render(document: Document, name: str, screen: Screen) -> str | bytes:
    rendered: str | bytes = import_module(f"{__package__}.{name}").render(document, screen)
    return rendered


def render_in_pieces(document: Document, name: str, screen: Screen) -> Iterable[str | bytes]:
    """For a caller that need not hold all of it. Some formats come in one piece."""
    in_pieces = getattr(import_module(f"{__package__}.{name}"), "render_in_pieces", None)
    return in_pieces(document, screen) if in_pieces else [render(document, name, screen)]
