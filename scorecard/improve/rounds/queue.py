"""The queue. An item closes by evidence alone: when its `accept` criterion passes in a later run."""

from scorecard.improve.rounds.model import accepted_rounds
from scorecard.ledger.results import passed_after
from scorecard.ledger.store import Ledger
from scorecard.model.improve_rows import QueueItem
from scorecard.model.names import CriterionName
from scorecard.text.dates import format_time


def open_items(ledger: Ledger, now: float) -> list[QueueItem]:
    items = []
    for entry in accepted_rounds(ledger):
        round = entry.record.round
        item = round.queue
        if (
            round.action == "queue"
            and item.due
            and not passed_after(ledger, CriterionName.parse(item.accept), entry.run)
        ):
            items.append(
                QueueItem(
                    round.agent,
                    round.goal,
                    round.problem,
                    item.owner,
                    format_time(item.due),
                    item.accept,
                    item.due < now,
                )
            )
    return items
