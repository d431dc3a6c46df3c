"""The kind of claim that states counts of verdicts, as in `PASS=11 FAIL=0`. It is held against the runs of its time."""

import re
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
from scorecard.model.verdict import VERDICTS, Verdict
from scorecard.oversight.claims.protocol import Excerpt, Occasion
from scorecard.oversight.claims.reading.clause import Clause
from scorecard.oversight.claims.reading.mention import WINDOW
from scorecard.oversight.claims.reports import Report

_COUNT = re.compile(rf"(?<![A-Za-z_])({'|'.join(VERDICTS)})\**\s*[=＝:：]\s*([0-9]{{1,9}})(?![0-9%]|\.[0-9])")

Runs = list[Entry[dict[str, dict[Verdict, int]]]]


class Tally(Struct, frozen=True):
    line: int
    counts: dict[Verdict, int]
    # A line has only one.
    subject: str = ""


class TallyClaims:
    confirmed = CONFIRMED

    def read(self, report: Report) -> Iterator[Tally]:
        for number, line in enumerate(report.lines, 1):
            pairs = _COUNT.findall(line) if "PASS" in line and "FAIL" in line else []
            counts = {verdict: int(count) for verdict, count in pairs}
            if len(counts) == len(pairs) and {"PASS", "FAIL"} <= counts.keys():
                clause = Clause()
                clause.advance(line[: line.index(pairs[0][0])][-WINDOW:].lower())
                if not clause.cancelled:
                    yield Tally(number, counts)

    def judge(self, occasion: Occasion, excerpts: list[Excerpt[Tally]]) -> list[tuple[Report, Tally]]:
        stating = [each for each in excerpts if each.said]
        every_run = COUNTS.all(occasion.run.ledger) if stating else []
        return [(each.source.report, stated) for each in stating for stated in _judge(occasion.run, each, every_run)]


def _judge(run: Run, excerpt: Excerpt[Tally], every_run: Runs) -> Iterator[Tally]:
    """Yields the tallies that a run bears out."""
    report = excerpt.source.report
    window = run.workspace.max_age(report.agent)
    of_that_time = [entry for entry in every_run if abs(entry.time - report.written) <= window]
    own = [entry.record[report.agent] for entry in of_that_time if report.agent in entry.record]
    recent, ever = _totals(of_that_time), _totals(every_run)
    for stated in excerpt.said:
        # The earlier tallies of a log are from earlier days.
        given = recent if stated is excerpt.said[-1] else ever
        place, subject = Place(report.name, stated.line), f"{report.name} {tally(stated.counts)}"
        says = f"{place} says {tally(stated.counts)}"
        run.scopes.append(Scope((Kind.FALSE_TALLY,), report.agent, frozenset({subject})))
        if any(stated.counts.items() <= counts for counts in given):
            yield stated
        elif own:
            message = (
                f"{says}, but no run of that time gave those counts; its card last gave {tally(own[-1])}. "
                "Quote the last line of `scorecard verify`"
            )
            run.remark(Kind.FALSE_TALLY, report.agent, subject, message, place)
        else:
            why = "its card was not run at that time" if report.agent else "its agent is not known (see --agent)"
            run.remark(Kind.UNCHECKED_TALLY, report.agent, subject, f"{says}, which cannot be checked: {why}", place)


def _totals(runs: Runs) -> set[frozenset[tuple[Verdict, int]]]:
    """The counts of each card, and of each run in total."""
    totals = set()
    for entry in runs:
        total: Counter[Verdict] = Counter()
        for counts in entry.record.values():
            total.update(counts)
            totals.add(frozenset(counts.items()))
        totals.add(frozenset(total.items()))
    return totals
