"""Which rulers recorded by version 0.1.0 are today's ruler under another digest.

That version missed some scripts, and took a few other files for scripts. To read a command better is not to edit it.
"""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from scorecard.ledger.records import digest_of, json_reader
from scorecard.ledger.store import Ledger
from scorecard.model.names import CriterionName
from scorecard.text import files
from scorecard.workspace.rulers import Ruler

_read_ruler = json_reader(Ruler)


class _Recorded(Struct, frozen=True):
    # Of the ruler as it was typed. The ruler itself is stored masked.
    digest: str
    ruler: Ruler


def digests_of(ledger: Ledger, root: Path, name: CriterionName, today: Ruler) -> set[str]:
    """Every digest under which the criterion's results by this ruler are filed."""
    recorded = _recorded(ledger, name)
    former = (each.digest for each in recorded if _is_unedited(root, each, today, recorded))
    return {digest_of(today), *former}


def is_same_ruler(
    ledger: Ledger, root: Path, name: CriterionName, today: Ruler, digest: str, then: Ruler | None = None
) -> bool:
    """Whether `digest` stands for today's ruler. `then` is its ruler, for where no result need have recorded it."""
    if digest == digest_of(today):
        return True
    if then is None:
        return digest in digests_of(ledger, root, name, today)
    return _is_unedited(root, _Recorded(digest, then), today, _recorded(ledger, name))


def _recorded(ledger: Ledger, name: CriterionName) -> list[_Recorded]:
    """The rulers of a criterion, in the order of their first use."""
    query = """SELECT digest, body FROM objects JOIN (
            SELECT ruler, min(run) AS first_run FROM results WHERE purpose IN ('own', 'ring', 'probe', 'trial')
            AND criterion = (SELECT id FROM objects WHERE kind = 'criterion' AND digest = ?) GROUP BY ruler
        ) ON id = ruler ORDER BY first_run, id"""
    recorded = []
    for digest, body in ledger.rows(query, name):
        # `ledger check` reports a damaged row.
        with suppress(ValueError):
            recorded.append(_Recorded(digest, _read_ruler(body)))
    return recorded


def _is_unedited(root: Path, old: _Recorded, today: Ruler, recorded: list[_Recorded]) -> bool:
    then = old.ruler
    if then.overlooked is not None or digest_of(replace(today, scripts=then.scripts, overlooked=None)) != old.digest:
        return False
    # A script in plain sight that was not there then has joined since.
    if not today.scripts.keys() <= {*then.scripts, *(today.overlooked or ())}:
        return False
    if any(
        (today.scripts.get(name) or files.sha256_if_readable(root / name)) != sha for name, sha in then.scripts.items()
    ):
        return False
    # The overlooked scripts are taken on trust only until a run has recorded them.
    successor = next((each.ruler for each in recorded if _extends(each.ruler, then)), today)
    return _added(successor, then) == _added(today, then)


def _added(new: Ruler, old: Ruler) -> dict[str, str]:
    return {name: sha for name, sha in new.scripts.items() if name not in old.scripts}


def _extends(new: Ruler, old: Ruler) -> bool:
    """Whether `new` is what a later version made of `old`."""
    if new.overlooked is None or (new.command, new.shell, new.workdir) != (old.command, old.shell, old.workdir):
        return False
    return all(
        old.scripts[name] == sha if name in old.scripts else name in new.overlooked for name, sha in new.scripts.items()
    )
