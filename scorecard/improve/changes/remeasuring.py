"""What became of the numbers of an applied change, and whether the change is the cause of those that got worse."""

from decimal import Decimal

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.changes.applying import edited_paths
from scorecard.improve.changes.comparing import Sample, compare, gain, harm
from scorecard.improve.changes.databases import obstacles
from scorecard.improve.changes.model import Change
from scorecard.improve.changes.patch import reverse
from scorecard.improve.changes.sampling import in_own_sandboxes, sample
from scorecard.improve.changes.sides import Side, own_sides, sides_of_peers
from scorecard.ledger.former_rulers import is_same_ruler
from scorecard.model.improve_rows import Comparison, Remeasured, ReviewStatus
from scorecard.model.names import CriterionName
from scorecard.model.number import plain
from scorecard.workspace.card.model import Criterion


def remeasure(run: Run, change: Change) -> list[Remeasured]:
    """A row for each criterion that it improves, and for each other that its trial measured, unless it was removed."""
    workspace, proposal = run.workspace, change.proposal
    every = [*sides_of_peers(workspace, proposal.agent), *own_sides(workspace.card_of(proposal.agent))]
    sides = {each.label: each for each in every}
    gains = [each for each in change.comparisons if each.id in proposal.improves]
    others = [
        each
        for each in change.comparisons
        if each not in gains
        and each.status != "unverified"
        and each.id in sides
        and not sides[each.id].criterion.manual
    ]
    wanted = [sides[each.id] for each in (*gains, *others) if each.id in sides]
    [samples] = sample(run, wanted, [(run.runner, workspace.root)])
    statuses = {each.id: _of_a_gain(run, sides.get(each.id), each, samples.get(each.id, Sample())) for each in gains}
    statuses |= {each.id: "cost" if each.status == "cost" else "held" for each in others}
    suspects = [each for each in others if _is_worse(sides[each.id].criterion, each, samples[each.id])]
    statuses |= _causes(run, change, [(sides[each.id], each) for each in suspects])
    invalid = {place.likely_agent for place in workspace.read_cards()[1]}
    unread = [each for each in change.comparisons if each.before and CriterionName.parse(each.id).agent in invalid]
    unread = [each for each in unread if each.id not in sides and each not in gains]
    statuses |= {each.id: "unverified" for each in unread}
    rows = []
    for then in (*gains, *others, *unread):
        now = samples.get(then.id, Sample()).median
        shown = None if now is None else plain(now)
        rows.append(Remeasured(change.id, then.id, then.before, then.spread, shown, statuses[then.id]))
    return rows


def _of_a_gain(run: Run, side: Side | None, then: Comparison, now: Sample) -> ReviewStatus:
    if not (side and now.median is not None and then.before and then.spread):
        return "unverified"
    if gain(side.criterion.target, Decimal(then.before), now.median) <= Decimal(then.spread):
        return "worse"
    is_same = now.ruler and is_same_ruler(run.ledger, run.workspace.root, side.name, now.ruler, then.ruler)
    return "better" if is_same else "ruler-changed"


def _is_worse(criterion: Criterion, then: Comparison, now: Sample) -> bool:
    """Than before the change or, for a cost, than the number that was approved."""
    allowed = then.after if then.status == "cost" else then.before
    if now.median is None or allowed is None:
        return True
    stopped_passing = criterion.target.admits(Decimal(allowed)) and not now.mostly_passes
    return stopped_passing or bool(harm(criterion, Decimal(allowed), now.median, Decimal(then.spread or 0)))


def _causes(run: Run, change: Change, suspects: list[tuple[Side, Comparison]]) -> dict[str, ReviewStatus]:
    """Anyone may have made a number worse since. Only to undo the change in the sandbox shows whether it did."""
    undoing = reverse(change.patch)
    if not suspects or obstacles(run.workspace.root, undoing) or edited_paths(run, undoing):
        return {side.label: "unexplained" for side, _ in suspects}
    without, with_it = in_own_sandboxes(run, [side for side, _ in suspects], undoing, undoes=True)
    return {side.label: _cause(side, then, without[side.label], with_it[side.label]) for side, then in suspects}


def _cause(side: Side, then: Comparison, without: Sample, with_it: Sample) -> ReviewStatus:
    if without.median is None:
        return "unexplained"
    if then.status == "cost" and then.before and then.after:
        # It answers only for what goes beyond the approved loss.
        approved = Decimal(then.after) - Decimal(then.before)
        without = replace(without, values=[each + approved for each in without.values])
    if compare(side.label, side.criterion, without, with_it, "other").status == "worse":
        return "worse"
    return "cost" if then.status == "cost" else "unrelated"
