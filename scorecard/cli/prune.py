import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.oversight.prune.pruning import prune


@click.command("prune")
@options.cards
@click.option("--apply", is_flag=True, help="Cut the criteria marked `remove` out of their cards.")
@click.option("--gate", is_flag=True, help="Exit 1 while anything is marked `remove`, or a card is too long.")
@options.prints_document
def command(cards: tuple[str, ...], apply: bool, gate: bool) -> Document:
    """Say which criteria earn nothing, with the evidence. Runs nothing."""
    workspace = open_workspace(cards)
    run = Run(workspace, "prune", recorded=apply)
    prune(run, workspace.cards(cards), apply, gate)
    return run.document
