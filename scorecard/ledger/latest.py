"""A criterion's latest result, with all that was recorded about it."""

import math

import msgspec
from msgspec import Struct

from scorecard.ledger.records import Definition, json_reader
from scorecard.ledger.results import OWN_OF, last_run_until
from scorecard.ledger.store import Ledger
from scorecard.ledger.unreadable import unreadable
from scorecard.model.names import CriterionName
from scorecard.model.number import Number
from scorecard.model.target import parse_target
from scorecard.model.verdict import MEANINGS, Expectation, Outcome, Rule, Verdict, decide
from scorecard.workspace.rulers import Ruler

_read_definition, _read_ruler, _read_outcome = json_reader(Definition), json_reader(Ruler), json_reader(Outcome)


class Latest(Struct, frozen=True):
    id: str
    run: int
    time: float
    user: str
    command: str
    verdict: Verdict
    rule: Rule
    number: Number | None
    seconds: float
    definition: Definition
    ruler: Ruler
    # None for a manual criterion, and once its 30 days are over.
    outcome: Outcome | None

    @property
    def reason(self) -> str:
        definition = self.definition
        expected = Expectation(self.id, parse_target(definition.target), definition.skip_when, definition.ok_exit)
        again = decide(expected, self.outcome) if self.outcome else None
        return again.reason if again and again.rule == self.rule else MEANINGS[self.rule]


def latest_result(ledger: Ledger, name: CriterionName, until: float = math.inf) -> Latest | None:
    query = f"""SELECT r.run, time, user, command, verdict, rule, value, unit, ms,
        (SELECT body FROM objects WHERE id = definition), (SELECT body FROM objects WHERE id = ruler),
        (SELECT body FROM outputs WHERE digest = output)
        FROM (SELECT * FROM results WHERE {OWN_OF} AND run <= ? ORDER BY run DESC, turn DESC LIMIT 1) r
        JOIN runs ON runs.id = r.run"""
    if not (row := ledger.first(query, name, last_run_until(ledger, until) if until < math.inf else until)):
        return None
    run, time, user, command, verdict, rule, value, unit, ms, definition_json, ruler_json, output = row
    try:
        definition = _read_definition(definition_json or "")
        number = Number(value, unit or parse_target(definition.target).unit) if value else None
        ruler, outcome = _read_ruler(ruler_json or ""), _read_outcome(output) if output else None
        return Latest(
            name.id,
            run,
            time,
            user,
            command,
            verdict,
            msgspec.convert(rule, Rule),
            number,
            ms / 1000,
            definition,
            ruler,
            outcome,
        )
    except ValueError as error:
        raise unreadable(ledger, f"run {run}", error) from None


def last_flip(ledger: Ledger, name: CriterionName, verdict: Verdict) -> tuple[Verdict, float] | None:
    """The verdict before the present one, and when the present one began."""
    before = ledger.first(
        f"SELECT run, verdict FROM results WHERE {OWN_OF} AND verdict != ? ORDER BY run DESC, turn DESC", name, verdict
    )
    query = f"SELECT time FROM runs WHERE id = (SELECT min(run) FROM results WHERE {OWN_OF} AND run > ?)"
    return (before[1], ledger.first(query, name, before[0])[0]) if before else None


def last_run_time(ledger: Ledger, command: str) -> float | None:
    last = ledger.first("SELECT time FROM runs WHERE command = ? ORDER BY id DESC", command)
    return last[0] if last else None
