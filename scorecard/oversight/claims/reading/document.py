"""Reads a report as its agent wrote it. The document's structure counts as much as its verbs."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from scorecard.oversight.claims.reading.blocks import BlockReader, with_marked_heading
from scorecard.oversight.claims.reading.exact import read_exact
from scorecard.oversight.claims.reading.mention import WINDOW
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.oversight.claims.reading.vocabulary import pattern


def read_claims(lines: list[str]) -> list[Claim]:
    claims, rest = [], []
    for number, line in enumerate(lines, 1):
        exact = read_exact(line, number)
        claims += exact
        rest.append("" if exact else with_marked_heading(line))
    # CommonMark replaces NUL, which the block parser leaves to its caller.
    text = "\n".join(rest).replace("\0", "\ufffd")
    # Any block but a paragraph needs a line that opens with something else than a letter.
    if all(line[0].isalpha() for line in text.split("\n") if line):
        claims += _read_paragraphs(text)
    else:
        # Slow to import, and a short message seldom needs it.
        from scorecard.oversight.claims.reading.markdown import read_markdown

        claims += read_markdown(text)
    claims = _without_proposals(claims, lines)
    return sorted((claim for claim in claims if claim.path.strip("/")), key=lambda claim: claim.line)


def _read_paragraphs(text: str) -> Iterator[Claim]:
    reader, number = BlockReader(), 1
    for is_filled, group in groupby(text.split("\n"), bool):
        lines = list(group)
        if is_filled:
            yield from reader.paragraph("\n".join(lines), number, opens_item=False)
        number += len(lines)


def _without_proposals(claims: list[Claim], lines: list[str]) -> list[Claim]:
    """A bare list or drawing is a proposal if the text ends by offering to make it: "Shall I set this up?"."""
    last = next((line for line in reversed(lines) if line.strip()), "")
    is_any_unsure = any(claim.certainty == Certainty.UNSURE for claim in claims)
    if not is_any_unsure or not pattern("offers").search(last[-WINDOW:].lower()):
        return claims
    return [
        replace(claim, certainty=Certainty.FAINT)
        if claim.certainty == Certainty.UNSURE and not claim.has_verb and not claim.size
        else claim
        for claim in claims
    ]
