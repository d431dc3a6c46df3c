"""For a pull request, which has no ledger: a commit's tests are the pinned ones."""

from contextlib import AbstractContextManager, suppress

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request
from scorecard.engine.snapshots import Snapshots
from scorecard.ledger.records import Measurement
from scorecard.model.verdict import MEASURED
from scorecard.oversight.pins.rulers_since import failed_by_its_card
from scorecard.oversight.weakening import remarks
from scorecard.oversight.weakening.rerunning import Rerun, Unchecked, rerun_of
from scorecard.oversight.weakening.rules import failing_in, rule
from scorecard.runner.git import Git
from scorecard.workspace.card.model import Criterion


class TestsSince:
    def __init__(self, run: Run, ref: str, commit: str) -> None:
        self._run, self._ref, self._commit = run, ref, commit
        self._snapshots = Snapshots(run.workspace.root)

    def check(self, request: Request, today: Measurement, old: Criterion) -> None:
        """`tests` and `probe` are those of the `old` criterion, so a pull request cannot switch the check off."""
        if today.decision.verdict != "PASS":
            return
        snapshots, failing = self._snapshots, failing_in(today) or frozenset()
        pinned, files = snapshots.at(self._commit, old.tests), snapshots.today(old.tests)
        if not (edited := pinned.differences(files)):
            return
        try:
            with self._rerun(request, today, old) as rerun:
                as_pinned = rerun.failing(snapshots.edits_towards(pinned, files))
                if as_pinned is None:
                    remarks.no_longer_run(self._run, today, edited, rerun.last_reason)
                    return
                failed_then = rerun.failing(snapshots.edits_back_to(self._commit)) if as_pinned - failing else None
        except Unchecked as why:
            remarks.unchecked(self._run, today, str(why))
            return
        # The rerun cannot put back code that lies above the workspace, so there the old card must bear it out.
        if failed_then and not failed_by_its_card(old) and self._has_edits_outside():
            failed_then = None
        gone = rule(failing, as_pinned, failed_then or frozenset(), frozenset())
        if gone.weakened:
            remarks.weakened(self._run, today, gone.weakened, edited, self._ref)
        elif gone.changed:
            remarks.changed(self._run, today, gone.changed, edited)

    def failed(self, request: Request, today: Measurement, old: Criterion) -> bool:
        """Whether the `old` criterion fails at that commit. Where no run can tell, its card there decides."""
        verdict = None
        if not old.manual and not self._has_edits_outside():
            with suppress(Unchecked), self._rerun(request, today, old) as rerun:
                verdict = rerun.verdict(self._snapshots.edits_back_to(self._commit), replace(request, criterion=old))
        return verdict == "FAIL" if verdict in MEASURED else failed_by_its_card(old)

    def _rerun(self, request: Request, today: Measurement, old: Criterion) -> AbstractContextManager[Rerun]:
        allowed = replace(today, criterion=replace(today.criterion, probe=old.probe))
        return rerun_of(self._run, allowed, self._snapshots.store, request)

    def _has_edits_outside(self) -> bool:
        git = Git(self._run.workspace.root)
        inside = git.text("rev-parse", "--show-prefix").removesuffix("\n")
        edited = git.names("diff", "--name-only", "--no-renames", "--no-relative", self._commit, "--")
        return not all(name.startswith(inside) for name in edited)
