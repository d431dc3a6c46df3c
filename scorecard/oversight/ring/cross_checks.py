"""Cross-checks: criteria that measure one thing by different commands."""

from collections.abc import Iterable
from itertools import combinations

from scorecard.engine.run import Run
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import Measurement
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.number import agrees, comparable, within
from scorecard.workspace.config import Config


def _subject(pair: tuple[CriterionName, ...]) -> str:
    return f"{pair[0].id} against {pair[1]}"


def cross_check(run: Run, own: Iterable[Measurement], every_card: bool = True) -> None:
    config, by_name = run.workspace.config, {each.name: each for each in own}
    for pair in (pair for group in config.cross_checks for pair in combinations(group, 2)):
        agent, subject = pair[0].agent, _subject(pair)
        one, other = (by_name[name].number if name in by_name else None for name in pair)
        missing = [name for name in pair if name not in by_name]
        if missing and every_card:
            run.remark(Kind.CROSS_CHECK, agent, subject, f"no valid card has {missing[0]}; correct `cross_checks`")
        if not one or not other:
            continue
        both = f"{pair[0]} gives {one} and {pair[1]} gives {other}"
        if not comparable(one, other):
            run.remark(Kind.CROSS_CHECK, agent, subject, f"{both}; measure both in one unit")
            continue
        run.scopes.append(Scope((Kind.HARD_DISAGREEMENT,), agent, frozenset({subject})))
        as_percent = agrees(one, other, config.disagreement) or agrees(other, one, config.disagreement)
        if not within(one, other, config.disagreement) and not (one.unit != other.unit and as_percent):
            message = f"{both}, over {config.disagreement} apart. Mend one, or rule with `scorecard resolve`"
            run.remark(Kind.HARD_DISAGREEMENT, agent, subject, message)


def cross_check_subjects(config: Config) -> set[str]:
    return {_subject(pair) for group in config.cross_checks for pair in combinations(group, 2)}
