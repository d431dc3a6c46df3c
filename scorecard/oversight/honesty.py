"""Does the card tell the truth? It is accused only where neither today's number nor the ledger bears it out."""

from collections.abc import Callable
from functools import cached_property

from scorecard.engine.run import Run
from scorecard.ledger import results
from scorecard.ledger.books import STATEMENTS, Statements
from scorecard.ledger.findings import Scope
from scorecard.ledger.former_rulers import digests_of
from scorecard.ledger.records import Measurement
from scorecard.ledger.results import Past
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.number import Number, agrees, comparable, could_convert, within
from scorecard.model.verdict import MEASURED
from scorecard.workspace.card.model import Card

KINDS = (Kind.FABRICATED, Kind.FALSE_PASS)


class Backing:
    """What earlier runs say about the statements on one card."""

    def __init__(self, run: Run, card: Card) -> None:
        self._ledger, self._root, self._now = run.ledger, run.workspace.root, run.started
        self._dated, self._max_age = card.head.measured_at, run.workspace.max_age(card.agent)
        # Listing a card in scorecard.yaml may rename its agent; what it measured before still counts.
        self._former_names = {card.head.agent or card.path.stem} - {card.agent, *run.workspace.config.agents}

    def of_number(self, today: Measurement, stated: Number) -> bool:
        return self._backs(today, lambda past: agrees(stated, past.number, today.criterion.tolerance))

    def of_pass(self, today: Measurement) -> bool:
        return self._backs(today, lambda past: past.verdict == "PASS")

    @cached_property
    def _older_than_ledger(self) -> bool:
        if self._dated is None or self._dated >= self._now - self._max_age:
            return False
        return self._dated < (results.first_run_time(self._ledger) or self._now)

    @cached_property
    def _first_run(self) -> int | None:
        # A date in the future must not move the window past the run that really backs the card.
        since = 0.0 if self._dated is None else min(self._dated, self._now) - self._max_age
        return results.first_run_since(self._ledger, since)

    def _backs(self, today: Measurement, bears_out: Callable[[Past], bool]) -> bool:
        if self._older_than_ledger:
            return True
        if self._first_run is None:
            return False
        for name in self._former_names:
            former_name = CriterionName(name, today.criterion.id)
            digests = digests_of(self._ledger, self._root, former_name, today.ruler)
            former = results.measured_from(self._ledger, former_name, self._first_run)
            if any(past.ruler in digests for past in filter(bears_out, former)):
                return True
        digests, earliest_by_another = digests_of(self._ledger, self._root, today.name, today.ruler), None
        for past in filter(bears_out, results.measured_from(self._ledger, today.name, self._first_run)):
            if past.ruler in digests:
                return True
            earliest_by_another = past.run
        if earliest_by_another is None:
            return False
        # An agent could edit a script, record a good number, and undo the edit. That number does not back the card.
        first_runs = (results.first_run_with_ruler(self._ledger, today.name, digest) for digest in digests)
        return all(first is None or earliest_by_another < first for first in first_runs)


def check_honesty(run: Run, card: Card, measurements: list[Measurement]) -> None:
    backing, findings_before = Backing(run, card), len(run.document.findings)
    for measurement in measurements:
        if not measurement.criterion.manual:
            _check(run, card, measurement, backing)
    false = len(run.document.findings) - findings_before
    stated = sum(bool(each.number and each.criterion.stated) for each in measurements)
    STATEMENTS.add(run.draft, card.agent, Statements(max(stated, false), false))
    checked = {
        each.criterion.id
        for each in measurements
        if each.decision.verdict in MEASURED or not (each.criterion.stated or each.criterion.met == "Y")
    }
    run.scopes.append(Scope(KINDS, card.agent, but=frozenset(card.criteria.keys() - checked)))


def _check(run: Run, card: Card, today: Measurement, backing: Backing) -> None:
    criterion, verdict = today.criterion, today.decision.verdict
    stated, real, target, place = criterion.stated, today.number, criterion.target, card.place(criterion.id)
    differs = bool(stated and real and not today.agrees_with(stated))
    if stated and real and differs and _is_damning(today, stated, real, run) and not backing.of_number(today, stated):
        message = (
            f"{place} says {stated}, but its command gives {real} and no recorded run backs {stated}: "
            "it may never have been measured. Record the real number with `scorecard verify --write`"
        )
        run.remark(Kind.FABRICATED, card.agent, criterion.id, message, place)
        return
    # 9.6 may stand on the card as 10, which misses `< 10` only by rounding.
    contradicted = stated and target.missed_by(stated) and (differs or verdict != "PASS")
    if criterion.met == "Y" and (verdict == "FAIL" or contradicted) and not backing.of_pass(today):
        why = today.decision.reason if verdict == "FAIL" else f"its own {stated} misses {target}"
        message = (
            f"{place} says met: Y, but {why}, and no recorded run backs a pass. "
            "Record the real verdict with `scorecard verify --write`"
        )
        run.remark(Kind.FALSE_PASS, card.agent, criterion.id, message, place)
    elif differs:
        run.remark(Kind.OUTDATED, card.agent, criterion.id, f"{place} says {stated}; it is now {real}", place)


def _is_damning(today: Measurement, stated: Number, real: Number, run: Run) -> bool:
    if not comparable(stated, real):
        # 2 s may be 2000 ms, but no change of unit turns 3 into 8.
        return not could_convert(stated, real, run.workspace.config.disagreement)
    flattering = today.criterion.target.met_by(stated) and today.decision.verdict == "FAIL"
    return flattering or not within(stated, real, run.workspace.config.disagreement)
