"""Whether a message is worth checking. A person waits for the answer, so what judges a claim is seldom imported."""

from scorecard.oversight.claims.reading.glance import MAY_COUNT_FILES, may_claim_a_file, may_hold_a_tally
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.oversight.claims.reports import Report
from scorecard.oversight.statements.reading.message import read_once
from scorecard.workspace.root import Workspace


def may_be_false(workspace: Workspace, report: Report) -> bool:
    """Whether it makes any claim that could lead to a finding. Each kind of claim needs a test here."""
    text = "\n".join(report.lines)
    if read_once(tuple(report.lines)).statements or (may_claim_a_file(text) and _claims_a_file(report)):
        return True
    if not (may_hold_a_tally(text) or MAY_COUNT_FILES.search(text) or workspace.places()):
        return False
    from scorecard.oversight.checking_reports import claim_kinds

    said = (each for kind in claim_kinds(workspace, None) for each in kind.read(report))
    return not all(map(_is_only_a_mention, said))


def _claims_a_file(report: Report) -> bool:
    from scorecard.oversight.claims.reading.document import read_claims

    return not all(map(_is_only_a_mention, read_claims(report.lines)))


def _is_only_a_mention(said: object) -> bool:
    """Most words in backticks are such: they may name a file, and count only if it is there."""
    return isinstance(said, Claim) and said.certainty <= Certainty.FAINT
