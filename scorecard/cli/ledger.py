import click

from scorecard.cli import options
from scorecard.cli.start import root_of_the_ledger
from scorecard.ledger.check import inspect
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.kinds import Kind
from scorecard.model.remarks import remark
from scorecard.model.wording import counted


@click.group("ledger")
def command() -> None:
    """Check the record of past runs for tampering."""


@command.command("check")
@click.option("--head", metavar="HASH", help="A `ledger_head` kept elsewhere, which must be in the chain.")
@options.prints_document
def check(head: str | None) -> Document:
    """Reread the whole chain, and name any row that was edited or removed."""
    inspection = inspect(Ledger(root_of_the_ledger()), head)
    document = Document(command="ledger check", ledger_head=inspection.head or None)
    for place, what in inspection.breaks.items():
        document.add(remark(Kind.LEDGER_TAMPERED, "", place, f"{what}. Restore .scorecard/ from a backup"))
    if not document.findings:
        whole = f"The chain of {counted(inspection.runs, 'run')} is whole. Head: {inspection.head}"
        document.summary.append(whole if inspection.runs else "The ledger has no run yet.")
    return document
