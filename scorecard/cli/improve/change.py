from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.output import progress_bar, say
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.improve.change_record import Proposal
from scorecard.improve.changes import applying, proposing
from scorecard.improve.changes.review import review as review_changes
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import Fault
from scorecard.runner.pool import Runner
from scorecard.text.files import read_argument
from scorecard.text.yaml.shapes import load

_change_id = click.argument("change_id", type=options.TEXT, metavar="ID")


def _start(step: str) -> Run:
    return Run(open_workspace(), f"improve change {step}", Runner(progress=progress_bar()))


@click.group("change")
def command() -> None:
    """Propose, try, approve, apply, review and roll back a change."""


@command.command()
@options.file
def propose(file: str) -> None:
    """Record a proposed change, and print its id.

    FILE is YAML with `agent`, `component`, `prompted_by`, `hypothesis`, `risks`, `run` and `improves`. `-` reads
    standard input.
    """
    run, (content, name) = _start("propose"), read_argument(file)
    change = proposing.propose(run, load(content, name, Proposal), name)
    if run.document.faults:
        raise Fault(run.document.faults[0])
    say(change.id)


@command.command()
@_change_id
@options.prints_document
def trial(change_id: str) -> Document:
    """Measure every card with and without a change, in the sandbox.

    The change is kept only if it brings the gain that it claims, and makes nothing worse but its listed `costs`.
    """
    proposing.trial(run := _start("trial"), change_id)
    return run.document


@command.command()
@_change_id
@options.why
@options.sign_with
@options.prints_document
def approve(change_id: str, why: str, sign_with: Path | None) -> Document:
    """Show a kept trial's diff and costs, and approve exactly that."""
    proposing.approve(run := _start("approve"), change_id, why, sign_with)
    return run.document


@command.command()
@_change_id
@options.prints_document
def apply(change_id: str) -> Document:
    """Write an approved change's files, exactly as they were tried."""
    applying.apply(run := _start("apply"), change_id)
    return run.document


@command.command()
@options.prints_document
def review() -> Document:
    """Measure the applied changes again, to see whether their gains held."""
    review_changes(run := _start("review"))
    return run.document


@command.command()
@_change_id
@options.prints_document
def rollback(change_id: str) -> Document:
    """Undo a change, and any later changes to the same files."""
    objections = applying.roll_back(run := _start("rollback"), change_id)
    run.document.refusals += (f"{change_id} was not rolled back: {each}" for each in objections)
    return run.document


@command.command("list")
@options.prints_document
def list_() -> Document:
    """List the changes with their states."""
    rows = proposing.change_rows(Ledger(open_workspace().root))
    summary = [] if rows else ["No change has been proposed."]
    return Document(command="improve change list", shows_only=True, changes=rows, summary=summary)
