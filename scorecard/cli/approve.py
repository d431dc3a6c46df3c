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
    """Accept an edit that loosened, removed or changed a criterion.

    Later audits compare with the criterion and its tests as they are now. AGENT alone accepts every edit of that
    card.

    \b
    Example:
      scorecard approve ops/ERR --why "We agreed on the new limit"
    """
    run = Run(open_workspace(), "approve")
    approve(run, CriterionName.parse(subject), why, sign_with)
    return run.document
