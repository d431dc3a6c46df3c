import click

from scorecard.cli import options
from scorecard.document import Document
from scorecard.runner.pool import Runner
from scorecard.verify.selftest import selftest


@click.command("selftest")
@options.prints_document
def command() -> Document:
    """Prove on this machine that each verdict is given when due, and only then."""
    return selftest(Runner())
