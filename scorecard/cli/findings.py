import click

from scorecard.cli import options
from scorecard.document import Document
from scorecard.findings import list_findings
from scorecard.ledger.store import Ledger
from scorecard.workspace import find_root


@click.command("findings")
@options.prints_document
def command() -> Document:
    """List the open findings, with when each was first and last seen."""
    return list_findings(Ledger(find_root()))
