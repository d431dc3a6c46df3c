import click

from scorecard.cli import options
from scorecard.jobs.selftest import selftest
from scorecard.model.document import Document
from scorecard.runner.pool import Runner


@click.command("selftest")
@options.prints_document
def command() -> Document:
    """Prove on this machine that each verdict is given when due, and only then."""
    return selftest(Runner())
