"""What `prune` would remove or fix, without making every night pay for a long history."""

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.books import PROBES
from scorecard.ledger.entries import Book
from scorecard.ledger.records import Measurement, definition_of, digest_of
from scorecard.ledger.results import last_run_until
from scorecard.model.names import CriterionName
from scorecard.model.rows import PruneRow
from scorecard.oversight.literals import is_a_literal
from scorecard.oversight.prune.pruning import assess
from scorecard.text.dates import WEEK
from scorecard.workspace.card.model import Card
from scorecard.workspace.rulers import Scripts

_MOST_RESULTS_A_NIGHT = 50_000


class _Assessed(Struct, frozen=True):
    rows: list[PruneRow]
    # A digest of all that would outdate the rows at once.
    grounds: str


_ASSESSED = Book("prunable", _Assessed)


def prunable_rows(run: Run, cards: list[Card], own: list[Measurement]) -> list[PruneRow]:
    is_long = len(own) * last_run_until(run.ledger, run.started) > _MOST_RESULTS_A_NIGHT
    last = _ASSESSED.last(run.ledger, "") if is_long else None
    if last and 0 <= run.started - last.time < WEEK and last.record.grounds == _grounds(run, own, last.record.rows):
        return last.record.rows
    rows = [row for row in assess(run.workspace, run.ledger, cards, own) if row.decision != "keep"]
    if is_long:
        _ASSESSED.add(run.draft, "", _Assessed(rows, _grounds(run, own, rows)))
    return rows


def _grounds(run: Run, own: list[Measurement], rows: list[PruneRow]) -> str:
    """A digest of what outdates the rows: a literal is noted in its first night, and a note goes once it is mended."""
    config, scripts = run.workspace.config, Scripts(run.workspace.root)
    literals = {each.name for each in own if is_a_literal(each.criterion, scripts, config.agents.get(each.agent))}
    named = literals | {CriterionName(row.agent, name) for row in rows for name in (row.id, row.by) if name}
    # These two rules say that the verdict never changed.
    steady = {row.name for row in rows if row.rule in ("unanswered", "unreachable")}
    probes = PROBES.latest_of(run.ledger, named)
    criteria = [
        (
            str(each.name),
            each.ruler,
            definition_of(each.criterion),
            each.criterion.gain,
            each.decision.verdict if each.name in steady else "",
            probes[each.name].id if each.name in probes else 0,
        )
        for each in own
        if each.name in named
    ]
    return digest_of([config.prune, criteria])
