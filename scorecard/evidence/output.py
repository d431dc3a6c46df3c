"""What the readers of tools' output share: its plain lines, and their patterns, which are data."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from scorecard.evidence.alternatives import Alternatives
from scorecard.model.patterns import lazy_regex

Patterns = TypeVar("Patterns")

# A tool's report in JSON may be one line. The rest of a longer one is dropped, which bounds memory.
LONGEST_LINE = 1 << 24

# Colours and cursor moves; links and window titles; character sets; a byte order mark.
_DECORATION = lazy_regex(
    r"\x1b\[[0-?]{0,64}[ -/]?[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\x1b\(B|[\x0f\ufeff]"
)
_LINE_END = lazy_regex(r"\r*\n|\r+")
# What pnpm and Bun, Turborepo, concurrently and Yarn, and Docker Compose put before each line of a package.
_PREFIX = lazy_regex(
    r"""(?x)
    (?!Total\ tests:|Failed\ tests:)  # lines of dotnet and Maven
    (?: [\w@./-]{1,200}+ \ (?:test|check|ci|e2e|unit|spec|coverage|verify|lint|type|tsc|format) [\w:.-]{0,60} :
      | [\w@./-]{1,200}+ : [a-z] [\w:.-]{0,60} :
      | \[ (?!gw\d|warn\]|error\]) [a-z\d@] [\w:@/.-]{0,200}+ \] :?
      | [\w.-]{1,200} [-_] \d{1,3} \ + \|
    ) (?:\ |$)"""
)


def lines_of(output: str) -> list[str]:
    """Its lines without colour, line ends or trailing space. A carriage return ends a line too."""
    if "\x1b" in output or "\x0f" in output or "\ufeff" in output:
        output = _DECORATION.sub("", output)
    lines = _LINE_END.split(output) if "\r" in output else output.split("\n")
    return [line.rstrip() for line in (lines if lines[-1] else lines[:-1])]


def streamed_lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """As `lines_of`, for output of any size."""
    partial = bytearray()
    for chunk in chunks:
        # A carriage return at the very end may be half of a line end.
        cut = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
        if cut:
            yield from lines_of((partial + chunk[:cut]).decode(errors="replace"))
            partial.clear()
        if len(partial) < LONGEST_LINE:
            partial += chunk[cut:]
    yield from lines_of(partial.decode(errors="replace"))


def speaker_and_words(line: str) -> tuple[str, str]:
    """The packages of a workspace run side by side, and each line says whose it is. Most lines have no speaker."""
    prefix = _PREFIX.match(line)
    return (prefix[0].rstrip(), line[prefix.end() :]) if prefix else ("", line)


def load_patterns(path: Path, shape: type[Patterns]) -> Patterns:
    """A TOML file in that shape. Its fields of the type `re.Pattern` are compiled, so keep the result."""
    return msgspec.toml.decode(path.read_bytes(), type=shape, dec_hook=_as_pattern)


def _as_pattern(kind: type, pattern: str) -> Alternatives | re.Pattern[str]:
    return Alternatives(pattern) if kind is Alternatives else lazy_regex(pattern)
