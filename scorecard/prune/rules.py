"""The rules of pruning. The first that fits decides."""

from msgspec import Struct

from scorecard.clock import format_duration
from scorecard.prose import counted
from scorecard.prune.evidence import Record
from scorecard.workspace.config import Pruning

_JOINT_ONSETS, _NOISY_FLIPS = 3, 4


class Ruling(Struct, frozen=True):
    rule: str
    decision: str
    evidence: str
    by: str | None = None


def decide(records: list[Record], settings: Pruning) -> dict[Record, Ruling]:
    """For the criteria of one card."""
    rulings = {record: ruling for record in records if (ruling := _before_coverage(record, settings))}
    usable = [each for each in records if each not in rulings or rulings[each].decision == "keep"]
    coverers = _coverers([each for each in records if each not in rulings], usable)
    relied_on: set[Record] = set()
    # Of two that cover each other the dearer goes; of two equals, the later.
    for record in sorted(coverers, key=lambda each: each.seconds_a_run)[::-1]:
        staying = [other for other in coverers[record] if other not in rulings or rulings[other].decision == "keep"]
        if staying and record not in relied_on:
            by = min(
                staying,
                key=lambda other: (
                    other not in relied_on,
                    -len(other.failures),
                    bool(coverers.get(other)),
                    other.seconds_a_run,
                ),
            )
            relied_on.add(by)
            rulings[record] = Ruling("covered", "remove", _coverage_in_words(record, by), by.criterion.id)
    return {each: rulings.get(each) or _after_coverage(each, settings, each in relied_on) for each in records}


def _before_coverage(record: Record, settings: Pruning) -> Ruling | None:
    criterion, runs = record.criterion, len(record.verdicts)
    if criterion.kind == "redline" or criterion.manual:
        return Ruling("redline", "keep", "it is manual" if criterion.manual else "it is a red line")
    if record.probed and record.probed.status == "blind":
        return Ruling("blind", "remove", "the last probe found that it only prints a literal")
    if runs < max(settings.min_runs, 1) or record.age < settings.min_age:
        needed = f"{settings.min_runs} runs and {format_duration(settings.min_age)}"
        so_far = f"{counted(runs, 'run')} in {format_duration(record.age)}"
        return Ruling("too-new", "keep", f"{so_far} with this ruler and target; it takes {needed} to judge")
    return None


def _coverers(candidates: list[Record], usable: list[Record]) -> dict[Record, list[Record]]:
    failing_in: dict[str, list[Record]] = {}
    for record in usable:
        for run in record.failures:
            failing_in.setdefault(run, []).append(record)
    by_id = {record.criterion.id: record for record in usable}
    coverers = {}
    for record in candidates:
        along = record.probed.failed_along.items() if record.probed else ()
        under_counterexample = [by_id[name] for name, then in along if name in by_id and by_id[name].identity == then]
        # A coverer failed in each of its failures, so the least crowded of them names all that can.
        company = min((failing_in[run] for run in record.failures), key=len, default=under_counterexample)
        coverers[record] = [
            other
            for other in company
            if other is not record
            and other.verdicts.endswith(("P", "F"))
            and record.failures <= other.failures
            and (other in under_counterexample or len(record.failures & other.onsets) >= _JOINT_ONSETS)
        ]
    return coverers


def _coverage_in_words(record: Record, by: Record) -> str:
    runs = counted(len(record.verdicts), "run")
    together, other = len(record.failures & by.onsets), by.criterion.id
    when = f"with it {together} times" if together >= _JOINT_ONSETS else "under its counterexample"
    return f"in {runs} it never failed without {other}, which went from PASS to FAIL {when}"


def _after_coverage(record: Record, settings: Pruning, relied_on: bool) -> Ruling:
    runs, failures = counted(len(record.verdicts), "run"), record.verdicts.count("F")
    if record.flips >= _NOISY_FLIPS and record.flips_only_at_the_target():
        return Ruling(
            "noisy", "fix", f"it flipped {record.flips} times, always within 1% of its target: it measures noise"
        )
    if failures == len(record.verdicts) and not record.is_approaching_the_target():
        advice = "make it a red line, or move the target"
        return Ruling("unreachable", "fix", f"it failed in all {runs} and is not moving toward its target: {advice}")
    if relied_on:
        return Ruling("earning", "keep", "it covers a criterion that goes")
    if not record.verdicts.strip("P"):
        if record.criterion.gain or (record.probed and record.probed.failed_on_counterexample):
            why = "it states its `gain`" if record.criterion.gain else "its counterexample shows that it can fail"
            return Ruling("earning", "keep", f"it passed in all {runs}, and {why}")
        if record.age > settings.idle:
            passed = f"it passed in all {runs} over {format_duration(record.age)}"
            return Ruling(
                "unanswered", "remove", f"{passed}, has no `gain`, and no counterexample shows that it can fail"
            )
        idle = format_duration(settings.idle)
        return Ruling("earning", "keep", f"it passed in all {runs}; after {idle} it needs a `gain` or a counterexample")
    unmeasured = len(record.verdicts) - failures - record.verdicts.count("P")
    return Ruling(
        "earning",
        "keep",
        f"it failed in {failures} of {runs}" + f", and measured nothing in {unmeasured}" * bool(unmeasured),
    )
