import time

import click

from scorecard.cli import options
from scorecard.improve.rounds.queue import open_items
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document, listing
from scorecard.workspace.root import open_workspace


@click.command("queue")
@options.prints_document
def command() -> Document:
    """List the open queue items. One closes when its `accept` criterion passes."""
    return listing(
        "improve queue", "queue", open_items(Ledger(open_workspace().root), time.time()), "The queue is empty."
    )
