"""Learns the secrets of a file with mistakes, which messages quote and which is never loaded."""

import re
from collections.abc import Iterator

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.learning import learn_settings, learn_text
from scorecard.text.yaml.nodes import Mapping, Node, Scalar, Sequence, resolve

_INDICATOR = lazy_regex(r"(?<=: )[*&!]")
_ENTRY = lazy_regex(r"^[ \t-]*+([\w-]++)[ \t]*+[:：=][ \t]*+(\S.*+)", re.MULTILINE)


def learn_from_lines(text: str) -> None:
    """Learn the secrets of text that does not parse. The whole rest of a line may have been meant as the value."""
    # YAML takes a password that starts with one of these for an alias, an anchor or a tag, and quotes the rest.
    learn_text(_INDICATOR.sub("", text))
    for name, rest in _ENTRY.findall(text):
        value = rest.partition(" #")[0].strip()
        learn_settings([(name, value.strip("\"'"))])


def learn_from_tree(root: Node | None) -> None:
    learn_settings(_settings(root))


def _settings(node: Node | None) -> Iterator[tuple[str, str]]:
    # An alias is not followed into a collection, whose entries are met where it is defined.
    if isinstance(node, Sequence):
        for item in node.items:
            yield from _settings(item)
    elif isinstance(node, Mapping):
        for key, value in node.own:
            if isinstance(scalar := resolve(value), Scalar):
                yield key.text, scalar.text
            else:
                yield from _settings(value)
