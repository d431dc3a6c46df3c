import click

from scorecard.cli import options
from scorecard.cli.output import progress_bar
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.improve.knobs import tune
from scorecard.model.document import Document
from scorecard.runner.pool import Runner


@click.command("tune")
@click.argument("knob", required=False)
@options.prints_document
def command(knob: str | None) -> Document:
    """Try a knob one step up and down, and apply the better step.

    The value stays inside the band that scorecard.yaml grants, so it needs no approval.
    """
    tune(run := Run(open_workspace(), "improve tune", Runner(progress=progress_bar())), knob)
    return run.document
