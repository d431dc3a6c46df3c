"""The `measure` commands. A terminal and the runner's workers both go through these."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from scorecard.measures import paths
from scorecard.model.errors import UsageError

_globs = click.argument("globs", nargs=-1, required=True, metavar="GLOB")


@click.group("measure")
def measure() -> None:
    """Print one RESULT line, with no script to write.

    Quote each GLOB; `**` spans folders. A missing source is an error, never 0.
    """


def _kind(name: str) -> Callable[[Callable[..., object]], click.Command]:
    """The function returns the number. The context's object is what prints the line."""

    def register(function: Callable[..., object]) -> click.Command:
        @click.option("--id", "criterion_id", required=True, metavar="ID", help="The criterion's id.")
        @wraps(function)
        def command(criterion_id: str, **arguments: Any) -> None:
            try:
                number = function(**arguments)
            except OSError as error:
                raise UsageError(f"cannot read {error.filename} ({error.strerror}); correct the path") from None
            click.get_current_context().obj(f"RESULT: {criterion_id} = {number}\n")

        return measure.command(name)(command)

    return register


@_kind("files")
@_globs
def _files(globs: tuple[str, ...]) -> object:
    """How many files match."""
    return paths.count_files(globs)


@_kind("bytes")
@_globs
def _bytes(globs: tuple[str, ...]) -> object:
    """Their total size in bytes."""
    return paths.count_bytes(globs)


@_kind("age")
@_globs
def _age(globs: tuple[str, ...]) -> object:
    """Hours since the newest changed."""
    return paths.hours_since_newest(globs)


@_kind("matches")
@click.argument("regex")
@_globs
def _matches(regex: str, globs: tuple[str, ...]) -> object:
    """How many lines match a Python regular expression."""
    return paths.count_matches(regex, globs)


@_kind("json")
@click.argument("file")
@click.argument("query")
def _json(file: str, query: str) -> object:
    """The result of a JMESPath query."""
    from scorecard.measures.queries import query_json

    return query_json(file, query)


@_kind("csv")
@click.argument("file")
@click.option("--column", required=True, metavar="NAME", help="The column, by its header.")
@click.option(
    "--agg", required=True, type=click.Choice(["sum", "mean", "min", "max", "count"]), help="What to compute."
)
@click.option("--where", multiple=True, metavar="COLUMN=VALUE", help="Only such rows. Repeatable.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file leaves it open.")
@click.option("--skip-empty", is_flag=True, help="Leave out empty cells, instead of refusing them.")
def _csv(file: str, column: str, agg: str, where: tuple[str, ...], decimal: str | None, skip_empty: bool) -> object:
    """An exact aggregate of one column."""
    from scorecard.measures.table import aggregate

    return aggregate(file, column, agg, where, decimal, skip_empty)


@_kind("sql")
@click.argument("database")
@click.argument("query")
def _sql(database: str, query: str) -> object:
    """One value from a SQLite database, opened read-only."""
    from scorecard.measures.queries import query_sqlite

    return query_sqlite(database, query)


@_kind("junit")
@_globs
def _junit(globs: tuple[str, ...]) -> object:
    """How many tests failed or errored."""
    from scorecard.measures.queries import count_failed_tests

    return count_failed_tests(globs)


@_kind("http")
@click.argument("url")
def _http(url: str) -> object:
    """The status code; 0 if the connection is refused."""
    from scorecard.measures.host import http_status

    return http_status(url)


@_kind("disk")
@click.argument("path")
def _disk(path: str) -> object:
    """The percent of its disk that is used."""
    from scorecard.measures.host import disk_percent

    return disk_percent(path)


@_kind("process")
@click.argument("name")
def _process(name: str) -> object:
    """How many processes of that name run."""
    from scorecard.measures.host import count_processes

    return count_processes(name)
