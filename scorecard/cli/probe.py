import click

from scorecard.cli import options, running
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.oversight.probe.probing import probe


@click.command("probe")
@options.cards
@options.ids
@running.jobs
@options.prints_document
def command(cards: tuple[str, ...], ids: tuple[str, ...], jobs: int | None) -> Document:
    """Test whether each criterion can fail.

    In a sandbox, it damages each criterion's inputs and runs its `counterexample`. Your files stay as they are.

    \b
    Example:
      scorecard probe cards/ops.yaml
    """
    workspace = open_workspace(cards)
    with running.runner(jobs, None) as runner:
        run = Run(workspace, "probe", runner)
        probe(run, workspace.cards(cards), ids)
    return run.document
