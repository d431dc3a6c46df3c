"""The steps of a text for sh or bash."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.grammars import outermost, walk, with_unknowns
from scorecard.text.shell.guessing import guess
from scorecard.text.shell.here_documents import parse_bash
from scorecard.text.shell.programs import KEYWORDS
from scorecard.text.shell.steps import Doubt, Enter, Leave, Nesting, Step, Values
from scorecard.text.shell.words import UNKNOWN, VARIABLE, calls_in, without_single_quoted

SIMPLE_COMMANDS = frozenset(
    {"command", "declaration_command", "unset_command", "test_command", "variable_assignment", "variable_assignments"}
)
REDIRECTS = frozenset({"file_redirect", "herestring_redirect"})
# A subshell is a part of the command in `time ( … )`.
INSIDE_A_COMMAND = frozenset(
    {"command_substitution", "process_substitution", "expansion", "arithmetic_expansion", "subshell"}
)
_NESTINGS: dict[str, Nesting] = {
    "subshell": "subshell",
    "command_substitution": "substitution",
    "process_substitution": "process",
    "case_statement": "case",
    "c_style_for_statement": "arithmetic",
}
_EXPANSION = lazy_regex(
    rf"\\(?P<escaped>[`$\\\n])|`(?P<backticks>(?:\\.|[^`\\])*)`?|(?P<opening>\$\()|{VARIABLE}", re.DOTALL
)
_ESCAPE_IN_BACKTICKS = lazy_regex(r"\\([`$\\])")
_JOINT = lazy_regex(r"(?:[ \t)]|\\\n)*+(&&|\|\||[|&])")
_MAY_NEST = lazy_regex(r"[$`(]")
_CLOSING = lazy_regex(r"\)")
# Both bound how often one character is parsed. Past them the text is guessed at.
_DEEPEST, _MOST_CLOSINGS = 8, 24


def bash_steps(text: str, depth: int = 0) -> list[Step]:
    return _Tree(text, depth).steps() if depth < _DEEPEST else guess(text)


class _Tree:
    def __init__(self, text: str, depth: int) -> None:
        parsed = parse_bash(text)
        self._text, self._root, self._depth = parsed.text, parsed.root, depth
        self._as_written = text
        self._unread = dict(parsed.here_documents)
        # By the id of the command that they follow.
        self._redirects: dict[int, list[Node]] = {}

    def steps(self) -> list[Step]:
        steps = walk(self._root, self._parts_of)
        if not self._root.has_error:
            return steps
        for offset in list(self._unread):
            steps += self._here_document(offset)[1]
        return [*guess(self._text), *steps]

    def _source(self, node: Node) -> str:
        """For reading anew, so with its here-documents."""
        return self._as_written[node.start_byte : node.end_byte].lstrip()

    def _parts_of(self, node: Node) -> list[Node | Step]:
        kind = node.type
        if kind in SIMPLE_COMMANDS or kind in REDIRECTS:
            return self._command([node, *self._redirects.pop(node.id, ())])
        if kind == "redirected_statement":
            return self._redirected(node)
        if kind == "for_statement":
            return self._loop(node)
        if kind == "pipeline":
            return [part for child in node.named_children for part in _stage_of_pipeline(child)]
        if kind in ("expansion", "arithmetic_expansion"):
            return self._inside_expansion(node)
        if kind == "command_substitution" and not self._text.startswith(")", node.end_byte - 1):
            # The grammar takes `a` `b` for one substitution, and reads no escaped backticks inside.
            return [*_expand(self._source(node), self._depth)[1]]
        if kind == "compound_statement" and self._text.startswith("((", node.start_byte):
            return [Enter("arithmetic"), *node.named_children, Leave()]
        if kind == "function_definition":
            return [Enter("function", self._source(node.named_children[0])), *node.named_children, Leave()]
        if kind in _NESTINGS:
            return [Enter(_NESTINGS[kind]), *node.named_children, Leave()]
        return [*node.named_children]

    def _command(self, nodes: list[Node]) -> list[Node | Step]:
        """What is nested in a command runs before it."""
        parts, text = self._flattened(nodes)
        calls = calls_in(text)
        if len(calls) > 1 and "=(" in text:
            calls = [replace(call, written=[]) for call in calls]  # in `files=("$A" b.py)`, "$A" runs nothing
        if any(call.words[0] in KEYWORDS for call in calls if call.words):
            parts.append(Doubt())  # the grammar took a keyword for a program, so it has lost its way
        if "<<" in text:
            for offset in operators_of_redirects(nodes, self._text):
                stdin, steps = self._here_document(offset)
                parts += steps
                if calls:
                    calls[-1] = replace(calls[-1], stdin=stdin)
        if calls and (joint := _JOINT.match(self._text, nodes[-1].end_byte)):
            calls[-1] = replace(calls[-1], then=joint[1])
        return [*parts, *calls]

    def _flattened(self, nodes: list[Node]) -> tuple[list[Node | Step], str]:
        """What is nested in these neighbours, and their text without it."""
        start, end = nodes[0].start_byte, nodes[-1].end_byte
        if not _MAY_NEST.search(self._text, start, end):
            return [], self._text[start:end]
        nested = list(outermost(nodes, INSIDE_A_COMMAND))
        text = with_unknowns(self._text, start, end, nested)
        parts: list[Node | Step] = [*nested]
        if "$'" in text:
            parts.append(Doubt())  # dash has no such quotes
        if ("$(" in text or "`" in text) and (missed := _expand(without_single_quoted(text), self._depth)[1]):
            # The grammar takes whatever follows `=~` for a pattern.
            parts += [Doubt(), *missed]
        return parts, text

    def _here_document(self, offset: int) -> tuple[str, list[Step]]:
        document = self._unread.pop(offset, None)
        if document is None:
            return "", [Doubt()]
        text, steps = _expand(document.body, self._depth) if document.expands else (document.body, [])
        return text, [Enter("here-document"), *steps, Leave()]

    def _redirected(self, node: Node) -> list[Node | Step]:
        """The grammar hangs a redirect, and any words after it, on the whole of `a | b` or `a && b`. They are b's."""
        body, *redirects = node.named_children
        if body.type in REDIRECTS:
            return self._command([body, *redirects])
        redirects += self._redirects.pop(node.id, ())
        last = body
        while last.type in ("list", "pipeline", "negated_command") and last.named_child_count:
            last = last.named_children[-1]
        if last.type in SIMPLE_COMMANDS or last.type == "redirected_statement":
            self._redirects[last.id] = redirects
            return [body]
        return [*self._command(redirects), body] if redirects else [body]

    def _loop(self, node: Node) -> list[Node | Step]:
        values, body = node.children_by_field_name("value"), node.children_by_field_name("body")
        parts, text = self._flattened(values) if values else ([], "")
        variable = "".join(map(self._source, node.children_by_field_name("variable")))
        return [*parts, Values([word for call in calls_in(text) for word in call.words], variable), *body]

    def _inside_expansion(self, node: Node) -> list[Node | Step]:
        """The grammar sees some substitutions in `${…}` and takes others for text, so all are looked for anew."""
        is_parameter = node.type == "expansion"
        inside = self._source(node)[2:] if is_parameter else self._source(node)[3:]
        if "(" not in inside and "`" not in inside:
            return []
        return [Enter("parameter" if is_parameter else "arithmetic"), *_expand(inside, self._depth)[1], Leave()]


