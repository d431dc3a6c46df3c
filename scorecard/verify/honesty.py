"""Does the card tell the truth? It is accused only where neither today's number nor the ledger bears it out."""

from collections.abc import Callable
from functools import cached_property

from scorecard.card.model import Card
from scorecard.ledger import results
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import Measurement, digest_of
from scorecard.ledger.results import Past
from scorecard.number import Number, agrees, comparable, within
from scorecard.run import Run
from scorecard.verdict import MEASURED

KINDS = ("fabricated", "false-pass")


class Backing:
    """What earlier runs say about the statements on one card."""

    def __init__(self, run: Run, card: Card) -> None:
        self._ledger, self._now = run.ledger, run.started
        self._dated, self._max_age = card.head.measured_at, run.workspace.max_age(card.agent)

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
        ruler, earliest_by_another = digest_of(today.ruler), None
        for past in filter(bears_out, results.measured_from(self._ledger, today.name, self._first_run)):
            if past.ruler == ruler:
                return True
            earliest_by_another = past.run
        if earliest_by_another is None:
            return False
        ruler_first_run = results.first_run_with_ruler(self._ledger, today.name, ruler)
        return ruler_first_run is None or earliest_by_another < ruler_first_run


def check_honesty(run: Run, card: Card, measurements: list[Measurement]) -> None:
    backing = Backing(run, card)
    for measurement in measurements:
        if not measurement.criterion.manual:
            _check(run, card, measurement, backing)
    checked = {
        each.criterion.id
        for each in measurements
        if each.decision.verdict in MEASURED or not (each.criterion.stated or each.criterion.met == "Y")
    }
    run.scopes.append(Scope(KINDS, card.agent, but=frozenset(card.criteria.keys() - checked)))


def _check(run: Run, card: Card, today: Measurement, backing: Backing) -> None:
    criterion, real = today.criterion, today.decision.number
    stated, target = criterion.stated, criterion.target
    differs = stated and real and not agrees(stated, real, criterion.tolerance)
    shown = real and Number(real.digits, real.unit or target.unit)
    if stated and real and shown and differs and comparable(stated, shown):
        far = not within(stated, real, run.workspace.config.disagreement)
        flattering = target.met_by(stated) and today.decision.verdict == "FAIL"
        if (far or flattering) and not backing.of_number(today, stated):
            message = (
                f"{card.place(criterion.id)} says {stated}, but its command gives {shown} and no recorded run backs "
                f"{stated}: it may never have been measured. Record the real number with `scorecard verify --write`"
            )
            return run.accuse("fabricated", card.agent, criterion.id, message)
    if criterion.met == "Y":
        # 9.6 may stand on the card as 10, which misses `< 10` only by rounding.
        contradicted = stated and target.missed_by(stated) and (differs or today.decision.verdict != "PASS")
        if (today.decision.verdict == "FAIL" or contradicted) and not backing.of_pass(today):
            why = today.decision.reason if today.decision.verdict == "FAIL" else f"its own {stated} misses {target}"
            message = (
                f"{card.place(criterion.id)} says met: Y, but {why}, and no recorded run backs a pass. "
                "Record the real verdict with `scorecard verify --write`"
            )
            return run.accuse("false-pass", card.agent, criterion.id, message)
    if differs:
        run.note("outdated", card.agent, criterion.id, f"{card.place(criterion.id)} says {stated}; it is now {shown}")
    return None
