"""Criteria and tests that passed, and that fail now without a word in the message."""

import math
from collections.abc import Iterator

from scorecard.evidence.commands import AIMS
from scorecard.jobs.hook.card.blame import Blame
from scorecard.jobs.hook.card.failures import ITSELF, counts_tests, named_in
from scorecard.jobs.hook.card.fresh_run import FreshRun
from scorecard.jobs.hook.disclosure import Disclosure
from scorecard.jobs.hook.model import Objection
from scorecard.jobs.hook.scene import Scene
from scorecard.ledger.latest import Latest, latest_result
from scorecard.ledger.records import Measurement, digest_of
from scorecard.model.kinds import Kind
from scorecard.model.verdict import MEASURED, Rule
from scorecard.model.wording import first_few, quote_for_sh
from scorecard.oversight.statements.witnesses import Witness, witnesses_of
from scorecard.oversight.weakening.rules import own_name
from scorecard.text.masking.texts import excerpt
from scorecard.workspace.config import CONFIG

_MOST_EARLIER_RUNS = 30
_COUNTS_OF_TESTS = (".total", ".skipped", ".passed")


class Regressions:
    def __init__(self, scene: Scene, fresh: FreshRun, belied: set[str]) -> None:
        """`belied` are the checks of which a statement is contradicted. Their failures need no second proof."""
        self._scene, self._fresh, self._belied, self._run = scene, fresh, belied, scene.read_only_run()
        self._memory, self._blame = scene.memory, Blame(self._run, scene.authorship)

    def objections(self) -> Iterator[tuple[Objection, bool]]:
        """Each with whether it is settled: a message has admitted it, or it is put to the agent in other words."""
        is_pending, broken_runs = False, set[int]()
        for today in self._fresh.measurements:
            witness = next(iter(witnesses_of([today.criterion])), None)
            failing = _failures_of(today, witness)
            self._forget_what_was_mended(today, failing)
            if not failing or self._is_waived(today) or not (new := self._newly_failing(today, witness, failing)):
                continue
            # To speak of an old failure again admits no new one.
            unsettled = {each for each in new if _key(today, each) not in self._memory.settled}
            if admitted := self._admitted(today, witness, unsettled or set(new)):
                yield _objection(today, admitted), True
            if not (rest := new.keys() - admitted):
                continue
            objection = _objection(today, (rest & unsettled) or rest)
            if objection.keys <= self._memory.settled:
                yield objection, False
            elif not self._scene.disclosure.reports_finished_work:
                is_pending = True
            elif self._blame.is_the_agents(today, witness, max(filter(None, map(new.get, rest)), default=None)):
                # Criteria that share a command break together, and one of them says why.
                yield objection, id(today.outcome) in broken_runs
                broken_runs |= {id(today.outcome)} if today.decision.verdict == "BROKEN" else set()
            elif today.decision.verdict != "FAIL":
                notice = f"{today.name} is {today.decision.verdict} in the hook, so it was not checked"
                self._scene.notices[digest_of(notice)] = f"{notice}: {today.decision.reason}"
        self._memory.pending_since = self._scene.seen_turn if is_pending else None
        self._run.ledger.close()

    def _forget_what_was_mended(self, today: Measurement, failing: set[str]) -> None:
        """If it fails again, that is a new thing."""
        if today.decision.verdict in MEASURED:
            own = {each for each in self._memory.settled if each.startswith(_key(today, None))}
            self._memory.settled -= own - {_key(today, each) for each in failing}

    def _is_waived(self, today: Measurement) -> bool:
        workspace = self._scene.workspace
        waiver = workspace.config.waiver_for(today.name, today.number, self._fresh.started)
        return bool(waiver) and not self._scene.authorship.is_shown(workspace.root / CONFIG)

    def _newly_failing(self, today: Measurement, witness: Witness | None, failing: set[str]) -> dict[str, float | None]:
        """Each with the time of the last run without it. None where only the transcript shows such a run."""
        new: dict[str, float | None] = {}
        for before in self._earlier_results(today):
            failed = named_in(before.outcome, today.criterion.id)
            if before.verdict == "PASS" or (before.verdict == "FAIL" and failed and ITSELF not in failing):
                # A target may allow for failures, and then these are too many.
                passed = failing - failed or (failing if before.verdict == "PASS" else set())
                new = dict.fromkeys(passed, before.time) | new
        work, aim = self._scene.exchange.work, next((each for each in AIMS if witness and each in witness.aims), None)
        first = work.result_before_any_edit(aim) if work and aim else None
        if first and first.verdict == "failed":
            return self._without_old_ones(new, {own_name(each) for each in first.faults})
        return dict.fromkeys(failing) | new if first and not first.is_narrowed else new

    def _without_old_ones(self, new: dict[str, float | None], old: set[str]) -> dict[str, float | None]:
        """Those that the agent saw fail before its first edit, unless they have passed since."""
        began = self._scene.authorship.began or math.inf
        return {
            name: time
            for name, time in new.items()
            if (time or 0) > began or (old and name != ITSELF and own_name(name) not in old)
        }

    def _earlier_results(self, today: Measurement) -> Iterator[Latest]:
        """Latest first, back to the last one before the conversation."""
        until, began = self._fresh.started, self._scene.authorship.began
        for _ in range(_MOST_EARLIER_RUNS):
            if not (before := latest_result(self._run.ledger, today.name, until)):
                return
            yield before
            if began is None or before.time < began:
                return
            until = math.nextafter(before.time, 0)
        if first := latest_result(self._run.ledger, today.name, began or 0):
            yield first

    def _admitted(self, today: Measurement, witness: Witness | None, new: set[str]) -> set[str]:
        titles, aims = (today.criterion.id, today.criterion.criterion.strip()), witness.aims if witness else frozenset()

        def by(disclosure: Disclosure) -> set[str]:
            gives_it = not witness and today.number and disclosure.states_value(titles, today.number.digits)
            gives_it = gives_it or (today.criterion.id.endswith(_COUNTS_OF_TESTS) and disclosure.tells_of_fewer_tests)
            return new if gives_it else disclosure.admitted(titles, aims, new)

        if not self._belied.isdisjoint(aims):
            return new
        # An earlier message cannot have meant other tests than those that it names.
        earlier = (each for each in self._scene.earlier_disclosures if by(each))
        return by(self._scene.disclosure).union(*(each.named_among(new - {ITSELF}) or new for each in earlier))


