"""What marks a file as a backup, and which file it copies."""

import re
from functools import cache

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.model import Claim
from scorecard.oversight.claims.reading.paths import originals_of
from scorecard.oversight.claims.reading.vocabulary import words

# What people put between a name and its extension, or after both: a date, a version, or a word for an old copy.
_TAG = lazy_regex(r"(?:[-_. ]?(?:bak|backup|备份)|[-_. ](?:orig|old|before|v?[0-9]++))++(?=\.\w+$|$)", re.IGNORECASE)


def is_backup(claim: Claim) -> bool:
    name = claim.path.rpartition("/")[2]
    return claim.is_called_backup or is_in_backup_folder(claim.path) or bool(originals_of(name))


@cache
def _backup_folder() -> re.Pattern[str]:
    return re.compile(f"/{words('backup_folders')}/")


def is_in_backup_folder(path: str) -> bool:
    return bool(_backup_folder().search(f"/{path.lower()}"))


def names_copied_by(name: str) -> tuple[str, ...]:
    """The names or stems that the original of a backup may have. In another folder, it may have the very same."""
    return tuple(dict.fromkeys((*originals_of(name), name, _TAG.sub("", name, count=1))))
