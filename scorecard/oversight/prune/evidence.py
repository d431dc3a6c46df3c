"""What the ledger and the last probe know about each criterion of a card, as it now is."""

import re
import statistics
from decimal import Decimal
from functools import cached_property

from scorecard.ledger.books import Probed
from scorecard.ledger.series import Series
from scorecard.text.dates import DAY
from scorecard.workspace.card.model import Criterion

_YEAR = 365 * DAY
_NOISE = Decimal("0.01")
# How firmly the distance to the target must fall with time to count as progress.
_PROGRESS = -0.5


class Track:
    """One criterion's history under today's ruler and target."""

    def __init__(
        self,
        criterion: Criterion,
        ruler: str,
        digests: set[str],
        series: Series | None,
        probed: Probed | None,
        age: float,
        reads_as_a_literal: bool,
    ) -> None:
        self.criterion, self.ruler, self.probed, self.age = criterion, ruler, probed, age
        self.identities = {(digest, criterion.target.text) for digest in digests}
        self._series, self._reads_as_a_literal = series, reads_as_a_literal
        self.verdicts = series.verdicts if series else ""
        self.flips = series.flips if series else 0
        self.seconds_a_run = series.milliseconds / series.length / 1000 if series else 0.0

    @property
    def runs_a_year(self) -> float:
        """At its rate so far; at least nightly, and a single busy day is no rate."""
        return max(len(self.verdicts) * _YEAR / max(self.age, 7 * DAY), _YEAR / DAY)

    @property
    def is_a_literal(self) -> bool:
        """By its text, unless a probe or a run has seen its result move."""
        if not self._reads_as_a_literal or (self.probed and self.probed.status == "sensitive"):
            return False
        return not self._series or len(set(filter(None, self._series.values))) <= 1

    def _runs_where(self, pattern: str) -> set[str]:
        """The runs of the verdicts with which matches of the pattern end."""
        runs = self._series.runs if self._series and "F" in self.verdicts else []
        return {runs[match.end() - 1] for match in re.finditer(pattern, self.verdicts)}

    @cached_property
    def failures(self) -> set[str]:
        return self._runs_where("F")

    @cached_property
    def onsets(self) -> set[str]:
        """The runs in which it went from PASS to FAIL."""
        return self._runs_where("P[BMS]*F")

    def flips_only_at_the_target(self) -> bool:
        values, bounds = self._series.values if self._series else [], self.criterion.target.bounds
        flips = re.finditer("P[BMS]*(?=F)|F[BMS]*(?=P)", self.verdicts)
        return all(
            values[side] and any(abs(Decimal(values[side]) - bound) <= abs(bound) * _NOISE for bound in bounds)
            for flip in flips
            for side in flip.span()
        )

    def is_approaching_the_target(self) -> bool:
        values = self._series.values if self._series else []
        gaps = [self.criterion.target.gap(Decimal(value)) for value in values if value]
        if len(set(gaps)) < 2:
            return False
        scaled = [float(gap / max(gaps)) for gap in gaps]
        falls = len(set(scaled)) > 1 and statistics.correlation(range(len(gaps)), scaled) <= _PROGRESS
        return falls or gaps[-1] < min(gaps[:-1]) - (max(gaps[:-1]) - min(gaps[:-1]))
