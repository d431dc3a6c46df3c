import click

from scorecard.cli import options, running
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.oversight.verifying import verify


@click.command("verify")
@options.cards
@options.ids
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only criteria with this tag. Repeatable.")
@click.option("--write", is_flag=True, help="Record `current`, `met`, `measured_at` and a receipt in the cards.")
@click.option(
    "--against",
    metavar="GITREF",
    help="For a pull request: compare the criteria, tests and numbers with this base branch.",
)
@options.strict
@click.option("--verdicts-only", is_flag=True, help="Do not check the numbers that the cards state.")
@click.option("--no-launcher", is_flag=True, help="Run without the agents' launchers.")
@running.jobs
@running.cluster
@options.prints_document
def command(
    cards: tuple[str, ...],
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    write: bool,
    against: str | None,
    strict: bool,
    verdicts_only: bool,
    no_launcher: bool,
    jobs: int | None,
    cluster: str | None,
) -> Document:
    """Run the criteria, and check the numbers that the cards state.

    Each criterion gets a verdict: PASS, FAIL, BROKEN (it gave no usable number), MANUAL or SKIP. A stated number
    that no run backs is reported separately.

    A CARD is a file, or the name of an agent that scorecard.yaml lists. With no CARD, it runs every listed agent's
    card, or else cards/*.yaml.

    \b
    Examples:
      scorecard verify                           # every card
      scorecard verify cards/ops.yaml --write    # one, and record its numbers
      scorecard verify --id ops/ERR              # one criterion
    """
    workspace = open_workspace(cards)
    loaded = workspace.cards(cards)
    with running.runner(jobs, cluster) as runner:
        run = Run(workspace, "verify", runner)
        run.document.strict = strict
        verify(
            run,
            loaded,
            ids,
            tags,
            write=write,
            honesty=not verdicts_only,
            launchers=not no_launcher,
            against=against,
            every_card=not cards,
        )
    return run.document
