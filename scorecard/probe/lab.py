"""The experiments of a probe, all in one copy of the workspace."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from scorecard.copies import Copy
from scorecard.ledger.records import Measurement
from scorecard.probe.damage import DAMAGES, damage
from scorecard.runner.pool import Runner
from scorecard.runner.tracing import can_trace
from scorecard.verdict import Trace, failure_of
from scorecard.verify.measuring import Request, measure, run_aside

# A criterion that reads more files is tried on this many.
MOST_INPUTS = 40


class Specimen(Struct, eq=False):
    """A criterion, and what the probe has learnt about it so far."""

    request: Request
    inputs: list[str]
    scripts: set[str]
    baseline: Measurement | None = None
    trace: Trace | None = None
    # Whether two undamaged runs gave the same number.
    steady: bool = True
    after_counterexample: Measurement | None = None
    counterexample_failure: str = ""
    failed_along: list[Measurement] = []
    # The damage that changed its result, in words.
    felt: str = ""

    @property
    def verdict(self) -> str:
        return self.baseline.decision.verdict if self.baseline else ""

    @property
    def is_toothless(self) -> bool:
        after = self.after_counterexample
        return bool(after and after.decision.verdict != "FAIL" and not self.counterexample_failure)

    @property
    def bites(self) -> bool:
        after = self.after_counterexample
        return bool(after and after.decision.verdict == "FAIL" and self.verdict != "FAIL")

    @property
    def damageable(self) -> list[str]:
        return [name for name in self.inputs if not Path(name).is_absolute()]


def describe(measurement: Measurement) -> str:
    return f"{measurement.decision.verdict} {measurement.number or ''}".strip()


class Lab:
    def __init__(self, runner: Runner, copy: Copy) -> None:
        self._runner, self._copy = runner, copy

    def _measure(self, specimens: list[Specimen], trace: bool = False) -> Iterable[tuple[Specimen, Measurement]]:
        measurements = measure(self._runner, self._copy.root, [each.request for each in specimens], trace)
        self._copy.reset()
        return zip(specimens, measurements, strict=True)

    def take_baselines(self, specimens: list[Specimen]) -> None:
        """Twice: once under strace, and once more to see whether the number holds still by itself."""
        first = dict(self._measure(specimens, trace=can_trace()))
        for specimen, measurement in self._measure(specimens):
            outcome = first[specimen].outcome
            specimen.baseline, specimen.steady = measurement, first[specimen].number == measurement.number
            specimen.trace = outcome.trace.below(str(self._copy.root)) if outcome and outcome.trace else None

    def try_counterexample(self, specimen: Specimen, peers: list[Specimen]) -> None:
        request = specimen.request
        outcome = run_aside(self._runner, self._copy.root, request, request.criterion.counterexample)
        specimen.counterexample_failure = failure_of(outcome)
        results = dict(
            self._measure([specimen, *(peer for peer in peers if peer is not specimen and peer.verdict == "PASS")])
        )
        specimen.after_counterexample = results.pop(specimen)
        specimen.failed_along = [each for each in results.values() if each.decision.verdict == "FAIL"]

    def try_damage(self, specimens: list[Specimen]) -> None:
        """Each input in turn, until a result moves. Criteria whose damages do not collide share a round."""
        untried = {
            each: [(name, how) for name in each.damageable[:MOST_INPUTS] for how in DAMAGES] for each in specimens
        }
        while waiting := [each for each in specimens if untried[each] and not each.felt]:
            chosen: dict[str, str] = {}
            taking_part: list[Specimen] = []
            scripts: set[str] = set()
            for specimen in waiting:
                name, how = untried[specimen][0]
                if (
                    name not in scripts
                    and chosen.keys().isdisjoint(specimen.scripts)
                    and chosen.setdefault(name, how) == how
                ):
                    taking_part.append(specimen)
                    scripts |= specimen.scripts
            for name, how in chosen.items():
                damage(self._copy.root, name, how, scripts)
            for specimen, measurement in self._measure(taking_part):
                name, how = untried[specimen].pop(0)
                assert specimen.baseline
                moved = specimen.steady and measurement.number != specimen.baseline.number
                if moved or measurement.decision.verdict != specimen.verdict:
                    specimen.felt = f"with {name} {how}, {describe(specimen.baseline)} became {describe(measurement)}"
