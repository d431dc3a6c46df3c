from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.output import names_a_file, progress_bar, show
from scorecard.cli.start import root_of_the_ledger
from scorecard.jobs.transcripts.review import review
from scorecard.jobs.transcripts.search import find_transcripts
from scorecard.views.formats.choice import FORMATS


@click.command("transcripts")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@options.since("Only turns from then on.")
@click.option("--all", "every_project", is_flag=True, help="Every project's transcripts, not only this one's.")
@options.format_and_output((*FORMATS, "csv"))
def command(paths: tuple[str, ...], since: float | None, every_project: bool, format: str, output: Path | None) -> int:
    """Check what a coding agent said against what it ran.

    It reads the agent's own logs, and shows each false "all tests pass" and the like. It needs no setup, runs
    nothing and writes nothing.

    A PATH is a transcript, a folder of them or a glob. With no PATH, it looks for this project's transcripts in the
    folders where coding agents keep them.

    \b
    Examples:
      scorecard transcripts               # this project
      scorecard transcripts --since 7d    # only the past week
      scorecard transcripts chat.json     # one transcript
    """
    root_of_the_ledger()  # a quote may hold one of the workspace's secrets
    search = find_transcripts(Path.cwd(), paths, every_project)
    if names_a_file(output):
        from scorecard.cli.destination import guard

        guard.check_against_transcripts(output, [each.path for each in search.found])
    return show(review(search, since, may_fork=True, progress=progress_bar()), format, output)
