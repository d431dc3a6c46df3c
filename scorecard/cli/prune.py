import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.model.errors import UsageError
from scorecard.oversight.prune.pruning import prune


@click.command("prune")
@options.cards
@click.option("--apply", is_flag=True, help="Cut the criteria marked `remove` out of their cards.")
@click.option("--gate", is_flag=True, help="Exit 1 while anything is marked `remove`, or a card is too long.")
@click.option("--against", metavar="GITREF", help="With --gate: also exit 1 for a metric added since, with no `gain`.")
@options.prints_document
def command(cards: tuple[str, ...], apply: bool, gate: bool, against: str | None) -> Document:
    """Find criteria that are not worth keeping.

    It judges by the recorded runs and the last probe, and gives its evidence. It runs nothing.

    \b
    Examples:
      scorecard prune            # see what could go
      scorecard prune --apply    # cut it from the cards
    """
    if against is not None and not gate:
        raise UsageError("`--against` is for the gate; add `--gate`")
    workspace = open_workspace(cards)
    run = Run(workspace, "prune", recorded=apply)
    loaded, added = workspace.cards(cards), None
    if against is not None:
        # Only a pull request pays for importing what reads git.
        from scorecard.oversight.prune.against import added_since

        added = added_since(run, loaded, against)
    prune(run, loaded, apply, gate, added)
    return run.document
