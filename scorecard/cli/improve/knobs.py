import click

from scorecard.cli import options
from scorecard.improve.knobs import knob_rows
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document, listing
from scorecard.workspace.root import open_workspace


@click.command("knobs")
@options.prints_document
def command() -> Document:
    """List the knobs: ghost, registered, observed or adaptive."""
    workspace = open_workspace()
    return listing(
        "improve knobs", "knobs", knob_rows(workspace, Ledger(workspace.root)), "scorecard.yaml has no `knobs`."
    )
