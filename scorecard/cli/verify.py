import click

from scorecard.cli import options
from scorecard.cli.output import progress_bar
from scorecard.document import Document
from scorecard.run import Run
from scorecard.runner.pool import Runner
from scorecard.verify import verify
from scorecard.workspace import open_workspace


@click.command("verify")
@options.cards
@options.ids
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only criteria with this tag. Repeatable.")
@click.option("--write", is_flag=True, help="Record `current`, `met` and `measured_at` in the cards.")
@options.strict
@click.option("--verdicts-only", is_flag=True, help="Skip the honesty check, as CI with no ledger should.")
@click.option("--no-launcher", is_flag=True, help="Run without the agents' launchers.")
@options.jobs
@options.prints_document
def command(
    cards: tuple[str, ...],
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    write: bool,
    strict: bool,
    verdicts_only: bool,
    no_launcher: bool,
    jobs: int,
) -> Document:
    """Rerun the criteria, and check that the cards tell the truth.

    With no CARD: every agent's card, else cards/*.yaml.
    """
    workspace = open_workspace(cards)
    run = Run(workspace, "verify", Runner(jobs, progress_bar()))
    run.document.strict = strict
    verify(run, workspace.cards(cards), ids, tags, write=write, honesty=not verdicts_only, launchers=not no_launcher)
    return run.document
