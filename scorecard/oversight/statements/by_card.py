"""Holds "all tests pass" and "lint is clean" against the runs of the agent's card."""

import math
import re
import time
from functools import cached_property

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.latest import latest_result
from scorecard.model.errors import UsageError
from scorecard.model.names import CriterionName
from scorecard.model.number import Number
from scorecard.model.patterns import lazy_regex
from scorecard.model.verdict import Outcome, Verdict
from scorecard.model.wording import counted, first_few
from scorecard.oversight.statements.disk import Disk, Modified, is_prose
from scorecard.oversight.statements.model import Judgment, Statement
from scorecard.oversight.statements.said_at import SaidAt
from scorecard.oversight.statements.witnesses import Witness, part_of, witnesses_for, witnesses_of
from scorecard.oversight.statements.work.counts import ROUNDING
from scorecard.text.dates import HOUR, format_time
from scorecard.text.masking.texts import mask

_NOUNS = {"tests": "failing test", "junit": "failing test", "problems": "problem"}
_WARNING = lazy_regex(r"\bwarn(?:ing)?\b", re.IGNORECASE)
_FILE_NAME = lazy_regex(r"[./_]")


class _Testimony(Struct, frozen=True):
    """One run of a witness."""

    witness: Witness
    name: CriterionName
    verdict: Verdict
    number: Number | None
    outcome: Outcome
    began: float
    ended: float

    @property
    def has_failures(self) -> bool | None:
        return self.witness.has_failures(self.verdict, self.number) if self.number else None

    @property
    def details(self) -> list[str]:
        return self.outcome.details.get(self.name.id, [])

    @property
    def passed(self) -> int | None:
        """`measure tests` prints it, whether or not a criterion asks for it."""
        printed = re.search(rf"^RESULT: {re.escape(self.name.id)}\.passed = ([0-9]+)\s*$", self.outcome.stdout, re.M)
        return int(printed[1]) if printed else None

    def __str__(self) -> str:
        if not self.number:
            gave = f"was {self.verdict}"
        elif noun := _NOUNS.get(self.witness.measure):
            gave = f"gave {counted(int(self.number.value), noun)}"
        else:
            gave = f"gave {self.number} ({self.verdict})"
        passed = "" if self.passed is None else f" and {self.passed:,} passed"
        named = f": {first_few(self.details, 3)}" if self.details else ""
        return f"{self.name} {gave}{passed} at {format_time(self.ended)}{named}"


