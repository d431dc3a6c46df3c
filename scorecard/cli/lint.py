import click

from scorecard.cli import options
from scorecard.cli.start import owners_file
from scorecard.jobs.lint import lint
from scorecard.model.document import Document


@click.command("lint")
@options.cards
@click.option(
    "--against",
    metavar="GITREF",
    help="Also report what was loosened, removed or given another ruler since that commit.",
)
@click.option(
    "--changed",
    is_flag=True,
    help="Take any changed files, as from pre-commit, and check each workspace that reads one.",
)
@options.prints_document
def command(cards: tuple[str, ...], against: str | None, changed: bool) -> Document:
    """List every error in the cards and in scorecard.yaml.

    It runs no criterion.
    """
    return lint(cards, against, changed, owners_file())
