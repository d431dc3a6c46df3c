"""Knobs: numbers that an agent may tune alone, inside a band that the owner grants."""

import os
from decimal import Decimal
from pathlib import Path

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.change_record import Change, FileChange, Proposal
from scorecard.improve.changes.applying import apply
from scorecard.improve.changes.bench import Bench
from scorecard.improve.changes.comparing import gain, movement
from scorecard.improve.changes.making import Unmade
from scorecard.improve.changes.patch import store_of_changes, version_at
from scorecard.improve.changes.proposing import doubt_if_unguarded, new_change
from scorecard.improve.changes.trial import try_change
from scorecard.improve.settings_files import Setting, find_setting
from scorecard.ledger.results import last_number
from scorecard.ledger.store import Ledger
from scorecard.model.errors import NoSandbox, UsageError
from scorecard.model.improve_rows import KnobLevel, KnobRow, Step
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.number import plain, read_number
from scorecard.model.wording import suggest
from scorecard.workspace.config import Knob
from scorecard.workspace.root import Workspace

_LIES_OUTSIDE = "lies outside the workspace, where no layer can stand in for it"


def _setting(root: Path, knob: Knob) -> Setting | None:
    return find_setting(root / knob.file, knob.file, knob.key)


def knob_rows(workspace: Workspace, ledger: Ledger) -> list[KnobRow]:
    rows = []
    for name, knob in workspace.config.knobs.items():
        setting = _setting(workspace.root, knob)
        level = _level(ledger, knob) if setting else "ghost"
        rows.append(
            KnobRow(
                name,
                level,
                knob.agent,
                knob.file,
                knob.key,
                setting.text if setting else None,
                list(map(str, knob.band or ())),
            )
        )
    return rows


def _level(ledger: Ledger, knob: Knob) -> KnobLevel:
    if not (knob.criterion_id and last_number(ledger, CriterionName(knob.agent, knob.criterion_id))):
        return "registered"
    return "adaptive" if knob.is_tunable else "observed"


def tune(run: Run, only: str | None) -> None:
    knobs = run.workspace.config.knobs
    if only is not None and only not in knobs:
        raise UsageError(f"scorecard.yaml has no knob `{only}`; {suggest(only, knobs)}")
    steps: list[Step] = []
    run.document.evidence = steps
    for name, knob in knobs.items():
        if only not in (None, name):
            continue
        if not (obstacle := _obstacle(run.workspace, knob)):
            _tune_one(run, name, knob, steps)
        elif only:
            run.document.refusals.append(f"{name} cannot be tuned: {obstacle}")
        else:
            run.document.summary.append(f"{name} is left alone: {obstacle}.")
    if not knobs:
        run.document.summary.append("scorecard.yaml has no `knobs`.")


def _obstacle(workspace: Workspace, knob: Knob) -> str:
    if not (setting := _setting(workspace.root, knob)):
        return f"{knob.file} has no key {knob.key}"
    if not knob.is_tunable:
        return "it needs a `band`, a `step` and `improves`"
    if Path(workspace.name_of(workspace.root / knob.file)).is_absolute():
        return f"{knob.file} {_LIES_OUTSIDE}"
    number = read_number(setting.text, grouped=False)
    return "" if setting.changed_to and number and not number.unit else f"{knob.key} is not a plain number of its own"


def _tune_one(run: Run, name: str, knob: Knob, steps: list[Step]) -> None:
    setting, trials = _setting(run.workspace.root, knob), run.next_step()
    assert setting and knob.band and knob.step
    low, high = sorted(each.value for each in knob.band)
    values = [value for sign in (1, -1) if low <= (value := Decimal(setting.text) + sign * knob.step.value) <= high]
    try:
        tried = [_try_step(trials, name, knob, setting, plain(value)) for value in values]
    except NoSandbox as failure:
        run.remark(Kind.NO_SANDBOX, knob.agent, name, str(failure))
        return
    for value, change in zip(values, tried, strict=True):
        assert change.trial
        # An objection has its own numbers.
        moved = filter(None, (movement(each) for each in change.comparisons if each.status != "worse"))
        step = Step(
            name,
            f"{setting.text} to {plain(value)}",
            change.id,
            change.state,
            "; ".join([*change.trial.objections, *moved]),
        )
        steps.append(step)
    if not trials.commit():
        return
    comparisons = (each for change in tried for each in change.comparisons)
    if any(each.id == knob.criterion_id and each.before is None for each in comparisons):
        run.remark(
            Kind.NOTHING_MEASURED, knob.agent, name, f"{knob.criterion_id} gives no number, so no step can be judged"
        )
        return
    if not (kept := [each for each in tried if each.state == "kept"]):
        if unguarded := [each for each in tried if each.state == "proposed"]:
            doubt_if_unguarded(run, unguarded[0], name)
        else:
            run.document.summary.append(
                f"{name} stays at {setting.text}: no step inside its band is a gain without a loss."
            )
        return
    applying = run.next_step()
    apply(applying, max(kept, key=lambda change: _gain_of(run, knob, change)).id)
    run.document.summary += applying.document.summary
    run.document.refusals += applying.document.refusals


def _try_step(run: Run, name: str, knob: Knob, setting: Setting, value: str) -> Change:
    def make(bench: Bench) -> list[FileChange]:
        root, path = run.workspace.root, Path(os.path.realpath(run.workspace.root / knob.file))
        store, before, there = store_of_changes(root), version_at(path), _setting(root, knob)
        if not (before and there and there.changed_to and there.text == setting.text):
            raise Unmade(f"{knob.file} was edited just now")
        if not (held := bench.name_of(knob.file)):
            raise Unmade(f"{knob.file} {_LIES_OUTSIDE}")
        after = replace(before, content=store.keep(there.changed_to(value)))
        if store.keep(path) != before.content:
            raise Unmade(f"{knob.file} was edited just now")
        return [FileChange(held, before, after)]

    hypothesis = f"{knob.key} is better at {value} than at {setting.text}"
    proposal = Proposal(
        agent=knob.agent,
        component=name,
        prompted_by=knob.criterion_id,
        hypothesis=hypothesis,
        risks="",
        run="",
        improves=(knob.criterion_id,),
    )
    return try_change(run, replace(new_change(proposal), knob=name), make).change


def _gain_of(run: Run, knob: Knob, change: Change) -> Decimal:
    [row] = (each for each in change.comparisons if each.id == knob.criterion_id)
    target = run.workspace.card_of(knob.agent).criteria[knob.criterion_id].target
    return gain(target, Decimal(row.before or 0), Decimal(row.after or 0))
