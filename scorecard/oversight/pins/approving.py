"""`approve`: the owner accepts a card, or one criterion of it, as it now is."""

from pathlib import Path

from msgspec.structs import replace

from scorecard.engine import approvals
from scorecard.engine.approvals import Approval
from scorecard.engine.run import Run
from scorecard.engine.running_criteria import ruler_of
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import definition_of, to_json
from scorecard.model.errors import UsageError
from scorecard.model.wording import counted, suggest
from scorecard.oversight.pins.book import Pin, Pins, masked_pin, pin_of
from scorecard.oversight.pins.edits import loosenings, ruler_changes
from scorecard.oversight.pins.holding import KINDS
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.rulers import Scripts


def approve(run: Run, subject: str, why: str, sign_with: Path | None) -> None:
    workspace, pinned = run.workspace, Pins(run.ledger).by_name
    agent, _, criterion_id = subject.partition("/")
    gone = any(name.startswith(f"{agent}/") for name in pinned) and agent not in workspace.agent_names()
    criteria = {} if gone else workspace.card_of(agent).criteria
    if criterion_id and criterion_id not in criteria and subject not in pinned:
        raise UsageError(f"{agent} has no criterion `{criterion_id}`; {suggest(criterion_id, criteria)}")
    scripts, accepted = Scripts(workspace.root), {}
    for criterion in criteria.values():
        if criterion_id in ("", criterion.id):
            name, pin = f"{agent}/{criterion.id}", pin_of(criterion, ruler_of(criterion, scripts))
            old = pinned.get(name)
            accepted[name] = replace(pin, failed=old.failed) if old and old.ruler_digest == pin.ruler_digest else pin
    subject = f"{agent}/{criterion_id}" if criterion_id else agent
    warnings = approvals.record(run.ledger, run.draft, Approval("approve", subject, why, to_json(accepted)), sign_with)
    if not warnings:
        # Nothing else will ever look at a retired agent's findings again.
        kinds = None if gone and not criterion_id else KINDS
        run.scopes.append(Scope(kinds, agent, frozenset({criterion_id}) if criterion_id else None))
    if run.commit():
        edits = [
            f"  {name}: {edit}"
            for name, pin in pinned.items()
            if subject in (name, name.partition("/")[0])
            for edit in _edits(pin, accepted.get(name), criteria.get(name.partition("/")[2]))
        ]
        run.document.summary += [
            f"Approved {subject} as it now is, with {counted(len(edits), 'edit')}.",
            *edits,
            *warnings,
        ]


def _edits(old: Pin, new: Pin | None, criterion: Criterion | None) -> list[str]:
    if new is None or criterion is None:
        return ["it is gone"]
    typed = definition_of(criterion)
    edits = loosenings(old.definition_beside(typed), typed)
    if old.ruler_digest != new.ruler_digest:
        edits.append(f"{ruler_changes(masked_pin(old).ruler, new.ruler)} changed")
    return edits
