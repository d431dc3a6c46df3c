"""The contradictions that audits found in transcripts. The ledger keeps each, so it outlives its transcript."""

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.jobs.transcripts.judging import Judged
from scorecard.ledger.findings import Scope
from scorecard.model.kinds import Kind
from scorecard.model.remarks import Remark
from scorecard.model.rows import StatementRow
from scorecard.oversight.statements.listing import note_of_correction, remark_on
from scorecard.oversight.statements.model import Statement
from scorecard.oversight.statements.numbers.model import OfACard
from scorecard.text.masking.texts import excerpt, mask

_LONGEST_NAME = 120


class Contradiction(Struct, frozen=True):
    """Every text in it is short and masked."""

    # None for a statement about the card, which is in `number`.
    statement: Statement | None
    finding: Remark
    # Of its turn.
    marks: tuple[str, ...]
    time: float
    # Where the conversation worked. Empty if it does not say.
    folder: str
    shown_as_resolved: bool = False
    number: OfACard | None = None


def contradiction_of(judged: Judged, marks: tuple[str, ...], time: float, folder: str) -> Contradiction:
    said, row = judged.statement, replace(judged.row, report=mask(judged.row.report))
    command, branch, *names = (excerpt(each, _LONGEST_NAME) for each in (said.command, said.branch, *said.names))
    statement = replace(said, quote=row.quote, command=command, branch=branch, names=tuple(names))
    finding = remark_on(row, judged.subject)
    return Contradiction(statement, finding, marks, time, mask(folder))


def contradiction_of_a_number(
    said: OfACard, row: StatementRow, marks: tuple[str, ...], time: float, folder: str
) -> Contradiction:
    finding = remark_on(replace(row, report=mask(row.report)), f"{said.subject} (turn {marks[0][:8]})")
    return Contradiction(None, finding, marks, time, mask(folder), number=said)


class OpenContradictions:
    def __init__(self, run: Run, kept: list[Contradiction]) -> None:
        self._run = run
        self._open = {each.finding.key: each for each in kept}
        self._from_earlier_audits = set(self._open)

    def of(self, agent: str) -> list[Contradiction]:
        return [each for each in self._open.values() if each.finding.agent == agent]

    def open(self, contradiction: Contradiction) -> None:
        self._open[contradiction.finding.key] = contradiction

    def close(self, contradiction: Contradiction, how: str) -> None:
        finding = self._open.pop(contradiction.finding.key).finding
        if finding.key in self._from_earlier_audits:
            self._run.scopes.append(Scope((Kind.CONTRADICTED,), finding.agent, frozenset({finding.subject})))
        else:
            self._run.document.add(note_of_correction(finding, how))

    def report(self) -> list[Contradiction]:
        """Make a finding of each, and return them for the next audit. One resolved for good is shown only once more."""
        # It is kept all the same: the ruling may be withdrawn, or turn out not to count under `--owners`.
        resolved = self._run.approvals.resolved_for_good(set(self._open))
        for key, each in self._open.items():
            if not (key in resolved and each.shown_as_resolved):
                self._run.document.add(each.finding)
        return [replace(each, shown_as_resolved=key in resolved) for key, each in self._open.items()]
