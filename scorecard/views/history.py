"""`history`: each criterion's values and flips."""

from decimal import Decimal
from itertools import chain

from msgspec import Struct

from scorecard.ledger.results import first_run_since
from scorecard.ledger.series import Series, criterion_names, run_times, series_from
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import UsageError
from scorecard.model.verdict import VERDICTS
from scorecard.model.wording import suggest
from scorecard.text.dates import format_time

_BARS, _SPARKS = "▁▂▃▄▅▆▇█", 20
_VERDICT_OF: dict[str, str] = {verdict[0]: verdict for verdict in VERDICTS}


class HistoryRow(Struct, frozen=True, gc=False):
    time: str
    agent: str
    id: str
    value: str | None
    verdict: str


class TrendRow(Struct, frozen=True):
    agent: str
    id: str
    runs: int
    flips: int
    trend: str
    last_values: list[str]
    verdict: str


def names_under(ledger: Ledger, subject: str) -> list[str]:
    """The recorded criteria that AGENT or AGENT/ID names."""
    known = criterion_names(ledger)
    names = [name for name in known if subject in ("", name, name.partition("/")[0])]
    if subject and not names:
        choices = dict.fromkeys(known if "/" in subject else (name.partition("/")[0] for name in known))
        fix = suggest(subject, choices) if known else "run `scorecard verify` first"
        raise UsageError(f"the ledger has no run of `{subject}`; {fix}")
    return names


def history(ledger: Ledger, subject: str, since: float | None, every_row: bool) -> Document:
    """Without `every_row`, single results are listed only for one criterion: a year of all would drown the reader."""
    first_run = first_run_since(ledger, since or 0.0)
    names = names_under(ledger, subject)
    found = {name: series for name in names if first_run and (series := series_from(ledger, name, first_run))}
    document = Document(command="history", shows_only=True)
    document.lists["history"] = _rows(found, run_times(ledger, first_run or 0)) if every_row or "/" in subject else []
    document.lists["trends"] = [_trend(name, series) for name, series in found.items()]
    if not found:
        document.summary.append("No result is recorded for that time.")
    return document


def _rows(found: dict[str, Series], times: dict[int, float]) -> list[HistoryRow]:
    """Oldest first."""
    by_run: dict[str, tuple[str, list[HistoryRow]]] = {str(run): (format_time(times[run]), []) for run in sorted(times)}
    for name, series in found.items():
        agent, _, criterion_id = name.partition("/")
        for run, value, letter in zip(series.runs, series.values, series.verdicts, strict=True):
            time, rows = by_run[run]
            rows.append(HistoryRow(time, agent, criterion_id, value or None, _VERDICT_OF[letter]))
    return list(chain.from_iterable(rows for _, rows in by_run.values()))


def _trend(name: str, series: Series) -> TrendRow:
    agent, _, criterion_id = name.partition("/")
    recent = series.value_list.rsplit(",", _SPARKS)[-_SPARKS:]
    last_values = [value or "-" for value in recent[-3:]]
    return TrendRow(
        agent,
        criterion_id,
        series.length,
        series.flips,
        _sparkline(recent),
        last_values,
        _VERDICT_OF[series.verdicts[-1]],
    )


def _sparkline(values: list[str]) -> str:
    """A dot marks a run that measured nothing."""
    numbers = [Decimal(value) for value in values if value]
    low, span = min(numbers, default=0), max(numbers, default=0) - min(numbers, default=0)
    return "".join(
        "·" if not value else _BARS[round((Decimal(value) - low) / span * 7) if span else 3] for value in values
    )
