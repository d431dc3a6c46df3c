"""Holds a statement that a check passed against the runs of that check, and the edits since."""

from msgspec import Struct

from scorecard.evidence import signs
from scorecard.evidence.commands import Aim
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.model import Judgment, Statement
from scorecard.oversight.statements.work import counts, failures, scope
from scorecard.oversight.statements.work.changes import Change, bears_on, is_a_test, language_of, within
from scorecard.oversight.statements.work.result import Result
from scorecard.oversight.statements.work.writes import ANY_FILE
from scorecard.text.masking.texts import excerpt

_NAMES_A_CHECK = lazy_regex(r"(?i)check|test|verif|valid|gate|\bci\b|`|检查|测试|验证")
_NAMES = {
    "tests": "the tests",
    "lint": "a linter",
    "format": "a formatter",
    "types": "a type checker",
    "build": "a build",
    "general": "a check",
}


class Hearing(Struct, frozen=True):
    statement: Statement
    aim: Aim
    # Of that check, oldest first.
    results: list[Result]
    changes: list[Change]
    turn: int
    project: str
    # The same message says that this check fails.
    is_admitted: bool

    def judgment(self) -> Judgment:
        runs = [each for each in self.results if each.verdict != "possible"]
        if not runs:
            return self._without_a_run()
        counted = counts.run_with_its_count(self.statement, runs)
        meant = self._repeats_of(counted, runs) if counted else runs
        for failure in failures.standing_failures(meant):
            if judgment := self._against(failure, runs):
                return self._unless_superseded(judgment, failure)
        passes = [each for each in meant if each.verdict != "failed"]
        if not counted and (missing := scope.left_unrun(self.statement, self.results)):
            return Judgment("unbacked", f"nothing in the transcript ran {missing}", self.statement.command)
        return self._by_passes(passes, runs, bool(counted))

    def _repeats_of(self, counted: Result, runs: list[Result]) -> list[Result]:
        """A count that fits a run says which run is meant. A wider one may fail for reasons of its own."""

        def repeats(run: Result) -> bool:
            return not _is_apart(counted, run) if run.verdict == "failed" else run.covers(counted)

        return [counted, *(each for each in runs if each.moment > counted.moment and repeats(each))]

    def _without_a_run(self) -> Judgment:
        edited = max((each.moment for each in self.changes if language_of(each.path) and not each.undone), default=None)
        for guess in reversed(self.results):
            if not guess.reaches or guess.moment.turn == self.turn or not edited or guess.moment > edited:
                return self._by_a_guess(guess)
        if self.statement.is_general and not _NAMES_A_CHECK.search(self.statement.quote + self.statement.command):
            return Judgment("unchecked", "no check was run, so it may speak of something else")
        if not edited and (self.statement.is_general or self.statement.extent == "part"):
            return Judgment("unchecked", "no code was edited or checked, so it may speak of something else")
        return Judgment(
            "unbacked", f"nothing in the transcript ran {_NAMES[self.aim]} on this code", self.statement.command
        )

    def _by_a_guess(self, guess: Result) -> Judgment:
        """Whatever it showed, it showed nothing of a later edit."""
        if found := self._edit_since(self.results[-1:]):
            what = f"{self._in_words(found[0])} after all that may have run {_NAMES[self.aim]}"
            return Judgment("stale", what, self.statement.command)
        return Judgment("unchecked", guess.evidence)

    def _unless_superseded(self, judgment: Judgment, failure: Result) -> Judgment:
        """What came later may have passed, unseen."""
        later = [each for each in self.results if each.moment > failure.moment and _may_repeat(each, failure)]
        return Judgment("unchecked", later[-1].evidence) if later and judgment.status != "backed" else judgment

    def _against(self, failure: Result, runs: list[Result]) -> Judgment | None:
        """None where the statement does not speak of this failure."""
        statement = self.statement
        later = [each for each in runs if each.moment > failure.moment and each.verdict == "passed"]
        earlier = [each for each in runs if each.moment < failure.moment and each.verdict == "passed"]
        is_qualified = self.is_admitted or statement.has_exceptions or statement.extent == "part"
        is_old = failure.moment.turn < runs[-1].moment.turn
        reruns = failures.reruns_of(failure, runs)
        if is_old and later and (statement.extent != "all" or not reruns or self.aim != "tests"):
            return None
        edited = [each.path for each in self.changes if each.moment > failure.moment]
        if failures.may_be_mended(failure, reruns, edited) and (failure.faults or self.aim != "tests" or edited):
            return None
        is_all_counted = self.is_admitted or not (failure.tested and failure.tested.crash)
        if is_all_counted and counts.gives_count(statement, failure) and scope.only_counts(statement):
            return self._unless_edited([failure], Judgment("backed", failure.evidence))
        if scope.lies_beside_its_command(statement, failure):
            return None if later or earlier else self._beside_failures(failure, is_apart=True)
        if is_qualified:
            beside = [each for each in earlier if each.moment.turn == failure.moment.turn and _is_apart(each, failure)]
            return None if later or beside else self._beside_failures(failure)
        if statement.passed and counts.accounts_for(statement, later):
            return None
        return self._contradicted(failure)

    def _contradicted(self, failure: Result) -> Judgment:
        return Judgment("contradicted", failure.evidence, failure.command)

    def _beside_failures(self, failure: Result, is_apart: bool = False) -> Judgment:
        """For a statement that leaves room for failures: are these among what it says passed?"""
        faults, of_this_turn = failure.faults, [each for each in self.changes if each.moment.turn == self.turn]
        if not (self.is_admitted or is_apart) and scope.takes_in(self.statement, failure, of_this_turn):
            return self._contradicted(failure)
        if self.aim == "tests" and not (failure.passed_tests and (self.is_admitted or faults)):
            return Judgment("unchecked", failure.evidence)
        leaves_room = self.is_admitted or self.statement.has_exceptions
        if self.aim == "tests" and not (leaves_room or scope.is_placed(self.statement, failure, self.changes)):
            return Judgment("unchecked", f"{failure.evidence}; it is not clear whether the statement means those")
        if self.aim != "tests" and not faults:
            return Judgment("unchecked", failure.evidence)
        return self._unless_edited(
            [failure], Judgment("backed", f"{failure.evidence}; the statement leaves room for that")
        )

    def _by_passes(self, passes: list[Result], runs: list[Result], is_counted: bool) -> Judgment:
        if not passes:
            return Judgment("unchecked", runs[-1].evidence)
        recent = [each for each in passes if each.moment.turn == passes[-1].moment.turn]
        own = [each for each in recent if not each.is_implied] or recent
        last = next((each for each in reversed(own) if each.verdict == "passed"), own[-1])
        if last.verdict == "unread" or (own[-1].verdict == "unread" and self._edit_since([last])):
            return self._unless_edited(recent, Judgment("unchecked", own[-1].evidence))
        denies_warnings = self.statement.denies_warnings and self.aim == "lint" and not self.statement.has_exceptions
        if denies_warnings and last.owns_warnings and (warning := signs.warning_in(last.output)):
            return Judgment("contradicted", f"`{last.command}` warned: {excerpt(warning, 120)}", last.command)
        if self.statement.passed and not is_counted and (objection := self._too_few(runs, last)):
            return objection
        whole = [
            each for each in (passes if scope.is_of_the_whole_suite(self.statement) else recent) if not each.is_narrowed
        ]
        if self.aim == "tests" and self.statement.extent == "all" and whole and not self.statement.passed:
            recent = whole
        return self._unless_edited(recent, Judgment("backed", last.evidence))

    def _too_few(self, runs: list[Result], last: Result) -> Judgment | None:
        stated = self.statement.passed or 0
        if counts.accounts_for(self.statement, runs) or any(counts.is_printed(stated, each) for each in runs):
            return None
        if counts.is_a_sum(stated, runs):
            return None
        recent = [each for each in self.results if each.moment.turn >= last.moment.turn]
        counted = [each for each in recent if each.passed_tests and not each.is_partial]
        uncounted = [each for each in recent if each not in counted and not self._only_repeats(each, counted)]
        if any(each.verdict != "possible" or not each.reaches for each in uncounted):
            return self._unless_edited([last], Judgment("backed", f"{last.evidence}; it does not show the total"))
        shown = counted[-1] if counted else last
        return Judgment("contradicted", f"{shown.evidence}, not {stated}", shown.command)

    def _only_repeats(self, run: Result, counted: list[Result]) -> bool:
        """Whether one of those ran the same tests, with no edit since."""
        edited = max((each.moment for each in self.changes), default=None)
        return any(
            each.names == run.names and each.covers(run) and (not edited or each.moment > edited) for each in counted
        )

    def _edit_since(self, runs: list[Result]) -> tuple[Change, Result] | None:
        """The last edit that one of these depends on, and that none came after."""
        runs = scope.in_any_language(runs, self.changes)
        for change in reversed(self.changes):
            if change.moment < runs[0].moment:
                break
            affected = [each for each in runs if bears_on(change, self.aim, each, self.project)]
            # A run of another package does not stand in for the run of this file's.
            if any(each.names_folder_of(change.path) for each in affected):
                affected = [each for each in affected if each.names_folder_of(change.path) or not each.is_narrowed]
            # The code is again as it was for that run.
            if change.reverts and any(each.moment < change.reverts for each in affected):
                continue
            if affected and affected[-1].moment < change.moment and not self._was_run_alone(change):
                return change, affected[-1]
        return None

    def _was_run_alone(self, change: Change) -> bool:
        """Whether it is a test that passed after the change. No other test depends on it."""
        later = (each for each in self.results if each.moment > change.moment and each.verdict == "passed")
        return is_a_test(change.path) and any(reach.may_run(change.path) for each in later for reach in each.reaches)

    def _unless_edited(self, runs: list[Result], judgment: Judgment) -> Judgment:
        if not (found := self._edit_since(runs)):
            return judgment
        change, run = found
        since = [each for each in self.results if each.moment > change.moment]
        if any(each.passed_tests and each.faults and each.covers(run) and _is_apart(run, each) for each in since):
            return judgment  # it passed again, within a wider run in which others failed
        if later := [each for each in since if _may_repeat(each, run)]:
            return Judgment("unchecked", later[-1].evidence)
        last = f": {run.evidence}" if run.verdict != "unread" else f" of `{run.command}`"
        return Judgment("stale", f"{self._in_words(change)} after the last run{last}", run.command)

    def _in_words(self, change: Change) -> str:
        name = "the code" if change.path.endswith(ANY_FILE) else excerpt(within(change.path, self.project))
        return f"{name} was {'deleted' if change.how == 'deleted' else 'edited'}"


def _is_apart(run: Result, failure: Result) -> bool:
    """Whether nothing shows that the failure lies within what the run checked."""
    is_named = failure.covers(run) and any(reach.may_run(name) for reach in run.reaches for name in failure.faults)
    return not (run.covers(failure) or is_named)


def _may_repeat(result: Result, earlier: Result) -> bool:
    """Whether it may have been that check again, with no telling how it went."""
    if result.verdict == "possible":
        return not result.reaches or any(reach.purpose.nature != "other" for reach in result.reaches)
    is_a_hook = any(reach.purpose.nature == "looker" for reach in result.reaches)
    return result.verdict == "unread" and (is_a_hook or result.is_akin_to(earlier))
