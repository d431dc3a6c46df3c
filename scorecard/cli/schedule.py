import os

import click

from scorecard.cli import options
from scorecard.cli.output import emit
from scorecard.cli.start import open_workspace
from scorecard.engine import approvals
from scorecard.jobs.audit.schedule import SCHEDULERS, entry_for, parse_time_of_day
from scorecard.ledger.store import Ledger


@click.command("schedule")
@click.option(
    "--at", type=options.Parsed("HH:MM", parse_time_of_day), default="03:00", help="Local time. Default: 03:00."
)
@click.option("--for", "scheduler", type=click.Choice(list(SCHEDULERS)), help="Default: cron, or windows on Windows.")
@click.option("--ping", "url", metavar="URL", help="Pass this on to the audit.")
def command(at: tuple[int, int], scheduler: str | None, url: str | None) -> None:
    """Print an entry that runs the audit every night."""
    workspace = open_workspace()
    approvals.check_owners_file(owners := workspace.owners)
    workspace.cards()
    ledger = approvals.identity(Ledger(workspace.root, create=True), "schedule")
    arguments = ["-C", str(workspace.root), *(["--owners", owners] if owners else [])]
    arguments += ["audit", "--quiet", "--expect-ledger", ledger, *(["--ping", url] if url else [])]
    emit(entry_for(scheduler or ("windows" if os.name == "nt" else "cron"), at, arguments))
