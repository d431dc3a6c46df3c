"""The only place that calls tree-sitter."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Literal

from tree_sitter import Language, Node, Parser, Point

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.steps import Step
from scorecard.text.shell.words import stand_in

Grammar = Literal["bash", "powershell"]

_UNUSUAL = lazy_regex(r"[^\t\n -~]")
_CHUNK, _MOST_PASSES = 512, 32
_REFUSED = b")"


def parse(text: str, grammar: Grammar) -> Node:
    """The tree of a text. Its offsets are those of the string, and a node's words must be taken from there.

    The grammar is shown one ASCII byte for each character, so neither Chinese nor a stray byte can shift or stop it.
    """
    shown = _UNUSUAL.sub("_", text.replace("\r", " ")).encode() + b"\n"
    # A parser holds state and is cheap to make, so threads share only the language.
    parser = Parser(_language(grammar))
    if len(shown) <= _CHUNK:
        return parser.parse(shown).root_node
    source = _RationedSource(shown)
    tree = parser.parse(source.read)
    return (parser.parse(_REFUSED) if source.is_used_up else tree).root_node


class _RationedSource:
    """On some texts the grammars read ahead to the end from every word. Such a text counts as refused.

    The limit is on reading and not on time, so that a ruler is the same on every machine.
    """

    def __init__(self, content: bytes) -> None:
        self._content, self._reads_left = content, _MOST_PASSES * (len(content) // _CHUNK + 1)

    @property
    def is_used_up(self) -> bool:
        return self._reads_left < 0

    def read(self, offset: int, _: Point) -> bytes:
        self._reads_left -= 1
        return b"" if self.is_used_up else self._content[offset : offset + _CHUNK]


@cache
def _language(grammar: Grammar) -> Language:
    return Language(import_module(f"tree_sitter_{grammar}").language())


def walk(root: Node, parts_of: Callable[[Node], list[Node | Step]]) -> list[Step]:
    """Replaces each node by its parts until only steps are left. A tree may be deeper than Python's stack."""
    steps: list[Step] = []
    pending: list[Node | Step] = [root]
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            pending += reversed(parts_of(part))
        else:
            steps.append(part)
    return steps


def outermost(nodes: list[Node], types: Container[str]) -> Iterator[Node]:
    """The nodes of these types, among `nodes` or inside them, in the order of the text."""
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node.type in types:
            yield node
        elif node.child_count:
            pending += reversed(node.named_children)


def with_unknowns(text: str, start: int, end: int, nested: Iterable[Node]) -> str:
    """A stretch of the text, with a stand-in for each nested node."""
    kept = []
    for node in nested:
        node_start = node.start_byte
        # Inside a string, a node takes in the blanks before it.
        while node_start < node.end_byte and text[node_start : node_start + 1].isspace():
            node_start += 1
        kept += [text[start:node_start], stand_in(text[node_start : node.end_byte])]
        start = node.end_byte
    return "".join([*kept, text[start:end]])
