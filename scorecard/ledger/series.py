"""Each criterion's history in one row, so that a million results are read without a Python object for each."""

from msgspec import Struct

from scorecard.ledger.results import OWN_OF
from scorecard.ledger.store import Ledger

_COLUMNS = """count(*), min(run), max(run), sum(ms), group_concat(run), group_concat(substr(verdict, 1, 1), ''),
    group_concat(coalesce(value, ''))"""


class Series(Struct, frozen=True):
    """A criterion's own results, oldest first."""

    length: int
    first_run: int
    last_run: int
    milliseconds: int
    run_list: str
    # The first letter of each verdict.
    verdicts: str
    value_list: str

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


def criterion_names(ledger: Ledger) -> list[str]:
    return [name for (name,) in ledger.rows("SELECT digest FROM objects WHERE kind = 'criterion' ORDER BY id")]


def run_times(ledger: Ledger, first_run: int = 0) -> dict[int, float]:
    return dict(ledger.rows("SELECT id, time FROM runs WHERE id >= ?", first_run))


def series_from(ledger: Ledger, name: str, first_run: int) -> Series | None:
    return _series(ledger, "run >= ?", name, first_run)


def series_as_defined(ledger: Ledger, name: str, ruler: str, target: str) -> Series | None:
    """Only the results that this ruler gave against this target."""
    ids = f"""SELECT id FROM objects WHERE id IN (SELECT DISTINCT definition FROM results WHERE {OWN_OF})
        AND json_extract(body, '$.target') = ?"""
    where = f"ruler = (SELECT id FROM objects WHERE kind = 'ruler' AND digest = ?) AND definition IN ({ids})"
    return _series(ledger, where, name, ruler, name, target)


def _series(ledger: Ledger, where: str, *values: object) -> Series | None:
    row = ledger.first(
        f"SELECT {_COLUMNS} FROM (SELECT * FROM results WHERE {OWN_OF} AND {where} ORDER BY run)", *values
    )
    return Series(*row) if row[0] else None
