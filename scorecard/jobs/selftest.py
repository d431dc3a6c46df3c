"""Proves the ruler: real commands that must give each verdict, and for each a near miss that must not."""

import sys
import tempfile
from pathlib import Path

from scorecard.engine.running_criteria import Request, measure
from scorecard.model.document import Document
from scorecard.model.rows import SelftestRow
from scorecard.model.target import parse_target
from scorecard.model.verdict import Verdict
from scorecard.runner.launch import quote_words
from scorecard.runner.pool import Runner
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.config import Agent
from scorecard.workspace.rulers import DEFAULT_SHELL

_TARGET, _SKIP_WHEN = "<= 10", "no data yet"
# A verdict, whether the case must give it, what the command prints as its value, and its exit code.
_CASES: tuple[tuple[Verdict, bool, str, int], ...] = (
    ("PASS", True, "10", 0),
    ("PASS", False, "10.0000000000000000001", 0),
    ("FAIL", True, "11", 0),
    ("FAIL", False, "11", 1),
    ("BROKEN", True, "nan", 0),
    ("BROKEN", False, "0", 0),
    ("MANUAL", True, "6/10", 0),
    ("MANUAL", False, "6e-1", 0),
    ("SKIP", True, f"SKIP {_SKIP_WHEN}", 3),
    ("SKIP", False, "SKIP too busy", 3),
)


def selftest(runner: Runner) -> Document:
    requests = [Request("selftest", _criterion(value, code), Agent()) for _, _, value, code in _CASES]
    with tempfile.TemporaryDirectory() as folder:
        measurements = measure(runner, Path(folder), requests)
    document, checks = Document(command="selftest"), []
    for (verdict, must, value, code), measurement in zip(_CASES, measurements, strict=True):
        decision, expected = measurement.decision, verdict if must else f"not {verdict}"
        held = (decision.verdict == verdict) == must
        checks.append(SelftestRow(f"RESULT: A = {value}", code, expected, decision.verdict, "ok" if held else "wrong"))
        if not held:
            document.refusals.append(f"`{value}` must give {expected}, but gave {decision.verdict}: {decision.reason}")
    document.selftest = checks
    document.summary.append(f"{len(checks) - len(document.refusals)} of {len(checks)} checks hold against {_TARGET}.")
    return document


def _criterion(value: str, code: int) -> Criterion:
    program = [sys.executable, "-c", f"print('RESULT: A = {value}'); raise SystemExit({code})"]
    command, target = quote_words(program, DEFAULT_SHELL), parse_target(_TARGET)
    return Criterion(id="A", criterion=value, command=command, target=target, current="", met="", skip_when=_SKIP_WHEN)
