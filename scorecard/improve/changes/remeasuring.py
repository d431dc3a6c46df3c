"""What became of the numbers of an applied change, and whether the change is the cause of those that got worse."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.change_record import IN_FORCE, Change, all_changes
from scorecard.improve.changes.applying import edited_paths
from scorecard.improve.changes.comparing import Sample, compare, gain, harm
from scorecard.improve.changes.databases import obstacles
from scorecard.improve.changes.patch import reverse
from scorecard.improve.changes.sampling import in_own_sandboxes, sample
from scorecard.improve.changes.sides import Side, every_side
from scorecard.ledger.former_rulers import is_same_ruler
from scorecard.ledger.results import last_run_until, measured_from
from scorecard.model.improve_rows import Comparison, Remeasured, ReviewStatus
from scorecard.model.names import CriterionName
from scorecard.model.number import plain
from scorecard.workspace.card.model import Criterion


def remeasure(run: Run, change: Change) -> list[Remeasured]:
    """A row for each criterion that it improves or that its trial measured, and for any other that casts doubt."""
    workspace, proposal = run.workspace, change.proposal
    sides = every_side(workspace, proposal.agent)
    runnable = [label for label, side in sides.items() if not side.criterion.manual]
    gains = [each for each in change.comparisons if each.id in proposal.improves]
    others = [
        each for each in change.comparisons if each not in gains and each.status != "unverified" and each.id in runnable
    ]
    tried = {each.id: sides[each.id] for each in (*gains, *others) if each.id in sides}
    [samples] = sample(run, list(tried.values()), [(run.runner, workspace.root)])
    statuses = {
        each.id: _of_a_gain(run, change, sides.get(each.id), each, samples.get(each.id, Sample())) for each in gains
    }
    statuses |= {each.id: _unless_it_broke(run, change, sides[each.id], each, samples[each.id]) for each in others}
    suspects = [each for each in others if _is_worse(sides[each.id].criterion, each, samples[each.id])]
    undone = _without_and_with(run, change, [sides[each.id] for each in suspects])
    statuses |= {each.id: _cause(sides[each.id], each, samples[each.id], *undone[each.id]) for each in suspects}
    invalid = {place.likely_agent for place in workspace.read_cards()[1]}
    unread = [each for each in change.comparisons if each.before and CriterionName.parse(each.id).agent in invalid]
    unread = [each for each in unread if each.id not in sides and each not in gains]
    statuses |= {each.id: "unverified" for each in unread}
    rows = [
        Remeasured(change.id, then.id, then.before, then.spread, _shown(samples.get(then.id)), statuses[then.id])
        for then in (*gains, *others, *unread)
    ]
    return [*rows, *_of_the_untried(run, change, [sides[label] for label in runnable if label not in tried])]


def _shown(measured: Sample | None) -> str | None:
    return None if not measured or measured.median is None else plain(measured.median)


def _pass_before(run: Run, change: Change, side: Side) -> str | None:
    """Its number, if it passed when it was last verified before the change was applied."""
    last = next(measured_from(run.ledger, side.name, 0, last_run_until(run.ledger, change.applications[-1])), None)
    return plain(last.number.value) if last and last.verdict == "PASS" else None


def _unless_it_broke(run: Run, change: Change, side: Side, then: Comparison, now: Sample) -> ReviewStatus:
    """The status that it had in the trial, or `unexplained` if it fails now and passed before the change."""
    if then.status == "cost":
        return "cost"
    return "unexplained" if not now.mostly_passes and _pass_before(run, change, side) else "held"


def _of_the_untried(run: Run, change: Change, sides: list[Side]) -> Iterator[Remeasured]:
    """Rows for the criteria that its trial did not measure. They can withhold the proof, and accuse nobody."""
    # Once, as `verify` would: `probe: false` marks a command that is costly or has effects.
    [samples] = sample(run, sides, [(run.runner, run.workspace.root)], once=True)
    failing = []
    for side in sides:
        now = samples[side.label]
        if passed := _pass_before(run, change, side):
            status: ReviewStatus = "held" if now.mostly_passes else "unexplained"
            yield Remeasured(change.id, side.label, passed, None, _shown(now), status)
        elif not now.mostly_passes:
            failing.append(side)
    for label, (without, with_it) in _without_and_with(run, change, failing).items():
        if without.mostly_passes and not with_it.mostly_passes:
            status = "unexplained" if change.two_sided else "worse"
            yield Remeasured(change.id, label, _shown(without), None, _shown(samples[label]), status)


def _of_a_gain(run: Run, change: Change, side: Side | None, then: Comparison, now: Sample) -> ReviewStatus:
    if not (side and now.median is not None and then.before and then.spread):
        return "unverified"
    target, baseline, spread = side.criterion.target, Decimal(then.before), Decimal(then.spread)
    if gain(target, baseline, now.median) <= spread:
        if gain(target, baseline, now.median - sum(_later_losses(run, change, side))) <= spread:
            return "worse"
        without, with_it = _without_and_with(run, change, [side])[side.label]
        if compare(side.label, side.criterion, without, with_it, "improves").status != "better":
            return "unexplained"
    is_same = now.ruler and is_same_ruler(run.ledger, run.workspace.root, side.name, now.ruler, then.ruler)
    return "better" if is_same else "ruler-changed"


def _later_losses(run: Run, change: Change, side: Side) -> Iterator[Decimal]:
    """How far each later change was allowed to move this number the wrong way."""
    for later in all_changes(run.ledger):
        if later.state not in IN_FORCE or later.applications[-1] <= change.applications[-1]:
            continue
        label = side.name.id if later.proposal.agent == side.name.agent else str(side.name)
        for row in later.comparisons:
            if row.id == label and row.before and row.after:
                before, after = Decimal(row.before), Decimal(row.after)
                if gain(side.criterion.target, before, after) < 0:
                    yield after - before


def _is_worse(criterion: Criterion, then: Comparison, now: Sample) -> bool:
    """Whether it is worse than before the change or, for a cost, than the number that was approved."""
    allowed = then.after if then.status == "cost" else then.before
    if now.median is None or allowed is None:
        return True
    stopped_passing = criterion.target.admits(Decimal(allowed)) and not now.mostly_passes
    return stopped_passing or bool(harm(criterion, Decimal(allowed), now.median, Decimal(then.spread or 0)))


def _without_and_with(run: Run, change: Change, sides: list[Side]) -> dict[str, tuple[Sample, Sample]]:
    """Anyone may have moved a number since. Only to undo the change in the sandbox shows whether it did.

    The samples are empty where that cannot be tried.
    """
    undoing = reverse(change.patch)
    if not sides or obstacles(run.workspace.root, undoing) or edited_paths(run, undoing):
        return {side.label: (Sample(), Sample()) for side in sides}
    without, with_it = in_own_sandboxes(run, sides, undoing, undoes=True)
    return {side.label: (without[side.label], with_it[side.label]) for side in sides}


def _cause(side: Side, then: Comparison, now: Sample, without: Sample, with_it: Sample) -> ReviewStatus:
    if without.median is None:
        return "unexplained"
    if then.status == "cost" and then.before and then.after:
        # It answers only for what goes beyond the approved loss.
        approved = Decimal(then.after) - Decimal(then.before)
        without = replace(without, values=[each + approved for each in without.values])
    if compare(side.label, side.criterion, without, with_it, "other").status == "worse":
        return "worse"
    if not _shows_the_loss(side.criterion, then, now, with_it):
        return "unexplained"
    return "cost" if then.status == "cost" else "unrelated"


def _shows_the_loss(criterion: Criterion, then: Comparison, now: Sample, in_sandbox: Sample) -> bool:
    """Whether the sandbox sees the loss too. If not, as without the network, it cannot clear the change."""
    if now.median is None or in_sandbox.median is None:
        return False
    spread = max(Decimal(then.spread or 0), now.spread or Decimal(0), in_sandbox.spread or Decimal(0))
    return _is_worse(criterion, then, in_sandbox) and not harm(criterion, in_sandbox.median, now.median, spread)
