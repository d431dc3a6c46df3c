import time

import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.improve.rounds.queue import open_items
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document


@click.command("queue")
@options.prints_document
def command() -> Document:
    """List the problems that rounds have put off.

    An item closes when its `accept` criterion passes.
    """
    rows = open_items(Ledger(open_workspace().root), time.time())
    summary = [] if rows else ["The queue is empty."]
    return Document(command="improve queue", shows_only=True, queue=rows, summary=summary)
