"""What the options before a command's name say about where and for whom it runs."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from scorecard.workspace import root


def owners_file() -> str | None:
    given = click.get_current_context().find_root().params["owners"]
    return os.path.abspath(given) if given else None


def open_workspace(cards: Sequence[str] = ()) -> root.Workspace:
    return root.open_root(root.find_root(cards), owners_file())


def root_of_the_ledger() -> Path:
    """The workspace's folder, for a command that works whether or not the settings are valid."""
    found = root.find_root()
    root.learn_secrets_later(found)
    return found
