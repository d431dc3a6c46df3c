"""The criteria that a change answers to: those of every card, since all agents share the files that it touches."""

from collections.abc import Iterable

from msgspec import Struct

from scorecard.engine.running_criteria import Request
from scorecard.improve.named_criteria import criteria_named
from scorecard.model.names import CriterionName
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.root import Workspace


class Side(Struct, frozen=True):
    """One criterion that a change is measured by."""

    # As a proposal and a trial name it: the id alone on the agent's own card, and AGENT/ID on another's.
    label: str
    name: CriterionName
    criterion: Criterion

    def request(self, workspace: Workspace) -> Request:
        return Request(self.name.agent, self.criterion, workspace.agent(self.name.agent), "trial")


def own_sides(card: Card) -> list[Side]:
    return [Side(each.id, card.name_of(each.id), each) for each in card.criteria.values()]


def sides_of_peers(workspace: Workspace, agent: str) -> list[Side]:
    cards, _ = workspace.read_cards()
    return [
        Side(str(card.name_of(each.id)), card.name_of(each.id), each)
        for card in cards
        if card.agent != agent
        for each in card.criteria.values()
        if not each.manual
    ]


def every_side(workspace: Workspace, agent: str) -> dict[str, Side]:
    """By label, as a change of this agent names them."""
    return {each.label: each for each in (*sides_of_peers(workspace, agent), *own_sides(workspace.card_of(agent)))}


def labels_named(workspace: Workspace, card: Card, names: Iterable[str], where: str) -> tuple[str, ...]:
    """The labels of criteria on this card or a peer's. `where` is the file and the key that name them."""
    labels = []
    for text in names:
        name = CriterionName.parse(text)
        if text not in card.criteria and name.id and name.agent != card.agent and name.agent in workspace.agent_names():
            [criterion] = criteria_named(workspace.card_of(name.agent), [name.id], where)
            labels.append(str(CriterionName(name.agent, criterion.id)))
        else:
            labels += (each.id for each in criteria_named(card, [text], where))
    return tuple(dict.fromkeys(labels))
