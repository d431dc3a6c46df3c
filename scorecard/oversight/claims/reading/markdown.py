"""Hands the blocks of a Markdown text to their reader."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from scorecard.oversight.claims.reading.blocks import BlockReader
from scorecard.oversight.claims.reading.model import Claim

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


def read_markdown(text: str) -> list[Claim]:
    claims: list[Claim] = []
    tokens = _ReadAsTheyCome(claims)
    _parser().block.parse(text, _parser(), {}, tokens)
    tokens.read()
    return claims
