"""`change review`: an applied change is not yet a proven one."""

from decimal import Decimal

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.change_record import CHANGES, Change, all_changes, find_change
from scorecard.improve.changes.applying import roll_back
from scorecard.improve.changes.journal import at_the_gate
from scorecard.improve.changes.remeasuring import remeasure
from scorecard.ledger.findings import Scope
from scorecard.model.improve_rows import ChangeState, Remeasured
from scorecard.model.kinds import Kind
from scorecard.model.wording import counted


def review(run: Run) -> None:
    applied = [each for each in all_changes(run.ledger) if each.state == "applied"]
    due = [each for each in applied if each.applications[-1] + run.workspace.config.change.observe <= run.started]
    rows = {change.id: remeasure(run, change) for change in due}
    run.document.evidence = [row for each in rows.values() for row in each if _is_news(row)]
    with at_the_gate(run):
        # One may have been rolled back while it was being measured.
        regressed = [
            each for each in due if find_change(run.ledger, each.id) == each and _conclude(run, each, rows[each.id])
        ]
        undecided = {each.id for each in applied if each not in due}
        undecided |= {each.subject for each in run.document.unverified}
        undecided |= {row.change for each in rows.values() for row in each if row.status == "unexplained"}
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


def _is_news(row: Remeasured) -> bool:
    return row.status != "held" or Decimal(row.now or 0) != Decimal(row.baseline or 0)


def _in_words(rows: list[Remeasured]) -> str:
    return "; ".join(
        f"{row.id} is {row.now or 'without a number'}, "
        f"against {' ± '.join(filter(None, (row.baseline, row.spread)))} before it"
        for row in rows
    )


def _conclude(run: Run, change: Change, rows: list[Remeasured]) -> bool:
    """Record what the review makes of a change. Returns whether it regressed."""
    agent, improves = change.proposal.agent, change.proposal.improves
    lost = [row for row in rows if row.status == "worse" and row.id in improves]
    harmed = [row for row in rows if row.status == "worse" and row.id not in improves]
    faults = [f"its gain is gone: {_in_words(lost)}"] if lost else []
    # A change is not accused under a rule that its trial did not have.
    if harmed and change.two_sided:
        faults.append(f"{_in_words(harmed)}, and is better with the change undone")
    state: ChangeState = "applied"
    if faults:
        advice = f"Undo it with `scorecard improve change rollback {change.id}`"
        run.remark(Kind.REGRESSED, agent, change.id, f"{'; '.join(faults)}. {advice}")
    elif unmeasured := [row.id for row in rows if row.status == "unverified"]:
        run.remark(
            Kind.NOT_REVIEWED, agent, change.id, f"{', '.join(unmeasured)} gave no number; mend that and review again"
        )
        return False
    elif doubt := _doubt(rows, harmed):
        if improves:
            run.remark(Kind.NOT_PROVEN, agent, change.id, f"{doubt}; it stays applied")
        else:
            run.document.summary.append(f"{change.id} stays applied: {doubt}.")
    elif improves:
        state = "proven"
        run.document.summary.append(f"{change.id} is proven.")
    else:
        state = "settled"
        run.document.summary.append(f"{change.id} is settled: it claims no gain, and made nothing worse.")
    CHANGES.add(run.draft, change.id, replace(change, state=state, reviewed=True))
    return bool(faults)


def _doubt(rows: list[Remeasured], harmed: list[Remeasured]) -> str:
    """What keeps a change that is not accused from its end state."""
    if harmed:
        return f"{_in_words(harmed)}, which the version that kept it allowed"
    if unexplained := [row for row in rows if row.status == "unexplained"]:
        why = "its trial did not measure that, the sandbox does not show it, or its files were edited or are in use"
        return f"{_in_words(unexplained)}. It is neither blamed nor cleared: {why}. Mend that and review again"
    if remade := [row.id for row in rows if row.status == "ruler-changed"]:
        return f"the ruler of {', '.join(remade)} changed since the trial, so no number can prove it"
    return "" if rows else "no card still has a criterion that its trial measured"
