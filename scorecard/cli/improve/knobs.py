import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.improve.knobs import knob_rows
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document


@click.command("knobs")
@options.prints_document
def command() -> Document:
    """List the knobs: the settings that `tune` may move.

    Each has a level: ghost (its key is missing), registered, observed (its criterion has given a number) or
    adaptive (it also has a band and a step).
    """
    workspace = open_workspace()
    rows = knob_rows(workspace, Ledger(workspace.root))
    summary = [] if rows else ["scorecard.yaml has no `knobs`."]
    return Document(command="improve knobs", shows_only=True, knobs=rows, summary=summary)
