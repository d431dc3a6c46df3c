"""Runs a criterion in the sandbox, with some of its files in an earlier form."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request, measure
from scorecard.engine.sandbox.layer import Layer
from scorecard.engine.sandbox.opening import Sandbox, open_sandbox
from scorecard.engine.snapshots import File
from scorecard.ledger.records import Measurement
from scorecard.model.errors import NoSandbox
from scorecard.model.verdict import Verdict
from scorecard.oversight.weakening.rules import Names, failing_in, listed
from scorecard.text.inline_tests import with_tests
from scorecard.workspace.store import Store

# Caches such as Python's take a file for unchanged if its size and the second of its time are.
_LATER = 2

# The files to put back. None stands for one to remove.
Edits = Mapping[str, File | None]


class Unchecked(Exception):
    """The sandbox cannot show what the tests would do. It is raised with the cause."""


class Rerun:
    def __init__(self, run: Run, today: Measurement, store: Store, sandbox: Sandbox, request: Request) -> None:
        self._root, self._store, self._sandbox, self._request = run.workspace.root, store, sandbox, request
        self._failing_today = failing_in(today) or frozenset()
        self._overlay = sandbox.overlay()
        self._layer: Layer | None = self._overlay
        self._is_vouched_for = False
        self.last_reason = ""

    def failing(self, edits: Edits) -> Names | None:
        """The tests that fail with these edits; None if that gives no number. Raises Unchecked.

        One that passes today counts only if it fails twice, and if today's tests pass in the sandbox as outside it.
        """
        first = self._run(edits)
        if first is not None and first <= self._failing_today:
            return first
        if not self._is_vouched_for:
            reason, layer = self.last_reason, self._layer
            self._vouch()
            self.last_reason = reason
            if self._layer is not layer:
                return self.failing(edits)
        if first is None:
            return None
        second = self._run(edits)
        return first & (second or frozenset())

    def _vouch(self) -> None:
        """An overlay refuses a few writes that a disk takes, so a copy has the last word."""
        while True:
            failing = self._run({})
            if failing is not None and failing <= self._failing_today:
                self._is_vouched_for = True
                return
            if self._layer is not self._overlay:
                how = f"{listed(failing - self._failing_today)} failed" if failing else self.last_reason
                raise Unchecked(f"today's tests do not pass in the sandbox either ({how})")
            self._layer = None

    def verdict(self, edits: Edits, request: Request) -> Verdict | None:
        """Of another criterion, with these edits. A FAIL that does not repeat gives None. Raises Unchecked."""
        self._vouch()
        first = self.measure(edits, request).decision.verdict
        return first if first != "FAIL" or self.measure(edits, request).decision.verdict == first else None

    def _run(self, edits: Edits) -> Names | None:
        measurement = self.measure(edits, self._request)
        self.last_reason = measurement.decision.reason
        return failing_in(measurement)

    def measure(self, edits: Edits, request: Request) -> Measurement:
        """Run it once, with these edits. Raises Unchecked."""
        if self._layer is None:
            self._sandbox.check()
            self._layer = self._sandbox.copy()
        layer = self._layer
        layer.reset()
        # Removals come first, since a file may take the place of a folder.
        for name, file in sorted(edits.items(), key=lambda edit: edit[1] is not None):
            if (held := layer.holds(os.path.dirname(name))) is None:
                raise Unchecked(f"{name} lies behind a link that leaves the workspace")
            place = Path(held, os.path.basename(name)).as_posix()
            if file:
                layer.put(place, partial(self._restore, name, file))
            else:
                layer.remove(place)
        with ExitStack() as entered:
            try:
                runner = entered.enter_context(layer.entered())
            except NoSandbox:
                if layer is not self._overlay:
                    raise
                self._layer = None
                return self.measure(edits, request)
            [measurement] = measure(runner, layer.root, [request])
        if measurement.outcome and runner.has_cut_short(measurement.outcome):
            raise Unchecked("the hook's time ran out")
        return measurement

    def _restore(self, name: str, file: File, target: Path) -> None:
        kept, real = self._store.get(file.sha256), self._root / name
        if file.is_part:
            target.write_bytes(with_tests(real.read_bytes() if real.is_file() else b"", kept.read_bytes()))
        else:
            shutil.copyfile(kept, target)
        target.chmod(0o755 if file.is_executable else 0o644)
        moment = max(time.time(), real.stat().st_mtime + _LATER if real.exists() else 0)
        os.utime(target, (moment, moment))


@contextmanager
def rerun_of(run: Run, today: Measurement, store: Store, request: Request) -> Iterator[Rerun]:
    """Open a sandbox in which to rerun this criterion. Raises Unchecked."""
    if not today.criterion.probe:
        raise Unchecked("it says `probe: false`")
    try:
        with open_sandbox(run, [request], run.workspace.config.sandbox.network) as sandbox:
            yield Rerun(run, today, store, sandbox, request)
    except NoSandbox as missing:
        raise Unchecked(f"there is no sandbox: {missing.args[0]}") from None
