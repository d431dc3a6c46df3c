"""The `measure` commands, made from the kinds. A terminal and the runner's workers both go through these."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any

import click
from msgspec import Struct

from scorecard.measures.declaring import COMMAND, ID, Measure, Numbers, Operand, Option, Started
from scorecard.measures.kinds import KINDS
from scorecard.model.errors import UsageError

_MOST_DETAILS = 1000


class Caller(Struct, frozen=True):
    """What the measures need from the rooms above them. It is the object of click's context."""

    print: Callable[[str], None]
    # None in a worker, which is given no kind that runs a COMMAND.
    start: Callable[[Sequence[str]], AbstractContextManager[Started]] | None = None


def _command(name: str, kind: Measure) -> click.Command:
    def run(id: str, **arguments: Any) -> None:
        caller: Caller = click.get_current_context().obj
        with ExitStack() as running:
            if kind.runs_a_command:
                assert caller.start
                arguments[COMMAND.name] = running.enter_context(caller.start(arguments[COMMAND.name]))
            try:
                answer = kind.function(**arguments)
            except OSError as error:
                raise UsageError(f"cannot read {error.filename} ({error.strerror}); correct the path") from None
        caller.print("".join(_lines(id, answer if isinstance(answer, Numbers) else Numbers(answer))))

    return click.Command(
        name,
        callback=run,
        params=[_parameter(each) for each in (ID, *kind.parameters)],
        help=kind.function.__doc__,
        # Options after the COMMAND's first word are its own, even without `--`.
        context_settings={"allow_interspersed_args": not kind.runs_a_command},
    )


def _lines(id: str, numbers: Numbers) -> Iterator[str]:
    yield f"RESULT: {id} = {numbers.number}\n"
    for name, number in numbers.parts.items():
        yield f"RESULT: {id}.{name} = {number}\n"
    for detail in numbers.details[:_MOST_DETAILS]:
        # On one line, so that no name can pass for a RESULT.
        yield f"DETAIL: {id} = {' '.join(detail.split())}\n"
    if numbers.remark:
        yield f"{numbers.remark}\n"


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
    """Ready-made commands for criteria: count files, failures and more.

    Each prints `RESULT: ID = number`. Quote each GLOB; `**` spans folders. A missing source is an error, never 0.
    """
