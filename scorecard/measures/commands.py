"""The `measure` commands, made from the kinds. A terminal and the runner's workers both go through these."""

from typing import Any

import click

from scorecard.measures.declaring import ID, Measure, Operand, Option
from scorecard.measures.kinds import KINDS
from scorecard.model.errors import UsageError


def _command(name: str, kind: Measure) -> click.Command:
    def run(id: str, **arguments: Any) -> None:
        try:
            number = kind.function(**arguments)
        except OSError as error:
            raise UsageError(f"cannot read {error.filename} ({error.strerror}); correct the path") from None
        # The context's object is what prints the line.
        click.get_current_context().obj(f"RESULT: {id} = {number}\n")

    parameters = [_parameter(each) for each in (ID, *kind.parameters)]
    return click.Command(name, callback=run, params=parameters, help=kind.function.__doc__)


def _parameter(declared: Operand | Option) -> click.Parameter:
    if isinstance(declared, Operand):
        count = -1 if declared.is_repeated else 1
        return click.Argument([declared.name], nargs=count, required=True, metavar=declared.metavar)
    if not declared.takes_a_value:
        return click.Option([declared.flag], is_flag=True, help=declared.help)
    return click.Option(
        [declared.flag],
        type=click.Choice(declared.choices) if declared.choices else None,
        metavar=declared.metavar,
        required=declared.is_required,
        multiple=declared.is_repeated,
        help=declared.help,
    )


@click.group("measure", commands=[_command(name, kind) for name, kind in KINDS.items()])
def measure() -> None:
    """Print one RESULT line, with no script to write.

    Quote each GLOB; `**` spans folders. A missing source is an error, never 0.
    """
