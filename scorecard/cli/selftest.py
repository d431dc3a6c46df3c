import click

from scorecard.cli import options
from scorecard.jobs.selftest import selftest
from scorecard.model.document import Document
from scorecard.runner.pool import Runner


@click.command("selftest")
@options.prints_document
def command() -> Document:
    """Check that scorecard gives the right verdicts on this machine."""
    return selftest(Runner())
