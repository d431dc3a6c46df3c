"""What happened since the last audit, and what the owner does next."""

from contextlib import closing

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.ledger.check import inspect
from scorecard.ledger.findings import correction_of
from scorecard.ledger.records import Measurement
from scorecard.ledger.results import verdicts_in_run
from scorecard.ledger.store import Ledger
from scorecard.model.document import RulingNote
from scorecard.model.kinds import Kind
from scorecard.model.remarks import Remark, key_of, remark
from scorecard.model.rows import Flip
from scorecard.model.wording import counted, first_few, who_ran
from scorecard.oversight.closed_findings import corrected_after
from scorecard.oversight.next_steps import next_step
from scorecard.oversight.waivers import lapse_of_waiver
from scorecard.text.dates import WEEK, format_time


def tell_flips(run: Run, own: list[Measurement], last_run: int, last_time: float) -> None:
    before = verdicts_in_run(run.ledger, last_run, [each.name for each in own])
    flips = []
    for each in own:
        verdict, number = before.get(each.name, (each.decision.verdict, ""))
        if verdict != each.decision.verdict:
            reason = each.decision.reason + (f" (it was {number})" if number else "")
            flips.append(Flip(each.agent, each.criterion.id, verdict, each.decision.verdict, reason))
    run.document.flips = flips
    run.document.headline = f"{counted(len(flips), 'verdict')} changed since the audit of {format_time(last_time)}."


def tell_lapsed_waivers(run: Run, last_time: float | None) -> None:
    """Say why a FAIL that was waived counts now. It is no flip, and would otherwise come with no reason."""
    config, document, ended = run.workspace.config, run.document, 0
    for index, each in enumerate(document.results):
        if each.verdict == "FAIL" and not each.waived and (lapse := lapse_of_waiver(config, each.name, run.started)):
            document.results[index] = replace(each, reason=f"{each.reason}; {lapse}")
            document.flips = document.flips and [
                replace(flip, reason=f"{flip.reason}; {lapse}")
                if (flip.agent, flip.id) == (each.agent, each.id)
                else flip
                for flip in document.flips
            ]
            end = max(waiver.until for waiver in config.waivers if waiver.criterion == each.name)
            ended += last_time is not None and last_time <= end < run.started
    if ended:
        document.headline += f" {counted(ended, 'waiver')} ended."


def tell_corrections(run: Run, last_told: int, last_audit: int) -> set[Remark]:
    """Findings that opened and closed since the run `last_told`, which the owner would otherwise never see.

    Returns the notes that another audit has already shown. An agent may have run that one, so the mail repeats them.
    """
    notes = run.document.notes
    # Those of statements that were closed as soon as they were read.
    keys = {each: key_of(Kind.CONTRADICTED, each.agent, each.subject) for each in notes if each.kind == Kind.CORRECTED}
    ruled = run.approvals.rulings(set(keys.values()))
    notes[:] = [each for each in notes if keys.get(each) not in ruled]
    corrected = corrected_after(run.approvals, last_told, run.open_after_this())
    notes += map(correction_of, corrected)
    return {correction_of(entry) for entry in corrected if entry.run <= last_audit}


def tell_broken_chain(run: Run) -> dict[str, str] | None:
    """After the audit is recorded, since a ledger that was tampered with is no place to keep that.

    Returns the breaks, or None if the chain could not be read.
    """
    with run.surviving_faults(), closing(Ledger(run.workspace.root)) as ledger:
        if breaks := inspect(ledger, None).breaks:
            message = first_few([f"{place}: {what}" for place, what in breaks.items()], 3)
            run.document.findings.insert(0, remark(Kind.LEDGER_TAMPERED, "", "ledger", message))
        return breaks
    return None


def tell_approvals(run: Run) -> None:
    recent = [each for each in run.approvals.recorded() if each.time >= run.started - WEEK]
    in_force, rulings = run.approvals.rulings({each.subject for each in recent}), []
    for approval in recent:
        what = approval.bound_to if approval.action == "resolve" else approval.subject
        command = "improve change approve" if approval.action == "change" else approval.action
        void = "" if run.approvals.counts(approval) else " No owner signed it, so it does not count."
        when, why = format_time(approval.time), f"{approval.why.rstrip('.')}.{void}"
        note = remark(Kind.APPROVED, "", approval.subject, who_ran(approval.by, command, what, when, why))
        run.document.add(note)
        if approval.action == "resolve":
            rulings.append(RulingNote(note, approval.by, what, when, why, in_force.get(approval.subject) == approval))
    run.document.layout = replace(run.document.layout, rulings=tuple(rulings))


def tell_next_steps(run: Run) -> None:
    steps = {}
    for each in (*run.document.findings, *run.document.unverified):
        step = next_step(each, run.workspace)
        commands = ", then ".join(f"`{command}`" for command in step.commands)
        steps[each.key] = " ".join(filter(None, (step.words, commands and f"Run {commands}.", step.other_way)))
    run.document.layout = replace(run.document.layout, next_steps=steps)
