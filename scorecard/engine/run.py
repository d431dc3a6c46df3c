"""One invocation of the tool: what it found, and its one transaction in the ledger."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from scorecard.engine.approvals import OWNERS, Approval, Approvals
from scorecard.engine.known_commands import note_commands
from scorecard.engine.scratch import sweep
from scorecard.ledger.append import Link, append
from scorecard.ledger.findings import Scope, open_findings, settle, still_open
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import Fault
from scorecard.model.fixes import without_fix
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.remarks import Remark, remark
from scorecard.runner.pool import Runner
from scorecard.text.dates import format_time
from scorecard.workspace.root import Workspace


class Run:
    def __init__(
        self,
        workspace: Workspace,
        command: str,
        runner: Runner | None = None,
        recorded: bool = True,
        for_an_agent: bool = False,
    ) -> None:
        """The remarks of a run `for_an_agent` name no command that is the owner's."""
        sweep(workspace.root)
        self.workspace = workspace
        self.runner = runner or Runner()
        self.started = time.time()
        self.document = Document(command=command, time=format_time(self.started))
        self.ledger = Ledger(workspace.root, create=recorded)
        self.approvals = Approvals(self.ledger, workspace.owners)
        if workspace.owners:
            # A criterion may run scorecard itself, which must count the same approvals.
            self.runner.machine.inherit(OWNERS, workspace.owners)
        self._recorded, self.for_an_agent = recorded, for_an_agent
        self.draft = Draft()
        self.scopes: list[Scope] = []

    def next_step(self) -> "Run":
        """For a command that must record one step before it takes the next. Its faults are this run's too."""
        step = Run(self.workspace, self.document.command, self.runner)
        step.started, step.document.faults = self.started, self.document.faults
        return step

    def remark(self, kind: Kind, agent: str, subject: str, message: str, place: Place | None = None) -> None:
        """Its kind says whether it is a finding, a note or something unverified."""
        self.document.add(remark(kind, agent, subject, message, place))

    def note(self, kind: Kind, agent: str, subject: str, message: str, place: Place | None = None) -> None:
        """For a kind that would count for more, where this case is only a note."""
        self.document.notes.append(remark(kind, agent, subject, message, place))

    @contextmanager
    def surviving_faults(self) -> Iterator[None]:
        """A fault ends the step, not the run: the verdicts are still printed."""
        try:
            yield
        except Fault as fault:
            if str(fault) not in self.document.faults:
                self.document.faults.append(str(fault))

    def _tracked(self) -> list[Remark]:
        """What the ledger keeps open: findings, and claims that are unconfirmed."""
        remarks = self.document.findings + self.document.unverified
        return [each for each in remarks if each.kind.stays_open]

    def open_after_this(self) -> set[str]:
        return still_open(open_findings(self.ledger), self._tracked(), self.scopes)

    def unresolved_keys(self) -> set[str]:
        keys = {each.key for each in self.document.findings + self.document.unverified}
        return keys - self.approvals.rulings(keys).keys()

    def commit(self) -> Link | None:
        """Apply the owner's rulings and record the run, unless the ledger has already failed it."""
        link, document = None, self.document
        for remarks in (document.findings, document.unverified):
            remarks[:] = {each.key: each for each in remarks}.values()
        document.notes[:] = dict.fromkeys(document.notes)
        found = self._tracked()
        with self.surviving_faults():
            apply_rulings(self.approvals, document)
            if self._recorded and not document.faults:
                with self.ledger.transaction():
                    note_commands(self.ledger, self.draft, vouches=document.command.startswith(("improve", "audit")))
                    settle(self.ledger, self.draft, found, self.scopes)
                    appended = append(self.ledger, document.command, self.draft)
                link = appended
        self.ledger.close()
        return link


def apply_rulings(approvals: Approvals, document: Document) -> None:
    """A resolved finding is only a note."""
    rulings = approvals.rulings({each.key for each in document.findings + document.unverified})
    document.notes[:] = [each for each in document.notes if each.key not in rulings]
    for remarks in (document.findings, document.unverified):
        document.notes += (_as_ruled(each, rulings[each.key]) for each in remarks if each.key in rulings)
        remarks[:] = [each for each in remarks if each.key not in rulings]


def _as_ruled(finding: Remark, ruling: Approval) -> Remark:
    until = f" until {format_time(ruling.until)}" if ruling.until else ""
    right = f", {ruling.right} is right" if ruling.right else ""
    return replace(finding, message=f"resolved by {ruling.by}{until}{right} ({ruling.why}): {without_fix(finding)}")
