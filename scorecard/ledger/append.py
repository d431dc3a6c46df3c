"""Adds one run to the chain."""

import getpass
import hashlib
import os
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from scorecard.ledger.records import Draft, ListDigest, Measurement, definition_of, digest_of, to_json
from scorecard.ledger.store import Ledger
from scorecard.text.dates import DAY
from scorecard.text.masking.outcomes import masked_outcome
from scorecard.text.masking.records import masked
from scorecard.text.masking.texts import mask

OUTPUT_LIFE = 30 * DAY
_ROWS_AT_ONCE = 1000
Row = Sequence[object]


class Link(Struct, frozen=True):
    run: int
    hash: str


def who() -> str:
    try:
        account = getpass.getuser()
    except (KeyError, OSError):
        account = str(os.getuid())  # a container's account often has no name
    return mask(f"{account}@{socket.gethostname()}")


def link_hash(previous: str, run: Row) -> str:
    return hashlib.sha256(to_json([previous, *run]).encode()).hexdigest()


def output_digest(body: str) -> bytes:
    return hashlib.sha256(body.encode()).digest()[:16]


def last_run_number(ledger: Ledger) -> int:
    """SQLite's own counter, which remembers a run that was deleted."""
    return int(ledger.first("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'runs'")[0])


def append(ledger: Ledger, command: str, draft: Draft) -> Link:
    """The caller holds the ledger's transaction."""
    run, now = last_run_number(ledger) + 1, time.time()
    previous = ledger.first("SELECT hash FROM runs ORDER BY id DESC LIMIT 1")
    tables: dict[str, Iterable[Row]] = {**_measurement_rows(ledger, run, draft.measurements)}
    first_entry, first_event = _next_id(ledger, "entries"), _next_id(ledger, "events")
    tables["entries"] = ((run, number, *entry) for number, entry in enumerate(draft.all_entries(), first_entry))
    tables["events"] = ((run, n, e.agent, e.moment, e.id, to_json(e)) for n, e in enumerate(draft.events, first_event))
    digests = {table: digest for table, rows in tables.items() if (digest := _insert(ledger, table, iter(rows)))}
    row = (run, now, command, who(), to_json(digests))
    link = Link(run, link_hash(previous[0] if previous else "", row))
    ledger.change("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", [(*row, link.hash)])
    ledger.change("DELETE FROM outputs WHERE run <= ?", [(last_expired_run(ledger, now),)])
    return link


def _insert(ledger: Ledger, table: str, rows: Iterator[Row]) -> str:
    """Returns the digest of the rows, which is empty if there are none."""
    digest = ListDigest()
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        ledger.change(f"INSERT INTO {table} VALUES ({', '.join('?' * len(batch[0]))})", batch)
        digest.extend(batch)
    return digest.text()


def last_expired_run(ledger: Ledger, now: float) -> int:
    expired = ledger.first("SELECT id FROM runs WHERE time < ? ORDER BY time DESC, id DESC LIMIT 1", now - OUTPUT_LIFE)
    return int(expired[0]) if expired else 0


def _next_id(ledger: Ledger, table: str) -> int:
    return int(ledger.first(f"SELECT coalesce(max(id), 0) + 1 FROM {table}")[0])


def _measurement_rows(ledger: Ledger, run: int, measurements: list[Measurement]) -> dict[str, list[Row]]:
    if not measurements:
        return {}
    objects: list[Row] = []
    names = _store_once(ledger, run, "criterion", [str(each.name) for each in measurements], objects)
    definitions = _store_once(ledger, run, "definition", [definition_of(m.criterion) for m in measurements], objects)
    rulers = _store_once(ledger, run, "ruler", [each.ruler for each in measurements], objects)
    outputs = _store_outputs(ledger, run, measurements)
    results: list[Row] = []
    for turn, (each, name, definition, ruler) in enumerate(zip(measurements, names, definitions, rulers, strict=True)):
        decision, number = each.decision, each.decision.number
        identity = (run, each.purpose, name, turn, each.checker, definition, ruler)
        verdict = (decision.verdict, int(decision.rule), number and number.digits, number.unit if number else "")
        ms = round(each.outcome.seconds * 1000) if each.outcome else 0
        results.append((*identity, *verdict, ms, outputs.get(id(each.outcome))))
    return {"objects": objects, "results": results}


def _store_once(ledger: Ledger, run: int, kind: str, records: Sequence[object], new: list[Row]) -> list[int]:
    """The id of each record; those that the ledger lacks are added to `new`. A name is its own digest."""
    digests = [record if isinstance(record, str) else digest_of(record) for record in records]
    query = "SELECT digest, id FROM objects WHERE kind = ? AND digest IN (SELECT value FROM json_each(?))"
    ids: dict[str, int] = dict(ledger.rows(query, kind, to_json(digests)))
    first = _next_id(ledger, "objects")
    for digest, record in zip(digests, records, strict=True):
        if digest not in ids:
            ids[digest] = first + len(new)
            new.append((run, ids[digest], kind, digest, "" if record is digest else to_json(masked(record))))
    return [ids[digest] for digest in digests]


def _store_outputs(ledger: Ledger, run: int, measurements: list[Measurement]) -> dict[int, bytes]:
    outcomes = {id(each.outcome): each.outcome for each in measurements if each.outcome}
    # Without its duration, the same output is the same row night after night.
    bodies = {key: to_json(replace(masked_outcome(outcome), seconds=0.0)) for key, outcome in outcomes.items()}
    digests = {key: output_digest(body) for key, body in bodies.items()}
    ledger.change(
        "INSERT INTO outputs VALUES (?, ?, ?) ON CONFLICT (digest) DO UPDATE SET run = excluded.run",
        ((digests[key], run, body) for key, body in bodies.items()),
    )
    return digests
