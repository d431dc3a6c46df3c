"""The morning page of a large ledger, written while other processes reread the chain."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from scorecard.ledger.check import HALVES, is_half_whole
from scorecard.ledger.store import Ledger
from scorecard.runner.cores import begun_on_every_core
from scorecard.views.dashboard.page import morning_page
from scorecard.workspace.root import Workspace

# A smaller ledger is checked in about the time that processes take to start.
_LARGE_LEDGER = 4_000_000


def checked_page(workspace: Workspace, since: float, file: Path | None) -> str:
    """The morning page, with its chain checked.

    It may fork, so this process must have started no thread, and must not have the ledger open.
    """
    if _is_large(Ledger(workspace.root)):
        with begun_on_every_core(partial(is_half_whole, workspace.root), HALVES) as answers:
            page_if_whole = morning_page(workspace, since, file, breaks={})
            if all(answers):
                return page_if_whole
    # This one checks the chain itself, and names what is broken.
    return morning_page(workspace, since, file)


def _is_large(ledger: Ledger) -> bool:
    with suppress(OSError):
        return os.path.getsize(ledger.path) >= _LARGE_LEDGER
    return False
