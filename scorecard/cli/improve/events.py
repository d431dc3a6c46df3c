import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.improve.events import add_events
from scorecard.model.document import Document
from scorecard.text.decoding import decode
from scorecard.text.files import read_argument


@click.group("events")
def command() -> None:
    """Record what agents did, for signals and lessons."""


@command.command()
@options.file
@options.prints_document
def add(file: str) -> Document:
    """Add events from JSON Lines, all or none. `-` reads standard input."""
    run, (content, name) = Run(open_workspace(), "improve events add"), read_argument(file)
    add_events(run, decode(content), name)
    return run.document
