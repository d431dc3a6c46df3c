import click

from scorecard.cli import options, running
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.oversight.ring.recomputing import ring


@click.command("ring")
@click.option("--as", "checker", type=options.TEXT, metavar="AGENT", help="Only this agent recomputes.")
@options.strict
@running.jobs
@running.cluster
@options.prints_document
def command(checker: str | None, strict: bool, jobs: int | None, cluster: str | None) -> Document:
    """Have each agent recompute the next one's card.

    The order is that of `agents` in scorecard.yaml. An audit does this too.
    """
    workspace = open_workspace()
    cards = workspace.cards()
    with running.runner(jobs, cluster) as runner:
        run = Run(workspace, "ring", runner)
        run.document.strict = strict
        ring(run, cards, checker)
    return run.document
