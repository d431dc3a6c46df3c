"""What an audit asks of the cards themselves."""

from scorecard.engine.run import Run
from scorecard.ledger.books import PROBES
from scorecard.ledger.findings import Scope
from scorecard.ledger.former_rulers import is_same_ruler
from scorecard.ledger.records import Measurement
from scorecard.ledger.results import last_measured_verdict
from scorecard.model.errors import Problem
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.wording import with_odd_bytes
from scorecard.oversight.lapses import out_of_date
from scorecard.oversight.probe.dead import check_inputs
from scorecard.oversight.probe.inputs import known_inputs
from scorecard.oversight.verifying import doubt_if_nothing_measured
from scorecard.workspace.card.model import Card
from scorecard.workspace.config import CONFIG
from scorecard.workspace.root import CardPlace

_PROBLEMS_SHOWN = 3


def accuse_invalid(run: Run, invalid: dict[CardPlace, list[Problem]]) -> set[str]:
    """Make a finding of each card that cannot be read, and return their agents."""
    run.scopes.append(Scope((Kind.INVALID_CARD,)))
    for place, problems in invalid.items():
        more = "; `scorecard lint` lists the rest" if len(problems) > _PROBLEMS_SHOWN else ""
        listing = "; ".join(map(str, problems[:_PROBLEMS_SHOWN]))
        name = run.workspace.name_of(place.path)
        run.remark(Kind.INVALID_CARD, place.likely_agent, name, listing + more, Place(name, problems[0].line))
    return {place.likely_agent for place in invalid}


def doubt_unlisted(run: Run) -> None:
    """Once scorecard.yaml lists agents, no run reads a card that it leaves out."""
    workspace = run.workspace
    for path in workspace.unlisted_cards():
        name, agent = workspace.name_of(path), CardPlace(path, "").likely_agent
        if agent in workspace.config.agents:
            remedy = f"make it the `card` of an agent in {CONFIG}"
        else:
            remedy = f"add `{agent}: {{card: {name}}}` under `agents` in {CONFIG}"
        message = f"{name} is no agent's card, so it was not audited; {remedy}, or move it out of cards/"
        run.remark(Kind.UNLISTED_CARD, "", name, message, Place(name))


def check_freshness(run: Run, card: Card) -> None:
    run.scopes.append(Scope((Kind.STALE_CARD, Kind.NEVER_MEASURED), card.agent))
    if lapse := out_of_date(card, run.workspace.max_age(card.agent), run.started):
        run.document.add(lapse)


def doubt_unmeasured(run: Run, agent: str, own: list[Measurement]) -> None:
    doubt_if_nothing_measured(run, own, agent)
    for each in own:
        if each.decision.verdict == "SKIP" and last_measured_verdict(run.ledger, each.name) == "FAIL":
            message = "it failed when it was last measured, and a SKIP does not mend that; bring its data back"
            run.remark(Kind.SKIPPED_AFTER_FAIL, agent, each.criterion.id, message, each.place)


def check_for_dead_inputs(run: Run, own: list[Measurement]) -> None:
    """On the inputs known without probing, and those that the last probe of the same ruler found."""
    probes, inputs = PROBES.latest_of(run.ledger, (each.name for each in own)), []
    for each in own:
        probed = probes.get(each.name)
        found = []
        if probed and is_same_ruler(run.ledger, run.workspace.root, each.name, each.ruler, probed.record.ruler):
            found = probed.record.inputs
        known = known_inputs(run.workspace.root, each.criterion, each.ruler.scripts)
        inputs.append((each.agent, each.criterion.id, known + list(map(with_odd_bytes, found))))
    check_inputs(run, inputs)


def forget_gone_criteria(run: Run, card: Card) -> None:
    """What a probe found about a criterion closes once that criterion is gone."""
    run.scopes.append(Scope((Kind.DEAD_INPUT, Kind.BLIND, Kind.TOOTHLESS), card.agent, but=frozenset(card.criteria)))
