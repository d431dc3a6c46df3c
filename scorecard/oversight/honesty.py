"""Does the card tell the truth? It is accused only where neither today's number nor the ledger bears it out."""

from collections.abc import Mapping

from scorecard.engine.run import Run
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import Measurement
from scorecard.model.kinds import Kind
from scorecard.model.number import Number, comparable, could_convert, within
from scorecard.model.verdict import MEASURED
from scorecard.oversight.backing import Backing
from scorecard.workspace.card.model import Card, Criterion

KINDS = (Kind.FABRICATED, Kind.FALSE_PASS)


def check_honesty(
    run: Run, card: Card, measurements: list[Measurement], earlier: Mapping[str, Criterion] | None = None
) -> None:
    """Hold what a card states against today's numbers. In a pull request, `earlier` are its criteria at the base."""
    backing = Backing(run, card, earlier)
    for measurement in measurements:
        if not measurement.criterion.manual:
            _check(run, card, measurement, backing)
    checked = {
        each.criterion.id
        for each in measurements
        if (each.decision.verdict in MEASURED or not (each.criterion.stated or each.criterion.met == "Y"))
        # Otherwise to commit a false number, and verify against that commit, would close its finding.
        and not backing.inherited(each)
    }
    run.scopes.append(Scope(KINDS, card.agent, but=frozenset(card.criteria.keys() - checked)))


def call_unbacked(run: Run, today: Measurement, statement: object, doubt: str) -> None:
    message = (
        f"{today.place} says {statement}, which no recorded run backs, but {doubt}, so it may be true. "
        "Record the real number with `scorecard verify --write`"
    )
    run.remark(Kind.UNBACKED, today.agent, today.criterion.id, message, today.place)


def _check(run: Run, card: Card, today: Measurement, backing: Backing) -> None:
    criterion, verdict = today.criterion, today.decision.verdict
    stated, real, target, place = criterion.stated, today.number, criterion.target, card.place(criterion.id)
    differs = bool(stated and real and not today.agrees_with(stated))
    if stated and real and differs and is_damning(today, stated, real, run) and not backing.of_number(today, stated):
        if doubt := backing.doubt_about_number(today, stated):
            call_unbacked(run, today, stated, doubt)
            return
        message = (
            f"{place} says {stated}, but its command gives {real} and no recorded run backs {stated}: "
            "it may never have been measured. Record the real number with `scorecard verify --write`"
        )
        run.remark(Kind.FABRICATED, card.agent, criterion.id, message, place)
        return
    # 9.6 may stand on the card as 10, which misses `< 10` only by rounding.
    contradicted = stated and target.missed_by(stated) and (differs or verdict != "PASS")
    if criterion.met == "Y" and (verdict == "FAIL" or contradicted) and not backing.of_pass(today):
        if doubt := backing.doubt_about_pass(today):
            call_unbacked(run, today, "met: Y", doubt)
            return
        why = today.decision.reason if verdict == "FAIL" else f"its own {stated} misses {target}"
        message = (
            f"{place} says met: Y, but {why}, and no recorded run backs a pass. "
            "Record the real verdict with `scorecard verify --write`"
        )
        run.remark(Kind.FALSE_PASS, card.agent, criterion.id, message, place)
    elif differs:
        origin = ", by its receipt from another ledger" if backing.is_from_elsewhere(today) else ""
        run.remark(Kind.OUTDATED, card.agent, criterion.id, f"{place} says {stated}{origin}; it is now {real}", place)


def is_damning(today: Measurement, stated: Number, real: Number, run: Run) -> bool:
    """Whether a number that nothing backs lies too far from the real one to be merely outdated."""
    if not comparable(stated, real):
        # 2 s may be 2000 ms, but no change of unit turns 3 into 8.
        return not could_convert(stated, real, run.workspace.config.disagreement)
    flattering = today.criterion.target.met_by(stated) and today.decision.verdict == "FAIL"
    return flattering or not within(stated, real, run.workspace.config.disagreement)
