"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from scorecard.cli.output import show
from scorecard.clock import parse_when
from scorecard.document import Document
from scorecard.formats import FORMATS
from scorecard.globs import matching


def expand_globs(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    """Not every shell does it, and a quoted glob must not pass for a file that is missing."""
    return tuple(str(path) for name in names for path in matching(Path(), [name] * ("*" in name)) or [Path(name)])


cards = click.argument("cards", nargs=-1, metavar="[CARD]...", type=click.Path(readable=False), callback=expand_globs)
file = click.argument("file", type=click.Path(readable=False, allow_dash=True))
ids = click.option("--id", "ids", multiple=True, metavar="ID", help="Only this criterion (ID or AGENT/ID). Repeatable.")
strict = click.option("--strict", is_flag=True, help="Exit 3 on a declared MANUAL or a granted SKIP too.")
why = click.option("--why", required=True, metavar="TEXT", help="The reason, for the record.")
sign_with = click.option("--sign-with", type=click.Path(dir_okay=False, path_type=Path), help="An SSH private key.")


def _spare_cards(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix in (".yaml", ".yml") and path.exists():
        raise click.BadParameter(f"that would overwrite {path}; name another file")
    return path


output = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    callback=_spare_cards,
    help="Write to this file, atomically.",
)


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
