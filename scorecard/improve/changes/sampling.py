"""Measures criteria several times: in the workspace, or in the sandbox with a patch and without it."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import measure
from scorecard.engine.sandbox.escapes import Escapes
from scorecard.engine.sandbox.opening import open_sandbox
from scorecard.improve.change_record import FileChange
from scorecard.improve.changes.bench import Bench, Pair
from scorecard.improve.changes.comparing import Sample, may_be_noise
from scorecard.improve.changes.patch import put_patch, store_of_changes
from scorecard.improve.changes.sides import Side
from scorecard.model.errors import NoSandbox
from scorecard.runner.pool import Runner

# By label.
Samples = dict[str, Sample]
Places = list[tuple[Runner, Path]]
# How many more batches a criterion gets before its noise may count against a change.
MORE_BATCHES = 3
NAMES_THE_WORKSPACE = "names the real workspace's path, which no plain copy shows; use relative paths"


def sample(run: Run, sides: list[Side], places: Places, once: bool = False) -> list[Samples]:
    """Measure each criterion `change.repeats` times, or `once`. Returns the samples of each place."""
    repeats = 1 if once else max(run.workspace.config.change.repeats, 1)
    samples = [{each.label: Sample(repeats) for each in sides} for _ in places]
    _take_turns(run, sides, places, samples, repeats)
    return samples


def _take_turns(run: Run, sides: list[Side], places: Places, samples: list[Samples], turns: int) -> None:
    """Measure in each place in turns, so that a slow minute hits them alike."""
    requests = [each.request(run.workspace) for each in sides]
    for _ in range(turns if sides else 0):
        for (runner, root), by_label in zip(places, samples, strict=True):
            for side, measurement in zip(sides, measure(runner, root, requests), strict=True):
                run.draft.measurements.append(measurement)
                by_label[side.label].add(measurement)


def blind_to_a_copy(run: Run, sides: list[Side]) -> list[Side]:
    """Those that would measure the real workspace, where there is no sandbox to put a layer in its place."""
    workspace = run.workspace
    if workspace.config.sandbox.enabled:
        return []
    escapes = Escapes(workspace.root)
    return [each for each in sides if escapes.names_the_workspace(each.criterion, workspace.agent(each.name.agent).env)]


def on_bench(
    run: Run,
    bench: Bench,
    sides: list[Side],
    patch: list[FileChange],
    improves: Collection[str] = (),
    undoes: bool = False,
) -> list[Samples]:
    """The samples without the change and with it. A patch that `undoes` one leads from the second to the first."""
    with suppress(NoSandbox):
        if overlays := _reliable_overlays(run, bench, sides, patch, improves):
            samples = _in_layers(run, overlays, sides, patch, improves, undoes)
            if not any(each.was_broken for by_label in samples for each in by_label.values()):
                return samples
    return _in_layers(run, bench.copies(), sides, patch, improves, undoes)


def in_own_sandboxes(run: Run, sides: list[Side], patch: list[FileChange], undoes: bool = False) -> list[Samples]:
    """As `on_bench`, for criteria of any agents. One that cannot be run gets empty samples, which say why."""
    workspace, blind = run.workspace, blind_to_a_copy(run, sides)
    unmeasured = {each.label: NAMES_THE_WORKSPACE for each in blind}
    groups: dict[str, list[Side]] = {}
    for side in sides:
        if side.criterion.probe and side not in blind:
            # A sandbox serves one launcher, with its agent's variables.
            groups.setdefault(side.name.agent if workspace.agent(side.name.agent).launcher else "", []).append(side)
    without: Samples = {}
    with_it: Samples = {}
    for group in groups.values():
        requests = [each.request(workspace) for each in group]
        try:
            with open_sandbox(run, requests, workspace.config.sandbox.network) as sandbox:
                before, after = on_bench(run, Bench(sandbox), group, patch, undoes=undoes)
        except NoSandbox as failure:
            unmeasured |= {each.label: f"has no sandbox: {failure.args[0]}" for each in group}
        else:
            without |= before
            with_it |= after
    empty = {each.label: Sample(trouble=unmeasured.get(each.label, "")) for each in sides}
    return [empty | without, empty | with_it]


def _prepare(run: Run, patch: list[FileChange], layers: Pair) -> None:
    """Put the patch alone into the second layer, so that what is measured is exactly what `apply` would write."""
    for layer in layers:
        layer.reset()
    put_patch(store_of_changes(run.workspace.root), layers[1], patch)


def _in_layers(
    run: Run, layers: Pair, sides: list[Side], patch: list[FileChange], improves: Collection[str], undoes: bool
) -> list[Samples]:
    _prepare(run, patch, layers)
    ordered = layers[::-1] if undoes else layers
    with ordered[0].entered() as without, ordered[1].entered() as with_it:
        places = [(without, ordered[0].root), (with_it, ordered[1].root)]
        before, after = samples = sample(run, sides, places)
        doubtful = [
            each
            for each in sides
            if each.label not in improves and may_be_noise(each.criterion, before[each.label], after[each.label])
        ]
        _take_turns(run, doubtful, places, samples, MORE_BATCHES * run.workspace.config.change.repeats)
    return samples


def _reliable_overlays(
    run: Run, bench: Bench, sides: list[Side], patch: list[FileChange], improves: Collection[str]
) -> Pair | None:
    """The overlays, unless a traced turn shows that a number may be their doing. That turn is slow, and no sample."""
    overlays = bench.overlays()
    if not overlays or any(_lies_behind_a_link(overlays, each) for each in patch):
        return None
    _prepare(run, patch, overlays)
    for layer, traced in zip(overlays, ([each for each in sides if each.label in improves], sides), strict=True):
        with layer.entered() as runner:
            measurements = measure(runner, layer.root, [each.request(run.workspace) for each in traced], trace=True)
        if not all(bench.vouches_for(each.outcome) for each in measurements if each.outcome):
            return None
    return overlays


def _lies_behind_a_link(overlays: Pair, change: FileChange) -> bool:
    """Whether the file is outside the workspace, as a knob's may be. Only a copy holds such a file."""
    return bool(change.before and change.before.kind == "file") and overlays[0].holds(change.path) is None
