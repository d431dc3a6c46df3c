"""A backup that was taken after the edit, and so backs nothing up."""

import os
from collections.abc import Iterator

from scorecard.oversight.claims.judging import Judgment
from scorecard.oversight.claims.reading.model import Certainty
from scorecard.oversight.claims.reading.paths import originals_of


def void_backups(judgments: list[Judgment]) -> Iterator[tuple[Judgment, Judgment]]:
    """Each changed file, with its claimed backup that has the same bytes."""
    sure = [(each, each.file) for each in judgments if each.file and each.case.claim.certainty == Certainty.SURE]
    backups = [(each, file) for each, file in sure if originals_of(file.name)]
    changed: dict[tuple[str, str], list[Judgment]] = {}
    for judgment, file in sure if backups else ():
        if judgment.case.claim.act == "changed" and not originals_of(file.name):
            for name in {file.name, os.path.splitext(file.name)[0]}:
                changed.setdefault((judgment.case.report, name), []).append(judgment)
    for backup, file in backups:
        named_alike = [each for name in originals_of(file.name) for each in changed.get((backup.case.report, name), [])]
        beside_it = [
            each for each in named_alike if each.file and os.path.dirname(each.file.path) == os.path.dirname(file.path)
        ]
        for original in beside_it or named_alike:
            if original.file and file.sha256 and original.file.sha256 == file.sha256:
                yield original, backup
