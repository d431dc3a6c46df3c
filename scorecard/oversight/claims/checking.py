"""Checks reports, by every kind of claim. `claims`, `audit` and `hook` all come through here."""

from collections.abc import Sequence
from typing import Any

from scorecard.engine.run import Run
from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.model.document import Layout
from scorecard.model.kinds import Kind
from scorecard.model.wording import encodable
from scorecard.oversight.claims.files import FileClaims
from scorecard.oversight.claims.protocol import ClaimKind, Excerpt, Occasion, Said, Source
from scorecard.oversight.claims.reports import Report
from scorecard.oversight.claims.tallies import TallyClaims

CLAIM_KINDS: list[ClaimKind[Any]] = [FileClaims(), TallyClaims()]

# Keyed by a digest of the report, the subject, and the text of its line.
_CONFIRMED = Book("confirmed", bool)


class Checked:
    """One pass over some reports. Logs grow, so an audit passes over what an earlier one confirmed."""

    def __init__(self, occasion: Occasion, sources: Sequence[Source]) -> None:
        self._occasion = occasion
        self._line_digests: dict[tuple[str, int], str] = {}
        self.is_any_borne_out = False
        # The subjects that were passed over, by report.
        self.passed_over: dict[str, set[str]] = {source.report.name: set() for source in sources}
        for kind in CLAIM_KINDS:
            with occasion.run.surviving_faults():
                excerpts = [Excerpt(each, self._new(each.report, list(kind.read(each.report)))) for each in sources]
                self._confirm(kind.judge(occasion, excerpts))

    def _new(self, report: Report, said: list[Said]) -> list[Said]:
        if not self._occasion.memory:
            return said
        keys = [self._key(report, each) for each in said]
        confirmed = _CONFIRMED.latest_of(self._occasion.run.ledger, keys)
        self.passed_over[report.name] |= {
            each.subject for key, each in zip(keys, said, strict=True) if key in confirmed
        }
        return [each for key, each in zip(keys, said, strict=True) if key not in confirmed]

    def _confirm(self, borne_out: list[tuple[Report, Said]]) -> None:
        self.is_any_borne_out |= bool(borne_out)
        if self._occasion.memory:
            for report, said in borne_out:
                _CONFIRMED.add(self._occasion.run.draft, self._key(report, said), True)

    def _key(self, report: Report, said: Said) -> str:
        if (place := (report.name, said.line)) not in self._line_digests:
            # Ledgers hold the digests of lines in which a stray byte was read as U+FFFD.
            text = report.lines[said.line - 1].strip().encode(errors="surrogateescape").decode(errors="replace")
            self._line_digests[place] = digest_of(text)
        return digest_of([encodable(report.name), said.subject, self._line_digests[place]])


def check_reports(run: Run, reports: list[Report], roots: Sequence[str] = (), since: float | None = None) -> None:
    """Check all that these reports say, once."""
    run.document.layout = Layout(always_tallies=True)
    checked = Checked(Occasion(run, roots), [Source(report, since) for report in reports])
    document = run.document
    if not (checked.is_any_borne_out or document.claims or document.findings or document.unverified):
        if reports:
            run.remark(Kind.NOTHING_CHECKED, "", "", "the reports claim no file")
        else:
            run.remark(Kind.NOTHING_CHECKED, "", "", "no report found; name one, or set `reports` in scorecard.yaml")
