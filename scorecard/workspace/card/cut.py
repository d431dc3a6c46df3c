"""Cuts criteria out of a card, each with its own comments and no other byte."""

import re
from collections.abc import Collection

from scorecard.model.errors import Fault
from scorecard.text.yaml import splice
from scorecard.text.yaml.nodes import Node, Sequence
from scorecard.text.yaml.parsing import parse_source
from scorecard.text.yaml.source import line_feed
from scorecard.text.yaml.splice import Edit, line_start
from scorecard.workspace.card.load import criteria_list, read_card
from scorecard.workspace.card.model import Card
from scorecard.workspace.card.write import confirm

_REST_OF_LINE = re.compile(r" *,? *(?:#[^\r\n]*)?(?:\r\n?|\n)")


def without_criteria(content: bytes, judged: Card, ids: Collection[str]) -> bytes:
    source = parse_source(content, judged.name)
    card, listed = read_card(source, judged.path), criteria_list(source)
    if any(card.criteria.get(name, judged.criteria[name]).command != judged.criteria[name].command for name in ids):
        raise Fault(f"{card.name} was edited just now and is left as it is. Run `scorecard prune` again.")
    if not isinstance(listed, Sequence):
        return content
    to_cut = [name in ids for name in card.criteria]
    positions = [position for position, is_cut in enumerate(to_cut) if is_cut]
    if listed.flow:
        edits = [_flow_item(source.text, listed.items, position, to_cut) for position in positions]
    else:
        edits = [_block_item(source.text, listed.items[position]) for position in positions]
    written = source.encode(splice.apply(source.text, edits))
    confirm(written, card, {name: criterion for name, criterion in card.criteria.items() if name not in ids})
    return written


def _flow_item(text: str, items: list[Node], position: int, to_cut: list[bool]) -> Edit:
    """Cut an item of a `[…]` list: its own lines, or else it and the comma after it (at the end, the one before)."""
    item, start = items[position], line_start(text, items[position].start)
    rest = _REST_OF_LINE.match(text, item.end)
    if rest and not text[start : item.start].strip():
        has_its_comma = "," in rest[0].partition("#")[0]
        if has_its_comma or "#" in text[items[0].start : rest.end()]:
            return Edit(_with_comments_above(text, start, item.start - start), rest.end(), "")
    if all(to_cut[position:]):
        return Edit(items[position - 1].end, item.end, "")
    return Edit(item.start, items[position + 1].start, "")


def _block_item(text: str, item: Node) -> Edit:
    dash, end = splice.dash_of(text, item), splice.end_with_comments(text, item)
    next_line = text.find(line_feed(text), end) + 1 or len(text)
    return Edit(_with_comments_above(text, dash.start(), len(dash[1])), next_line, "")


def _with_comments_above(text: str, start: int, depth: int) -> int:
    """Where an item starts with its comments: those directly above and in line, bar a criterion commented out."""
    own = re.compile(rf" {{{depth}}}#(?! ?(?:- +|  +)\w+:)")
    while start and own.match(text, above := line_start(text, start - 1)):
        start = above
    return start
