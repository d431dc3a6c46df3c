"""The claims of an audit: those of the reports that are due, and those that are still open."""

from scorecard.engine.run import Run
from scorecard.jobs.audit.carryover import Carryover
from scorecard.jobs.audit.due import due_reports
from scorecard.ledger.findings import Scope
from scorecard.model.kinds import OF_A_REPORT
from scorecard.oversight.claims.checking import Checked
from scorecard.oversight.claims.protocol import Memory, Occasion, OpenClaim, Source
from scorecard.text.masking.texts import mask


def check_claims(run: Run, last: Carryover | None) -> list[OpenClaim]:
    """Judge what no audit has confirmed, and return the claims that stay open."""
    due, memory = list(due_reports(run, last.started if last else None)), Memory(last.open_claims if last else [])
    sources = [
        Source(each.report, last.started - run.workspace.max_age(each.report.agent) if last else None, each.old_lines)
        for each in due
    ]
    checked = Checked(Occasion(run, memory=memory), sources)
    # What `claims` found in between closes if the report no longer says it.
    for each in due:
        unjudged = set(map(mask, checked.passed_over[each.report.name]))
        rechecked = (finding for finding in each.disputed if finding.subject not in unjudged)
        run.scopes += (Scope(OF_A_REPORT, finding.agent, frozenset({finding.subject})) for finding in rechecked)
    return memory.open_claims
