import time

import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.improve.signals.standing import signals
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document


@click.command("signals")
@options.prints_document
def command() -> Document:
    """List what is worth improving, such as a tool that has stopped working."""
    workspace = open_workspace()
    rows = signals(workspace, Ledger(workspace.root), time.time())
    summary = [] if rows else ["No signal stands."]
    return Document(command="improve signals", shows_only=True, signals=rows, summary=summary)
