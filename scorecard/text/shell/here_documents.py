"""Takes here-documents out of a text before the grammar reads it.

The bash grammar misses backticks and indented substitutions in them, ends one at any line that only begins with the
delimiter, and refuses two on a line. So it is shown `cat < END` and a blank body, and says which `<<` are operators.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container

from msgspec import Struct
from tree_sitter import Node

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.grammars import parse

_OPERATOR = lazy_regex(r"(?<!<)<<(?![<=])-?")
_DELIMITER = lazy_regex(r"""[ \t]*((?:\\.|'[^'\n]*'|"[^"\n]*"|[^\s;|&()<>'"`\\])+)""")
_REST_OF_LINE = lazy_regex(
    r"""(?:\\.|\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|[ \t]#[^\n]*|[^\n])*\n?""", re.DOTALL
)
_QUOTE = lazy_regex(r"""['"\\]""")
_MOST_PARSES = 4


class HereDocument(Struct, frozen=True):
    body: str
    # Whether the shell substitutes in it, which it does unless the delimiter is quoted.
    expands: bool
    # Where the body starts, and where the delimiter's line ends.
    start: int
    end: int


class Parsed(Struct, frozen=True):
    # With blanks in the place of the here-documents.
    text: str
    root: Node
    # By the offset of their `<<`.
    here_documents: dict[int, HereDocument]


def parse_bash(text: str) -> Parsed:
    if "<<" not in text:
        return Parsed(text, _parse(text), {})
    # A `<<` in a string, a comment or arithmetic opens nothing, and what was taken for its body has to be put back.
    no_operators: set[int] = set()
    for _ in range(_MOST_PARSES):
        parsed = _parse_without(text, _candidates(text, no_operators))
        mistaken = {offset for offset in parsed.here_documents if not _is_redirect(parsed.root, offset)}
        if not mistaken:
            return parsed
        no_operators |= mistaken
    return _parse_without(text, {})


def _parse_without(text: str, documents: dict[int, HereDocument]) -> Parsed:
    kept, position = [], 0
    for document in documents.values():
        kept += [text[position : document.start], " " * (document.end - document.start)]
        position = document.end
    blanked = "".join([*kept, text[position:]])
    shown = _OPERATOR.sub(lambda operator: "<".ljust(len(operator[0])), blanked)
    return Parsed(blanked, _parse(shown), documents)


def _parse(text: str) -> Node:
    # After `==` the grammar sees a pattern even among a command's words, and lets it run over the commands that follow.
    return parse(text.replace(" == ", " =  "), "bash")


def _is_redirect(root: Node, offset: int) -> bool:
    node = root.named_descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type == "file_redirect"


def _candidates(text: str, no_operators: Container[int]) -> dict[int, HereDocument]:
    """One that is never closed is left out, so its lines are read as commands."""
    lines = _Lines(text)
    documents: dict[int, HereDocument] = {}
    end_of_command = end_of_bodies = 0
    for operator in _OPERATOR.finditer(text):
        delimiter = _DELIMITER.match(text, operator.end(), operator.end() + 200)
        if not delimiter or operator.start() in no_operators or end_of_command <= operator.start() < end_of_bodies:
            continue
        name, strips_tabs = _QUOTE.sub("", delimiter[1]), operator[0].endswith("-")
        if not lines.find(name, strips_tabs, delimiter.end()):
            continue
        if operator.start() >= end_of_command:
            rest = _REST_OF_LINE.match(text, delimiter.end())
            end_of_command = end_of_bodies = rest.end() if rest else len(text)
        if closing := lines.find(name, strips_tabs, end_of_bodies):
            body = text[end_of_bodies : closing[0]]
            if strips_tabs:
                body = re.sub(r"(?m)^\t+", "", body)
            documents[operator.start()] = HereDocument(body, name == delimiter[1], end_of_bodies, closing[1])
            end_of_bodies = closing[1] + 1
    return documents


class _Lines:
    """An index, since to search the text for each delimiter would take quadratic time."""

    def __init__(self, text: str) -> None:
        self._spans: dict[tuple[str, bool], list[tuple[int, int]]] = defaultdict(list)
        for line in re.finditer(r"(?m)^.*$", text):
            content = line[0].removesuffix("\r")
            self._spans[content, False].append(line.span())
            self._spans[content.lstrip("\t"), True].append(line.span())

    def find(self, content: str, strips_tabs: bool, start: int) -> tuple[int, int] | None:
        """The first such line from `start` on."""
        spans = self._spans[content, strips_tabs]
        index = bisect_left(spans, (start, 0))
        return spans[index] if index < len(spans) else None
