from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.output import show
from scorecard.cli.start import open_workspace
from scorecard.ledger.store import Ledger
from scorecard.model.names import CriterionName
from scorecard.views.formats.choice import FORMATS
from scorecard.views.history import history


@click.command("history")
@click.argument("subject", type=options.TEXT, metavar="[AGENT[/ID]]", default="")
@options.since("Only results from then on.")
@options.format_and_output((*FORMATS, "csv"))
def command(subject: str, since: float | None, format: str, output: Path | None) -> int:
    """Show how the numbers and verdicts have changed.

    For one criterion, it lists every result. It runs nothing.

    \b
    Example:
      scorecard history ops/ERR --since 30d
    """
    document = history(
        Ledger(open_workspace().root),
        CriterionName.parse(subject) if subject else None,
        since,
        every_row=format in ("json", "csv"),
    )
    return show(document, format, output)
