"""From criteria to measurements: the one path by which any command of a card is run and judged."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.converting import in_unit_of_target
from scorecard.ledger.records import Measurement, Purpose, digest_of
from scorecard.model.names import Place
from scorecard.model.rows import Result
from scorecard.model.verdict import DECLARED_MANUAL, Outcome, decide
from scorecard.runner.job import Job
from scorecard.runner.pool import Runner
from scorecard.text.shell.programs import PRINTERS, SHELLS, program_name
from scorecard.text.shell.watch.model import Watch
from scorecard.text.shell.words import plain_words
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.config import Agent
from scorecard.workspace.rulers import Ruler, ScriptFile, Scripts


class Request(Struct, frozen=True):
    agent: str
    criterion: Criterion
    settings: Agent
    purpose: Purpose = "own"
    checker: str = ""
    place: Place | None = None

    @property
    def digest(self) -> str:
        """Of all that decides which process is started."""
        criterion, settings = self.criterion, self.settings
        where = (criterion.shell_or_default, criterion.workdir, settings.env | criterion.env, settings.launcher)
        return digest_of((criterion.command.strip(), *where))[:20]


def measure(runner: Runner, root: Path, requests: Iterable[Request], trace: bool = False) -> list[Measurement]:
    """Run the criteria in `root`, which is the workspace or a layer in its place."""
    scripts = Scripts(root)
    # Rulers are taken first: a script that rewrites itself is judged as it was when it ran.
    planned = [(request, *plan(request, scripts)) for request in requests]
    for _, _, job in planned if trace else ():
        job.trace_in = str(root)
    outcomes = iter(runner.run([job for request, _, job in planned if not request.criterion.manual]))
    measurements = []
    for request, ruler, _ in planned:
        outcome, unconverted = None, None
        if not request.criterion.manual:
            outcome, unconverted = in_unit_of_target(request.criterion, scripts, next(outcomes))
        decision = decide(request.criterion.expectation, outcome) if outcome else DECLARED_MANUAL
        measurements.append(
            Measurement(
                request.agent,
                request.criterion,
                ruler,
                decision,
                outcome,
                request.purpose,
                request.checker,
                request.place,
                unconverted,
                request.digest,
            )
        )
    return measurements


def run_aside(runner: Runner, root: Path, request: Request, command: str, trace: bool = False) -> Outcome:
    """Run a command that measures nothing, with the shell, folder, environment and launcher of a criterion."""
    _, job = plan(replace(request, criterion=replace(request.criterion, command=command)), Scripts(root))
    job.trace_in, job.watch = str(root) if trace else "", None
    return runner.run([job])[0]


def scripts_of(criterion: Criterion, scripts: Scripts) -> list[ScriptFile]:
    return scripts.of(criterion.reading, criterion.workdir)


def is_blind(criterion: Criterion, scripts: Scripts) -> bool:
    from scorecard.text.shell.bare_number import without_result_line
    from scorecard.workspace.literal_rulers import only_prints_a_literal

    criterion = replace(
        criterion, command=without_result_line(criterion.command, criterion.id, criterion.shell_or_default)
    )
    return not criterion.manual and only_prints_a_literal(criterion.reading, scripts_of(criterion, scripts))


def ruler_of(criterion: Criterion, scripts: Scripts) -> Ruler:
    return _ruler(criterion, scripts, scripts_of(criterion, scripts))


def _ruler(criterion: Criterion, scripts: Scripts, used: list[ScriptFile]) -> Ruler:
    shell, workdir = criterion.shell_or_default, criterion.workdir
    hashes = {script.name: script.sha256 for script in used}
    overlooked = scripts.overlooked(criterion.command, shell, workdir)
    return Ruler(criterion.command.strip(), shell, workdir, criterion.env, hashes, overlooked)


def plan(request: Request, scripts: Scripts) -> tuple[Ruler, Job]:
    criterion, expectation = request.criterion, request.criterion.expectation
    used = scripts_of(criterion, scripts)
    ruler = _ruler(criterion, scripts, used)
    readings = [criterion.reading, *filter(None, (script.reading for script in used))]
    # A script's own name is left out: `check.py: 3 rows read` on standard error is its progress, not an error.
    silent = PRINTERS.union(os.path.basename(script.path) for script in used)
    job = Job(
        command=criterion.command,
        shell=ruler.shell,
        folder=os.path.normpath(os.path.join(scripts.root, criterion.workdir))
        if criterion.workdir
        else str(scripts.root),
        timeout=expectation.timeout,
        env=request.settings.env | criterion.env,
        launcher=request.settings.launcher,
        workers=request.settings.workers,
        serial=criterion.serial,
        watch=_watch(criterion, used),
        ids={criterion.id},
        skip_texts={expectation.skip_when} if expectation.skip_when else set(),
        programs={program for reading in readings for program in reading.programs} - silent,
    )
    return ruler, job


def _watch(criterion: Criterion, used: list[ScriptFile]) -> Watch | None:
    """The form of the command that reports what its programs did.

    The grammars take long to import, so a plain command that runs no shell does without them.
    """
    scripts = {os.path.basename(each.path): each.text for each in used if each.language == "sh" and not each.entry}
    words = plain_words(criterion.command.strip())
    if criterion.manual or (words and not scripts and SHELLS.isdisjoint(map(program_name, words))):
        return None
    if criterion.shell_or_default == "pwsh":
        from scorecard.text.shell.watch import powershell

        return powershell.watch(criterion.command, criterion.inputs)
    from scorecard.text.shell.watch import rewriting

    return rewriting.watch(criterion.command, scripts, criterion.inputs)


def result_of(measurement: Measurement) -> Result:
    criterion, decision, number = measurement.criterion, measurement.decision, measurement.number
    return Result(
        agent=measurement.agent,
        id=criterion.id,
        verdict=decision.verdict,
        value=number.digits if number else None,
        unit=number.unit if number else "",
        reason=decision.reason,
        rule=decision.rule,
        criterion=criterion.criterion.strip(),
        target=criterion.target.text,
        stated=criterion.current,
        kind=criterion.kind,
        seconds=round(measurement.outcome.seconds, 3) if measurement.outcome else 0.0,
    )
