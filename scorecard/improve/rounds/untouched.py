"""The files that a round lists as its work, although nobody has touched them within `max_age`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from scorecard.engine.run import Run
from scorecard.improve.by_products import is_by_product
from scorecard.improve.rounds.model import Round
from scorecard.oversight.claims.judging import DELIVERED, Judgment
from scorecard.oversight.claims.listing import real
from scorecard.oversight.claims.reading.copies import is_backup, names_copied_by
from scorecard.oversight.claims.roots import roots_for
from scorecard.text.dates import format_time
from scorecard.text.files import is_under


def untouched_files(run: Run, round: Round, judgments: list[Judgment], since: float) -> Iterator[str]:
    """A reason against each. Unlike a report, a round gets no benefit of a namesake, and its folders are dated."""
    roots = roots_for(run.workspace, (), {round.agent}).by_agent[round.agent]
    by_path = {each.case.claim.path.rstrip("/"): each for each in judgments}
    for path in dict.fromkeys((*(each.rstrip("/") for each in round.files), *by_path)):
        judgment = by_path.get(path)
        if judgment and judgment.status == "unchanged":
            yield f"it lists {path}, {judgment.why}"
        elif not judgment or (judgment.status in DELIVERED and not _backs_up_another(judgment, round)):
            meant = _exactly(path, roots) or ([judgment.file.path] if judgment and judgment.file else [])
            if meant and not any(time >= since for each in meant for time in _modification_times(each)):
                yield f"it lists {path}, but it was last modified before {format_time(since)}"


def _exactly(path: str, roots: list[str]) -> list[str]:
    joined = (os.path.join(base, path) for base in (*roots, os.curdir))
    return [each for each in joined if os.path.exists(each) and any(is_under(real(each), root) for root in roots)]


def _backs_up_another(judgment: Judgment, round: Round) -> bool:
    """A careful copy keeps the date of its original."""
    backup = PurePath(judgment.case.claim.path)
    others = (each for each in map(PurePath, round.files) if each != backup)
    originals = set(names_copied_by(backup.name))
    return is_backup(judgment.case.claim) and any(originals & {each.name, each.stem} for each in others)


def _modification_times(path: str) -> Iterator[float]:
    """Of a file, or of all in a folder but the caches that merely running a program leaves."""
    if not os.path.isdir(path):
        yield from (_modified(path), _modified(real(path)))
    for folder, folders, names in os.walk(path):
        caches = [_modified(os.path.join(folder, each)) for each in folders if is_by_product(each)]
        folders[:] = [each for each in folders if not is_by_product(each)]
        # A folder's own date shows a file that was moved or deleted, unless a cache may have set it.
        if all(time < _modified(folder) for time in caches):
            yield _modified(folder)
        yield from (_modified(os.path.join(folder, each)) for each in names)


def _modified(path: str) -> float:
    with suppress(OSError):
        return os.lstat(path).st_mtime
    return 0
