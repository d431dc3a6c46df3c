"""What has become of the cards since the last audit, which therefore no longer vouches for them."""

from scorecard.engine.card_digests import digests_of_cards
from scorecard.ledger.latest import Latest
from scorecard.model.names import CriterionName
from scorecard.model.remarks import Remark
from scorecard.model.wording import first_few
from scorecard.oversight.lapses import nothing_measured, out_of_date
from scorecard.views.dashboard.items import RUN_AN_AUDIT, Item
from scorecard.workspace.card.model import Card
from scorecard.workspace.root import Workspace


def edited_cards(workspace: Workspace, cards: list[Card], audited: dict[str, str], invalid: set[str]) -> list[Item]:
    """A failure can be edited away, and only an audit tells that from an honest edit."""
    today = digests_of_cards(workspace, cards)
    names = sorted(name for name in (today.keys() | audited.keys()) - invalid if today.get(name) != audited.get(name))
    if not names:
        return []
    message = f"Criteria or their scripts were edited, added or removed since the last audit: {first_few(names, 3)}."
    return [Item("doubt", "not audited", "", message, RUN_AN_AUDIT)]


def lapses(workspace: Workspace, card: Card, latest: dict[CriterionName, Latest], now: float) -> list[Remark]:
    """What the next audit would say of this card, as far as the ledger shows it already."""
    found, max_age = [], workspace.max_age(card.agent)
    verdicts = {result.verdict for name in card.criteria if (result := latest.get(card.name_of(name)))}
    # A criterion that is BROKEN or has never run has an item of its own, which gives the cause.
    if verdicts and "BROKEN" not in verdicts:
        found.append(nothing_measured(card.agent, verdicts))
    # The page's own age covers every other card.
    if card.head.measured_at and max_age < workspace.config.max_age:
        found.append(out_of_date(card, max_age, now))
    return list(filter(None, found))
