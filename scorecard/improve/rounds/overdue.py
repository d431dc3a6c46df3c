"""Queue items past their date, and changes past their review."""

from collections.abc import Collection

from scorecard.engine.run import Run
from scorecard.improve.change_record import all_changes
from scorecard.improve.rounds.queue import open_items
from scorecard.ledger.findings import Scope
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.remarks import Remark, remark
from scorecard.text.dates import WEEK, format_time


def overdue(run: Run, passing_now: Collection[CriterionName]) -> list[Remark]:
    """A remark on all that is late. `passing_now` are the criteria that pass in this run, which is not yet recorded."""
    late = []
    for item in open_items(run.ledger, run.started):
        if item.overdue and CriterionName.parse(item.accept) not in passing_now:
            message = (
                f"“{item.problem or item.goal}” was queued for {item.owner} until {item.due}; make {item.accept} pass"
            )
            late.append(remark(Kind.OVERDUE, item.agent, item.goal, message))
    for change in all_changes(run.ledger):
        due = (change.applied_at or 0) + max(WEEK, run.workspace.config.change.observe)
        if change.state == "applied" and not change.reviewed and due < run.started:
            message = (
                f"change {change.id} was due for review at {format_time(due)}; run `scorecard improve change review`"
            )
            late.append(remark(Kind.OVERDUE, change.proposal.agent, change.id, message))
    return late


def accuse_overdue(run: Run, agents: Collection[str], passing_now: Collection[CriterionName]) -> None:
    late = overdue(run, passing_now)
    run.document.findings += late
    # A round that was refused for being overdue stays so while anything of its agent's is.
    behind = {each.agent for each in late}
    run.scopes += (Scope((Kind.OVERDUE,), agent) for agent in agents if agent not in behind)
