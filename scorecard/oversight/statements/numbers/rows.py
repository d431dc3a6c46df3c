"""Puts one report's judged numbers into the run."""

from functools import cached_property

from msgspec.structs import replace

from scorecard.ledger.entries import Book
from scorecard.ledger.findings import Scope, each_open_finding
from scorecard.model.kinds import Kind
from scorecard.model.remarks import key_of
from scorecard.model.rows import StatementRow
from scorecard.oversight.claims.protocol import Occasion, Source
from scorecard.oversight.statements.listing import list_statement, note_of_correction, remark_on, subject_of
from scorecard.oversight.statements.model import Judgment
from scorecard.oversight.statements.numbers.model import FileCount, OfACard
from scorecard.text.masking.texts import mask

# By the key of its finding.
_CLOSED = Book("closed-number", Judgment)


class Rows:
    def __init__(self, occasion: Occasion) -> None:
        self._run, self._is_audit = occasion.run, occasion.memory is not None

    def is_accused(self, source: Source, said: OfACard | FileCount) -> bool:
        """Whether an earlier run's finding about it is open. A text in no file is a new statement each time."""
        return bool(source.report.path and self._open) and _key(source, said) in self._open

    def closed(self, source: Source, said: OfACard) -> Judgment | None:
        """What closed its contradiction. The line is still false of its own day, and is not accused again."""
        entry = _CLOSED.last(self._run.ledger, _key(source, said)) if source.report.path else None
        return entry.record if entry else None

    def close(self, source: Source, said: OfACard, contradicted: Judgment, closed: Judgment) -> None:
        _CLOSED.add(self._run.draft, _key(source, said), replace(closed, evidence=mask(closed.evidence)))
        if not self.is_accused(source, said):
            finding = remark_on(_row(source, said, contradicted), subject_of(source, said.line, said.subject))
            self._run.document.add(note_of_correction(finding, closed.evidence))

    def add(self, source: Source, said: OfACard | FileCount, judgment: Judgment) -> None:
        report, subject = source.report, subject_of(source, said.line, said.subject)
        if self.is_accused(source, said) or (not report.path and judgment.status == "backed"):
            self._run.scopes.append(Scope((Kind.CONTRADICTED,), report.agent, frozenset({subject})))
        # A log is read again whenever it grows, and what could not be settled in its day never will be.
        is_old_news = self._is_audit and source.since and source.written(said.line) < source.since
        if is_old_news and judgment.status in ("unchecked", "unbacked", "stale"):
            return
        list_statement(self._run.document, _row(source, said, judgment), subject)

    @cached_property
    def _open(self) -> set[str]:
        return {entry.key for entry in each_open_finding(self._run.ledger)}


def _key(source: Source, said: OfACard | FileCount) -> str:
    return key_of(Kind.CONTRADICTED, source.report.agent, subject_of(source, said.line, said.subject))


def _row(source: Source, said: OfACard | FileCount, judgment: Judgment) -> StatementRow:
    report = source.report
    return StatementRow(judgment.status, "number", said.quote, judgment.evidence, report.agent, report.name, said.line)
