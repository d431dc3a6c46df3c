"""Writes a patch into the workspace, all or none, even across a kill."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.improve.change_record import CHANGES, Change, FileChange
from scorecard.improve.changes.databases import obstacles
from scorecard.improve.changes.patch import reverse, stands_at, store_of_changes, write_patch
from scorecard.ledger.records import json_reader, to_json
from scorecard.text import files
from scorecard.workspace.state import STATE, locked, state_folder


class _Intent(Struct, frozen=True):
    # What the ledger will say of one change once the patch is whole.
    change: Change
    patch: list[FileChange]


def alone_at_the_gate(run: Run) -> AbstractContextManager[None]:
    """The lock on changes. Whoever records a change anew holds it, and reads the change again first."""
    return locked(run.workspace.root, "changes")


@contextmanager
def at_the_gate(run: Run) -> Iterator[bool]:
    """One writer at a time. Yields False, with the reason in the document, while a half-written patch has to stay."""
    with alone_at_the_gate(run):
        yield _undo_if_unrecorded(run)


def write_and_record(run: Run, patch: list[FileChange], changes: list[Change]) -> bool:
    """Write the patch and record the changes, or do neither. Returns which. The caller is `at_the_gate`."""
    root = run.workspace.root
    files.write_atomically(state_folder(root) / "patch.journal", to_json(_Intent(changes[0], patch)).encode())
    try:
        write_patch(store_of_changes(root), root, patch)
        for change in changes:
            CHANGES.add(run.draft, change.id, change)
        return bool(run.commit())
    finally:
        _undo_if_unrecorded(run)


def _undo_if_unrecorded(run: Run) -> bool:
    """Undo a patch that the ledger never recorded. Returns whether the workspace is now free of any."""
    root = run.workspace.root
    journal = root / STATE / "patch.journal"
    if not journal.exists():
        return True
    intent = json_reader(_Intent)(journal.read_text("utf-8"))
    recorded = CHANGES.last(run.ledger, intent.change.id)
    if not recorded or recorded.record != intent.change:
        files.sweep_temporaries(root / each.path for each in intent.patch)
        # Only what the patch itself left: an edit that someone made since is theirs.
        ours = [each for each in intent.patch if any(stands_at(root, each.path, left) for left in (each.after, None))]
        if reasons := obstacles(root, reverse(ours)):
            run.document.refusals += (
                f"{intent.change.id} was interrupted, and cannot be undone yet: {each}" for each in reasons
            )
            return False
        write_patch(store_of_changes(root), root, reverse(ours))
    journal.unlink()
    return True
