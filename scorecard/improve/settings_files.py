"""Reads and changes one number in a YAML, JSON or TOML file, and no other byte."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from scorecard.errors import InvalidFile, Problem
from scorecard.files import read_input
from scorecard.yamltext import nodes, splice
from scorecard.yamltext.source import parse_source


class Setting(Struct, frozen=True):
    text: str
    # The whole file with another number there. None where the value is no single one of its own.
    changed_to: Callable[[str], bytes] | None


def find_setting(path: Path, name: str, key: str) -> Setting | None:
    """`key` has dots between its levels."""
    if not path.is_file():
        return None
    content = read_input(path, name)
    return _in_toml(content, name, key) if path.suffix.lower() == ".toml" else _in_yaml(content, name, key)


def _descend(node: Any, key: str, children: Callable[[Any], Mapping[str, Any]]) -> list[tuple[Any, str, Any]]:
    """Each step down as its parent, its name and its child. A name may itself hold a dot."""
    for name, child in children(node).items():
        if key == name:
            return [(node, name, child)]
        if key.startswith(f"{name}.") and (deeper := _descend(child, key[len(name) + 1 :], children)):
            return [(node, name, child), *deeper]
    return []


def _in_yaml(content: bytes, name: str, key: str) -> Setting | None:
    """JSON is YAML too."""

    def children(node: nodes.Node) -> dict[str, nodes.Node]:
        target = nodes.resolve(node)
        if isinstance(target, nodes.Mapping):
            return {each.text: value for each, value in reversed(target.own + target.merged)}
        return {str(n): item for n, item in enumerate(target.items)} if isinstance(target, nodes.Sequence) else {}

    source = parse_source(content, name, strict=False)
    if not source.root or not (steps := _descend(source.root, key, children)):
        return None
    value = steps[-1][2]
    scalar = nodes.resolve(value)
    is_shared = any(
        isinstance(child, nodes.Alias) or any(child is each for _, each in getattr(parent, "merged", ()))
        for parent, _, child in steps
    )
    if not isinstance(scalar, nodes.Scalar) or is_shared:
        return Setting(getattr(scalar, "text", ""), None)
    return Setting(
        scalar.text,
        lambda number: source.encode(splice.apply(source.text, [splice.replace_value(source, scalar, number, False)])),
    )


def _in_toml(content: bytes, name: str, key: str) -> Setting | None:
    import tomlkit

    def children(node: object) -> Mapping[str, Any]:
        if isinstance(node, Mapping):
            return node
        return (
            {str(n): item for n, item in enumerate(node)}
            if isinstance(node, Sequence) and not isinstance(node, str)
            else {}
        )

    def changed_to(number: str) -> bytes:
        document = tomlkit.parse(text)
        parent, last, old = _descend(document, key, children)[-1]
        parent[last if isinstance(parent, Mapping) else int(last)] = tomlkit.value(
            number + ".0" * (isinstance(old, float) and "." not in number)
        )
        return bom + tomlkit.dumps(document).encode()

    try:
        text = content.decode("utf-8-sig")
        steps = _descend(tomlkit.parse(text), key, children)
    except ValueError as error:
        raise InvalidFile([Problem(name, getattr(error, "line", 1), f"is not valid TOML ({error}); mend it")]) from None
    bom = content.removesuffix(text.encode())
    if not steps:
        return None
    value = steps[-1][2]
    return Setting(str(value), changed_to if isinstance(value, int | float) and not isinstance(value, bool) else None)
