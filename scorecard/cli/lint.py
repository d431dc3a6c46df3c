import click

from scorecard.cli import options
from scorecard.document import Document
from scorecard.lint import lint


@click.command("lint")
@options.cards
@options.prints_document
def command(cards: tuple[str, ...]) -> Document:
    """List every error in the cards and in scorecard.yaml. Runs nothing."""
    return lint(cards)
