"""The shape of the files under `patterns/`. A runner is a list of rules, and a line obeys the first that fits it."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from scorecard.evidence.alternatives import Sieve
from scorecard.evidence.output import load_patterns
from scorecard.model.patterns import lazy_regex

Result = Literal["failed", "passed", "skipped"]
Count = Literal["failed", "passed", "skipped", "total"]

# The section in which a runner repeats what a test printed. Names and crashes there are not its own.
CAPTURED = "captured"

_FOLDER = Path(__file__).parent / "patterns"
_GROUP_NAME = lazy_regex(r"\(\?P<\w+>")


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """What a line means. The named groups of `line` say the most:

    - `tally` holds counts in the words of `common.toml`, and `marks` a character for each test.
    - `name` is a failing test. `file` goes before the names that follow it, and `package` before those of its run.
    - `heading` encloses the names that follow it with a longer `indent`.
    """

    # All of the line.
    line: re.Pattern[str]
    # The section that the run must be in, and the start of the last line before that was not empty.
    within: str = ""
    after: re.Pattern[str] | None = None
    # The section that the run is in from here on.
    section: str | None = None
    # A banner begins a run, and progress does unless one is under way. Such a run must end, and all that other
    # runners seem to say until then was printed by its tests.
    opens: Literal["banner", "progress"] | None = None
    # A summary ends its run, a part adds to it, and so does a last word after which no summary need come.
    ends: Literal["summary", "part", "last word"] | None = None
    # A summary that a test may well print. It counts in a run that is known by another line, or where no run is.
    is_doubtful: bool = False
    # A summary that takes the place of an earlier one in a run that was opened. A test printed that one.
    overrules: bool = False
    # The line that tells how many passed comes before this one. If that is cut off, the number is unknown, not 0.
    is_after_passed: bool = False
    # The line stands for one test. Such lines count where the summary has no numbers.
    each: Result | None = None
    # Its name is less exact, and is used only if the run gives no other.
    is_last_resort: bool = False
    # The run failed. If it counts no failing test, it crashed.
    fails: bool = False
    # The run passed, so the failures that it listed were printed by its tests.
    passes: bool = False
    # Some tests could not run. The error that says why is the last one before this line, or the next one.
    crash: Literal["cause before", "cause follows"] | None = None


class Runner(Struct, frozen=True):
    name: str
    # By the section that they need, which is "" for those that need none.
    rules: dict[str, list[Rule]]


class Common(Struct, frozen=True, forbid_unknown_fields=True):
    error: re.Pattern[str]
    words: dict[Count, list[str]]
    marks: dict[Result, str]


class Patterns(Struct, frozen=True):
    common: Common
    runners: list[Runner]
    # One search that passes over most lines.
    any_rule: re.Pattern[str]
    # The rules that need no section, each with its runner's name.
    general: Sieve[tuple[str, Rule]]


@cache
def patterns() -> Patterns:
    runners = []
    for path in sorted(_FOLDER.glob("*.toml")):
        if path.stem != "common":
            for name, rules in load_patterns(path, dict[str, list[Rule]]).items():
                sections = {"", *(rule.within for rule in rules)}
                by_section = {each: [rule for rule in rules if rule.within == each] for each in sections}
                runners.append(Runner(name, by_section))
    general = Sieve((rule.line, (runner.name, rule)) for runner in runners for rule in runner.rules[""])
    lines = (_GROUP_NAME.sub("(?:", rule.line.pattern) for runner in runners for rule in runner.rules[""])
    return Patterns(load_patterns(_FOLDER / "common.toml", Common), runners, re.compile("|".join(lines)), general)


@lru_cache(maxsize=4096)
def general_rules_for(line: str) -> dict[str, list[Rule]]:
    """By their runner, the rules that need no section and fit it. The same tests run again and again."""
    fitting: dict[str, list[Rule]] = {}
    for name, rule in patterns().general.candidates(line) if patterns().any_rule.fullmatch(line) else ():
        if rule.line.fullmatch(line):
            fitting.setdefault(name, []).append(rule)
    return fitting
