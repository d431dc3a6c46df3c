"""A parsed YAML file, with all that it takes to give back the same bytes."""

from msgspec import Struct

from scorecard.model.errors import Problem
from scorecard.text.yaml.nodes import Node


class Source(Struct, frozen=True):
    name: str
    text: str
    root: Node | None
    encoding: str
    bom: str
    # What is wrong with the file as YAML. With any, the tree only serves to find further problems.
    problems: list[Problem]

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else line_feed(self.text)

    def encode(self, text: str) -> bytes:
        return (self.bom + text).encode(self.encoding)


def line_feed(text: str) -> str:
    """The character that ends a line. Old Mac files have only a carriage return."""
    return "\n" if "\n" in text or "\r" not in text else "\r"