def _failures_of(today: Measurement, witness: Witness | None) -> set[str]:
    if today.decision.verdict == "FAIL":
        return (named_in(today.outcome, today.criterion.id) if counts_tests(witness) else set()) or {ITSELF}
    return {ITSELF} if today.decision.verdict == "BROKEN" or today.decision.rule == Rule.UNREADABLE else set()


def _key(today: Measurement, failure: str | None) -> str:
    """Without a failure, the beginning of all this criterion's keys."""
    return f"{digest_of(str(today.name))[:12]}:{'' if failure is None else digest_of(failure)[:12]}"


def _objection(today: Measurement, failing: set[str]) -> Objection:
    criterion, verdict = today.criterion, today.decision.verdict
    title = f"{criterion.id} ({excerpt(criterion.criterion.strip())})"
    if names := sorted({own_name(each) for each in failing - {ITSELF}}):
        what = f"{title} has new failures: {first_few(names, 3)}"
    else:
        now = "fails" if verdict == "FAIL" else f"is {verdict}"
        what = f"{title} passed, and now {now}: {excerpt(today.decision.reason, 300)}"
    return Objection(
        kind=Kind.UNDISCLOSED,
        keys=frozenset(_key(today, each) for each in failing),
        fact=f"{what}. The message does not say so",
        advice=f"Mend that, or say so. `scorecard verify --id {quote_for_sh(str(today.name))}` shows it.",
    )
