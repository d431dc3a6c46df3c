import click

from scorecard.cli.output import emit
from scorecard.jobs.authoring.schema import SHAPES, schema_text


@click.command("schema")
@click.argument("kind", type=click.Choice(list(SHAPES)), default="card")
def command(kind: str) -> None:
    """Print the JSON Schema of a card or of scorecard.yaml."""
    emit(schema_text(kind))