def _stage_of_pipeline(node: Node) -> list[Node | Step]:
    # The grammar reads `cd a && b > c | d` as if `cd a` were in the pipeline, so only a closed construct counts.
    is_closed = node.type not in ("command", "list", "pipeline", "redirected_statement")
    return [Enter("pipeline"), node, Leave()] if is_closed else [node]


def operators_of_redirects(nodes: list[Node], text: str) -> list[int]:
    """The offset of each `<<` of one command."""
    redirects = (each for each in outermost(nodes, INSIDE_A_COMMAND | {"file_redirect"}) if each.type in REDIRECTS)
    signs = (child for redirect in redirects for child in redirect.children if child.type == "<")
    return [sign.start_byte for sign in signs if text.startswith("<<", sign.start_byte)]


class Expansion(Struct, frozen=True):
    """What the shell replaces in a text in which quotes are ordinary characters."""

    kind: Literal["escape", "variable", "backticks", "substitution", "arithmetic", "unclosed"]
    start: int
    end: int


def expansions_in(text: str, depth: int = 0) -> Iterator[Expansion]:
    position = 0
    while match := _EXPANSION.search(text, position):
        start, position = match.span()
        if not match["opening"]:
            kind: Literal["escape", "variable", "backticks"]
            kind = "escape" if match["escaped"] else "backticks" if match["backticks"] else "variable"
            yield Expansion(kind, start, position)
        elif depth < _DEEPEST and (end := _end_of_substitution(text, start)):
            is_arithmetic = text.startswith("$((", start) and text.endswith("))", 0, end)
            yield Expansion("arithmetic" if is_arithmetic else "substitution", start, position := end)
        else:
            yield Expansion("unclosed", start, position := len(text))


def _expand(text: str, depth: int) -> tuple[str, list[Step]]:
    """The value of a text in which quotes are ordinary characters, and the steps of its substitutions."""
    value: list[str] = []
    steps: list[Step] = []
    position = 0
    for expansion in expansions_in(text, depth):
        source = text[expansion.start : expansion.end]
        value.append(text[position : expansion.start])
        value.append(source[1:].replace("\n", "") if expansion.kind == "escape" else UNKNOWN)
        position = expansion.end
        if expansion.kind == "backticks":
            steps += _substitution(_ESCAPE_IN_BACKTICKS.sub(r"\1", source[1:].removesuffix("`")), depth)
        elif expansion.kind == "substitution":
            steps += _substitution(source[2:-1], depth)
        elif expansion.kind == "arithmetic":
            steps += _expand(source[2:-1], depth + 1)[1]
        elif expansion.kind == "unclosed":
            steps += guess(source)
    return "".join([*value, text[position:]]), steps


def _substitution(code: str, depth: int) -> list[Step]:
    return [Enter("substitution"), *bash_steps(code, depth + 1), Leave()]


def _end_of_substitution(text: str, start: int) -> int | None:
    """It ends at the first `)` with which the grammar accepts it."""
    for closing in islice(_CLOSING.finditer(text, start), _MOST_CLOSINGS):
        if not parse_bash(text[start : closing.end()]).root.has_error:
            return closing.end()
    return None
