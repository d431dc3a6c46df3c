"""Recognises a ruler that does nothing but print fixed text."""

import ast

from scorecard.text.shell.reading import Reading
from scorecard.workspace.rulers import ScriptFile

_INERT_CALLS = frozenset(
    {"print", "exit", "sys.exit", "SystemExit", "sys.stdout.write", "str", "int", "float", "round"}
)
_INERT_IMPORTS = frozenset({"sys", "__future__"})


def only_prints_a_literal(reading: Reading, scripts: list[ScriptFile]) -> bool:
    """In doubt, no: this is an accusation."""
    readings = [reading, *filter(None, (script.reading for script in scripts))]
    python = [script.text for script in scripts if script.language == "python"]
    called = {script.path.rpartition("/")[2] for each in readings for script in each.scripts}
    return (
        all(script.language for script in scripts)
        and called <= {script.name.rpartition("/")[2] for script in scripts}
        and not any(each.computes for each in readings)
        and all(map(_python_is_inert, python + [code for each in readings for code in each.python]))
    )


def _python_is_inert(code: str) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    callable_names = _INERT_CALLS | {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return all(_is_inert(node, callable_names) for node in nodes)


def _is_inert(node: ast.AST, callable_names: frozenset[str]) -> bool:
    if isinstance(node, ast.Call):
        formats_a_literal = isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Constant)
        return formats_a_literal or ast.unparse(node.func) in callable_names
    if isinstance(node, ast.Import):
        return all(alias.name in _INERT_IMPORTS for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__"
    if isinstance(node, ast.Attribute):
        return node.attr in ("exit", "stdout", "write", "format")
    return True
