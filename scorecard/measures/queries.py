"""Measures that ask a structured file for one value."""

import json
import math
from collections.abc import Sequence
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from scorecard import files
from scorecard.errors import UsageError
from scorecard.measures.paths import at_least_one
from scorecard.number import exact_sum, plain, read_number
from scorecard.prose import clip


def _bare_number(value: object, source: str) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(Decimal(value)):
        return plain(Decimal(str(value)))
    if isinstance(value, str) and (number := read_number(value, grouped=False)) and not number.unit:
        return number.digits
    shown = "nothing (null)" if value is None else clip(json.dumps(value, ensure_ascii=False, default=repr))
    raise UsageError(f"{source} gives {shown}, which is not a number; make it give exactly one")


def query_json(path: str, query: str) -> str:
    import jmespath
    from jmespath import functions

    class Exact(functions.Functions):
        """In binary floating point, 0.1 + 0.2 would miss the target 0.3."""

        @functions.signature({"types": ["array-number"]})
        def _func_sum(self, numbers: list[float]) -> float:
            total = exact_sum(Decimal(str(number)) for number in numbers)
            return int(total) if total == total.to_integral_value() else float(total)

        @functions.signature({"types": ["array-number"]})
        def _func_avg(self, numbers: list[float]) -> float | None:
            return float(Decimal(str(self._func_sum(numbers))) / len(numbers)) if numbers else None

    with files.open_text(Path(path)) as file:
        try:
            by_line = path.endswith((".jsonl", ".ndjson"))
            document = [json.loads(line) for line in file if line.strip()] if by_line else json.load(file)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not valid JSON ({error}); mend it") from None
    try:
        answer = jmespath.search(query, document, jmespath.Options(custom_functions=Exact()))
    except (ValueError, TypeError) as error:
        raise UsageError(f"the JMESPath query `{query}` failed: {' '.join(clip(str(error), 300).split())}") from None
    return _bare_number(answer, f"`{query}` on {path}")


def query_sqlite(path: str, query: str) -> str:
    import sqlite3

    Path(path).open("rb").close()  # says why, where SQLite would only say "unable to open"
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as database:
            # Read-only mode still lets ATTACH and VACUUM INTO create other files.
            database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            rows = database.execute(query).fetchmany(2)
    except sqlite3.Error as error:
        raise UsageError(f"the query on {path} failed ({error}); write one SELECT that gives one value") from None
    if len(rows) != 1 or len(rows[0]) != 1:
        raise UsageError(f"the query on {path} gives {'more than one value' if rows else 'no row'}; make it give one")
    value = rows[0][0]
    # Fifteen digits, as SQLite's own shell prints: the rest is the noise of binary fractions.
    return _bare_number(float(f"{value:.15g}") if isinstance(value, float) else value, f"the query on {path}")


def count_failed_tests(patterns: Sequence[str]) -> int:
    # Not junitparser: asked for a count that a suite lacks, it recounts all, and loses the error of one that crashed.
    from xml.etree import ElementTree

    failed = 0
    for path in at_least_one(patterns):
        try:
            root = ElementTree.parse(path).getroot()
            if root.tag not in ("testsuites", "testsuite"):
                raise ValueError(f"it starts with <{root.tag}>")
            failed += sum(any(each.tag in ("failure", "error") for each in case) for case in root.iter("testcase"))
            childless = (
                each
                for each in root.iter("testsuite")
                if not any(part.tag in ("testcase", "testsuite") for part in each)
            )
            failed += sum(int(suite.get(count) or 0) for suite in childless for count in ("failures", "errors"))
        except (SyntaxError, ValueError, LookupError) as error:
            raise UsageError(f"{path} is not a JUnit report ({error}); narrow the glob, or mend the file") from None
    return failed
