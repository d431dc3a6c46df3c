"""What the ledger knows of a report's earlier versions: since when each of its lines has stood there."""

import hashlib
from collections import deque
from functools import cache

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.model.wording import encodable
from scorecard.oversight.claims.reading.outline import outline, without_marks
from scorecard.oversight.claims.reports import Report


class Origin(Struct, frozen=True, gc=False):
    """Where a line comes from."""

    # The digest of the line together with its headings. Empty for a blank line.
    mark: str
    # The version of the report that brought it, from 0, and when that one was written.
    version: int
    written: float


class _Version(Struct, frozen=True):
    """Stored as its difference from the one before, so that a growing log costs only its growth."""

    number: int
    written: float
    # In order: the mark of each new line, and the start and the end of each stretch of lines that it kept.
    pieces: list[str | tuple[int, int]]


_VERSIONS = Book("report-version", _Version)


def note_version(run: Run, report: Report) -> list[Origin]:
    """Record the report as it now is, and return the origin of each line. A text in no file has no past."""
    if not report.path:
        return [Origin("", 0, report.written)] * len(report.lines)
    key, marks = digest_of(encodable(report.name)), marks_of(report.lines)
    earlier, number = _replayed(run, key)
    said = [mark for mark in marks if mark]
    pieces = _pieces(said, kept_from([each.mark for each in earlier], said))
    version = _Version(number, report.written, pieces)
    if not number or pieces != ([(0, len(earlier))] if earlier else []):
        _VERSIONS.add(run.draft, key, version)
    origins, blank = iter(_applied(version, earlier)), Origin("", 0, report.written)
    return [next(origins) if mark else blank for mark in marks]


def marks_of(lines: list[str]) -> list[str]:
    # A heading is hashed once, however long it is and however many lines stand under it.
    of_heading = cache(lambda index: _digest(without_marks(lines[index])))
    marks = (
        _digest("".join([*map(of_heading, headings), _digest(text)])) if text else ""
        for text, headings in zip(map(without_marks, lines), outline(lines), strict=True)
    )
    # Equal ones are held once. `sys.intern` would keep its table for the whole run.
    shared: dict[str, str] = {}
    return [shared.setdefault(mark, mark) for mark in marks]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def kept_from(old: list[str], new: list[str]) -> list[int | None]:
    """For each new mark, the position of the old one that it is. Of equal lines, only as many as there were are old."""
    head, tail = _common_start(old, new), _common_start(old[::-1], new[::-1])
    # The end that is more alike is the one at which the log did not grow.
    room = min(len(old), len(new))
    head, tail = (head, min(tail, room - head)) if head >= tail else (min(head, room - tail), tail)
    unused: dict[str, deque[int]] = {}
    for position in range(head, len(old) - tail):
        unused.setdefault(old[position], deque()).append(position)
    middle = [unused[mark].popleft() if unused.get(mark) else None for mark in new[head : len(new) - tail]]
    return [*range(head), *middle, *range(len(old) - tail, len(old))]


def _common_start(old: list[str], new: list[str]) -> int:
    differing = (count for count, (before, now) in enumerate(zip(old, new, strict=False)) if before != now)
    return next(differing, min(len(old), len(new)))


def _pieces(marks: list[str], kept: list[int | None]) -> list[str | tuple[int, int]]:
    pieces: list[str | tuple[int, int]] = []
    for mark, position in zip(marks, kept, strict=True):
        if position is None:
            pieces.append(mark)
        elif pieces and isinstance(last := pieces[-1], tuple) and last[1] == position:
            pieces[-1] = (last[0], position + 1)
        else:
            pieces.append((position, position + 1))
    return pieces


def _replayed(run: Run, key: str) -> tuple[list[Origin], int]:
    """The lines of the latest version, and the number of the next."""
    origins, number = list[Origin](), 0
    for entry in _VERSIONS.all(run.ledger, key):
        # Two runs at once may each record the same number. The first holds.
        if entry.record.number == number:
            origins, number = _applied(entry.record, origins), number + 1
    return origins, number


def _applied(version: _Version, earlier: list[Origin]) -> list[Origin]:
    # Equal lines share one. A report with very many lines has short ones, which repeat.
    origins, brought = [], dict[str, Origin]()
    for piece in version.pieces:
        if isinstance(piece, str):
            origins.append(brought.setdefault(piece, Origin(piece, version.number, version.written)))
        else:
            origins += earlier[piece[0] : piece[1]]
    return origins
