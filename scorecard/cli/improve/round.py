from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.output import emit
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.improve.rounds.closing import close_round
from scorecard.improve.rounds.listing import list_rounds
from scorecard.improve.rounds.model import TEMPLATE, load_round
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.oversight.claims.reports import report_claiming
from scorecard.text.files import read_argument


@click.group("round")
def command() -> None:
    """Close a round of work, or list those closed."""


@command.command()
@options.file
@options.prints_document
def close(file: str) -> Document:
    """Check a round against its rules, its evidence and the disk. `-` reads standard input."""
    run, (content, name) = Run(open_workspace(), "improve round close"), read_argument(file)
    round = load_round(content, name)
    options.check_output_against(run.workspace, [report_claiming(round.files, name, round.agent, Path.cwd())])
    close_round(run, round, name)
    return run.document


@command.command()
def template() -> None:
    """Print a commented round to fill in."""
    emit(TEMPLATE)


@command.command("list")
@click.option("--agent", type=options.TEXT, metavar="NAME", help="Only this agent's.")
@options.prints_document
def list_(agent: str | None) -> Document:
    """Show the rounds, a sample of skips to recheck, and agents whose rounds lead to nothing."""
    return list_rounds(Ledger(open_workspace().root), agent)
