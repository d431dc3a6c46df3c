"""When a line of a report was written. A log that is first seen whole has old lines under one new date."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.books import REPORTS_SEEN, ReportSeen
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.protocol import Source
from scorecard.oversight.claims.reading.outline import days_of, runs_newest_first
from scorecard.text.dates import end_of_day

_FULL_DATE = lazy_regex(r"(20[0-9]{2})\D{1,3}([0-9]{1,2})\D{1,3}([0-9]{1,2})")


class When(Struct, frozen=True):
    """The line was written between these two times."""

    earliest: float
    latest: float
    # Otherwise it may be older by any amount, and so nothing contradicts it.
    is_known: bool = True
    # Only for a turn of a conversation: when its agent had last edited code, or 0 if it had not.
    last_edit: float | None = None


class Timing:
    def __init__(self, run: Run, source: Source) -> None:
        self._run, self._source, self._lines = run, source, source.report.lines

    @cached_property
    def is_newest_first(self) -> bool:
        return runs_newest_first(self._lines)

    def of(self, line: int, is_overtaken: bool = False) -> When:
        """`is_overtaken` tells that a later line which came with it shows it to be of an earlier day."""
        written, version = self._source.written(line), self._source.origins[line - 1].version
        day = self._days[line - 1]
        midnight = _midnight_of(day)
        is_known = not is_overtaken and not self._was_seen_without_its_lines(line, midnight)
        if midnight is not None and end_of_day(midnight) < written:
            return When(midnight, end_of_day(midnight), is_known)
        is_of_the_last_day = midnight is not None or day in ("", self._last_days.get(version))
        return When(written, written, is_known and is_of_the_last_day and version >= self._source.old_versions)

    def day_of(self, line: int) -> str:
        return self._days[line - 1]

    @cached_property
    def _days(self) -> list[str]:
        return list(days_of(self._lines))

    @cached_property
    def _last_days(self) -> dict[int, str]:
        """For each version of the report, the newest day that its lines tell of."""
        dated = [(origin.version, day) for origin, day in zip(self._source.origins, self._days, strict=True) if day]
        return dict(dated[::-1] if self.is_newest_first else dated)

    def _was_seen_without_its_lines(self, line: int, midnight: float | None) -> bool:
        """Release 0.1.0 recorded only a report's size and time. Any line of its first version may be from then."""
        seen = self._last_seen_by_release_0_1_0
        if not seen or self._source.origins[line - 1].version > 0:
            return False
        is_dated_later = midnight is not None and midnight > seen.modified / 1e9
        return not is_dated_later and line <= self._lines_seen

    @cached_property
    def _last_seen_by_release_0_1_0(self) -> ReportSeen | None:
        entries = REPORTS_SEEN.all(self._run.ledger, self._source.report.name) if self._source.report.path else []
        return next((entry.record for entry in reversed(entries) if entry.record.old_versions is None), None)

    @cached_property
    def _lines_seen(self) -> int:
        """A log that grew at its end has a line break exactly where it then ended."""
        assert self._last_seen_by_release_0_1_0
        ends = list(accumulate(len(line.encode(errors="replace")) + 1 for line in self._lines))
        size = self._last_seen_by_release_0_1_0.size
        return ends.index(size) + 1 if size in ends and not self.is_newest_first else len(ends)


def _midnight_of(day: str) -> float | None:
    if found := _FULL_DATE.search(day):
        with suppress(ValueError):
            return datetime(int(found[1]), int(found[2]), int(found[3])).timestamp()
    return None
