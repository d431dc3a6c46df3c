"""The experiments of a probe, all in one layer."""

import re
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from scorecard.engine.running_criteria import Request, measure, run_aside
from scorecard.engine.sandbox.layer import Layer
from scorecard.ledger.records import Measurement
from scorecard.model.verdict import Trace, Verdict, failure_of
from scorecard.oversight.probe.damage import DAMAGES, Damage, damage
from scorecard.runner.pool import Runner
from scorecard.runner.tracing import can_trace

# A criterion that reads more files is tried on this many.
MOST_INPUTS = 40
# Installed code and caches: no criterion's data.
MACHINERY = re.compile(
    r"(?:^|/)(?:\.git|\.scorecard|node_modules|site-packages|__pycache__|\.\w+_cache|pyvenv\.cfg)(?:/|$)"
)


class Specimen(Struct, eq=False):
    """A criterion, and what the probe has learnt about it so far."""

    request: Request
    inputs: list[str]
    scripts: set[str]
    # Why it was not run, or why what it did proves nothing.
    obstacle: str = ""
    baseline: Measurement | None = None
    trace: Trace | None = None
    # Whether two undamaged runs gave the same number.
    steady: bool = True
    after_counterexample: Measurement | None = None
    counterexample_failure: str = ""
    counterexample_trace: Trace | None = None
    failed_along: list[Measurement] = []
    # The inputs that lie outside the layer, and so were not damaged.
    out_of_reach: list[str] = []
    # The damage that changed its result, in words.
    damage_that_showed: str = ""

    @property
    def verdict(self) -> Verdict | None:
        return self.baseline.decision.verdict if self.baseline else None

    @property
    def is_measurable(self) -> bool:
        return self.verdict not in (None, "BROKEN", "MANUAL")

    @property
    def is_toothless(self) -> bool:
        after = self.after_counterexample
        return bool(after and after.decision.verdict != "FAIL" and not self.counterexample_failure)

    @property
    def failed_on_counterexample(self) -> bool:
        after = self.after_counterexample
        return bool(after and after.decision.verdict == "FAIL" and self.verdict != "FAIL")

    @property
    def is_sensitive(self) -> bool:
        return self.failed_on_counterexample or bool(self.damage_that_showed)

    @property
    def damageable(self) -> list[str]:
        return [name for name in self.inputs if not Path(name).is_absolute()]

    def forget_experiments(self) -> None:
        self.after_counterexample = self.counterexample_trace = None
        self.counterexample_failure = self.damage_that_showed = ""
        self.failed_along = []


def describe(measurement: Measurement) -> str:
    return f"{measurement.decision.verdict} {measurement.number or ''}".strip()


