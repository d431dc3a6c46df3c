"""Finds the criteria that earn nothing, from their text, the ledger and the last probe. It runs nothing."""

import time
from collections import Counter
from collections.abc import Iterable
from functools import partial

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import ruler_of
from scorecard.ledger.books import PROBES, PRUNINGS
from scorecard.ledger.former_rulers import digests_of
from scorecard.ledger.records import Measurement, digest_of
from scorecard.ledger.results import has_results
from scorecard.ledger.series import Series, run_times, series_under, targets_of_definitions
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document, Layout
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.rows import PruneRow
from scorecard.model.wording import counted
from scorecard.oversight.literals import is_a_literal
from scorecard.oversight.next_steps import approval_of
from scorecard.oversight.pins.book import Pins
from scorecard.oversight.prune.evidence import Track
from scorecard.oversight.prune.newcomers import note_ungated
from scorecard.oversight.prune.rules import assess_card
from scorecard.workspace.card.backups import rewrite
from scorecard.workspace.card.cut import without_criteria
from scorecard.workspace.card.model import Card
from scorecard.workspace.root import Workspace
from scorecard.workspace.rulers import Scripts


def assess(
    workspace: Workspace, ledger: Ledger, cards: list[Card], unrecorded: Iterable[Measurement] = ()
) -> list[PruneRow]:
    """What `prune` makes of each criterion. `unrecorded` are the results of a run under way, which count too."""
    scripts, probes, times, now = Scripts(workspace.root), PROBES.latest(ledger), run_times(ledger), time.time()
    rows, targets = [], targets_of_definitions(ledger)
    latest, next_run = {each.name: each for each in unrecorded}, max(times, default=0) + 1
    for card in cards:
        tracks = []
        for criterion in card.criteria.values():
            name, target = card.name_of(criterion.id), criterion.target.text
            today = latest[name].ruler if name in latest else ruler_of(criterion, scripts)
            ruler = digest_of(today)
            # To look for former digests reads the criterion's whole history a second time.
            digests = {ruler} if today.overlooked is None else digests_of(ledger, workspace.root, name, today)
            series, probed = series_under(ledger, name, digests, target, targets), probes.get(str(name))
            if name in latest:
                series = _with_result(series, latest[name], next_run)
            same = probed and probed.record.ruler in digests and probed.record.target == target
            age = now - times.get(series.first_run, now) if series else 0.0
            record = probed.record if probed and same else None
            literal = is_a_literal(criterion, scripts, workspace.config.agents.get(card.agent))
            tracks.append(Track(criterion, ruler, digests, series, record, age, literal))
        sharers = Counter(track.ruler for track in tracks)
        for track, assessment in assess_card(tracks, workspace.config.prune).items():
            cost = f"{track.seconds_a_run * track.runs_a_year / sharers[track.ruler]:.1f}"
            rows.append(
                PruneRow(
                    assessment.decision,
                    card.agent,
                    track.criterion.id,
                    assessment.rule,
                    assessment.by,
                    cost,
                    assessment.evidence,
                )
            )
    return rows


def _with_result(series: Series | None, result: Measurement, run: int) -> Series:
    milliseconds = round(1000 * result.outcome.seconds) if result.outcome else 0
    verdict, value = result.decision.verdict[0], str(result.number.value) if result.number else ""
    if not series:
        return Series(milliseconds, str(run), verdict, value, "")
    return Series(
        series.milliseconds + milliseconds,
        f"{series.run_list},{run}",
        series.verdicts + verdict,
        f"{series.value_list},{value}",
        series.definition_list,
    )


def prune(run: Run, cards: list[Card], apply: bool, gate: bool, added: set[CriterionName] | None = None) -> None:
    """List what can go, and with `apply` cut it. Given what a pull request `added`, the gate needs no history."""
    document, limit = run.document, run.workspace.config.prune.max_criteria
    rows = document.prune = assess(run.workspace, run.ledger, cards)
    doomed = [row for row in rows if row.decision == "remove"]
    has_history = any(has_results(run.ledger, row.name) for row in rows)
    if not doomed:
        document.summary.append("Nothing to remove." if has_history else "Nothing to remove: no run to judge by yet.")
    elif not apply:
        document.summary.append(f"{counted(len(doomed), 'criterion', 'criteria')} can go: `scorecard prune --apply`.")
    cut = _cut(run, cards, doomed) if apply and doomed else []
    if not gate:
        return
    left = [row for row in doomed if row not in cut]
    too_long = []
    for card in cards:
        size = len(card.criteria) - sum(row.agent == card.agent for row in cut)
        if limit is not None and size > limit:
            too_long.append(f"{card.name} has {size} criteria, and `prune.max_criteria` is {limit}")
    ungated = [] if added is None else note_ungated(run, cards, added - {row.name for row in cut})
    if added is None and not has_history:
        run.remark(Kind.NO_HISTORY, "", "", "the ledger has no run to judge by; run `scorecard verify` first")
    document.refusals += [
        *(f"{row.name} is marked `remove` ({row.rule})" for row in left),
        *too_long,
        *(f"{name} is a new metric with no `gain`" for name in ungated),
    ]
    _lead_with_the_answer(document, {row.name for row in left}, too_long, set(ungated))


def _lead_with_the_answer(
    document: Document, doomed: set[CriterionName], too_long: list[str], ungated: set[CriterionName]
) -> None:
    """The headline only counts the criteria. Each is named once, in its row or its note."""
    reasons = [f"{counted(len(doomed), 'criterion', 'criteria')} marked `remove`"] if doomed else []
    if owing := ungated - doomed:
        reasons.append(f"{counted(len(owing), 'new metric')} with no `gain`")
    if reasons or too_long:
        answer = f"Refused: {'; '.join(reasons + too_long)}."
    else:
        answer = "The gate could not judge." if document.exit_code else "The gate passes."
    document.headline = f"{answer} {document.headline}".strip()
    document.layout = Layout(is_gate=True, to_remove=frozenset(map(str, doomed)))
    if kept := sum(row.decision == "keep" and row.name not in ungated for row in document.prune or ()):
        document.summary.append(f"{counted(kept, 'criterion', 'criteria')} can stay: `scorecard prune` says why.")


def _cut(run: Run, cards: list[Card], doomed: list[PruneRow]) -> list[PruneRow]:
    plan = []
    for card in cards:
        rows = [row for row in doomed if row.agent == card.agent]
        if len(rows) == len(card.criteria):
            run.document.summary.append(f"{rows.pop(0).name} stays: a card needs one criterion. Replace it.")
        if rows:
            plan.append((card, rows))
        for row in rows:
            PRUNINGS.add(run.draft, row.name, f"{row.rule}: {row.evidence}")
    cut = []
    for card, rows in plan if run.commit() else ():
        with run.surviving_faults():
            ids = [row.id for row in rows]
            rewrite(run.workspace.root, card.path, partial(without_criteria, judged=card, ids=ids))
            cut += rows
            run.document.summary.append(
                f"Cut {', '.join(ids)} from {card.name}. `scorecard restore {card.name}` undoes that."
            )
    run.document.summary += _approvals_needed(run, cut)
    return cut


def _approvals_needed(run: Run, cut: list[PruneRow]) -> list[str]:
    """An audit misses only a criterion that is pinned."""
    pinned = Pins(run.approvals).by_name
    commands = [f"  {approval_of(str(row.name), run.workspace)}" for row in cut if row.name in pinned]
    return ["The audit reports each cut as `removed` until the owner accepts it:", *commands] if commands else []
