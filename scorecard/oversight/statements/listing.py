"""Puts a judged statement into a run's document: its row, and the remark that its status calls for."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from scorecard.model.document import Document
from scorecard.model.fixes import without_fix
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.remarks import Remark, remark
from scorecard.model.rows import StatementRow

if TYPE_CHECKING:
    from scorecard.oversight.claims.protocol import Source

KIND_OF_STATUS = {"contradicted": Kind.CONTRADICTED, "stale": Kind.STALE, "unbacked": Kind.UNBACKED}


def remark_on(row: StatementRow, subject: str) -> Remark:
    """For a statement that is contradicted, stale or unbacked."""
    place = Place(row.report, row.line)
    return remark(
        KIND_OF_STATUS[row.status], row.agent, subject, f'{place} says "{row.quote}", but {row.evidence}', place
    )


def note_of_correction(finding: Remark, how: str) -> Remark:
    """For a contradiction that ended before it was ever recorded. `how` completes "until …"."""
    message = f"`{finding.kind}`, until {how}: {without_fix(finding)}"
    return remark(Kind.CORRECTED, finding.agent, finding.subject, message, finding.place)


def subject_of(source: "Source", line: int, words: str) -> str:
    """It names the report's version: to resolve one day's statement does not excuse the same words on a later day."""
    version = source.origins[line - 1].version
    return f"{source.report.name} {words}" + (f" (version {version + 1})" if version else "")


def list_statement(document: Document, row: StatementRow, subject: str) -> None:
    """`subject` gives the remark its key, so it is the same whenever this statement is judged again."""
    if row.status in KIND_OF_STATUS:
        made = remark_on(row, subject)
        document.add(made)
        row = replace(row, key=made.key)
    document.statements.append(row)
