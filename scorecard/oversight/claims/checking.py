"""Checks reports, by every kind of claim. `claims`, `audit` and `hook` all come through here."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.records import digest_of
from scorecard.model.document import Layout
from scorecard.model.kinds import Kind
from scorecard.model.wording import encodable
from scorecard.oversight.claims.files import FileClaims
from scorecard.oversight.claims.protocol import ClaimKind, Excerpt, Occasion, Said, Source
from scorecard.oversight.claims.reports import Report
from scorecard.oversight.claims.tallies import TallyClaims

CLAIM_KINDS: list[ClaimKind[Any]] = [FileClaims(), TallyClaims()]


class Checked(Struct):
    """What one pass over some reports tells its caller. The remarks are in the run."""

    is_any_borne_out: bool = False
    # By report, the subjects that an earlier audit confirmed, and that were therefore not judged.
    confirmed_earlier: dict[str, set[str]] = {}


def check_sources(occasion: Occasion, sources: Sequence[Source]) -> Checked:
    """Judge every kind of claim. Logs grow, so an audit passes over what an earlier one confirmed."""
    run, checked, is_audit = occasion.run, Checked(), occasion.memory is not None
    for kind in CLAIM_KINDS:
        with run.surviving_faults():
            excerpts = []
            for source in sources:
                said = list(kind.read(source.report))
                if is_audit:
                    said, earlier = _new_and_confirmed(run, kind, source.report, said)
                    checked.confirmed_earlier.setdefault(source.report.name, set()).update(earlier)
                excerpts.append(Excerpt(source, said))
            borne_out = kind.judge(occasion, excerpts)
            checked.is_any_borne_out |= bool(borne_out)
            if is_audit:
                for report, each in borne_out:
                    kind.confirmed.add(run.draft, _key(report, each), True)
    return checked


def _new_and_confirmed(run: Run, kind: ClaimKind[Any], report: Report, said: list[Said]) -> tuple[list[Said], set[str]]:
    """What no audit has confirmed, and the subjects of the rest."""
    keyed = [(_key(report, each), each) for each in said]
    confirmed = kind.confirmed.latest_of(run.ledger, (key for key, _ in keyed))
    return [each for key, each in keyed if key not in confirmed], {
        each.subject for key, each in keyed if key in confirmed
    }


def _key(report: Report, said: Said) -> str:
    return digest_of([encodable(report.name), said.subject, _digest_of_line(report.lines[said.line - 1])])


# A long line may hold thousands of claims.
@lru_cache(maxsize=64)
def _digest_of_line(line: str) -> str:
    # Ledgers hold the digests of lines in which a stray byte was read as U+FFFD.
    return digest_of(line.strip().encode(errors="surrogateescape").decode(errors="replace"))


def check_reports(run: Run, reports: list[Report], roots: Sequence[str] = (), since: float | None = None) -> None:
    """Check all that these reports say, once."""
    run.document.layout = Layout(always_tallies=True)
    checked = check_sources(Occasion(run, roots), [Source(report, since) for report in reports])
    document = run.document
    if not (checked.is_any_borne_out or document.claims or document.findings or document.unverified):
        if reports:
            run.remark(Kind.NOTHING_CHECKED, "", "", "the reports claim no file")
        else:
            run.remark(Kind.NOTHING_CHECKED, "", "", "no report found; name one, or set `reports` in scorecard.yaml")
