"""Rereads the whole chain, and names each place where it was tampered with."""

from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec import Struct

from scorecard.ledger.append import last_expired_run, last_run_number, link_hash, output_digest
from scorecard.ledger.records import digest_of
from scorecard.ledger.schema import CHAINED
from scorecard.ledger.store import Ledger
from scorecard.text.dates import format_time

_SHORTEST_HEAD = 8
_ID_LENGTH = 16
# The runs with even numbers, and those with odd ones.
HALVES = (0, 1)


class Inspection(Struct, frozen=True):
    runs: int
    head: str
    # Each place, with what is wrong there.
    breaks: dict[str, str]


def ledger_id(ledger: Ledger) -> str:
    """The hash of its first run, which no other ledger has."""
    first = ledger.first("SELECT hash FROM runs ORDER BY id LIMIT 1")
    return str(first[0])[:_ID_LENGTH] if first else ""


def run_with_hash(ledger: Ledger, start_of_hash: str) -> int | None:
    found = ledger.first("SELECT id FROM runs WHERE hash LIKE ? ORDER BY id DESC LIMIT 1", f"{start_of_hash}%")
    return found[0] if found else None


def inspect(ledger: Ledger, head: str | None) -> Inspection:
    with ledger.transaction("DEFERRED"):
        _check_the_file(ledger)
        hashes = [str(each) for (each,) in ledger.rows("SELECT hash FROM runs ORDER BY id")]
        breaks = dict(_chain_breaks(ledger))
        breaks = breaks or dict(_output_breaks(ledger))
    if head is not None and (len(head) < _SHORTEST_HEAD or not any(each.startswith(head.lower()) for each in hashes)):
        breaks["head"] = f"no run has the hash {head}: the ledger was cut short, rewritten or replaced since"
    return Inspection(len(hashes), hashes[-1] if hashes else "", breaks)


def is_half_whole(root: Path, half: int) -> bool:
    """Half of `inspect`, for a process of its own. `inspect` finds no break exactly when both halves are whole."""
    with closing(Ledger(root)) as ledger, ledger.transaction("DEFERRED"):
        if half == 0:
            _check_the_file(ledger)
        return not any(_chain_breaks(ledger, half)) and (half == 0 or not any(_output_breaks(ledger)))


def _check_the_file(ledger: Ledger) -> None:
    if (verdict := ledger.first("PRAGMA integrity_check(1)")[0]) != "ok":
        raise ledger.damaged(verdict)


def _digests_by_run(ledger: Ledger, half: int | None) -> dict[object, dict[str, str]]:
    # Every row falls in one half, whatever was put in place of its run's number.
    where = "" if half is None else f"WHERE coalesce(run & 1, 0) = {half}"
    digests: dict[object, dict[str, str]] = {}
    for table, order in CHAINED.items():
        for run, rows in groupby(ledger.rows(f"SELECT * FROM {table} {where} ORDER BY run, {order}"), itemgetter(0)):
            digests.setdefault(run, {})[table] = digest_of(list(rows))
    return digests


def _chain_breaks(ledger: Ledger, half: int | None = None) -> Iterator[tuple[str, str]]:
    """With a `half`, every link is still followed, but only the rows of that half's runs are read."""
    present = _digests_by_run(ledger, half)
    previous, expected = "", 1
    for *row, stored_hash in ledger.rows("SELECT * FROM runs ORDER BY id"):
        run, time, command, _, parts = row
        found = present.pop(run, {})
        if run != expected:
            yield f"run {expected}", f"it was removed; the chain goes on at run {run}"
        elif link_hash(previous, row) != stored_hash:
            yield f"run {run}", "its row in `runs`, or the hash of the run before, was edited"
        elif half in (None, run & 1) and found != (recorded := msgspec.json.decode(parts)):
            tables = ", ".join(f"`{table}`" for table in CHAINED if found.get(table) != recorded.get(table))
            yield (
                f"run {run}",
                f"a row of this {command} ({format_time(time)}) in {tables} was edited, added or removed",
            )
        previous, expected = stored_hash, run + 1
    if last_run_number(ledger) != expected - 1:
        yield f"run {expected}", "the ledger's counter of runs says otherwise: runs were removed from the end"
    for run, tables_with_rows in present.items():
        yield f"run {run}", f"it is not in `runs`, but has rows in {', '.join(tables_with_rows)}"


def _output_breaks(ledger: Ledger) -> Iterator[tuple[str, str]]:
    expired = last_expired_run(ledger, ledger.first("SELECT coalesce(max(time), 0) FROM runs")[0])
    query = "SELECT output, max(run) FROM results WHERE output IS NOT NULL AND run > ? GROUP BY output ORDER BY 2"
    due = dict(ledger.rows(query, expired))
    for digest, run, body in ledger.rows("SELECT * FROM outputs ORDER BY run, digest"):
        if output_digest(str(body)) != digest or due.pop(digest, None) != run:
            yield f"run {run}", "the kept output of one of its commands was edited"
    for run in due.values():
        yield f"run {run}", "the kept output of one of its commands was edited or removed before its 30 days"
