"""A backup that was taken after the edit, and so backs nothing up."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from scorecard.oversight.claims.judging import Judgment
from scorecard.oversight.claims.reading.copies import is_backup, names_copied_by
from scorecard.oversight.claims.reading.model import Certainty
from scorecard.text import files


def void_backups(judgments: list[Judgment]) -> Iterator[tuple[Judgment, Judgment]]:
    """Each changed file, with its claimed backup that has the same bytes."""
    sure = [each for each in judgments if each.file and each.case.claim.certainty == Certainty.SURE]
    backups = [each for each in sure if is_backup(each.case.claim)]
    # By report, name and folder. Each is also listed without its folder.
    changed: dict[tuple[str, str, str], list[Judgment]] = {}
    for judgment in sure if backups else ():
        if judgment.file and judgment.case.claim.act == "changed" and not is_backup(judgment.case.claim):
            for name in {judgment.file.name, os.path.splitext(judgment.file.name)[0]}:
                for folder in (os.path.dirname(judgment.file.path), ""):
                    changed.setdefault((judgment.case.report, name, folder), []).append(judgment)

    @cache
    def originals(report: str, name: str, folder: str) -> dict[str, list[Judgment]]:
        by_hash: dict[str, list[Judgment]] = {}
        for each in changed.get((report, name, folder), []):
            by_hash.setdefault(each.file.sha256 if each.file else "", []).append(each)
        return by_hash

    for backup in backups:
        for copy in _copies(backup):
            report, names = backup.case.report, names_copied_by(os.path.basename(copy))
            is_beside = any((report, name, os.path.dirname(copy)) in changed for name in names)
            named_alike = [originals(report, name, os.path.dirname(copy) if is_beside else "") for name in names]
            if any(named_alike) and (sha256 := files.sha256_if_readable(copy)):
                same = (each for by_hash in named_alike for each in by_hash.get(sha256, []))
                yield from ((each, backup) for each in same if each.file and each.file.path != copy)


def _copies(backup: Judgment) -> list[str]:
    """The file that was named as a backup, or the files in the folder that was."""
    if not backup.file or backup.file.leaves_roots:
        return []
    if backup.file.is_file:
        return [backup.file.path]
    with suppress(OSError), os.scandir(backup.file.path) as entries:
        return sorted(entry.path for entry in entries if entry.is_file(follow_symlinks=False))
    return []
