from pathlib import Path

import click

from scorecard.cli.output import progress_bar, say, show
from scorecard.jobs.demo import example
from scorecard.model.document import CLEAN, FAILED
from scorecard.model.wording import quote_for_sh
from scorecard.runner.pool import Runner

_NEXT = (
    ("findings", "what is open"),
    ("verify cards/finance.yaml --write", "correct the card"),
    ("audit", "see that the owner still hears of it"),
)


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path | None) -> int:
    """Copy the example fleet into DIR (default: a temporary folder) and audit it.

    Exits 0 when it finds exactly the faults that were planted.
    """
    root = example.copy_fleet(folder)
    document = example.check_fleet(root, Runner(progress=progress_bar()))
    show(document)
    if surprises := example.surprises(document):
        say("", "The demo did not find what was planted:", *(f"  {each}" for each in surprises))
        return document.exit_code if document.faults else FAILED
    say("", "That is exactly what was planted in this example fleet. Try next:", f"  cd {quote_for_sh(str(root))}")
    say(*(f"  scorecard {words:<36} # {purpose}" for words, purpose in _NEXT))
    return CLEAN
