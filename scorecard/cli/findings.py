from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.start import owners_file, root_of_the_ledger
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import InvalidFile
from scorecard.oversight.findings import add_next_steps, list_findings
from scorecard.workspace.config import Config
from scorecard.workspace.root import Workspace, open_root


@click.command("findings")
@options.prints_document
def command() -> Document:
    """List the open findings, and what to do about each."""
    root = root_of_the_ledger()
    document = list_findings(Ledger(root), owners_file())
    if document.findings or document.unverified:
        add_next_steps(document, _workspace_at(root))
    return document


def _workspace_at(root: Path) -> Workspace:
    """The findings are listed even while the settings are invalid."""
    try:
        return open_root(root)
    except (InvalidFile, OSError):
        return Workspace(root, Config())
