"""Whether a prompt is worth any work. The user is waiting, so this imports neither the settings nor the cards."""

import os
from contextlib import closing, suppress

from scorecard.jobs.hook.model import Event
from scorecard.model.errors import Fault
from scorecard.workspace.state import STATE


def may_have_lessons(event: Event) -> bool:
    """Whether any folder that may be the workspace has a ledger with a lesson."""
    starts = filter(None, (event.folder, event.project))
    folders = dict.fromkeys(folder for start in starts for folder in (start, *start.parents))
    for root in (folder for folder in folders if os.path.isdir(folder / STATE)):
        from scorecard.ledger.store import Ledger

        with suppress(Fault), closing(Ledger(root)) as ledger:
            ledger.make_impatient()
            if ledger.has_entries("lesson"):
                return True
    return False
