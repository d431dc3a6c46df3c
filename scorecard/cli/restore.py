import click

from scorecard.cli.output import say
from scorecard.cli.start import open_workspace
from scorecard.workspace.card.backups import restore


@click.command("restore")
@click.argument("card", type=click.Path(readable=False))
@click.option("--back", type=click.IntRange(1), default=1, metavar="N", help="Undo the last N writes, not just one.")
def command(card: str, back: int) -> None:
    """Undo scorecard's last write to a card.

    The version that it replaces is kept too, so a second restore undoes the first.
    """
    workspace = open_workspace([card])
    [place] = workspace.places([card])
    replaced = restore(workspace.root, place.path, back)
    kept = f" What it replaced is in {workspace.name_of(replaced)}." if replaced else ""
    say(f"Restored {workspace.name_of(place.path)}.{kept}")
