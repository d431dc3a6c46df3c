from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.oversight.findings import resolve
from scorecard.text.dates import parse_deadline


@click.command("resolve")
@click.argument("keys", nargs=-1, required=True, metavar="KEY...")
@options.why
@click.option(
    "--right", type=options.TEXT, default="", metavar="AGENT", help="Where two agents disagree: the one who is right."
)
@click.option(
    "--until",
    type=options.Parsed("date", parse_deadline),
    help="When the ruling ends. Default: in a week; for a claim, never.",
)
@options.sign_with
@options.prints_document
def command(keys: tuple[str, ...], why: str, right: str, until: float | None, sign_with: Path | None) -> Document:
    """Set a finding aside, with your reason.

    The finding becomes a note, and no longer sets the exit code. `scorecard findings` shows each KEY.

    \b
    Example:
      scorecard resolve 9f88fa0c20 --why "I moved that file myself"
    """
    run = Run(open_workspace(), "resolve")
    resolve(run, keys, why, right, until, sign_with)
    return run.document