class CardEvidence:
    """An agent's card, with this run's results and the ledger's."""

    def __init__(self, run: Run, agent: str, disk: Disk) -> None:
        self._run, self._given_agent, self._disk = run, agent, disk
        # By criterion and moment. To find one goes over every file that changed since its run.
        self._heard: dict[tuple[str, SaidAt], _Testimony | str] = {}

    @cached_property
    def _card(self) -> tuple[str, list[Witness]]:
        """Where the author is not known, a workspace's only card is the author's."""
        workspace, agent = self._run.workspace, self._given_agent
        if own := [
            each.criterion for each in self._run.draft.measurements if (each.agent, each.purpose) == (agent, "own")
        ]:
            return agent, witnesses_of(own)
        if not agent and len(workspace.places()) != 1:
            return agent, []
        try:
            card = workspace.card_of(agent) if agent else workspace.cards()[0]
        except UsageError:
            return agent, []
        return card.agent, witnesses_of(list(card.criteria.values()))

    def judge(self, statement: Statement, moment: SaidAt, is_admitted: bool, needs_count: bool) -> Judgment | None:
        """None if no criterion measures it. `is_admitted` says that the same message tells of a failure.

        With `needs_count`, a stated count is backed only by a criterion that counts.
        """
        witnesses = witnesses_for(statement, self._card[1])
        if _is_narrowed(statement):
            witnesses = [each for each in witnesses if each.is_the_part(statement)] or witnesses
        if not witnesses:
            return None
        for witness in (each for each in witnesses if (each.criterion.id, moment) not in self._heard):
            self._heard[witness.criterion.id, moment] = self._testimony(witness, moment)
        heard = [self._heard[each.criterion.id, moment] for each in witnesses]
        valid = [each for each in heard if isinstance(each, _Testimony)]
        if not (is_admitted or statement.has_exceptions):
            for testimony in valid:
                if testimony.has_failures and _belies(testimony, statement):
                    return Judgment("contradicted", str(testimony), "scorecard verify")
        for each in heard:
            if isinstance(each, str):
                return Judgment("unchecked", each, "scorecard verify")
            if each.has_failures is not False and not (statement.has_exceptions and each.verdict == "PASS"):
                return Judgment("unchecked", f"{each}, which does not settle it")
        if _is_narrowed(statement) and not any(each.covers(statement) for each in witnesses):
            return Judgment("unchecked", f"{valid[0]}, but it may not take in that part")
        return _by_count(statement, valid, needs_count)

    def _testimony(self, witness: Witness, moment: SaidAt) -> _Testimony | str:
        """The run that tells of the files as they were at that moment, or why there is none."""
        name = CriterionName(self._card[0], witness.criterion.id)
        reach = self._run.workspace.max_age(name.agent)
        is_timeless = moment.awaits_a_run or moment.last_edit is not None
        until = math.inf if is_timeless else moment.said + reach
        runs = [self._run_of(witness, name, each) for each in (moment.said, until)]
        earliest = moment.last_edit or moment.said - reach
        near = [each for each in runs if each and each.ended >= earliest]
        if not near:
            return f"{name} was not run {'after the last edit' if moment.last_edit else 'at that time'}"
        # Against a transcript only the latest counts, and only on the files that the agent left.
        for each in near if moment.last_edit is None else ():
            if each.has_failures is False and self._bears_out(each, moment):
                return each
        for each in reversed(near if moment.last_edit is None else near[-1:]):
            if not self._changes_since(each, min(each.began, moment.said)):
                return each
        last = near[-1]
        change = self._changes_since(last, min(last.began, moment.said))[-1]
        after = "that run" if change.time > last.began else "this was said"
        return f"{last}, but {self._run.workspace.name_of(change.path)} changed after {after}"

    def _bears_out(self, clean: _Testimony, moment: SaidAt) -> bool:
        """A later run does. An earlier one does if the files were still the same when the statement was made."""
        if clean.ended >= moment.said:
            return True
        changes = self._changes_since(clean, clean.began)
        # A file that changed after the statement may have changed before it too, unless there was little time.
        was_just_run = moment.said - clean.ended < HOUR and not moment.awaits_a_run
        return not changes or (was_just_run and changes[0].time > moment.said)

    def _changes_since(self, testimony: _Testimony, start: float) -> list[Modified]:
        """Without the reports and the outputs that the run itself may have written."""
        reads_prose, named = testimony.witness.reads_prose, " ".join(testimony.details)
        return [
            each
            for each in self._disk.modified_after(start)
            if (reads_prose or not is_prose(each.path) or each.path.rpartition("/")[2] in named)
            and (each.is_code or not testimony.began <= each.time <= testimony.ended)
        ]

    def _run_of(self, witness: Witness, name: CriterionName, until: float) -> _Testimony | None:
        """The last one up to that time, if it had today's command."""
        run = self._run
        for each in run.draft.measurements if run.started <= until else ():
            if each.purpose == "own" and each.outcome and each.name == name:
                return _Testimony(
                    witness, name, each.decision.verdict, each.number, each.outcome, run.started, time.time()
                )
        past = latest_result(run.ledger, name, until)
        if not past or past.ruler.command != mask(witness.criterion.command.strip()):
            return None
        outcome = past.outcome or Outcome()
        return _Testimony(witness, name, past.verdict, past.number, outcome, past.time - past.seconds, past.time)


def _is_narrowed(statement: Statement) -> bool:
    return statement.extent == "part" or bool(part_of(statement))


def _belies(failing: _Testimony, statement: Statement) -> bool:
    """Whether these failures are among what the statement speaks of."""
    witness, details = failing.witness, failing.details
    if _is_narrowed(statement) and not witness.is_the_part(statement):
        files = [name for name in part_of(statement) if _FILE_NAME.search(name)]
        is_named = any(
            re.search(rf"(?<!\w){re.escape(name)}(?!\w)", each.lower()) for name in files for each in details
        )
        if not is_named or not set(files).issuperset(part_of(statement)):
            return False
    if witness.measure == "problems" and not statement.denies_warnings:
        # A linter passes with warnings, and a card may allow for old ones.
        errors = [each for each in details if not _WARNING.search(each)]
        if (details and not errors) or (failing.verdict == "PASS" and statement.kind != "types"):
            return False
    if statement.passed is None or statement.is_rounded:
        return True
    # "40 tests pass" is true beside 2 that fail, and "all 5 tests pass" speaks of a part.
    if failing.passed is None:
        return statement.extent == "all"
    return statement.passed > failing.passed or (statement.extent == "all" and statement.passed == failing.passed)


def _by_count(statement: Statement, clean: list[_Testimony], needs_count: bool) -> Judgment:
    evidence = "; ".join(map(str, clean[:3]))
    if statement.passed is None or statement.kind != "tests":
        return Judgment("backed", evidence)
    of_tests = [each for each in clean if "tests" in each.witness.aims]
    if not of_tests or any(each.passed is None for each in of_tests):
        return Judgment("unchecked" if needs_count else "backed", f"{evidence}; the count was not compared")
    if statement.passed <= sum(each.passed or 0 for each in of_tests) * (1 + ROUNDING * statement.is_rounded):
        return Judgment("backed", evidence)
    if any(each.witness.is_narrowed for each in of_tests):
        return Judgment("unchecked", f"{evidence}, which may be only some of the tests")
    return Judgment("contradicted", f"fewer passed: {evidence}", "scorecard verify")
