"""The steps of a text for PowerShell."""

import re

from tree_sitter import Node

from scorecard.text.shell.grammars import outermost, parse, walk, with_unknowns
from scorecard.text.shell.guessing import guess
from scorecard.text.shell.steps import Enter, Leave, Step, Values
from scorecard.text.shell.words import UNKNOWN, calls_in

# PowerShell takes typographic quotes for plain ones.
_PLAIN_QUOTES = str.maketrans("‘’‚‛“”„", "''''\"\"\"")
_ESCAPES_OF_SH = str.maketrans("\\`", "/\\")
_SCOPED_VARIABLE = re.compile(r"\$\w+:\w+")
# The grammar refuses `./a.ps1` as a command, `--key=value`, `--` and `python -`, so it is shown letters in their place.
_REFUSED_IN_A_WORD = re.compile(r"(?<![\w.])\.\.?/|(?<= )(?:--[\w-]+=|--(?= )|-(?= *(?:[\r\n|;)]|$)))")
_COMMENT_BLOCK = re.compile(r"<#.*?(?:#>|\Z)", re.DOTALL)
_BEFORE_A_COMMAND = re.compile(r"\$[\w:]+[ \t]*\+?=|(?<![\w$])\{|(?<!\w)\}|\breturn\b")
_INSIDE_A_COMMAND = frozenset(
    {"sub_expression", "parenthesized_expression", "array_expression", "script_block_expression"}
    | {"hash_literal_expression", "expandable_here_string_literal", "verbatim_here_string_characters"}
)
# These only put commands one after another.
_SEQUENCES = frozenset({"program", "statement_list", "pipeline", "pipeline_chain", "sub_expression"})
_INERT = frozenset({"comment", "empty_statement", "pipeline_chain_tail", "redirections"})


def powershell_steps(text: str) -> list[Step]:
    text = text.translate(_PLAIN_QUOTES)
    root = parse(_REFUSED_IN_A_WORD.sub(lambda refused: "x" * len(refused[0]), text), "powershell")
    steps = walk(root, lambda node: _parts_of(node, text))
    if not root.has_error:
        return steps
    commands = _BEFORE_A_COMMAND.sub(";", _COMMENT_BLOCK.sub("", text))
    return [*guess(_as_for_sh(commands)), *steps]


def _parts_of(node: Node, text: str) -> list[Node | Step]:
    if node.type in _INERT:
        return []
    if node.type in _SEQUENCES:
        return [*node.named_children]
    if node.type in ("command", "flow_control_statement") and not text.startswith("return", node.start_byte):
        return _command(node, text)
    if _innermost(node).type == "string_literal":
        return _string(node, text)
    parts: list[Node | Step] = [Enter("expression")]
    for inner in outermost(node.named_children, ("command", "string_literal")):
        if inner.type == "command":
            parts.append(inner)
        else:
            nested, flat = _flattened(inner, text)
            parts += [*nested, Values([word for call in calls_in(flat) for word in call.words])]
    return [*parts, Leave()]


def _command(node: Node, text: str) -> list[Node | Step]:
    nested, flat = _flattened(node, text)
    return [*nested, *calls_in(flat)]


def _string(node: Node, text: str) -> list[Node | Step]:
    """A string by itself is printed. Any but a result is more likely handed on, as in `'a.py' | % { python $_ }`."""
    nested, flat = _flattened(node, text)
    calls = calls_in(flat)
    if flat[1:].startswith("RESULT"):
        return [*nested, *calls]
    return [*nested, Values([word for call in calls for word in call.words])]


def _flattened(node: Node, text: str) -> tuple[list[Node], str]:
    """What is nested in a node, and its text without that."""
    nested = list(outermost([node], _INSIDE_A_COMMAND))
    return nested, _as_for_sh(with_unknowns(text, node.start_byte, node.end_byte, nested))


def _innermost(node: Node) -> Node:
    """The grammar wraps a value in one node for each level of precedence."""
    while node.child_count == 1 and node.type != "string_literal":
        node = node.children[0]
    return node


def _as_for_sh(text: str) -> str:
    """With these changes, the words of a command are quoted as in sh."""
    return _SCOPED_VARIABLE.sub(UNKNOWN, text).replace("`\r\n", "`\n").translate(_ESCAPES_OF_SH)
