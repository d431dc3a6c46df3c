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


class Subject(Struct, eq=False):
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

    def _measure(self, subjects: list[Subject], trace: bool = False) -> Iterable[tuple[Subject, Measurement]]:
        measurements = measure(self._runner, self._copy.root, [each.request for each in subjects], trace)
        self._copy.reset()
        return zip(subjects, measurements, strict=True)

    def take_baselines(self, subjects: list[Subject]) -> None:
        """Twice: once under strace, and once more to see whether the number holds still by itself."""
        first = dict(self._measure(subjects, trace=can_trace()))
        for subject, measurement in self._measure(subjects):
            outcome = first[subject].outcome
            subject.baseline, subject.steady = measurement, first[subject].number == measurement.number
            subject.trace = outcome.trace.below(str(self._copy.root)) if outcome and outcome.trace else None

    def try_counterexample(self, subject: Subject, peers: list[Subject]) -> None:
        request = subject.request
        outcome = run_aside(self._runner, self._copy.root, request, request.criterion.counterexample)
        subject.counterexample_failure = failure_of(outcome)
        results = dict(
            self._measure([subject, *(peer for peer in peers if peer is not subject and peer.verdict == "PASS")])
        )
        subject.after_counterexample = results.pop(subject)
        subject.failed_along = [each for each in results.values() if each.decision.verdict == "FAIL"]

    def try_damage(self, subjects: list[Subject]) -> None:
        """Each input in turn, until a result moves. Criteria whose damages do not collide share a round."""
        untried = {
            each: [(name, how) for name in each.damageable[:MOST_INPUTS] for how in DAMAGES] for each in subjects
        }
        while waiting := [each for each in subjects if untried[each] and not each.felt]:
            chosen: dict[str, str] = {}
            taking_part: list[Subject] = []
            scripts: set[str] = set()
            for subject in waiting:
                name, how = untried[subject][0]
                if (
                    name not in scripts
                    and chosen.keys().isdisjoint(subject.scripts)
                    and chosen.setdefault(name, how) == how
                ):
                    taking_part.append(subject)
                    scripts |= subject.scripts
            for name, how in chosen.items():
                damage(self._copy.root, name, how, scripts)
            for subject, measurement in self._measure(taking_part):
                name, how = untried[subject].pop(0)
                assert subject.baseline
                moved = subject.steady and measurement.number != subject.baseline.number
                if moved or measurement.decision.verdict != subject.verdict:
                    subject.felt = f"with {name} {how}, {describe(subject.baseline)} became {describe(measurement)}"
