"""`change apply` and `rollback`: the only steps that touch real files."""

import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.change_record import IN_FORCE, Change, FileChange, all_changes, find_change
from scorecard.improve.changes.constitution import violations
from scorecard.improve.changes.databases import idle_side_files, lone_journals, obstacles
from scorecard.improve.changes.journal import at_the_gate, write_and_record
from scorecard.improve.changes.patch import reverse, stands_at
from scorecard.improve.changes.proposing import is_approved
from scorecard.improve.changes.trial import gaps_of_its_trial
from scorecard.improve.lessons.keeping import renew
from scorecard.ledger.findings import Scope
from scorecard.model.kinds import Kind
from scorecard.model.wording import counted
from scorecard.text.dates import MONTH, WEEK, format_time


def apply(run: Run, change_id: str) -> None:
    """Write a kept change into the workspace. A knob's step needs no approval: the owner granted its band."""
    with at_the_gate(run) as is_open:
        if not is_open:
            return
        change, workspace = find_change(run.ledger, change_id), run.workspace
        if change.state != "kept":
            objections = [f"it is {change.state}, and only a change that a trial kept can be applied"]
        else:
            objections = [*_over_limits(run, change), *violations(workspace, change.patch)]
            objections += gaps_of_its_trial(workspace, change)
            # While a database is live, its bytes say nothing about whether it has changed.
            objections += obstacles(workspace.root, change.patch) or [
                *(f"{name} has changed since its trial; try it again" for name in edited_paths(run, change.patch)),
                *lone_journals(workspace.root, change.patch),
            ]
            if not (_is_within_its_band(run, change) or is_approved(run.approvals, change)):
                objections.append(
                    f"its trial is not approved; run `scorecard improve change approve {change.id} --why TEXT`"
                )
        run.document.refusals += (f"{change.id} was not applied: {each}" for each in objections)
        applied = replace(change, state="applied", applications=(*change.applications, time.time()))
        if not objections and write_and_record(run, change.patch, [applied]):
            written = f"Applied {change.id} to {counted(len(change.patch), 'path')}"
            awaits = "It is not proven until" if change.proposal.improves else "It is checked for harm again by"
            run.document.summary.append(f"{written}. {awaits} `scorecard improve change review`.")


def _is_within_its_band(run: Run, change: Change) -> bool:
    # Only the run that measured a step may apply it unasked: the band may have been narrowed since.
    return bool(change.knob and change.trial and change.trial.time >= run.started)


def _over_limits(run: Run, change: Change) -> Iterator[str]:
    limits, now, component = run.workspace.config.change, time.time(), change.proposal.component
    changes = all_changes(run.ledger)
    every = [moment for each in changes for moment in each.applications]
    own = [moment for each in changes if each.proposal.component == component for moment in each.applications]
    if own and now < max(own) + limits.cooldown:
        yield f"{component} is in its cooldown until {format_time(max(own) + limits.cooldown)}"
    if sum(moment > now - WEEK for moment in own) >= limits.per_week:
        yield f"{component} has had its {limits.per_week} changes for the week (`change.per_week`)"
    if sum(moment > now - MONTH for moment in every) >= limits.per_month:
        yield f"there have been {limits.per_month} changes in 30 days (`change.per_month`)"


def edited_paths(run: Run, patch: list[FileChange]) -> list[str]:
    """The paths that are not as the patch expects. A folder that it would make may be there already."""
    root = run.workspace.root
    links = {each.path for each in patch if each.before and each.before.kind == "link"}

    def is_as_expected(change: FileChange) -> bool:
        behind_a_link_that_goes = any(parent.as_posix() in links for parent in Path(change.path).parents)
        folder_is_there = (
            change.after and change.after.kind == "folder" and not change.before and (root / change.path).is_dir()
        )
        return bool(behind_a_link_that_goes or folder_is_there or stands_at(root, change.path, change.before))

    idle = idle_side_files(root, patch)
    return [each.path for each in patch if each.path not in idle and not is_as_expected(each)]


def roll_back(run: Run, change_id: str, alone: bool = False) -> list[str]:
    """Undo a change and those that build on it, or return why not. `alone` refuses to undo any other."""
    with at_the_gate(run) as is_open:
        if not is_open:
            return ["an interrupted change has to be undone first"]
        change = find_change(run.ledger, change_id)
        if change.state not in IN_FORCE:
            return [f"it is {change.state}, so there is nothing to undo"]
        undone = _with_later_changes(run, change)
        if alone and len(undone) > 1:
            return ["a later change touched its file"]
        net: dict[str, FileChange] = {}
        edited = []
        for step in (each for later in undone for each in reverse(later.patch)):
            first = net.get(step.path, step)
            if first is not step and first.after != step.before:
                edited.append(step.path)
            net[step.path] = FileChange(step.path, first.before, step.after)
        patch = list(net.values())
        if reasons := obstacles(run.workspace.root, patch):
            return reasons
        idle = idle_side_files(run.workspace.root, patch)
        if edited := [name for name in edited if name not in idle] + edited_paths(run, patch):
            return [f"someone else has edited {name} since; undo that edit first" for name in dict.fromkeys(edited)]
        run.scopes += (
            Scope((Kind.REGRESSED, Kind.OVERDUE), each.proposal.agent, frozenset({each.id})) for each in undone
        )
        renew(run, (lesson for each in undone for lesson in each.proposal.absorbs))
        if write_and_record(run, patch, [replace(each, state="rolled-back") for each in undone]):
            run.document.summary.append(f"Rolled back {', '.join(each.id for each in undone)}.")
        return []


def _with_later_changes(run: Run, change: Change) -> list[Change]:
    """It and the later changes that build on its files, the latest first."""
    in_force = sorted(
        (each for each in all_changes(run.ledger) if each.state in IN_FORCE), key=lambda each: each.applications[-1]
    )
    chain, paths = [], set[str]()
    for later in in_force[in_force.index(change) :]:
        touched = {each.path for each in later.patch}
        if later == change or touched & paths:
            chain.append(later)
            paths |= touched
    return chain[::-1]
