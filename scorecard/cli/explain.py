import click

from scorecard.cli import options
from scorecard.document import Document
from scorecard.explain import explain
from scorecard.ledger.store import Ledger
from scorecard.workspace import open_workspace


@click.command("explain")
@click.argument("name", type=options.TEXT, metavar="AGENT/ID")
@options.prints_document
def command(name: str) -> Document:
    """Say on what grounds a criterion got its last verdict. Runs nothing."""
    workspace = open_workspace()
    return explain(workspace, Ledger(workspace.root), name)
