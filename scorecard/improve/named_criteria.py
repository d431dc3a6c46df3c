"""Finds the criteria that a round or a proposal names."""

from collections.abc import Iterable

from scorecard.model.errors import UsageError
from scorecard.model.names import id_within
from scorecard.model.wording import suggest
from scorecard.workspace.card.model import Card, Criterion


def criteria_named(card: Card, names: Iterable[str], where: str) -> list[Criterion]:
    """Each once, by its id or as AGENT/ID. `where` is the file and the key that name them, for an error."""
    ids = [name if name in card.criteria else id_within(card.agent, name) for name in names]
    for name in ids:
        if name not in card.criteria:
            raise UsageError(f"{where}: {card.name} has no criterion `{name}`; {suggest(name, card.criteria)}")
    return [card.criteria[name] for name in dict.fromkeys(ids)]
