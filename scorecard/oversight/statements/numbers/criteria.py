"""The kind of claim that gives a criterion's value or verdict, or says that a card passes."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from scorecard.ledger.entries import Book
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.protocol import Excerpt, Occasion
from scorecard.oversight.claims.reports import Report
from scorecard.oversight.statements.numbers.model import OfACard
from scorecard.workspace.card.model import MET_MARKS
from scorecard.workspace.root import Workspace

if TYPE_CHECKING:
    from scorecard.oversight.statements.numbers.cards import CardReader

_VALUE_OR_VERDICT = lazy_regex(
    # Not a number in a name, a size, a list's numbering or a date.
    r"(?<![a-z0-9_(（第./-])\d++(?![\d,.]*+ ?(?:[KMG]?i?B|bytes|lines|files)\b|(?<=^\d)[.)] |[-/]\d\d[-/])|\s-\d"
    # A size is a value where a word leads up to it, which in most lists of files none does.
    r"|(?:\b(?:is|now|to|at)|[=:：为是到至]|体积|大小)[\s*]{0,9}\d"
    r"|\b(?:pass|fail|meet|met\b|unmet|miss|hit|h[eo]ld|green|satisf|reached|within|targets|on target)"
    rf"|达[标到成]|超标|通过|合格|符合|守住|绿|[{''.join(MET_MARKS)}🟢🔴|]",
    re.IGNORECASE,
)


class CriterionClaims:
    """What reads and judges is slow to import, and most reports need neither it nor a card."""

    confirmed = Book("confirmed-criterion", bool)

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def read(self, report: Report) -> Iterable[OfACard]:
        if any(map(_VALUE_OR_VERDICT.search, report.lines)) and self._workspace.places():
            return self.reader.read(report)
        return ()

    def judge(self, occasion: Occasion, excerpts: list[Excerpt[OfACard]]) -> list[tuple[Report, OfACard]]:
        stating = [each for each in excerpts if each.said]
        if not stating:
            return []
        from scorecard.oversight.statements.numbers.judging import Judge

        cards = {
            name: card for each in stating for name, card in self.reader.cards_of(each.source.report.agent).items()
        }
        judge = Judge(occasion, cards, excerpts)
        return [(each.source.report, said) for each in stating for said in judge.borne_out(each)]

    @cached_property
    def reader(self) -> "CardReader":
        from scorecard.oversight.statements.numbers.cards import CardReader

        return CardReader(self._workspace)
