"""Makes a change in the sandbox by its command, and takes the patch from there."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request, run_aside
from scorecard.engine.sandbox.account import mode_for
from scorecard.engine.sandbox.escapes import Escapes
from scorecard.engine.sandbox.layer import Difference, Layer
from scorecard.improve.by_products import is_by_product
from scorecard.improve.change_record import Change, FileChange
from scorecard.improve.changes.bench import Bench
from scorecard.improve.changes.patch import store_of_changes, version_at
from scorecard.model.errors import NoSandbox
from scorecard.model.target import parse_target
from scorecard.model.verdict import Outcome, failure_of, timed_out
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.store import Store

NETWORK_HINT = "a trial has the network only with `sandbox: {network: true}`"


class Unmade(Exception):
    """Why the change is discarded unmeasured."""


def make_by_command(run: Run, change: Change, bench: Bench) -> list[FileChange]:
    workspace, agent = run.workspace, change.proposal.agent
    store, head = store_of_changes(workspace.root), workspace.card_of(agent).head
    command, timeout = store.get(change.run_digest).read_text("utf-8"), workspace.config.change.timeout
    carrier = Criterion(
        id="run", criterion="", command=command, target=parse_target("0"), current="", met="",
        shell=head.shell, env=head.env, timeout=timeout,
    )  # fmt: skip
    request = Request(agent, carrier, workspace.agent(agent))
    is_plain = not workspace.config.sandbox.enabled
    if is_plain and Escapes(workspace.root).names_the_workspace(carrier, request.settings.env):
        raise Unmade("its `run` names the real workspace's path, which a plain copy would not protect")
    started = time.time_ns()
    layer, outcome = _run_on_overlay(bench, request) or _run_in(bench.copies()[1], request, trace=False)
    if failure := failure_of(outcome):
        if outcome.seconds > timeout:
            raise Unmade(f"its `run` {timed_out(timeout, 'change.timeout')}")
        hint = "" if is_plain or workspace.config.sandbox.network else f" (in case that matters, {NETWORK_HINT})"
        raise Unmade(f"its `run` {failure}{hint}")
    try:
        return list(_patch_of(layer, store, started))
    except PermissionError as error:
        name = os.path.basename(error.filename or "")
        raise Unmade(f"this account may not read `{name}`, which its `run` touched; leave that readable") from None


def _run_in(layer: Layer, request: Request, trace: bool) -> tuple[Layer, Outcome]:
    with layer.entered() as runner:
        return layer, run_aside(runner, layer.root, request, request.criterion.command, trace)


def _run_on_overlay(bench: Bench, request: Request) -> tuple[Layer, Outcome] | None:
    """Run the change on an overlay. None if it failed there, or passed over a write that the overlay refused."""
    with suppress(NoSandbox):
        if overlays := bench.overlays():
            layer, outcome = _run_in(overlays[1], request, trace=True)
            if not failure_of(outcome) and bench.vouches_for(outcome):
                return layer, outcome
    bench.give_up_overlays()
    return None


def _patch_of(layer: Layer, store: Store, started: int) -> Iterator[FileChange]:
    for difference in layer.differences():
        if is_by_product(difference.name):
            continue
        change = _change_of(layer, difference)
        before, after = change.before, change.after
        if before == after or (before and after and before.kind == after.kind == "folder"):
            continue
        for version, path in ((before, difference.real), (after, difference.changed)):
            if version and path and version.kind == "file" and store.keep(path) != version.content:
                raise _edited_meanwhile(change)
        # Otherwise `apply` would put back a version that lacks that edit.
        if before and before.kind != "folder" and difference.real and difference.real.lstat().st_ctime_ns >= started:
            raise _edited_meanwhile(change)
        _check_meaning(layer, change)
        yield change


def _change_of(layer: Layer, difference: Difference) -> FileChange:
    before, after = (version_at(path) if path else None for path in (difference.real, difference.changed))
    if before and after and difference.real and after.kind == before.kind == "file":
        has_its_old_mode = after.mode == mode_for(layer.account, difference.real.stat())
        after = replace(after, mode=before.mode) if has_its_old_mode else after
    return FileChange(difference.name, before, after)


def _edited_meanwhile(change: FileChange) -> Unmade:
    return Unmade(f"{change.path} was edited in the workspace during the trial; try it again")


def _check_meaning(layer: Layer, change: FileChange) -> None:
    """Refuses what would not mean in the workspace what it meant in a copy."""
    before, after = change.before, change.after
    if change.path in layer.outward and not (before and after and before.kind == after.kind):
        raise Unmade(f"it removes or replaces {change.path}, a link that leaves the workspace; do that by hand")
    is_elsewhere = layer.root != layer.workspace
    if is_elsewhere and after and after.kind == "link" and Path(after.content).is_relative_to(layer.root):
        raise Unmade(f"it makes {change.path} a link into the trial's copy; give it a relative target")
