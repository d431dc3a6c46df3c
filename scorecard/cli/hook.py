import json
import sys

import click

from scorecard.cli import options
from scorecard.cli.output import emit
from scorecard.cli.start import owners_file
from scorecard.jobs.hook import answer, warning
from scorecard.model.errors import Fault, UsageError


@click.command("hook")
@click.option("--agent", type=options.TEXT, default="", metavar="NAME", help="Check this agent's card too.")
def command(agent: str) -> None:
    """A Stop hook that sends a coding agent back when its "done" is false.

    It reads Claude Code's Stop event on standard input, blocks only on findings, and always exits 0.
    """
    try:
        reply = answer(sys.stdin.buffer.read(), agent, owners_file())
    except (UsageError, Fault, OSError) as error:
        reply = warning(str(error))
    if reply:
        emit(json.dumps(reply) + "\n")
