"""Reads a report as its agent wrote it. The document's structure counts as much as its verbs."""

import re

from markdown_it import MarkdownIt

from scorecard.model.verdict import VERDICTS
from scorecard.oversight.claims.reading.blocks import BlockReader, with_marked_heading
from scorecard.oversight.claims.reading.clause import Clause
from scorecard.oversight.claims.reading.exact import read_exact
from scorecard.oversight.claims.reading.mention import WINDOW
from scorecard.oversight.claims.reading.model import Claim, Tally

_COUNT = re.compile(rf"(?<![A-Za-z_])({'|'.join(VERDICTS)})\**\s*[=＝:：]\s*([0-9]{{1,9}})(?![0-9%]|\.[0-9])")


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


def read_tallies(lines: list[str]) -> list[Tally]:
    tallies = []
    for number, line in enumerate(lines, 1):
        pairs = _COUNT.findall(line) if "PASS" in line and "FAIL" in line else []
        counts = {verdict: int(count) for verdict, count in pairs}
        if len(counts) == len(pairs) and {"PASS", "FAIL"} <= counts.keys():
            clause = Clause()
            clause.advance(line[: line.index(pairs[0][0])][-WINDOW:].lower())
            if not clause.cancelled:
                tallies.append(Tally(number, counts))
    return tallies
