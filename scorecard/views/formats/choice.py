"""Renders the document in the format of a given name, whose module is loaded only then."""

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
