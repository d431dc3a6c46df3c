"""Every kind of measure. Each imports its work only when it runs, since an audit reads this file for the inputs."""

from collections.abc import Callable, Sequence

from scorecard.measures.declaring import COMMAND, Measure, Operand, Option, Started
from scorecard.measures.units import AGE, COUNT, PLAIN_NUMBER, SHARE, SIZE, Quantity

KINDS: dict[str, Measure] = {}

_FILE = Operand("file", is_input=True)
_GLOBS = Operand("globs", is_input=True, is_repeated=True, metavar="GLOB")


def inputs_of(arguments: Sequence[str]) -> list[str]:
    """Of the words after `scorecard measure`, the files and globs that it reads."""
    kind = KINDS.get(arguments[0]) if arguments else None
    return kind.inputs_among(arguments[1:]) if kind else []


def _kind(
    name: str, *parameters: Operand | Option, gives: Quantity | None = None
) -> Callable[[Callable[..., object]], Measure]:
    def declare(function: Callable[..., object]) -> Measure:
        KINDS[name] = Measure(parameters, function, gives)
        return KINDS[name]

    return declare


@_kind("files", _GLOBS, gives=COUNT)
def _files(globs: tuple[str, ...]) -> object:
    """How many files match the globs."""
    from scorecard.measures.paths import count_files

    return count_files(globs)


@_kind("bytes", _GLOBS, gives=SIZE)
def _bytes(globs: tuple[str, ...]) -> object:
    """The total size of the matching files, in bytes."""
    from scorecard.measures.paths import count_bytes

    return count_bytes(globs)


@_kind("age", _GLOBS, gives=AGE)
def _age(globs: tuple[str, ...]) -> object:
    """Hours since the newest matching file changed."""
    from scorecard.measures.paths import hours_since_newest

    return hours_since_newest(globs)


@_kind("matches", Operand("regex"), _GLOBS, gives=COUNT)
def _matches(regex: str, globs: tuple[str, ...]) -> object:
    """How many lines match a Python regular expression."""
    from scorecard.measures.matches import count_matches

    return count_matches(regex, globs)


@_kind("json", _FILE, Operand("query"))
def _json(file: str, query: str) -> object:
    """The result of a JMESPath query on a JSON file."""
    from scorecard.measures.json_query import query_json

    return query_json(file, query)


@_kind(
    "csv",
    _FILE,
    Option("--column", "The column, by its header.", metavar="NAME", is_required=True),
    Option("--agg", "What to compute.", choices=("sum", "mean", "min", "max", "count"), is_required=True),
    Option("--where", "Only such rows. Repeatable.", metavar="COLUMN=VALUE", is_repeated=True),
    Option("--decimal", "The decimal mark, where the file leaves it open.", choices=(".", ",")),
    Option("--skip-empty", "Leave out empty cells, instead of refusing them."),
)
def _csv(file: str, column: str, agg: str, where: tuple[str, ...], decimal: str | None, skip_empty: bool) -> object:
    """An exact aggregate, such as the sum, of a CSV column."""
    from scorecard.measures.table import aggregate

    return aggregate(file, column, agg, where, decimal, skip_empty)


@_kind("sql", Operand("database", is_input=True), Operand("query"))
def _sql(database: str, query: str) -> object:
    """One value from a SQLite database, opened read-only."""
    from scorecard.measures.queries import query_sqlite

    return query_sqlite(database, query)


@_kind("junit", _GLOBS, gives=PLAIN_NUMBER)
def _junit(globs: tuple[str, ...]) -> object:
    """How many tests failed or errored in JUnit XML reports."""
    from scorecard.measures.junit import count_failed_tests

    return count_failed_tests(globs)


@_kind("tests", COMMAND, gives=PLAIN_NUMBER)
def _tests(command: Started) -> object:
    """How many tests fail or error when a command runs them.

    It also prints ID.passed, ID.skipped and ID.total.
    """
    from scorecard.measures.tests import count_tests

    return count_tests(command)


@_kind("problems", COMMAND, gives=PLAIN_NUMBER)
def _problems(command: Started) -> object:
    """How many errors and warnings a linter or type checker finds."""
    from scorecard.measures.problems import count_problems

    return count_problems(command)


@_kind("exit", COMMAND, gives=PLAIN_NUMBER)
def _exit(command: Started) -> object:
    """The exit status of a command, such as a build."""
    from scorecard.measures.ending import exit_status

    return exit_status(command)


@_kind("coverage", _FILE, gives=SHARE)
def _coverage(file: str) -> object:
    """The percent of lines that a coverage report has as covered."""
    from scorecard.measures.coverage import percent_covered

    return percent_covered(file)


@_kind("http", Operand("url"), gives=PLAIN_NUMBER)
def _http(url: str) -> object:
    """A URL's status code; 0 if the connection is refused."""
    from scorecard.measures.host import http_status

    return http_status(url)


@_kind("disk", Operand("path"), gives=SHARE)
def _disk(path: str) -> object:
    """The percent in use of the disk that holds a path."""
    from scorecard.measures.host import disk_percent

    return disk_percent(path)


@_kind("process", Operand("name"), gives=PLAIN_NUMBER)
def _process(name: str) -> object:
    """How many processes of that name run."""
    from scorecard.measures.host import count_processes

    return count_processes(name)
