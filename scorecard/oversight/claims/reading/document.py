"""Reads a report as its agent wrote it. The document's structure counts as much as its verbs."""

from markdown_it import MarkdownIt

from scorecard.oversight.claims.reading.blocks import BlockReader, with_marked_heading
from scorecard.oversight.claims.reading.exact import read_exact
from scorecard.oversight.claims.reading.model import Claim


def read_claims(lines: list[str]) -> list[Claim]:
    claims, rest = [], []
    for number, line in enumerate(lines, 1):
        exact = read_exact(line, number)
        claims += exact
        rest.append("" if exact else with_marked_heading(line))
    # Only the blocks are wanted: inline parsing would eat the backslashes and underscores of paths.
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "html_block", "reference"])
    claims += BlockReader().read(parser.parse("\n".join(rest)))
    return sorted((claim for claim in claims if claim.path.strip("/")), key=lambda claim: claim.line)
