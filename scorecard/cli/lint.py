import click

from scorecard.cli import options
from scorecard.jobs.lint import lint
from scorecard.model.document import Document


@click.command("lint")
@options.cards
@click.option("--against", metavar="GITREF", help="Also report what was loosened or removed since that commit.")
@options.prints_document
def command(cards: tuple[str, ...], against: str | None) -> Document:
    """List every error in the cards and in scorecard.yaml. Runs nothing."""
    return lint(cards, against)
