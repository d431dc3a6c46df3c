"""Digests that tell whether a criterion was edited. What a card states of its results is no part of them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from scorecard.engine.running_criteria import ruler_of
from scorecard.ledger.records import Measurement, definition_of, digest_of
from scorecard.workspace.card.model import Card
from scorecard.workspace.root import Workspace
from scorecard.workspace.rulers import Scripts


def digests_of_criteria(card: Card, root: Path, measured: Iterable[Measurement] = ()) -> dict[str, str]:
    """A digest of each criterion, by its id. One that was just `measured` has its ruler already."""
    scripts, rulers = Scripts(root), {each.criterion.id: each.ruler for each in measured}
    return {
        name: digest_of((definition_of(each), rulers.get(name) or ruler_of(each, scripts)))
        for name, each in card.criteria.items()
    }


def digests_of_cards(
    workspace: Workspace, cards: Iterable[Card], measured: Mapping[str, list[Measurement]] | None = None
) -> dict[str, str]:
    """A digest of each card, by its path. One that is no agent's has an empty digest. `measured` is by agent."""
    digests = dict.fromkeys(map(workspace.name_of, workspace.unlisted_cards()), "")
    for card in cards:
        by_id = digests_of_criteria(card, workspace.root, (measured or {}).get(card.agent, ()))
        digests[card.name] = digest_of(sorted(by_id.items()))
    return digests
