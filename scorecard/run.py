"""One invocation of the tool: what it found, and its one transaction in the ledger."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from scorecard.clock import format_time
from scorecard.document import Document, remark
from scorecard.errors import Fault
from scorecard.ledger.append import Link, append
from scorecard.ledger.findings import Scope, settle
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.runner.pool import Runner
from scorecard.workspace import Workspace


class Run:
    def __init__(self, workspace: Workspace, command: str, runner: Runner | None = None, recorded: bool = True) -> None:
        self.workspace = workspace
        self.runner = runner or Runner()
        self.started = time.time()
        self.document = Document(command=command, time=format_time(self.started))
        self.ledger = Ledger(workspace.root, create=recorded)
        self._recorded = recorded
        self.draft = Draft()
        self.scopes: list[Scope] = []

    def accuse(self, kind: str, agent: str, subject: str, message: str) -> None:
        self.document.findings.append(remark(kind, agent, subject, message))

    def note(self, kind: str, agent: str, subject: str, message: str) -> None:
        self.document.notes.append(remark(kind, agent, subject, message))

    def doubt(self, kind: str, agent: str, subject: str, message: str) -> None:
        self.document.unverified.append(remark(kind, agent, subject, message))

    @contextmanager
    def surviving_faults(self) -> Iterator[None]:
        """A fault ends the step, not the run: the verdicts are still printed."""
        try:
            yield
        except Fault as fault:
            if str(fault) not in self.document.faults:
                self.document.faults.append(str(fault))

    def commit(self) -> Link | None:
        """Record the run, unless the ledger has already failed it."""
        link, document = None, self.document
        for remarks in (document.findings, document.notes, document.unverified):
            remarks[:] = {each.key: each for each in remarks}.values()
        if self._recorded and not document.faults:
            with self.surviving_faults():
                with self.ledger.transaction():
                    settle(self.ledger, self.draft, self.document.findings + self.document.unverified, self.scopes)
                    appended = append(self.ledger, self.document.command, self.draft)
                link = appended
        self.ledger.close()
        return link
