import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.names import CriterionName
from scorecard.views.explain import explain


@click.command("explain")
@click.argument("name", type=options.TEXT, metavar="AGENT/ID")
@options.prints_document
def command(name: str) -> Document:
    """Show why a criterion got its last verdict.

    It shows the rule that decided, what the command printed, and how to run it yourself. It runs nothing.

    \b
    Example:
      scorecard explain ops/ERR
    """
    workspace = open_workspace()
    return explain(workspace, Ledger(workspace.root), CriterionName.parse(name))
