"""The `coverage` measure. A report's content tells its format, since its name is the user's choice."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from scorecard.measures.sources import opened
from scorecard.model.errors import UsageError
from scorecard.model.wording import clip

_FORMATS = "have the tool write lcov, Cobertura, JaCoCo, coverage.py's or Istanbul's JSON, or a Go profile"
_GO_BLOCK = re.compile(r"(.+:\d+\.\d+,\d+\.\d+) (\d+) (\d+)")


class Lines(NamedTuple):
    covered: int
    total: int


def percent_covered(file: str) -> str:
    """The percent of lines covered. It is cut and never rounded, so that 79.999 does not meet a target of 80."""
    try:
        with opened(Path(file)) as report:
            covered, total = _read(line.strip() for line in report)
        if not 0 <= covered <= total:
            raise ValueError(f"it has {covered} of {total} lines covered")
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise UsageError(f"{file} is no coverage report of a known format; {_FORMATS}") from None
    except (ValueError, SyntaxError) as error:
        raise UsageError(f"{file} is no whole coverage report ({clip(str(error))}); {_FORMATS}") from None
    if not total:
        raise UsageError(f"{file} reports no lines at all; see that tests ran, and that the tool measures your source")
    whole, hundredths = divmod(covered * 10_000 // total, 100)
    return f"{whole}.{hundredths:02}"


def _read(lines: Iterator[str]) -> Lines:
    first = next(filter(None, lines), "")
    lines = chain([first], lines)
    if not first:
        return Lines(0, 0)
    if first.startswith("{"):
        return _of_json(json.loads("".join(lines)))
    if first.startswith("<"):
        return _of_xml(lines)
    if first.startswith("mode:"):
        return _of_go_profile(lines)
    if first.startswith(("TN:", "SF:", "#")):
        return _of_lcov(lines)
    if first.startswith("SQLite format"):
        raise ValueError("it is the data file that `coverage json` reads")
    raise ValueError(f"it starts with {first[:30]!r}")


def _merged(hits: Iterable[tuple[object, bool]]) -> Lines:
    """A line that is listed several times counts once, and is covered if any listing says so."""
    is_covered: dict[object, bool] = {}
    for line, was_hit in hits:
        is_covered[line] = was_hit or is_covered.get(line, False)
    return Lines(sum(is_covered.values()), len(is_covered))


def _sum_of(parts: list[Lines]) -> Lines:
    return Lines(sum(part.covered for part in parts), sum(part.total for part in parts))


def _of_lcov(lines: Iterable[str]) -> Lines:
    hits: dict[str, dict[int, bool]] = {}
    # A report that is only a summary has a file's totals, and none of its lines.
    totals: dict[str, dict[str, int]] = {}
    source = None
    for line in lines:
        record, _, value = line.partition(":")
        if record == "SF" and source is None:
            source = value
            hits.setdefault(source, {})
        elif record == "end_of_record":
            source = None
        elif record == "SF" or (record in ("DA", "LF", "LH") and source is None):
            raise ValueError(f"`{clip(line, 30)}` is out of place")
        elif record == "DA" and source is not None:
            number, count = value.split(",")[:2]
            hits[source][int(number)] = float(count) > 0 or hits[source].get(int(number), False)
        elif record in ("LF", "LH") and source is not None:
            stated = totals.setdefault(source, {"LF": 0, "LH": 0})
            stated[record] = max(stated[record], int(value))
    if source is not None:
        raise ValueError("its last record has no end")
    listed = [Lines(sum(each.values()), len(each)) for each in hits.values()]
    return _sum_of(listed + [Lines(each["LH"], each["LF"]) for name, each in totals.items() if not hits[name]])


def _of_go_profile(lines: Iterable[str]) -> Lines:
    """Go counts statements. With `-coverpkg`, each package's tests list every block again."""
    statements: dict[str, int] = {}
    covered = set()
    for line in lines:
        if block := _GO_BLOCK.fullmatch(line):
            statements[block[1]] = int(block[2])
            if int(block[3]):
                covered.add(block[1])
        elif line and not line.startswith("mode:"):
            raise ValueError(f"`{clip(line, 40)}` is no block of a Go profile")
    return Lines(sum(statements[block] for block in covered), sum(statements.values()))


def _of_xml(lines: Iterable[str]) -> Lines:
    root = ElementTree.fromstring("\n".join(lines))
    if root.tag == "report":  # JaCoCo
        counters = root.findall("counter[@type='LINE']")
        covered, missed = (sum(int(each.attrib[name]) for each in counters) for name in ("covered", "missed"))
        return Lines(covered, covered + missed)
    if root.tag != "coverage" or root.find("project") is not None:  # Clover has the same root as Cobertura
        raise KeyError(root.tag)
    if {"lines-covered", "lines-valid"} <= root.attrib.keys():
        return Lines(int(root.attrib["lines-covered"]), int(root.attrib["lines-valid"]))
    return _merged(
        ((source.get("filename"), line.attrib["number"]), float(line.attrib["hits"]) > 0)
        for source in root.iter("class")
        for line in source.iterfind("lines/line")
    )


def _of_json(report: dict[str, Any]) -> Lines:
    if "totals" in report:  # coverage.py, whose own percentage takes in branches
        return Lines(int(report["totals"]["covered_lines"]), int(report["totals"]["num_statements"]))
    if "total" in report:  # Istanbul's summary
        return Lines(int(report["total"]["lines"]["covered"]), int(report["total"]["lines"]["total"]))
    return _sum_of([_of_istanbul_file(each.get("data", each)) for each in report.values()])


def _of_istanbul_file(file: dict[str, Any]) -> Lines:
    """As Istanbul counts: a line is covered if any statement that starts on it ran."""
    return _merged((file["statementMap"][key]["start"]["line"], count > 0) for key, count in file["s"].items())
