import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.improve.standards import check_standards
from scorecard.model.document import Document
from scorecard.model.errors import InvalidFile
from scorecard.workspace.standards import read_standards


@click.command("standards")
@options.prints_document
def command() -> Document:
    """Show who adopts which standard, and who ignores one."""
    run = Run(open_workspace(), "improve standards")
    standards, problems = read_standards(run.workspace)
    if problems:
        raise InvalidFile(problems)
    run.document.standards = check_standards(run, run.workspace.cards(), standards)
    if not standards:
        run.document.summary.append("scorecard.yaml names no `standards`.")
    run.commit()
    return run.document
