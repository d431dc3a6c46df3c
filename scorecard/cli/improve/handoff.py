import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.improve.rounds.handoff import check_handoff, write_handoff
from scorecard.model.document import Document


@click.group("handoff")
def command() -> None:
    """Hand work on from an agent's last round."""


@command.command()
@click.argument("agent", type=options.TEXT)
@options.prints_document
def write(agent: str) -> Document:
    """Print the last round's state, paths and next command, in at most 15 lines."""
    run = Run(open_workspace(), "improve handoff write", recorded=False)
    write_handoff(run, agent)
    return run.document


@command.command()
@click.argument("agent", type=options.TEXT)
@options.prints_document
def check(agent: str) -> Document:
    """Exit 1 unless the handoff's paths and its next command's program exist."""
    run = Run(open_workspace(), "improve handoff check", recorded=False)
    check_handoff(run, agent)
    return run.document
