import click

from scorecard.cli import options
from scorecard.cli.start import owners_file, root_of_the_ledger
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.oversight.findings import list_findings


@click.command("findings")
@options.prints_document
def command() -> Document:
    """List the open findings, with when each was first and last seen."""
    return list_findings(Ledger(root_of_the_ledger()), owners_file())
