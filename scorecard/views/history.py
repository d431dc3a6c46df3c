"""`history`: each criterion's values and flips."""

from decimal import Decimal
from itertools import chain

from scorecard.ledger.results import first_run_since
from scorecard.ledger.series import Series, criterion_names, run_times, series_from
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import UsageError
from scorecard.model.names import CriterionName
from scorecard.model.rows import HistoryRow, TrendRow
from scorecard.model.verdict import VERDICT_OF_LETTER
from scorecard.model.wording import suggest
from scorecard.text.dates import format_time

_BARS, _SPARKS = "▁▂▃▄▅▆▇█", 20


def names_under(ledger: Ledger, subject: CriterionName | None) -> list[CriterionName]:
    """The recorded criteria of one name, of one agent, or of all."""
    known = criterion_names(ledger)
    names = [name for name in known if not subject or subject.covers(name)]
    if subject and not names:
        choices = dict.fromkeys(str(name) if subject.id else name.agent for name in known)
        fix = suggest(str(subject), choices) if known else "run `scorecard verify` first"
        raise UsageError(f"the ledger has no run of `{subject}`; {fix}")
    return names


def history(ledger: Ledger, subject: CriterionName | None, since: float | None, every_row: bool) -> Document:
    """The trend of each criterion, and its single results.

    Without `every_row`, single results are listed only for one criterion: a year of all would drown the reader.
    """
    first_run = first_run_since(ledger, since or 0.0)
    names = names_under(ledger, subject)
    found = {name: series for name in names if first_run and (series := series_from(ledger, name, first_run))}
    document = Document(command="history", shows_only=True)
    document.history = _rows(found, run_times(ledger, first_run or 0)) if every_row or (subject and subject.id) else []
    document.trends = [_trend(name, series) for name, series in found.items()]
    if not found:
        document.summary.append("No result is recorded for that time. `scorecard verify` records one.")
    return document


def _rows(found: dict[CriterionName, Series], times: dict[int, float]) -> list[HistoryRow]:
    """Oldest first."""
    by_run: dict[str, tuple[str, list[HistoryRow]]] = {str(run): (format_time(times[run]), []) for run in sorted(times)}
    for name, series in found.items():
        agent, criterion_id = name.agent, name.id
        for run, value, letter in zip(series.runs, series.values, series.verdicts, strict=True):
            time, rows = by_run[run]
            rows.append(HistoryRow(time, agent, criterion_id, value or None, VERDICT_OF_LETTER[letter]))
    return list(chain.from_iterable(rows for _, rows in by_run.values()))


def _trend(name: CriterionName, series: Series) -> TrendRow:
    recent = series.value_list.rsplit(",", _SPARKS)[-_SPARKS:]
    last_values = [value or "-" for value in recent[-3:]]
    return TrendRow(
        name.agent,
        name.id,
        series.length,
        series.flips,
        _sparkline(recent),
        last_values,
        VERDICT_OF_LETTER[series.verdicts[-1]],
    )


def _sparkline(values: list[str]) -> str:
    """A dot marks a run that measured nothing."""
    numbers = [Decimal(value) for value in values if value]
    low, span = min(numbers, default=0), max(numbers, default=0) - min(numbers, default=0)
    return "".join(
        "·" if not value else _BARS[round((Decimal(value) - low) / span * 7) if span else 3] for value in values
    )
