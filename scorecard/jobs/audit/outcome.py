"""Recording an audit together with how it ended, which the morning page may not guess."""

from contextlib import suppress

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.ledger.append import Link
from scorecard.ledger.books import AUDIT_OUTCOMES, AuditOutcome
from scorecard.ledger.findings import masked_remark
from scorecard.model.kinds import Kind
from scorecard.model.remarks import Remark
from scorecard.workspace.state import AUDIT_HOLDER, STATE

_NOTES_FOR_THE_OWNER = (Kind.CORRECTED, Kind.APPROVED, Kind.UNGATED)


def commit_with_outcome(run: Run, cards: dict[str, str], shown_before: set[Remark]) -> Link | None:
    """Record the audit. The notes in `shown_before` are an earlier audit's news, so the page leaves them out."""
    with run.surviving_faults():
        AUDIT_OUTCOMES.add(run.draft, "", _outcome(run, cards, shown_before))
    link = run.commit()
    if link:
        # If it stays, the page doubts a sound audit, which is the safe side.
        with suppress(OSError):
            (run.workspace.root / STATE / AUDIT_HOLDER).unlink()
    return link


def _outcome(run: Run, cards: dict[str, str], shown_before: set[Remark]) -> AuditOutcome:
    document, unresolved = run.document, run.unresolved_keys()
    as_ruled = replace(
        document,
        findings=[each for each in document.findings if each.key in unresolved],
        unverified=[each for each in document.unverified if each.key in unresolved],
    )
    untracked = {each.key: each for each in document.findings + document.unverified if not each.kind.stays_open}
    notes = dict.fromkeys(
        each for each in document.notes if each.kind in _NOTES_FOR_THE_OWNER and each not in shown_before
    )
    return AuditOutcome(
        as_ruled.exit_code,
        document.strict,
        list(map(masked_remark, untracked.values())),
        list(map(masked_remark, notes)),
        cards,
        run.workspace.owners,
    )
