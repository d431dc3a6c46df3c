"""Reads a report as its agent wrote it. The document's structure counts as much as its verbs."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec.structs import replace

from scorecard.oversight.claims.reading.blocks import BlockReader, with_marked_heading
from scorecard.oversight.claims.reading.exact import read_exact
from scorecard.oversight.claims.reading.mention import WINDOW
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.oversight.claims.reading.vocabulary import pattern

_ENDS_OF_BLOCKS = {
    "paragraph_close",
    "heading_close",
    "tr_close",
    "list_item_close",
    "blockquote_close",
    "fence",
    "code_block",
    "hr",
}


@cache
def _parser() -> MarkdownIt:
    # Only the blocks are wanted: inline parsing would eat the backslashes and underscores of paths.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "html_block", "reference"])


class _ReadAsTheyCome(list[Token]):
    """Takes the parser's tokens, and reads and drops each finished block. All at once take 100 times the text."""

    def __init__(self, claims: list[Claim]) -> None:
        self._claims, self._reader = claims, BlockReader()

    def append(self, token: Token) -> None:
        # The parser fills a token in after adding it, so a block is finished only when the next token comes.
        if self and self[-1].type in _ENDS_OF_BLOCKS:
            self.read()
        super().append(token)

    def read(self) -> None:
        self._claims += self._reader.read(self)
        self.clear()


def read_claims(lines: list[str]) -> list[Claim]:
    claims, rest = [], []
    for number, line in enumerate(lines, 1):
        exact = read_exact(line, number)
        claims += exact
        rest.append("" if exact else with_marked_heading(line))
    tokens = _ReadAsTheyCome(claims)
    # CommonMark replaces NUL, which the block parser leaves to its caller.
    _parser().block.parse("\n".join(rest).replace("\0", "\ufffd"), _parser(), {}, tokens)
    tokens.read()
    claims = _without_proposals(claims, lines)
    return sorted((claim for claim in claims if claim.path.strip("/")), key=lambda claim: claim.line)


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
