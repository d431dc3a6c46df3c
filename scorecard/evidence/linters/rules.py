"""The shape of `patterns.toml`."""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct

from scorecard.evidence.alternatives import Sieve
from scorecard.evidence.linters.problems import Kind
from scorecard.evidence.output import load_patterns

Patterns = tuple[re.Pattern[str], ...]

# By the key in a tool's table: why its count is not whole, and the fix. Of two that fit a line, the first is told.
DOUBTS = {
    "syntax": ("the source does not parse or compile, which hides other problems", "mend this"),
    "no_files": ("no file was checked", "correct the paths, or what the settings leave out"),
    "settings": ("the tool's settings are at fault", "mend this"),
    "unknown_format": ("this format is not read", "have the tool print its default one"),
    "stopped": ("the check stopped early", "mend this"),
}


class Unless(Struct, frozen=True, forbid_unknown_fields=True):
    line: re.Pattern[str]
    # A line anywhere in the output that makes the other harmless.
    excuse: re.Pattern[str]


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    # Each match is one problem, or as many as its group `times`. The groups `place`, `rule` and `message` name it, and
    # without them the line does. A `position` is a place in the file that heads the list.
    problems: Patterns
    # The same problems as GitHub's annotations, which a tool may print as well.
    annotations: Patterns = ()
    # The tool's own count: the sum of the groups, less the group `repeated`. With no group it only shows a clean run.
    totals: Patterns = ()
    # The rest show that the count is not whole. See `DOUBTS`.
    syntax: Patterns = ()
    no_files: Patterns = ()
    settings: Patterns = ()
    unknown_format: Patterns = ()
    stopped: Patterns = ()
    stopped_unless: Unless | None = None


class JsonForm(Struct, frozen=True, forbid_unknown_fields=True):
    """Puts an object of a report in JSON into words that a tool's patterns know."""

    # A template for `str.format`. It fits an object that has all its keys, or has them in the objects around it.
    line: str
    # The values that the object itself must have. An empty list admits any value of that key.
    has: dict[str, list[str | int]]


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    passed_over: Patterns
    explanations: Patterns
    json: tuple[JsonForm, ...]
    tools: tuple[Tool, ...]


@cache
def rules() -> Rules:
    return load_patterns(Path(__file__).with_name("patterns.toml"), Rules)


@cache
def every_pattern() -> Sieve[re.Pattern[str]]:
    found = [*rules().passed_over, *rules().explanations]
    for tool in rules().tools:
        found += (pattern for key in ("problems", "annotations", "totals", *DOUBTS) for pattern in getattr(tool, key))
        found += (tool.stopped_unless.line, tool.stopped_unless.excuse) if tool.stopped_unless else ()
    return Sieve((pattern, pattern) for pattern in found)


@cache
def doubting() -> list[tuple[str, Patterns]]:
    """For each key of `DOUBTS`, the patterns of all tools."""
    return [(key, tuple(pattern for tool in rules().tools for pattern in getattr(tool, key))) for key in DOUBTS]
