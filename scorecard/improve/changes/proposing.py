"""`change propose`, `trial`, `approve` and `list`: all that comes before a real file is touched."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from scorecard.engine.approvals import Approval, Approvals
from scorecard.engine.run import Run
from scorecard.improve.change_record import CHANGES, IN_FORCE, Change, Proposal, all_changes, find_change
from scorecard.improve.changes.comparing import movement
from scorecard.improve.changes.diffs import diff_of
from scorecard.improve.changes.journal import alone_at_the_gate
from scorecard.improve.changes.making import make_by_command
from scorecard.improve.changes.patch import store_of_changes
from scorecard.improve.changes.sides import labels_named
from scorecard.improve.changes.trial import gaps_of_its_trial, try_change
from scorecard.improve.lessons.model import find_lesson
from scorecard.improve.named_criteria import criteria_named
from scorecard.improve.rounds.model import ROUNDS
from scorecard.improve.signals.standing import signals
from scorecard.ledger.findings import STATES
from scorecard.ledger.records import digest_of
from scorecard.ledger.store import Ledger
from scorecard.model.errors import NoSandbox, UsageError
from scorecard.model.improve_rows import ChangeRow, Comparison
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.text.dates import format_time
from scorecard.text.masking.records import masked
from scorecard.workspace.card.model import Card


def new_change(proposal: Proposal) -> Change:
    return Change(id=f"c{os.urandom(4).hex()}", proposal=msgspec.convert(masked(proposal), Proposal))


def propose(run: Run, proposal: Proposal, name: str) -> Change:
    card = run.workspace.card_of(proposal.agent)
    improves = tuple(each.id for each in criteria_named(card, proposal.improves, f"{name}: improves"))
    costs = labels_named(run.workspace, card, proposal.costs, f"{name}: costs")
    if both := [each for each in costs if each in improves]:
        raise UsageError(f"{name}: `{both[0]}` is under both `improves` and `costs`; take it out of one")
    if not _can_prompt_a_change(run, card, proposal.prompted_by):
        raise UsageError(
            f"{name}: prompted_by `{proposal.prompted_by}` does not exist; name a round's problem, "
            "the key of a finding or a signal, or a criterion"
        )
    for lesson_id in proposal.absorbs:
        find_lesson(run.ledger, lesson_id)
    digest = store_of_changes(run.workspace.root).keep(proposal.run.encode())
    change = replace(new_change(replace(proposal, improves=improves, costs=costs)), run_digest=digest)
    CHANGES.add(run.draft, change.id, change)
    run.commit()
    return change


def _can_prompt_a_change(run: Run, card: Card, prompt: str) -> bool:
    name = CriterionName.parse(prompt)
    return (
        prompt in card.criteria
        or (name.agent in run.workspace.agent_names() and name.id in run.workspace.card_of(name.agent).criteria)
        or STATES.last(run.ledger, prompt) is not None
        or any(entry.record.round.problem == prompt for entry in ROUNDS.all(run.ledger))
        or any(signal.key == prompt for signal in signals(run.workspace, run.ledger, run.started))
    )


def trial(run: Run, change_id: str) -> None:
    change, document = find_change(run.ledger, change_id), run.document
    if change.state in IN_FORCE or change.knob:
        why = "it is a knob's step, which `tune` tries" if change.knob else f"it is {change.state}; roll it back first"
        document.refusals.append(f"{change.id} cannot be tried: {why}")
        return
    try:
        tried = try_change(run, change, partial(make_by_command, run, change))
    except NoSandbox as failure:
        document.state = change.state
        run.remark(Kind.NO_SANDBOX, change.proposal.agent, change.id, str(failure))
        return
    with alone_at_the_gate(run):
        recorded = find_change(run.ledger, change.id)
        if recorded.applications == change.applications:
            _record_trial(run, tried.change, tried.possible_costs)
        else:
            document.state = recorded.state
            document.refusals.append(f"this trial does not count: {change.id} was applied while it ran")


def _record_trial(run: Run, tried: Change, possible_costs: set[str]) -> None:
    document = run.document
    assert tried.trial
    document.evidence = _worth_showing(run, tried)
    document.state = tried.state
    if tried.state == "discarded":
        document.refusals += (f"{tried.id} is discarded: {each}" for each in tried.trial.objections)
        document.summary += _advice_on_costs(tried, possible_costs)
    doubt_if_unguarded(run, tried, tried.id)
    if run.commit() and tried.state == "kept":
        document.summary += [*terms_of(tried), f"Kept. Next: scorecard improve change approve {tried.id} --why TEXT"]


def _worth_showing(run: Run, change: Change) -> list[Comparison]:
    """All rows but those of other agents' criteria that did not move."""
    named = {*run.workspace.card_of(change.proposal.agent).criteria, *change.proposal.costs}
    return [each for each in change.comparisons if each.id in named or each.status != "held" or movement(each)]


