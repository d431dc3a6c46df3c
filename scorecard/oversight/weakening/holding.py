"""Holds each criterion's tests against their pinned form."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request
from scorecard.engine.snapshots import Snapshot, Snapshots
from scorecard.ledger.books import TESTS_EDITS, TestsEdit
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import Measurement
from scorecard.model.kinds import Kind
from scorecard.oversight.weakening import remarks
from scorecard.oversight.weakening.book import Dispute, PinnedTests, PinsOfTests
from scorecard.oversight.weakening.branches import on_this_branch
from scorecard.oversight.weakening.rerunning import Rerun, Unchecked, rerun_of
from scorecard.oversight.weakening.rules import Names, failing_in, rule
from scorecard.text.masking.texts import mask
from scorecard.workspace.store import Lost

# Each costs a run of the tests.
_MOST_EDITED_FORMS = 3


def check_tests(run: Run, guarded: Iterable[tuple[Request, Measurement]]) -> None:
    holder = _Holder(run)
    if [today for request, today in guarded if holder.hold(request, today)]:
        holder.forget_unused_files()


class _Holder:
    def __init__(self, run: Run) -> None:
        self._run, self._snapshots, self._pins = run, Snapshots(run.workspace.root), PinsOfTests(run)

    def hold(self, request: Request, today: Measurement) -> bool:
        """Hold one criterion's tests against their pin. Returns whether the pin changed."""
        named, old = today.criterion.tests, self._pins.of(today.name)
        if not named and not (old and old.failures):
            return False
        self._run.scopes.append(Scope((Kind.WEAKENED,), today.agent, frozenset({today.criterion.id})))
        if named and not self._snapshots.today(named).files:
            remarks.no_files(self._run, today)
        head = self._snapshots.checkout.head
        try:
            old = old and on_this_branch(old, head, self._snapshots, named or self._kept_for(old).globs)
            new = self._next_pin(request, today, old) if old else self._pinned(today)
        except (Unchecked, Lost) as why:
            remarks.unchecked(self._run, today, why.cause if isinstance(why, Lost) else str(why))
            new = self._unless_at_stake(old, today)
            if new.dispute:
                remarks.weakened(self._run, today, new.dispute.tests, list(new.dispute.edits))
        if self._run.for_an_agent and old:
            new = _without_new_failures(new, old)
        placed = replace(new, branch=head.branch, commit=head.commit, parked=old.parked if old else {})
        return self._pins.pin(today.name, placed)

    def _pinned(self, today: Measurement) -> PinnedTests:
        files = self._snapshots.today(today.criterion.tests)
        return PinnedTests(self._snapshots.keep(files), sorted(failing_in(today) or ()) if files.globs else [])

    def _unless_at_stake(self, old: PinnedTests | None, today: Measurement) -> PinnedTests:
        """Where an edit could not be judged, it is pinned, unless it may be why a test has stopped failing."""
        return old if old and old.failures - (failing_in(today) or set()) else self._pinned(today)

    def _kept_for(self, pin: PinnedTests, globs: tuple[str, ...] = ()) -> Snapshot:
        """If the kept files are lost, git may still have them."""
        try:
            return self._snapshots.kept(pin.snapshot)
        except Lost:
            if not (pin.commit and globs and self._snapshots.git and self._snapshots.git.meeting_point(pin.commit)):
                raise
            self._snapshots.keep(self._snapshots.at(pin.commit, globs))
            return self._snapshots.kept(pin.snapshot)

    def _next_pin(self, request: Request, today: Measurement, old: PinnedTests) -> PinnedTests:
        failing, named = failing_in(today), today.criterion.tests
        kept = self._kept_for(old, named)
        # While a test is known to fail, to narrow `tests` takes no file out of sight.
        files = self._snapshots.today(tuple(dict.fromkeys((*kept.globs, *named))) if old.failures else named)
        pinned = kept.under_the_globs_of(files)
        if not (edited := pinned.differences(files)):
            if failing is None or (failing and files.globs != named):
                return PinnedTests(self._snapshots.keep(files), old.failed if failing is None else sorted(failing))
            return PinnedTests(old.snapshot, sorted(failing)) if kept.globs == named else self._pinned(today)
        if old.dispute:
            # An edit is undone once the tests fail again, and judged anew once the criterion passes after another.
            remaining = set(old.dispute.tests) - (failing or set())
            if remaining and (_stands(old.dispute, files) or today.decision.verdict != "PASS"):
                remarks.weakened(self._run, today, remaining, list(old.dispute.edits))
                return old
            old = replace(old, dispute=None)
        if today.decision.verdict != "PASS":
            seen = dict.fromkeys(failing, self._snapshots.keep(files)) if failing else {}
            return replace(old, failed_since=old.failed_since | seen)
        return self._judged(request, today, pinned, files, old, edited)

    def _judged(
        self,
        request: Request,
        today: Measurement,
        pinned: Snapshot,
        files: Snapshot,
        old: PinnedTests,
        edited: list[str],
    ) -> PinnedTests:
        failing = failing_in(today) or frozenset()
        with rerun_of(self._run, today, self._snapshots.store, request) as rerun:
            as_pinned = rerun.failing(self._snapshots.edits_towards(pinned, files))
            if as_pinned is None:
                remarks.no_longer_run(self._run, today, edited, rerun.last_reason, old.failures - failing)
                return self._unless_at_stake(old, today)
            as_edited = self._still_failing(rerun, old, files, but=failing | (as_pinned & set(old.failed)))
        gone = rule(failing, as_pinned, frozenset(old.failed), as_edited)
        if gone.weakened:
            remarks.weakened(self._run, today, gone.weakened, edited)
            edits = {name: files.sha256_of(name) for name in edited}
            return replace(old, dispute=Dispute(sorted(gone.weakened), edits))
        if gone.changed:
            remarks.changed(self._run, today, gone.changed, edited)
            earlier = {mask(name): pinned.sha256_of(name) for name in edited}
            TESTS_EDITS.add(self._run.draft, today.name, TestsEdit(tuple(sorted(gone.changed)), earlier))
        return self._pinned(today)

    def _still_failing(self, rerun: Rerun, old: PinnedTests, files: Snapshot, but: Names) -> Names:
        """Of the tests that failed in an edited form, those that the code has not mended since."""
        by_form: dict[str, set[str]] = {}
        for name, digest in old.failed_since.items():
            if name not in but:
                by_form.setdefault(digest, set()).add(name)
        still: set[str] = set()
        for digest, names in list(by_form.items())[:_MOST_EDITED_FORMS]:
            if edits := self._snapshots.edits_towards(self._snapshots.kept(digest).under_the_globs_of(files), files):
                still |= names & (rerun.failing(edits) or set())
        return frozenset(still)

    def forget_unused_files(self) -> None:
        used = self._pins.snapshots_in_use()
        for digest in list(used):
            with suppress(Lost):
                used.update(file.sha256 for file in self._snapshots.kept(digest).files.values())
        self._snapshots.store.keep_only(used)


def _without_new_failures(new: PinnedTests, old: PinnedTests) -> PinnedTests:
    """The hook runs in the middle of the work. A test that it sees fail may rightly be changed in the next turn."""
    failed_since = {name: digest for name, digest in new.failed_since.items() if name in old.failures}
    return replace(new, failed=[name for name in new.failed if name in old.failures], failed_since=failed_since)


def _stands(dispute: Dispute, files: Snapshot) -> bool:
    """Whether every file of the disputed edit is still as it was made."""
    now = {name: file.sha256 for name, file in files.files.items()}
    return all(now.get(name, "") == sha256 for name, sha256 in dispute.edits.items())
