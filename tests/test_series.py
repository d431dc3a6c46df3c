import pytest

from scorecard.ledger.series import series_from
from scorecard.ledger.store import Ledger


@pytest.mark.parametrize("reverse", ["OFF", "ON"])
@pytest.mark.parametrize("runs_and_turns", [[(9, 0), (10, 0), (11, 0)], [(9, 0), (9, 1), (11, 0)]])
def test_results_come_oldest_first_in_whatever_order_sqlite_reads_them(tmp_path, reverse, runs_and_turns):
    ledger = Ledger(tmp_path, create=True)
    ledger.change("INSERT INTO objects VALUES (1, 1, 'criterion', ?, '')", [("a/A",)])
    results = [("PASS", "2.80"), ("BROKEN", None), ("FAIL", "11")]
    ledger.change(
        "INSERT INTO results VALUES (?, 'own', 1, ?, '', 7, 8, ?, 1, ?, '', 5, NULL)",
        [(*place, *result) for place, result in zip(runs_and_turns, results, strict=True)],
    )
    ledger.first(f"PRAGMA reverse_unordered_selects = {reverse}")
    series = series_from(ledger, "a/A", 0)
    ledger.close()
    assert series.runs == [str(run) for run, _ in runs_and_turns]
    assert (series.verdicts, series.values) == ("PBF", ["2.80", "", "11"])
    assert (series.milliseconds, series.definition_list) == (15, "7")
