"""Holds a report's `PASS=11 FAIL=0` against the runs of its time."""

from collections import Counter

from scorecard.engine.run import Run
from scorecard.ledger.books import COUNTS
from scorecard.ledger.entries import Entry
from scorecard.ledger.findings import Scope
from scorecard.model.document import tally
from scorecard.oversight.claims.reading.model import Tally
from scorecard.oversight.claims.reports import Report

Runs = list[Entry[dict[str, dict[str, int]]]]


def check_tallies(run: Run, report: Report, tallies: list[Tally]) -> list[Tally]:
    """Returns those that a run bears out."""
    if not tallies:
        return []
    every_run, window = COUNTS.all(run.ledger), run.workspace.max_age(report.agent)
    of_that_time = [entry for entry in every_run if abs(entry.time - report.written) <= window]
    own = [entry.record[report.agent] for entry in of_that_time if report.agent in entry.record]
    recent, ever = _totals(of_that_time), _totals(every_run)
    confirmed = []
    for stated in tallies:
        # The earlier tallies of a log are from earlier days.
        given = recent if stated is tallies[-1] else ever
        subject, says = (
            f"{report.name} {tally(stated.counts)}",
            f"{report.name}:{stated.line} says {tally(stated.counts)}",
        )
        run.scopes.append(Scope(("false-tally",), report.agent, frozenset({subject})))
        if any(stated.counts.items() <= counts for counts in given):
            confirmed.append(stated)
        elif own:
            message = f"{says}, but no run of that time gave those counts; its card last gave {tally(own[-1])}"
            run.accuse("false-tally", report.agent, subject, f"{message}. Quote the last line of `scorecard verify`")
        else:
            why = "its card was not run at that time" if report.agent else "its agent is not known (see --agent)"
            run.note("unchecked-tally", report.agent, subject, f"{says}, which cannot be checked: {why}")
    return confirmed


def _totals(runs: Runs) -> set[frozenset[tuple[str, int]]]:
    """The counts of each card, and of each run in total."""
    totals = set()
    for entry in runs:
        total: Counter[str] = Counter()
        for counts in entry.record.values():
            total.update(counts)
            totals.add(frozenset(counts.items()))
        totals.add(frozenset(total.items()))
    return totals
