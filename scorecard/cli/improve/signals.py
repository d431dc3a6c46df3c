import time

import click

from scorecard.cli import options
from scorecard.document import Document, listing
from scorecard.improve.signals import signals
from scorecard.ledger.store import Ledger
from scorecard.workspace import open_workspace


@click.command("signals")
@options.prints_document
def command() -> Document:
    """List what the events suggest improving."""
    workspace = open_workspace()
    return listing(
        "improve signals", "signals", signals(workspace, Ledger(workspace.root), time.time()), "No signal stands."
    )
