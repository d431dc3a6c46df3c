import click

from scorecard.cli import options
from scorecard.cli.output import emit
from scorecard.jobs.authoring.importing import import_table
from scorecard.text.decoding import decode
from scorecard.text.files import read_argument


@click.command("import")
@options.file
def command(file: str) -> None:
    """Turn a six-column Markdown or CSV table into a card.

    It prints the card, and writes no file.

    \b
    Example:
      scorecard import table.md > cards/ops.yaml
    """
    content, name = read_argument(file)
    emit(import_table(decode(content), name))
