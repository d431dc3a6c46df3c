"""The rules of pruning. The first that fits decides."""

from msgspec import Struct

from scorecard.model.rows import PruneDecision, PruneRule
from scorecard.model.wording import counted
from scorecard.oversight.prune.evidence import Track
from scorecard.text.dates import format_duration
from scorecard.workspace.config import Pruning

_JOINT_ONSETS, _NOISY_FLIPS = 3, 4


class Assessment(Struct, frozen=True):
    rule: PruneRule
    decision: PruneDecision
    evidence: str
    by: str | None = None


def assess_card(tracks: list[Track], settings: Pruning) -> dict[Track, Assessment]:
    """For the criteria of one card."""
    assessments = {track: assessment for track in tracks if (assessment := _before_coverage(track, settings))}
    usable = [each for each in tracks if each not in assessments or assessments[each].decision == "keep"]
    coverers = _coverers([each for each in tracks if each not in assessments], usable)
    relied_on: set[Track] = set()
    # Of two that cover each other the dearer goes; of two equals, the later.
    for track in sorted(coverers, key=lambda each: each.seconds_a_run)[::-1]:
        staying = [
            other for other in coverers[track] if other not in assessments or assessments[other].decision == "keep"
        ]
        if staying and track not in relied_on:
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
            assessments[track] = Assessment("covered", "remove", _coverage_in_words(track, by), by.criterion.id)
    return {each: assessments.get(each) or _after_coverage(each, settings, each in relied_on) for each in tracks}


def _before_coverage(track: Track, settings: Pruning) -> Assessment | None:
    criterion, runs = track.criterion, len(track.verdicts)
    if criterion.kind == "redline" or criterion.manual:
        return Assessment("redline", "keep", "it is manual" if criterion.manual else "it is a red line")
    if track.is_a_literal:
        return Assessment("blind", "remove", "it only prints a literal")
    if runs < max(settings.min_runs, 1) or track.age < settings.min_age:
        needed = f"{settings.min_runs} runs and {format_duration(settings.min_age)}"
        so_far = f"{counted(runs, 'run')} in {format_duration(track.age)}"
        return Assessment("too-new", "keep", f"{so_far} with this command and target; it takes {needed} to judge")
    return None


def _coverers(candidates: list[Track], usable: list[Track]) -> dict[Track, list[Track]]:
    failing_in: dict[str, list[Track]] = {}
    for track in usable:
        for run in track.failures:
            failing_in.setdefault(run, []).append(track)
    by_id = {track.criterion.id: track for track in usable}
    coverers = {}
    for track in candidates:
        along = track.probed.failed_along.items() if track.probed else ()
        under_counterexample = [by_id[name] for name, then in along if name in by_id and then in by_id[name].identities]
        # A coverer failed in each of its failures, so the least crowded of them names all that can.
        company = min((failing_in[run] for run in track.failures), key=len, default=under_counterexample)
        coverers[track] = [
            other
            for other in company
            if other is not track
            and other.verdicts.endswith(("P", "F"))
            and track.failures <= other.failures
            and (other in under_counterexample or len(track.failures & other.onsets) >= _JOINT_ONSETS)
        ]
    return coverers


def _coverage_in_words(track: Track, by: Track) -> str:
    runs = counted(len(track.verdicts), "run")
    together, other = len(track.failures & by.onsets), by.criterion.id
    when = f"with it {together} times" if together >= _JOINT_ONSETS else "under its counterexample"
    return f"in {runs} it never failed without {other}, which went from PASS to FAIL {when}"


def _after_coverage(track: Track, settings: Pruning, relied_on: bool) -> Assessment:
    runs, failures = counted(len(track.verdicts), "run"), track.verdicts.count("F")
    if track.flips >= _NOISY_FLIPS and track.flips_only_at_the_target():
        return Assessment(
            "noisy", "fix", f"it flipped {track.flips} times, always within 1% of its target: it measures noise"
        )
    if failures == len(track.verdicts) and not track.is_approaching_the_target():
        advice = "make it a red line, or move the target"
        return Assessment(
            "unreachable", "fix", f"it failed in all {runs} and is not moving toward its target: {advice}"
        )
    if relied_on:
        return Assessment("earning", "keep", "it covers a criterion that goes")
    if not track.verdicts.strip("P"):
        if track.criterion.gain or (track.probed and track.probed.failed_on_counterexample):
            why = "it states its `gain`" if track.criterion.gain else "its counterexample shows that it can fail"
            return Assessment("earning", "keep", f"it passed in all {runs}, and {why}")
        if track.age > settings.idle:
            passed = f"it passed in all {runs} over {format_duration(track.age)}"
            return Assessment(
                "unanswered", "remove", f"{passed}, has no `gain`, and no counterexample shows that it can fail"
            )
        idle = format_duration(settings.idle)
        return Assessment(
            "earning", "keep", f"it passed in all {runs}; after {idle} it needs a `gain` or a counterexample"
        )
    unmeasured = len(track.verdicts) - failures - track.verdicts.count("P")
    gaps = f", and measured nothing in {unmeasured}" if unmeasured else ""
    return Assessment("earning", "keep", f"it failed in {failures} of {runs}{gaps}")
