import click

from scorecard.cli import options
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.oversight.findings import list_findings
from scorecard.workspace.root import find_root


@click.command("findings")
@options.prints_document
def command() -> Document:
    """List the open findings, with when each was first and last seen."""
    return list_findings(Ledger(find_root()))
