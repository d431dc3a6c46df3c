"""The options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scorecard.cli.output import names_a_file, show
from scorecard.model.document import Document
from scorecard.model.wording import encodable
from scorecard.text.dates import parse_when
from scorecard.text.globs import expanded
from scorecard.views.formats.choice import FORMATS

if TYPE_CHECKING:
    from scorecard.oversight.claims.reports import Report
    from scorecard.workspace.root import Workspace

# For a value that is no path. An agent that is named after a file goes by that name as it is shown.
TEXT = click.types.FuncParamType(encodable)


def expand_globs(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(expanded(Path(), names))


cards = click.argument("cards", nargs=-1, metavar="[CARD]...", type=click.Path(readable=False), callback=expand_globs)
file = click.argument("file", type=click.Path(readable=False, allow_dash=True))
ids = click.option(
    "--id", "ids", type=TEXT, multiple=True, metavar="ID", help="Only this criterion (ID or AGENT/ID). Repeatable."
)
strict = click.option("--strict", is_flag=True, help="Exit 3 for any MANUAL or SKIP, even one that the card allows.")
why = click.option("--why", type=TEXT, required=True, metavar="TEXT", help="The reason, for the record.")
sign_with = click.option(
    "--sign-with", type=click.Path(dir_okay=False, path_type=Path), help="Sign the decision with this SSH private key."
)


_output = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write to this file, atomically.",
)


def check_output(output: Path | None) -> None:
    if names_a_file(output):
        from scorecard.cli.destination import guard

        guard.check(output)


def check_output_against(workspace: "Workspace", reports: list["Report"], roots: Sequence[str] = ()) -> None:
    """Refuse an `--output` that the command's own reports claim, once it has read them."""
    if names_a_file(output := click.get_current_context().params["output"]):
        from scorecard.cli.destination import guard

        guard.check_against_claims(output, workspace, reports, roots)


def output(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--output`. A file that must not be overwritten is refused before the command starts."""

    @_output
    @wraps(command)
    def checking(**arguments: Any) -> Any:
        check_output(arguments["output"])
        return command(**arguments)

    return checking


def format_and_output(formats: tuple[str, ...] = FORMATS) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    format = click.option(
        "--format", type=click.Choice(formats, case_sensitive=False), default="table", help="Default: table."
    )
    return lambda command: format(output(command))


def prints_document(command: Callable[..., Document]) -> Callable[..., int]:
    """The command returns a document; this prints it as asked and exits by it."""

    @format_and_output()
    @wraps(command)
    def printing(format: str, output: Path | None, **arguments: Any) -> int:
        return show(command(**arguments), format, output)

    return printing


class Parsed(click.ParamType[object]):
    """An option that one of our own parsers reads."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(f"`{value}` {error}", param, ctx)


def since(purpose: str, default: str | None = None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    description = f"{purpose} A date, a time or an age such as 7d."
    return click.option("--since", type=Parsed("when", parse_when), default=default, help=description)
