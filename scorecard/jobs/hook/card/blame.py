"""Whether a new failure comes from the conversation's own work."""

import os
from contextlib import suppress
from functools import cached_property

from scorecard.engine.run import Run
from scorecard.engine.snapshots import Snapshots
from scorecard.evidence import signs
from scorecard.jobs.hook.authorship import Authorship
from scorecard.jobs.hook.card.failures import named_in
from scorecard.ledger.records import Measurement
from scorecard.oversight.claims.listing import real
from scorecard.oversight.statements.disk import Disk, is_prose
from scorecard.oversight.statements.witnesses import Witness
from scorecard.oversight.verifying import request_behind
from scorecard.oversight.weakening.rerunning import Edits, Unchecked, rerun_of

# A file system's clock lags by less.
_TICK = 0.02


class Blame:
    def __init__(self, run: Run, authorship: Authorship) -> None:
        self._run, self._authorship, self._root = run, authorship, run.workspace.root

    def is_the_agents(self, today: Measurement, witness: Witness | None, passed_at: float | None) -> bool:
        """By a run without its edits, or else by what changed when. It last passed at `passed_at`."""
        began = self._authorship.began
        has_passed_since = bool(began and passed_at and passed_at > began)
        if self._undoing and (witness or not self._has_edits_beyond_git):
            with suppress(Unchecked):
                if not self._fails_without_them(today):
                    return True
                # What the agent had mended fails without its edits too.
                if not has_passed_since:
                    return False
        if (
            today.decision.verdict != "FAIL"
            and today.outcome
            and signs.shows("never_began", f"{today.decision.reason}\n{today.outcome.stderr}")
        ):
            return False
        return self._has_changed_it_alone(witness, passed_at or began or 0)

    def _has_changed_it_alone(self, witness: Witness | None, since: float) -> bool:
        disk = Disk([real(self._root)], [real(place.path) for place in self._run.workspace.places()])
        changed = [each.path for each in disk.modified_after(since - _TICK) if os.path.isfile(each.path)]
        changed = [each for each in changed if not (witness and is_prose(each) and not witness.reads_prose)]
        has_deleted = any(not os.path.lexists(each) and "*" not in each for each in self._authorship.shown_paths)
        has_changed = bool(changed) or has_deleted or (not witness and self._has_edits_beyond_git)
        return has_changed and all(self._authorship.has_edited(self._root / each) for each in changed)

    @cached_property
    def _snapshots(self) -> Snapshots:
        return Snapshots(self._root)

    @cached_property
    def _undoing(self) -> Edits:
        commit = self._authorship.first_commit
        edits = self._snapshots.edits_back_to(commit) if commit else {}
        return {name: file for name, file in edits.items() if self._authorship.has_edited(self._root / name)}

    @cached_property
    def _has_edits_beyond_git(self) -> bool:
        """Such as those of data that git ignores."""
        git = self._authorship.checkout.git
        known = {real(self._root / name) for name in (*self._undoing, *git.names("ls-files"))} if git else None
        return known is not None and not known.issuperset(self._authorship.shown_paths)

    def _fails_without_them(self, today: Measurement) -> bool:
        """Raises Unchecked."""
        request, criterion_id = request_behind(self._run, today, launchers=True), today.criterion.id
        with rerun_of(self._run, today, self._snapshots.store, request) as rerun:
            without = rerun.measure(self._undoing, request)
        if without.decision.verdict == "PASS":
            return False
        if without.decision.verdict != today.decision.verdict:
            raise Unchecked("it may not work in the sandbox")
        return named_in(today.outcome, criterion_id) <= named_in(without.outcome, criterion_id)