class Lab:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def examine(self, specimens: list[Specimen], peers: Collection[Specimen]) -> None:
        """Measure each criterion as it is, under its counterexample, and with its inputs damaged.

        Under a counterexample its card's `peers` are measured too, so `prune` learns which ones fail together.
        """
        agents = {each.request.agent for each in specimens if each.request.criterion.counterexample}
        taking_part = list(dict.fromkeys([*specimens, *(each for each in peers if each.request.agent in agents)]))
        self._take_baselines(taking_part)
        for specimen in specimens:
            specimen.forget_experiments()
            self._add_opened_inputs(specimen)
            specimen.out_of_reach = [name for name in specimen.damageable[:MOST_INPUTS] if not self._layer.holds(name)]
            if specimen.is_measurable and specimen.request.criterion.counterexample:
                of_its_card = [each for each in taking_part if each.request.agent == specimen.request.agent]
                self._try_counterexample(specimen, of_its_card, can_trace())
        self._try_damage([s for s in specimens if s.is_measurable and not (s.is_sensitive or s.is_toothless)])

    def _measure_with(self, runner: Runner, specimens: list[Specimen], trace: bool) -> dict[Specimen, Measurement]:
        measurements = measure(runner, self._layer.root, [each.request for each in specimens], trace)
        return dict(zip(specimens, measurements, strict=True))

    def _measure(self, specimens: list[Specimen], trace: bool = False) -> dict[Specimen, Measurement]:
        with self._layer.entered() as runner:
            measurements = self._measure_with(runner, specimens, trace)
        self._layer.reset()
        return measurements

    def _take_baselines(self, specimens: list[Specimen]) -> None:
        """Twice: once under strace, and once more to see whether the number holds still by itself."""
        first = self._measure(specimens, trace=can_trace())
        for specimen, measurement in self._measure(specimens).items():
            outcome = first[specimen].outcome
            specimen.baseline, specimen.steady = measurement, first[specimen].number == measurement.number
            specimen.trace = outcome.trace if outcome else None

    def _add_opened_inputs(self, specimen: Specimen) -> None:
        opened = specimen.trace.opened - specimen.scripts if specimen.trace else set()
        data = [name for name in opened if not MACHINERY.search(name) and (self._layer.workspace / name).is_file()]
        specimen.inputs = list(dict.fromkeys(specimen.inputs + sorted(data)))

    def _try_counterexample(self, specimen: Specimen, peers: list[Specimen], trace: bool) -> None:
        request, passing = specimen.request, [peer for peer in peers if peer is not specimen and peer.verdict == "PASS"]
        with self._layer.entered() as runner:
            outcome = run_aside(runner, self._layer.root, request, request.criterion.counterexample, trace)
            results = self._measure_with(runner, [specimen, *passing], trace=False)
        self._layer.reset()
        if trace and outcome.failure:  # strace may have slowed it past its timeout
            self._try_counterexample(specimen, peers, trace=False)
            return
        specimen.counterexample_failure, specimen.counterexample_trace = failure_of(outcome), outcome.trace
        if outcome.trace and outcome.trace.kept_from_writing and not specimen.counterexample_failure:
            specimen.counterexample_failure = f"could not write {min(outcome.trace.kept_from_writing)} in the sandbox"
        specimen.after_counterexample = results.pop(specimen)
        specimen.failed_along = [each for each in results.values() if each.decision.verdict == "FAIL"]

    def _try_damage(self, specimens: list[Specimen]) -> None:
        """Each input in turn, until a result moves. Criteria whose damages do not collide share a round."""
        untried = {each: self._damages_for(each) for each in specimens}
        while waiting := [each for each in specimens if untried[each] and not each.damage_that_showed]:
            taking_part = self._damage_together({each: untried[each][0] for each in waiting})
            for specimen, measurement in self._measure(taking_part).items():
                name, how = untried[specimen].pop(0)
                assert specimen.baseline
                moved = specimen.steady and measurement.number != specimen.baseline.number
                if moved or measurement.decision.verdict != specimen.verdict:
                    change = f"{describe(specimen.baseline)} became {describe(measurement)}"
                    specimen.damage_that_showed = f"with {name} {how}, {change}"

    def _damage_together(self, wanted: dict[Specimen, tuple[str, Damage]]) -> list[Specimen]:
        """Do as many of these damages as leave each other alone, and return whose they are."""
        chosen: dict[str, Damage] = {}
        taking_part: list[Specimen] = []
        scripts, folders_above = set[str](), set[str]()
        for specimen, (name, how) in wanted.items():
            held = self._layer.holds(name)
            assert held, "only what the layer holds is damaged"
            above = {parent.as_posix() for parent in Path(held).parents}
            is_apart = held not in folders_above and above.isdisjoint(chosen)
            spares_scripts = held not in scripts and chosen.keys().isdisjoint(specimen.scripts)
            if not taking_part or (is_apart and spares_scripts and chosen.get(held, how) == how):
                chosen[held] = how
                taking_part.append(specimen)
                scripts |= specimen.scripts
                folders_above |= above
        for name, how in chosen.items():
            damage(self._layer, name, how, scripts)
        return taking_part

    def _damages_for(self, specimen: Specimen) -> list[tuple[str, Damage]]:
        held = (name for name in specimen.damageable[:MOST_INPUTS] if name not in specimen.out_of_reach)
        return [(name, how) for name in held for how in DAMAGES]
