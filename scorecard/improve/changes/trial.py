"""A trial: make the change in a sandbox, and measure the cards there with it and without it."""

import time
from collections.abc import Callable, Iterator
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.sandbox.opening import open_sandbox
from scorecard.improve.change_record import CHANGES, Change, FileChange, Proposal, Trial
from scorecard.improve.changes.bench import Bench
from scorecard.improve.changes.comparing import Role, Sample, compare, could_be_a_cost, guard_of, harm
from scorecard.improve.changes.constitution import violations
from scorecard.improve.changes.making import NETWORK_HINT, Unmade
from scorecard.improve.changes.sampling import NAMES_THE_WORKSPACE, blind_to_a_copy, in_own_sandboxes, on_bench
from scorecard.improve.changes.sides import Side, every_side, own_sides, sides_of_peers
from scorecard.improve.named_criteria import criteria_named
from scorecard.ledger.results import last_measured_verdict
from scorecard.model.improve_rows import ChangeState
from scorecard.text.masking.texts import mask
from scorecard.workspace.card.model import Card
from scorecard.workspace.root import Workspace

# Gives the patch, with its files kept in the store. Raises Unmade.
Maker = Callable[[Bench], list[FileChange]]
_FIX = f"see what `scorecard verify` gives ({NETWORK_HINT})"
_ONLY_IN_THE_TRIAL = f"passed when last verified, but fails in the trial even without the change; {_FIX}"


class Tried(Struct, frozen=True):
    change: Change
    # The labels whose loss `costs` would excuse. Only the samples tell, and the ledger keeps just their medians.
    possible_costs: set[str]


def try_change(run: Run, change: Change, make: Maker) -> Tried:
    """The change with its trial, which is also added to the run's record. Raises NoSandbox.

    It is kept, or discarded, or, where a criterion that guards it could not be measured, stays proposed.
    """
    card = run.workspace.card_of(change.proposal.agent)
    criteria_named(card, change.proposal.improves, f"change {change.id}")
    try:
        trial, doubts, possible_costs = _trial(run, card, change.proposal, make)
    except Unmade as failure:
        trial, doubts, possible_costs = Trial(time.time(), objections=list(failure.args)), [], set()
    state: ChangeState = "proposed" if doubts else "kept"
    if trial.objections:
        state = "discarded"
    trial = replace(trial, objections=list(map(mask, trial.objections + doubts)))
    tried = replace(change, trial=trial, state=state, reviewed=False, two_sided=True)
    CHANGES.add(run.draft, change.id, tried)
    return Tried(tried, possible_costs)


