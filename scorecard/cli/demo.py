from pathlib import Path

import click

from scorecard.cli.output import progress_bar, say, show
from scorecard.jobs.demo import example
from scorecard.model.exit_codes import CLEAN, FAILED
from scorecard.model.wording import quote_for_sh
from scorecard.runner.pool import Runner

_NEXT = (
    ("transcripts fixtures/ops/transcripts", "see what ops said, and what its tests gave"),
    ("findings", "list what is open, with the next step for each"),
    ("verify cards/finance.yaml --write", "correct the fabricated number"),
    ("audit", "see that its finding has closed"),
)


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path | None) -> int:
    """Audit an example fleet, and catch the lies planted in it.

    It copies the example into DIR, or into a temporary folder, where you can try the other commands. It exits 0 when
    the audit finds exactly the faults that were planted.
    """
    root = example.copy_fleet(folder)
    document = example.check_fleet(root, Runner(progress=progress_bar()))
    show(document)
    if surprises := example.surprises(document):
        say("", "The demo did not find what was planted:", *(f"  {each}" for each in surprises))
        return document.exit_code if document.faults else FAILED
    say("", "The audit found exactly what was planted in this example fleet. Each agent told one lie:")
    say(*(f"  {kind:<13} {agent} {what}" for (kind, agent, _), what in example.LIES.items()))
    say("In the ring, each agent recomputed the next one's card. Its one hard disagreement is the fabricated number.")
    say("", "Try next:", f"  cd {quote_for_sh(str(root))}")
    say(*(f"  scorecard {words:<36} # {purpose}" for words, purpose in _NEXT))
    return CLEAN
