import json
import sys

import click

from scorecard.cli.output import emit
from scorecard.hook import answer


@click.command("hook")
@click.option("--agent", default="", metavar="NAME", help="Check this agent's card too.")
def command(agent: str) -> None:
    """A Stop hook that sends a coding agent back when its "done" is false.

    It reads Claude Code's Stop event on standard input, blocks only on findings, and always exits 0.
    """
    if reply := answer(sys.stdin.buffer.read(), agent):
        emit(json.dumps(reply) + "\n")
