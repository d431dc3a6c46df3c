from pathlib import Path

import click

from scorecard.cli.output import say, show
from scorecard.jobs.authoring.starter import write_starter


@click.command("init")
def command() -> None:
    """Write a first card, from the project's tests and linters.

    It finds the tests, linters, type checkers, build and coverage that the project declares, runs each once, and
    records the numbers on the card. Outside a project it writes a small card for you to add to. It also writes a
    commented scorecard.yaml, and overwrites nothing.

    \b
    Example:
      scorecard init && scorecard verify
    """
    if document := write_starter(Path.cwd(), say):
        document.summary.clear()
        show(document)
    say("Next: run `scorecard verify`, then `scorecard add --help` for a criterion of your own.")
    say('To stop a false "done" in your coding agent, run `scorecard hook install`.')
