"""What the ledger and the last probe know about each criterion of a card, as it now is."""

import statistics
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from scorecard.card.model import Criterion
from scorecard.clock import DAY
from scorecard.ledger.books import Probed
from scorecard.ledger.series import Series

_YEAR = 365 * DAY
_NOISE = Decimal("0.01")
# How firmly the distance to the target must fall with time to count as progress.
_PROGRESS = -0.5


class Record:
    def __init__(
        self, criterion: Criterion, ruler: str, series: Series | None, probed: Probed | None, age: float
    ) -> None:
        self.criterion, self.ruler, self.probed, self.age = criterion, ruler, probed, age
        self.identity = ruler, criterion.target.text
        self._series = series
        self.verdicts = series.verdicts if series else ""
        self.flips = series.flips if series else 0
        self.seconds_a_run = series.milliseconds / series.length / 1000 if series else 0.0

    @property
    def runs_a_year(self) -> float:
        """At its rate so far; at least nightly, and a single busy day is no rate."""
        return max(len(self.verdicts) * _YEAR / max(self.age, 7 * DAY), _YEAR / DAY)

    @cached_property
    def _measured(self) -> list[tuple[str, str]]:
        runs = self._series.runs if self._series and "F" in self.verdicts else []
        return [pair for pair in zip(self.verdicts, runs, strict=False) if pair[0] in "PF"]

    @cached_property
    def failures(self) -> set[str]:
        return {run for verdict, run in self._measured if verdict == "F"}

    @cached_property
    def onsets(self) -> set[str]:
        """The runs in which it went from PASS to FAIL."""
        return {run for (before, _), (verdict, run) in pairwise(self._measured) if before == "P" and verdict == "F"}

    def _values(self) -> list[tuple[str, str]]:
        values = self._series.values if self._series else []
        return [pair for pair in zip(self.verdicts, values, strict=True) if pair[1]]

    def flips_only_at_the_target(self) -> bool:
        bounds = self.criterion.target.bounds
        at_flips = (value for one, other in pairwise(self._values()) if one[0] != other[0] for _, value in (one, other))
        near = (any(abs(Decimal(value) - bound) <= abs(bound) * _NOISE for bound in bounds) for value in at_flips)
        return next(near, False) and all(near)

    def is_approaching_the_target(self) -> bool:
        gaps = [self.criterion.target.gap(Decimal(value)) for _, value in self._values()]
        if len(set(gaps)) < 2:
            return False
        scaled = [float(gap / max(gaps)) for gap in gaps]
        falls = len(set(scaled)) > 1 and statistics.correlation(range(len(gaps)), scaled) <= _PROGRESS
        return falls or gaps[-1] < min(gaps[:-1]) - (max(gaps[:-1]) - min(gaps[:-1]))
