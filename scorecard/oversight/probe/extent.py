"""Which layer a criterion needs. The cheapest comes first: an overlay, then a copy of the small files, then of all."""

from collections.abc import Collection
from contextlib import suppress

from scorecard.engine.run import Run
from scorecard.engine.sandbox.opening import Sandbox
from scorecard.ledger.results import last_number
from scorecard.model.errors import NoSandbox
from scorecard.model.number import agrees
from scorecard.oversight.probe.lab import Lab, Specimen
from scorecard.oversight.probe.light import light_selection

_MOST_LIGHT_COPIES = 3
_NO_COPY = "it needs a copy of the workspace, which could not be made"


def examine(run: Run, sandbox: Sandbox, asked: list[Specimen], peers: Collection[Specimen]) -> None:
    """Probe each criterion in the cheapest layer that will do. Raises NoSandbox.

    A criterion keeps an obstacle until a layer has given a result that can be relied on.
    """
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
        _try_light_copies(run, sandbox, [each for each in unsettled if not _counterexample_went_wrong(each)], peers)
        if unsettled := [each for each in unsettled if each.obstacle]:
            Lab(sandbox.copy()).examine(unsettled, peers)
            _set_obstacle(unsettled, "")


def _try_light_copies(run: Run, sandbox: Sandbox, candidates: list[Specimen], peers: Collection[Specimen]) -> None:
    """Where a trace names the files that a criterion missed, the next copy has those too."""
    inventory = sandbox.inventory
    light = light_selection(inventory, [*candidates, *peers]) if candidates else set()
    for attempt in range(_MOST_LIGHT_COPIES):
        if not candidates or not (left_out := set(inventory.files) - light):
            return
        Lab(sandbox.copy(light)).examine(candidates, peers)
        thinned = {folder or "." for folder, names in inventory.files_in.items() if not light.issuperset(names)}
        if attempt:  # what has missed a file once is believed only if it has listed no folder that lacks one
            candidates = [each for each in candidates if each.trace and each.trace.listed.isdisjoint(thinned)]
        _set_obstacle([each for each in candidates if not _may_lack_a_file(run, each, left_out, thinned)], "")
        candidates = [each for each in candidates if _missed(each, left_out) and not _counterexample_went_wrong(each)]
        light = light.union(*(_missed(each, left_out) for each in candidates))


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


def _missed(specimen: Specimen, left_out: set[str]) -> set[str]:
    missed = specimen.trace.missed & left_out if specimen.trace else set()
    return {name for name in missed if not name.endswith(".pyc")}


def _may_lack_a_file(run: Run, specimen: Specimen, left_out: set[str], thinned_folders: set[str]) -> bool:
    """Whether its result in the light copy may be another than in the workspace. Nothing is run there to find out."""
    trace = specimen.trace
    if _counterexample_went_wrong(specimen) or _missed(specimen, left_out):
        return True
    if trace and trace.listed.isdisjoint(thinned_folders):
        return False
    # The input whose damage would have shown may be one that the folder lacks.
    if trace and not specimen.is_sensitive:
        return True
    assert specimen.baseline
    expected = last_number(run.ledger, specimen.baseline.name) or specimen.request.criterion.stated
    number = specimen.baseline.number
    return not number or bool(expected and not agrees(expected, number))
