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
    doomed = [name in ids for name in card.criteria]
    edits = [
        _flow_item(source.text, listed.items, position, doomed)
        if listed.flow
        else _block_item(source.text, listed.items[position])
        for position in range(len(doomed))
        if doomed[position]
    ]
    written = source.encode(splice.apply(source.text, edits))
    confirm(written, card, {name: criterion for name, criterion in card.criteria.items() if name not in ids})
    return written


def _flow_item(text: str, items: list[Node], position: int, doomed: list[bool]) -> Edit:
    """Its own lines if it has them; else with the comma after it or, at the end of the list, the one before."""
    item, start = items[position], line_start(text, items[position].start)
    rest = _REST_OF_LINE.match(text, item.end)
    if (
        rest
        and not text[start : item.start].strip()
        and ("," in rest[0].partition("#")[0] or "#" in text[items[0].start : rest.end()])
    ):
        return Edit(_with_comments_above(text, start, item.start - start), rest.end(), "")
    if all(doomed[position:]):
        return Edit(items[position - 1].end, item.end, "")
    return Edit(item.start, items[position + 1].start, "")


def _block_item(text: str, item: Node) -> Edit:
    dash, end = splice.dash_of(text, item), splice.end_with_comments(text, item)
    return Edit(
        _with_comments_above(text, dash.start(), len(dash[1])), text.find(line_feed(text), end) + 1 or len(text), ""
    )


def _with_comments_above(text: str, start: int, depth: int) -> int:
    """A comment is its own if it stands directly above it, in line with it, and is no criterion commented out."""
    own = re.compile(rf" {{{depth}}}#(?! ?(?:- +|  +)\w+:)")
    while start and own.match(text, above := line_start(text, start - 1)):
        start = above
    return start
