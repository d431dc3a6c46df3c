"""The parts of a remark's message: the fix with which it ends, a contradiction's evidence, and what was corrected.

The ledger and the result document keep a message as one text, so only its words tell these parts.
"""

import re

from scorecard.model.kinds import OF_AN_EDIT, Kind
from scorecard.model.remarks import Remark

_RECORD = r"\. Record the real (?:number|verdict) with"
_UNDO = r"\. (?:Undo that(?: edit)?, or|Accept that with)"
_RUN = r"; run `scorecard"
_RESTORE = r"\. Restore \.scorecard/ from"

_BEGINNINGS = {
    **dict.fromkeys((Kind.FABRICATED, Kind.FALSE_PASS, Kind.UNBACKED), _RECORD),
    **dict.fromkeys(OF_AN_EDIT, _UNDO),
    **dict.fromkeys((Kind.STALE_CARD, Kind.NEVER_MEASURED, Kind.OVERDUE, Kind.NO_HISTORY), _RUN),
    **dict.fromkeys((Kind.LEDGER_REPLACED, Kind.LEDGER_TAMPERED), _RESTORE),
    **dict.fromkeys((Kind.CONTRADICTED, Kind.STALE), r"\. Quote what `scorecard verify` gives"),
    Kind.AUDIT_RUNNING: r"; let it finish",
    Kind.BLIND: r"[.;] [Mm]ake it measure",
    Kind.COUNTEREXAMPLE: r"\. Mend it",
    Kind.CROSS_CHECK: r"; (?:correct `cross_checks`|measure both in one unit)",
    Kind.DEAD_INPUT: r"\. Point it at the file",
    Kind.HARD_DISAGREEMENT: r"\. (?:Correct the card or|Mend one, or)",
    Kind.NOT_REVIEWED: r"; mend that and review",
    Kind.PHANTOM: r"; deliver it",
    Kind.PRUNABLE: r"\. `scorecard prune` gives",
    Kind.REGRESSED: r"\. Undo it with",
    Kind.SKIPPED_AFTER_FAIL: r"; bring its data back",
    Kind.UNGATED: r"\. Give it `gain",
    Kind.VOID_BACKUP: r"\. Put the earlier version",
}


def without_fix(remark: Remark) -> str:
    """Its message, with only what was found."""
    beginning = _BEGINNINGS.get(remark.kind)
    starts = [each.start() for each in re.finditer(beginning, remark.message)] if beginning else []
    # A name that the message quotes may have the same words, but the fix comes last.
    return remark.message[: starts[-1]] if starts else remark.message


def evidence_against(contradicted: Remark) -> str:
    """What follows the quote in `… says "QUOTE", but EVIDENCE`."""
    return contradicted.message.split('", but ', 1)[-1]


def corrected_kind(note: Remark) -> str:
    """The first word of a `corrected` note, which names the kind of the finding that is gone."""
    return note.message.partition(" ")[0]
