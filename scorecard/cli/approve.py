from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.model.names import CriterionName
from scorecard.oversight.pins.approving import approve


@click.command("approve")
@click.argument("subject", type=options.TEXT, metavar="AGENT[/ID]")
@options.why
@options.sign_with
@options.prints_document
def command(subject: str, why: str, sign_with: Path | None) -> Document:
    """Accept a loosened, removed or re-measured criterion as it now is."""
    run = Run(open_workspace(), "approve")
    approve(run, CriterionName.parse(subject), why, sign_with)
    return run.document