def terms_of(change: Change) -> Iterator[str]:
    """What an approval accepts besides the diff."""
    if not change.proposal.improves:
        yield "It claims no gain: its trial shows only that nothing measured got worse."
    for row in change.comparisons:
        if row.id in change.proposal.costs:
            still = "was not measured" if row.after is None else f"stayed at {row.after}"
            yield f"It costs {movement(row) or f'{row.id}, which {still}'}."


def _advice_on_costs(change: Change, possible_costs: set[str]) -> Iterator[str]:
    """Suggest `costs`, but only where a proposal with them would be kept."""
    worse = [row.id for row in change.comparisons if row.status == "worse"]
    if worse and possible_costs.issuperset(worse):
        costs = ", ".join(dict.fromkeys((*change.proposal.costs, *worse)))
        yield f"If the change is worth that, propose it again with `costs: [{costs}]`."


def doubt_if_unguarded(run: Run, tried: Change, subject: str) -> None:
    if tried.state == "proposed" and tried.trial:
        run.remark(
            Kind.UNGUARDED, tried.proposal.agent, subject, f"it is not kept: {'; '.join(tried.trial.objections)}"
        )


def is_approved(approvals: Approvals, change: Change) -> bool:
    of_this_trial = (change.id, digest_of(change.trial))
    recorded = approvals.recorded("change")
    return any((each.subject, each.bound_to) == of_this_trial and approvals.counts(each) for each in recorded)


def approve(run: Run, change_id: str, why: str, sign_with: Path | None) -> None:
    change, document = find_change(run.ledger, change_id), run.document
    if change.state != "kept" or not change.trial:
        document.refusals.append(f"{change.id} is {change.state}; only a change whose trial kept it can be approved")
        return
    if gaps := list(gaps_of_its_trial(run.workspace, change)):
        document.refusals += (f"{change.id} cannot be approved: {each}" for each in gaps)
        return
    diff = [f" {line}" for line in diff_of(store_of_changes(run.workspace.root), change.patch)]
    warnings = run.approvals.record(run.draft, Approval("change", change.id, why, digest_of(change.trial)), sign_with)
    document.evidence = _worth_showing(run, change)
    if run.commit():
        document.summary += [
            *diff,
            *terms_of(change),
            f"Approved exactly this. Next: scorecard improve change apply {change.id}",
            *warnings,
        ]


def _reason_in_the_list(change: Change) -> str:
    hypothesis = change.proposal.hypothesis
    if change.trial and change.trial.objections:
        return f"Hypothesis: {hypothesis.rstrip('.')}. But {'; '.join(change.trial.objections)}"
    terms = list(terms_of(change)) if change.trial else []
    return " ".join([f"{hypothesis.rstrip('.')}.", *terms]) if terms else hypothesis


def change_rows(ledger: Ledger) -> list[ChangeRow]:
    return [
        ChangeRow(
            each.id,
            each.state,
            each.proposal.agent,
            each.proposal.component,
            format_time(each.applied_at) if each.applied_at else None,
            _reason_in_the_list(each),
        )
        for each in all_changes(ledger)
    ]
