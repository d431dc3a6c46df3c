"""What one audit leaves for the next."""

from msgspec import Struct

from scorecard.ledger.entries import Book
from scorecard.oversight.claims.judging import Case


class OpenClaim(Struct, frozen=True):
    case: Case
    # The key of its finding.
    key: str
    shown_as_resolved: bool


class Carryover(Struct, frozen=True):
    started: float
    # The claims that are rechecked until they are delivered or resolved.
    open_claims: list[OpenClaim]


AUDITS = Book("audit", Carryover)
# The digest of the verdicts and findings of each `--quiet` audit.
QUIET_AUDITS = Book("quiet-audit", str)
