"""Measurements for the tables of rules, judged by the real verdict table without running a command."""

from scorecard.ledger.records import Measurement
from scorecard.model.target import parse_target
from scorecard.model.verdict import Decision, Expectation, Outcome, Rule, decide
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.rulers import Ruler


def measurement(printed, target="0", command="./count", id="T", details=None, **more):
    """With None, the command printed no value."""
    target = parse_target(target)
    criterion = Criterion(
        id=id, criterion="It is in bounds", command=command, target=target, current="", met="", **more
    )
    if criterion.manual:
        return Measurement("a", criterion, Ruler(command, "sh"), Decision("MANUAL", Rule.DECLARED_MANUAL, ""), None)
    outcome = Outcome(values={} if printed is None else {id: [str(printed)]}, details=details or {})
    return Measurement("a", criterion, Ruler(command, "sh"), decide(Expectation(id, target), outcome), outcome)