def _trial(run: Run, card: Card, proposal: Proposal, make: Maker) -> tuple[Trial, list[str], set[str]]:
    """The trial, the reasons why it cannot vouch for the change, and the possible costs. Raises Unmade."""
    workspace, own = run.workspace, own_sides(card)
    shown = [each for each in own if not each.criterion.manual or each.label in (*proposal.improves, *proposal.costs)]
    measured = [each for each in shown if each.criterion.probe]
    if blind := blind_to_a_copy(run, measured):
        raise Unmade(f"{', '.join(each.label for each in blind)} {NAMES_THE_WORKSPACE}")
    if not own:
        raise Unmade(f"{card.name} has no criterion that could show harm; add one")
    with open_sandbox(run, [each.request(workspace) for each in own], workspace.config.sandbox.network) as sandbox:
        bench = Bench(sandbox)
        if not (patch := make(bench)):
            raise Unmade("it changes no file")
        if objections := violations(workspace, patch):
            raise Unmade(*objections)
        before, after = on_bench(run, bench, measured, patch, proposal.improves)
    peers = sides_of_peers(workspace, card.agent)
    peers_before, peers_after = in_own_sandboxes(run, peers, patch)
    sampled = [(each, before.get(each.label, Sample()), after.get(each.label, Sample())) for each in shown]
    sampled += ((each, peers_before[each.label], peers_after[each.label]) for each in peers)
    comparisons, doubts = [], []
    for side, old, new in sampled:
        comparison = compare(side.label, side.criterion, old, new, _role(proposal, side.label))
        if why := _why_it_guards_nothing(run, side, old, new):
            # One agent's criterion that needs the network must not stop every change of every other.
            if side.name.agent == card.agent:
                doubts.append(why)
            if side.name.agent == card.agent or comparison.status != "worse":
                comparison = replace(comparison, status="unverified", reason=why)
        elif comparison.status == "held" and _fails_only_in_the_trial(run, side, old, new):
            comparison = replace(comparison, status="unverified", reason=f"{side.label} {_ONLY_IN_THE_TRIAL}")
        comparisons.append(replace(comparison, reason=mask(comparison.reason)))
    # Where a guard gives no number, the same cause may keep others from giving one, and they prove no fault.
    objections = [each.reason for each in comparisons if each.status == "worse" and (each.before or not doubts)]
    mends = any(_is_mended(old, new) for _, old, new in sampled)
    if not (objections or doubts or mends) and all(each.status == "unverified" for each in comparisons):
        doubts.append(f"no criterion gave a number, so nothing shows that it does no harm; {_FIX}")
    possible_costs = {side.label for side, old, new in sampled if could_be_a_cost(side.criterion, old, new)}
    return Trial(time.time(), patch, comparisons, objections), doubts, possible_costs.difference(proposal.improves)


def _role(proposal: Proposal, label: str) -> Role:
    return "improves" if label in proposal.improves else "costs" if label in proposal.costs else "other"


def _is_mended(before: Sample, after: Sample) -> bool:
    """Whether it gives no number without the change and passes with it. That shows neither a gain nor harm."""
    return not before.values and after.passes == after.turns > 0


def _why_it_guards_nothing(run: Run, side: Side, before: Sample, after: Sample) -> str:
    criterion = side.criterion
    if criterion.manual or not guard_of(criterion) or _is_mended(before, after):
        return ""
    guard = f"{side.label} is {guard_of(criterion)}"
    if not criterion.probe:
        return f"{guard} and says `probe: false`, so it was not measured; let it run, or make the change by hand"
    if not before.values:
        return f"{guard} and gives no number even without the change ({before.trouble}); {_FIX}"
    return f"{guard} and {_ONLY_IN_THE_TRIAL}" if _fails_only_in_the_trial(run, side, before, after) else ""


def _fails_only_in_the_trial(run: Run, side: Side, before: Sample, after: Sample) -> bool:
    """Whether the sandbox makes it fail: `measure http` gives 0 for a service that it cannot reach from there."""
    return not before.passes and not after.passes and last_measured_verdict(run.ledger, side.name) == "PASS"


def gaps_of_its_trial(workspace: Workspace, change: Change) -> Iterator[str]:
    """Why a change that was kept needs another trial. Nothing, if it meets today's rule and today's cards."""
    again = "run `scorecard improve tune`" if change.knob else f"run `scorecard improve change trial {change.id}`"
    sides = every_side(workspace, change.proposal.agent)
    for row in change.comparisons:
        if not (row.id in sides and row.before and row.after and row.spread):
            continue
        criterion, moved = sides[row.id].criterion, f"{row.before} became {row.after}"
        if not (how := harm(criterion, Decimal(row.before), Decimal(row.after), Decimal(row.spread))):
            continue
        if not change.two_sided:
            yield f"an earlier version kept it although {row.id} {how}: {moved}; {again}"
        elif row.status != "unverified" and (guard := guard_of(criterion)):
            yield f"{row.id} is {guard} now, which no gain can pay for, and {moved} in its trial; {again}"
    if not change.two_sided and any(each.criterion.probe for each in sides_of_peers(workspace, change.proposal.agent)):
        yield f"an earlier version kept it without measuring the other agents' cards; {again}"
