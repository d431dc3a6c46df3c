import click

from scorecard.cli.output import emit
from scorecard.measures.commands import measure

command = click.Group("measure", measure.commands, help=measure.help, context_settings={"obj": emit})
