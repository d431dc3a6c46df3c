"""The text of the morning page."""

import base64
import hashlib
import os
import shlex
from functools import partial
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup
from msgspec.structs import replace

from scorecard.ledger.books import AUDIT_OUTCOMES
from scorecard.ledger.store import Ledger
from scorecard.oversight.next_steps import grounds_for_a_ruling, under_owners
from scorecard.text.dates import DAY, HOUR, WEEK
from scorecard.views.dashboard.attention import AUDIT_SLACK
from scorecard.views.dashboard.board import Board, build_board
from scorecard.views.dashboard.criteria import listing
from scorecard.views.formats.html import page
from scorecard.workspace.root import Workspace


def morning_page(
    workspace: Workspace, since: float, file: Path | None = None, breaks: dict[str, str] | None = None
) -> str:
    """The page's HTML.

    `file` is where it will be written. `breaks` are those of the chain, if the caller has just checked it.
    """
    ledger = Ledger(workspace.root)
    workspace = _under_the_audits_owners(workspace, ledger)
    board = build_board(workspace, ledger, since, breaks)
    script = files("scorecard.views.formats").joinpath("templates/dashboard.js").read_text("utf-8")
    return page(
        "dashboard.html",
        board=board,
        criteria=listing(workspace, ledger, [trend for agent in board.agents for trend in agent.trends], board.accused),
        renewal=_renewal(workspace, board, file),
        under_owners=partial(under_owners, workspace=workspace),
        why=grounds_for_a_ruling(workspace),
        written=board.now,
        old_from=_old_from(workspace, board),
        script=Markup(script),
        # The page's policy lets no other script run.
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )


def _under_the_audits_owners(workspace: Workspace, ledger: Ledger) -> Workspace:
    """A ruling that the audit does not count must not clear the page."""
    last = None if workspace.owners else AUDIT_OUTCOMES.last(ledger, "")
    owners = last and last.record.owners
    return replace(workspace, owners=owners) if owners and os.path.isfile(owners) else workspace


def _renewal(workspace: Workspace, board: Board, file: Path | None) -> str:
    """The command that writes this very page again, from the workspace's folder."""
    hours = max(1, round((board.now - board.since) / HOUR))
    days, rest = divmod(hours * HOUR, DAY)
    period = "" if hours * HOUR == WEEK else f" --since {hours}h" if rest else f" --since {days:.0f}d"
    name = shlex.quote(workspace.name_of(file.absolute())) if file else "FILE"
    return f"scorecard dashboard{period} --output {name}"


def _old_from(workspace: Workspace, board: Board) -> float:
    """When its audit stops being recent. A page that already asks for an audit lasts as long from now."""
    lasts = workspace.config.max_age * AUDIT_SLACK
    end = (board.last_audit or 0) + lasts
    return end if board.now < end < board.now + lasts else board.now + lasts
