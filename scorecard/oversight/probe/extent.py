"""Which layer a criterion needs. The cheapest comes first: an overlay, then a copy of the small files, then of all."""

import os
import posixpath
from collections.abc import Collection, Iterable
from contextlib import suppress

from scorecard.engine.run import Run
from scorecard.engine.sandbox.inventory import Inventory
from scorecard.engine.sandbox.opening import Sandbox
from scorecard.ledger.results import last_number
from scorecard.model.errors import NoSandbox
from scorecard.model.number import agrees
from scorecard.oversight.probe.lab import MACHINERY, Lab, Specimen

_SMALL_FILE, _MOST_BYTES, _MOST_FILES = 1_000_000, 30_000_000, 3000
_NO_COPY = "it needs a copy of the workspace, which could not be made"


def examine(run: Run, sandbox: Sandbox, asked: list[Specimen], peers: Collection[Specimen]) -> None:
    """Raises NoSandbox. A criterion keeps an obstacle until a layer has given a result that can be relied on."""
    unsettled = asked
    if overlay := sandbox.overlay():
        with suppress(NoSandbox):
            Lab(overlay).examine(asked, peers)
            unsettled = [each for each in asked if _may_be_the_overlays_doing(each)]
    if not unsettled:
        return
    _set_obstacle(unsettled, _NO_COPY)
    sandbox.check()
    with run.surviving_faults():
        light = _light_selection(sandbox.inventory, [*unsettled, *peers])
        left_out = sandbox.inventory.sizes.keys() - light
        if left_out and (hopeful := [each for each in unsettled if not _counterexample_went_wrong(each)]):
            Lab(sandbox.copy(light)).examine(hopeful, peers)
            thinned_folders = {posixpath.dirname(name) or "." for name in left_out}
            _set_obstacle([each for each in hopeful if not _may_lack_a_file(run, each, left_out, thinned_folders)], "")
        if unsettled := [each for each in unsettled if each.obstacle]:
            Lab(sandbox.copy()).examine(unsettled, peers)
            _set_obstacle(unsettled, "")


def _set_obstacle(specimens: list[Specimen], obstacle: str) -> None:
    for specimen in specimens:
        specimen.obstacle = obstacle


def _counterexample_went_wrong(specimen: Specimen) -> bool:
    """An accusation rests on a whole copy, and so does the advice to mend a counterexample."""
    return specimen.is_toothless or bool(specimen.counterexample_failure and not specimen.failed_on_counterexample)


def _may_be_the_overlays_doing(specimen: Specimen) -> bool:
    traces = filter(None, (specimen.trace, specimen.counterexample_trace))
    if not specimen.is_measurable or _counterexample_went_wrong(specimen) or any(each.was_refused for each in traces):
        return True
    if specimen.is_sensitive or not specimen.damageable:
        return False
    # Only a copy holds what lies behind a link that leaves the workspace. Without a trace, a folder may hide one.
    return not specimen.trace or bool(specimen.out_of_reach)


def _ancestors(name: str) -> Iterable[str]:
    while name:
        yield name
        name = posixpath.dirname(name)


def _light_selection(inventory: Inventory, specimens: list[Specimen]) -> set[str]:
    known = {name for specimen in specimens for name in (*specimen.damageable, *specimen.scripts)}
    known |= {str(place) for name in known if (place := inventory.place_of(os.path.realpath(inventory.root / name)))}
    chosen = {name for name in inventory.sizes if not known.isdisjoint(_ancestors(name))}
    others = sorted(
        inventory.sizes.keys() - chosen, key=lambda name: (bool(MACHINERY.search(name)), inventory.sizes[name], name)
    )
    room = _MOST_BYTES
    for name in others[:_MOST_FILES]:
        if inventory.sizes[name] <= min(room, _SMALL_FILE):
            chosen.add(name)
            room -= inventory.sizes[name]
    return chosen


def _may_lack_a_file(run: Run, specimen: Specimen, left_out: set[str], thinned_folders: set[str]) -> bool:
    """Whether its result in the light copy may be another than in the workspace. Nothing is run there to find out."""
    trace = specimen.trace
    if _counterexample_went_wrong(specimen):
        return True
    if trace and any(not name.endswith(".pyc") for name in trace.missed & left_out):
        return True
    if trace and trace.listed.isdisjoint(thinned_folders):
        return False
    assert specimen.baseline
    expected = last_number(run.ledger, specimen.baseline.name) or specimen.request.criterion.stated
    number = specimen.baseline.number
    return not number or bool(expected and not agrees(expected, number))
