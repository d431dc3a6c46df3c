"""The kind of claim that states counts of verdicts, as in `PASS=11 FAIL=0`. It is held against the runs of its time."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.books import CONFIRMED, COUNTS
from scorecard.ledger.entries import Entry
from scorecard.ledger.findings import Scope
from scorecard.model.document import tally
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.patterns import lazy_regex
from scorecard.model.verdict import VERDICTS, Verdict
from scorecard.oversight.claims.protocol import Excerpt, Occasion
from scorecard.oversight.claims.reading.attribution import has_own_label, is_a_goal, is_the_cards
from scorecard.oversight.claims.reading.clause import Clause
from scorecard.oversight.claims.reading.glance import may_hold_a_tally
from scorecard.oversight.claims.reading.mention import WINDOW
from scorecard.oversight.claims.reading.outline import runs_newest_first
from scorecard.oversight.claims.reports import Report
from scorecard.oversight.claims.written_counts import WrittenCounts

_COUNT = lazy_regex(rf"(?<![A-Za-z_])({'|'.join(VERDICTS)})\**\s*[=＝:：]\s*([0-9]{{1,9}})(?![0-9%]|\.[0-9])")

Runs = list[Entry[dict[str, dict[Verdict, int]]]]


class Tally(Struct, frozen=True):
    line: int
    counts: dict[Verdict, int]
    # The report says that it is the card's. Otherwise only its total can tell.
    is_attributed: bool = False
    # Its label names another subject, as `Backups:` does.
    has_own_label: bool = False
    # A line has only one.
    subject: str = ""


class TallyClaims:
    confirmed = CONFIRMED

    def read(self, report: Report) -> Iterator[Tally]:
        for number, line in enumerate(report.lines, 1):
            pairs = _COUNT.findall(line) if may_hold_a_tally(line) else []
            counts = {verdict: int(count) for verdict, count in pairs}
            if len(counts) == len(pairs) and {"PASS", "FAIL"} <= counts.keys():
                start, clause = next(_COUNT.finditer(line)).start(), Clause()
                clause.advance(line[:start][-WINDOW:].lower())
                is_our_form = counts.keys() >= {"BROKEN", "MANUAL"}
                whose = is_our_form or is_the_cards(report.lines, number - 1, start)
                if not clause.cancelled and whose is not False and not is_a_goal(report.lines, number - 1, start):
                    is_labelled = has_own_label(report.lines, number - 1, start, report.agent)
                    yield Tally(number, counts, bool(whose), is_labelled)

    def judge(self, occasion: Occasion, excerpts: list[Excerpt[Tally]]) -> list[tuple[Report, Tally]]:
        stating = [each for each in excerpts if each.said]
        if not stating:
            return []
        runs = _Runs(occasion.run)
        return [(each.source.report, stated) for each in stating for stated in _judge(occasion, each, runs)]


class _Runs:
    """The counts that the recorded runs gave: for each card, and in total."""

    def __init__(self, run: Run) -> None:
        self._max_age = run.workspace.max_age
        self._entries = sorted(COUNTS.all(run.ledger), key=_time)
        self.ever, self.elsewhere = _totals(self._entries), WrittenCounts(run)

    def around(self, time: float, agent: str) -> Runs:
        start, end = time - self._max_age(agent), time + self._max_age(agent)
        entries = self._entries
        return entries[bisect_left(entries, start, key=_time) : bisect_right(entries, end, key=_time)]


def _time(entry: Entry[dict[str, dict[Verdict, int]]]) -> float:
    return entry.time


def _judge(occasion: Occasion, excerpt: Excerpt[Tally], runs: _Runs) -> Iterator[Tally]:
    """Yields the tallies that a run bears out."""
    run, source, report = occasion.run, excerpt.source, excerpt.source.report
    # Of the tallies that came together, all but the newest are from earlier days.
    in_order = excerpt.said[::-1] if runs_newest_first(report.lines) else excerpt.said
    newest = {source.origins[each.line - 1].version: each for each in in_order}

    def objection(stated: Tally, written: float) -> tuple[Kind, str] | None:
        of_that_time = runs.around(written, report.agent)
        is_newest = newest[source.origins[stated.line - 1].version] is stated
        if any(stated.counts.items() <= counts for counts in (_totals(of_that_time) if is_newest else runs.ever)):
            return None
        against = _objection(stated, report.agent, of_that_time)
        if against[0] == Kind.FALSE_TALLY and (elsewhere := runs.elsewhere.around(written, report.agent)):
            if any(stated.counts.items() <= counts.items() for counts in elsewhere):
                return None
            if not is_newest:
                return Kind.UNCHECKED_TALLY, "which cannot be checked: its card was run with another ledger"
        return against

    for stated in excerpt.said:
        place, subject = Place(report.name, stated.line), f"{report.name} {tally(stated.counts)}"
        run.scopes.append(Scope((Kind.FALSE_TALLY,), report.agent, frozenset({subject})))
        written = source.written(stated.line)
        against = objection(stated, written)
        if against and against[0] == Kind.FALSE_TALLY:
            against = objection(stated, occasion.commits.written(report.name, stated.line, written))
        if against:
            run.remark(against[0], report.agent, subject, f"{place} says {tally(stated.counts)}, {against[1]}", place)
        else:
            yield stated


def _objection(stated: Tally, agent: str, of_that_time: Runs) -> tuple[Kind, str]:
    """For a tally that no run gave."""
    own = [entry for entry in of_that_time if agent in entry.record]
    if not own:
        why = "its card was not run at that time" if agent else "its agent is not known (see --agent)"
        return Kind.UNCHECKED_TALLY, f"which cannot be checked: {why}"
    last = f"its card last gave {tally(own[-1].record[agent])}"
    fits = not stated.has_own_label and any(_could_count(stated, counts) for counts in _with_totals(own, agent))
    if stated.is_attributed or fits:
        remedy = "Quote the last line of `scorecard verify`"
        return Kind.FALSE_TALLY, f"but no run of that time gave those counts; {last}. {remedy}"
    return Kind.UNCHECKED_TALLY, f"which seems to count something else: {last}"


def _could_count(stated: Tally, counts: dict[Verdict, int]) -> bool:
    """A false tally may leave out what did not pass. It has no reason to leave out more."""
    return max(1, counts.get("PASS", 0)) <= sum(stated.counts.values()) <= sum(counts.values())


def _with_totals(runs: Runs, agent: str | None = None) -> Iterator[dict[Verdict, int]]:
    """The counts of this agent's card, or of every card, and those of each run in total."""
    for entry in runs:
        total: Counter[Verdict] = Counter()
        for name, counts in entry.record.items():
            total.update(counts)
            if agent in (None, name):
                yield counts
        yield total


def _totals(runs: Runs) -> set[frozenset[tuple[Verdict, int]]]:
    return {frozenset(counts.items()) for counts in _with_totals(runs)}
