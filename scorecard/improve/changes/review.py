"""`change review`: an applied change is not yet a proven one."""

from decimal import Decimal

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.changes.applying import roll_back
from scorecard.improve.changes.comparing import gain, sample
from scorecard.improve.changes.journal import at_the_gate
from scorecard.improve.changes.model import CHANGES, Change, all_changes, find_change
from scorecard.ledger.findings import Scope
from scorecard.ledger.former_rulers import is_same_ruler
from scorecard.model.improve_rows import Remeasured, ReviewStatus
from scorecard.model.kinds import Kind
from scorecard.model.number import plain
from scorecard.model.wording import counted


def review(run: Run) -> None:
    applied = [each for each in all_changes(run.ledger) if each.state == "applied"]
    due = [each for each in applied if each.applications[-1] + run.workspace.config.change.observe <= run.started]
    rows = {change.id: _remeasure(run, change) for change in due}
    run.document.evidence = [row for each in rows.values() for row in each]
    with at_the_gate(run):
        # One may have been rolled back while it was being measured.
        regressed = [
            each for each in due if find_change(run.ledger, each.id) == each and _conclude(run, each, rows[each.id])
        ]
        undecided = {each.id for each in applied if each not in due} | {
            each.subject for each in run.document.unverified
        }
        run.scopes.append(Scope((Kind.REGRESSED,), but=frozenset(undecided)))
        if young := len(applied) - len(due):
            run.document.summary.append(f"{counted(young, 'change')} not yet older than `change.observe`.")
        if not applied:
            run.document.summary.append("No change awaits its review.")
        if not run.commit():
            return
    for change in regressed:
        if change.knob:
            step = run.next_step()
            refusals = roll_back(step, change.id, alone=True)
            run.document.summary += [*step.document.summary, *(f"{change.id} stays: {each}." for each in refusals)]


def _remeasure(run: Run, change: Change) -> list[Remeasured]:
    card = run.workspace.card_of(change.proposal.agent)
    criteria = [card.criteria[name] for name in change.proposal.improves if name in card.criteria]
    [samples] = sample(run, card, criteria, [(run.runner, run.workspace.root)])
    rows = []
    for then in change.trial.comparisons if change.trial else ():
        if then.id in change.proposal.improves:
            now = samples[then.id].median if then.id in samples else None
            status: ReviewStatus = "unverified"
            if now is not None and then.before and then.spread:
                holds = gain(card.criteria[then.id].target, Decimal(then.before), now) > Decimal(then.spread)
                status = "better" if holds else "worse"
                name, ruler = card.name_of(then.id), samples[then.id].ruler
                if holds and not (ruler and is_same_ruler(run.ledger, run.workspace.root, name, ruler, then.ruler)):
                    status = "ruler-changed"
            rows.append(
                Remeasured(change.id, then.id, then.before, then.spread, None if now is None else plain(now), status)
            )
    return rows


def _conclude(run: Run, change: Change, rows: list[Remeasured]) -> bool:
    """Returns whether it regressed."""
    agent = change.proposal.agent
    lost = [
        f"{row.id} is {row.now}, against {row.baseline} ± {row.spread} before it"
        for row in rows
        if row.status == "worse"
    ]
    if lost:
        advice = f"Undo it with `scorecard improve change rollback {change.id}`"
        run.remark(Kind.REGRESSED, agent, change.id, f"its gain is gone: {'; '.join(lost)}. {advice}")
    elif unmeasured := [row.id for row in rows if row.status == "unverified"]:
        run.remark(
            Kind.NOT_REVIEWED, agent, change.id, f"{', '.join(unmeasured)} gave no number; mend that and review again"
        )
        return False
    elif remade := [row.id for row in rows if row.status == "ruler-changed"]:
        message = (
            f"the ruler of {', '.join(remade)} changed since the trial, so no number can prove it; it stays applied"
        )
        run.remark(Kind.NOT_PROVEN, agent, change.id, message)
    else:
        run.document.summary.append(f"{change.id} is proven.")
    is_proven = all(row.status == "better" for row in rows)
    CHANGES.add(run.draft, change.id, replace(change, state="proven" if is_proven else "applied", reviewed=True))
    return bool(lost)
