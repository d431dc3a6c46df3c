"""Each criterion's history in one row, so that a million results are read without a Python object for each."""

import operator
from functools import lru_cache

import msgspec
from msgspec import Struct

from scorecard.ledger.records import to_json
from scorecard.ledger.results import OWN_OF
from scorecard.ledger.store import Ledger
from scorecard.model.names import CriterionName

_COLUMNS = """sum(ms), group_concat(run), group_concat(substr(verdict, 1, 1), ''),
    group_concat(coalesce(value, '')), group_concat(DISTINCT definition)"""


class Series(Struct, frozen=True):
    """A criterion's own results, oldest first."""

    milliseconds: int
    run_list: str
    # The first letter of each verdict.
    verdicts: str
    value_list: str
    # The ids of the definitions that they were measured under, each once and in no order.
    definition_list: str

    @property
    def length(self) -> int:
        return len(self.verdicts)

    @property
    def first_run(self) -> int:
        return int(self.run_list.partition(",")[0])

    @property
    def runs(self) -> list[str]:
        return self.run_list.split(",")

    @property
    def values(self) -> list[str]:
        """Empty where nothing was measured."""
        return self.value_list.split(",")

    @property
    def flips(self) -> int:
        """How often it went between PASS and FAIL."""
        measured = self.verdicts.translate(_UNMEASURED)
        return measured.count("PF") + measured.count("FP")


_UNMEASURED = str.maketrans("", "", "BMS")


def criterion_names(ledger: Ledger) -> list[CriterionName]:
    return [
        CriterionName.parse(name)
        for (name,) in ledger.rows("SELECT digest FROM objects WHERE kind = 'criterion' ORDER BY id")
    ]


def run_times(ledger: Ledger, first_run: int = 0) -> dict[int, float]:
    return dict(ledger.rows("SELECT id, time FROM runs WHERE id >= ?", first_run))


def series_from(ledger: Ledger, name: CriterionName, first_run: int) -> Series | None:
    return _series(ledger, "run >= ?", name, first_run)


def definitions_from(ledger: Ledger, name: CriterionName, first_run: int) -> list[str]:
    """The definition of each result in `series_from`."""
    query = f"SELECT CAST(definition AS TEXT) FROM results WHERE {OWN_OF} AND run >= ? ORDER BY run, turn"
    return [definition for (definition,) in ledger.rows(query, name, first_run)]


def units_from(ledger: Ledger, name: CriterionName, first_run: int, length: int) -> list[str]:
    """The unit of each of the `length` results in `series_from`. Empty for a bare number."""
    source = f"FROM results WHERE {OWN_OF} AND run >= ?"
    distinct = [unit for (unit,) in ledger.rows(f"SELECT DISTINCT unit {source} AND value NOT NULL", name, first_run)]
    if len(distinct) <= 1:
        return (distinct or [""]) * length
    return [unit for (unit,) in ledger.rows(f"SELECT unit {source} ORDER BY run, turn", name, first_run)]


def targets_of_definitions(ledger: Ledger) -> dict[str, str]:
    query = "SELECT CAST(id AS TEXT), json_extract(body, '$.target') FROM objects WHERE kind = 'definition'"
    return dict(ledger.rows(query))


def series_under(
    ledger: Ledger, name: CriterionName, rulers: set[str], target: str, targets: dict[str, str]
) -> Series | None:
    """The series under these digests of a ruler, and this target. `targets` are those of all definitions."""
    by_ruler = "ruler IN (SELECT id FROM objects WHERE kind = 'ruler' AND digest IN (SELECT value FROM json_each(?)))"
    digests = to_json(sorted(rulers))
    series = _series(ledger, by_ruler, name, digests)
    definitions = series.definition_list.split(",") if series else []
    same = [int(each) for each in definitions if targets.get(each) == target]
    if len(same) == len(definitions):
        return series
    return _series(
        ledger, f"{by_ruler} AND definition IN (SELECT value FROM json_each(?))", name, digests, to_json(same)
    )


def _series(ledger: Ledger, where: str, *values: object) -> Series | None:
    source = f"FROM results WHERE {OWN_OF} AND {where}"
    row = ledger.first(f"SELECT {_COLUMNS} {source}", *values)
    if row[0] is None:
        return None
    series = Series(*row)
    # group_concat promises no order, and takes an ORDER BY only from SQLite 3.44. In practice it follows the primary
    # key, and to check that is three times as fast as to read row by row.
    if _is_ascending(series.run_list):
        return series
    query = f"SELECT ms, run, verdict, value, definition {source} ORDER BY run, turn"
    milliseconds, runs, verdicts, numbers, definitions = zip(*ledger.rows(query, *values), strict=True)
    return Series(
        sum(milliseconds),
        ",".join(map(str, runs)),
        "".join(verdict[0] for verdict in verdicts),
        ",".join(number or "" for number in numbers),
        ",".join(map(str, set(definitions))),
    )


@lru_cache(maxsize=16)  # the criteria of a card were mostly measured in the same runs
def _is_ascending(run_list: str) -> bool:
    runs = msgspec.json.decode(f"[{run_list}]")
    return all(map(operator.lt, runs, runs[1:]))
