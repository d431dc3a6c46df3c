"""A trial: make the change in a whole copy, and measure the card there and in an untouched one."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from scorecard.card.model import Card, Criterion
from scorecard.copies import Inventory, copy_of, take_inventory
from scorecard.copies.escapes import Escapes
from scorecard.improve.changes.comparing import OBJECTIONABLE, compare, sample
from scorecard.improve.changes.constitution import violations
from scorecard.improve.changes.model import CHANGES, Change, FileChange, Trial
from scorecard.improve.changes.patch import Store, keep_patch, patch_between, write_patch
from scorecard.improve.evidence import criteria_named
from scorecard.masking import mask
from scorecard.run import Run
from scorecard.target import parse_target
from scorecard.verdict import failure_of
from scorecard.verify.measuring import Request, run_aside

# Makes the change in the folder that it is given, and says why if it could not.
Maker = Callable[[Path], str]


def by_command(run: Run, change: Change) -> Maker:
    workspace, agent = run.workspace, change.proposal.agent
    command, head = Store(workspace.root).get(change.run_digest).read_text("utf-8"), workspace.card_of(agent).head
    carrier = Criterion(
        id="run", criterion="", command=command, target=parse_target("0"), current="", met="",
        shell=head.shell, env=head.env, timeout=workspace.config.change.timeout,
    )  # fmt: skip

    def make(folder: Path) -> str:
        if Escapes(workspace.root).names_the_workspace(carrier, workspace.agent(agent).env):
            return "its `run` names the real workspace's path, which a copy would not protect; use relative paths"
        failure = failure_of(run_aside(run.runner, folder, Request(agent, carrier, workspace.agent(agent)), command))
        return failure and f"its `run` {failure.replace('`timeout`', '`change.timeout`')}"

    return make


def try_change(run: Run, change: Change, make: Maker) -> Change:
    """The change with its trial, kept or discarded, which is also added to the run's record."""
    card = run.workspace.card_of(change.proposal.agent)
    improves = [each.id for each in criteria_named(card, change.proposal.improves, f"change {change.id}")]
    trial = _trial(run, card, improves, make)
    trial = replace(trial, objections=list(map(mask, trial.objections)))
    tried = replace(change, trial=trial, state="discarded" if trial.objections else "kept", reviewed=False)
    CHANGES.add(run.draft, change.id, tried)
    return tried


def _trial(run: Run, card: Card, improves: list[str], make: Maker) -> Trial:
    root, store = run.workspace.root, Store(run.workspace.root)
    criteria = [each for each in card.criteria.values() if not each.manual or each.id in improves]
    escapes, env = Escapes(root), run.workspace.agent(card.agent).env
    if blind_to_copies := [each.id for each in criteria if escapes.names_the_workspace(each, env)]:
        why = f"{', '.join(blind_to_copies)} names the real workspace's path, so no copy can show what becomes of it"
        return Trial(time.time(), objections=[f"{why}; use relative paths"])
    inventory = take_inventory(root)
    with copy_of(inventory) as untouched, copy_of(replace(inventory, root=untouched.root)) as changed:
        if failure := make(changed.root):
            return Trial(time.time(), objections=[failure])
        patch = patch_between(untouched.root, changed.root, changed.changes())
        if not patch:
            return Trial(time.time(), objections=["it changes no file"])
        objections = [*violations(run.workspace, patch, changed.root), *_unwritable(patch, inventory, changed.root)]
        if objections:
            return Trial(time.time(), objections=objections)
        keep_patch(store, patch, untouched.root, changed.root)
        # What is measured is exactly what `apply` would write, with none of the run's by-products.
        changed.reset()
        write_patch(store, changed.root, patch)
        before, after = sample(run, card, criteria, [untouched.root, changed.root])
    comparisons = [compare(each, before[each.id], after[each.id], improves) for each in criteria]
    return Trial(time.time(), patch, comparisons, [each.reason for each in comparisons if each.status == OBJECTIONABLE])


def _unwritable(patch: list[FileChange], inventory: Inventory, copy: Path) -> Iterator[str]:
    """What would not mean in the workspace what it meant in the copy."""
    for each in patch:
        if each.path in inventory.outward and not (each.before and each.after and each.before.kind == each.after.kind):
            yield f"it removes or replaces {each.path}, a link that leaves the workspace; do that by hand"
        elif each.after and each.after.kind == "link" and Path(each.after.content).is_relative_to(copy):
            yield f"it makes {each.path} a link into the trial's copy; give it a relative target"
