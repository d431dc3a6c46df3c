"""Mending the ruler is not loosening the standard: an audit holds each card against its pins."""

from collections.abc import Collection

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import is_blind
from scorecard.ledger import results
from scorecard.ledger.books import PRUNINGS
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import Measurement, definition_of
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.verdict import MEASURED
from scorecard.oversight.pins.book import Pin, Pins, masked_pin, pin_of, upgraded
from scorecard.oversight.pins.edits import loosenings, ruler_changes, suspicion_of
from scorecard.oversight.pins.ratchets import Ratchets
from scorecard.oversight.pins.renames import rename_hint
from scorecard.text.dates import format_time
from scorecard.workspace.rulers import Scripts

KINDS = (Kind.LOOSENED, Kind.REMOVED, Kind.RULER_CHANGED)


def check_pins(run: Run, own: list[Measurement], unreadable: Collection[str]) -> None:
    """Accuse each loosening, and pin the rest. Nothing is said of the agents whose cards are `unreadable`."""
    pins, ratchets = Pins(run.approvals), Ratchets(run)
    for measurement in own:
        old = pins.by_name.get(measurement.name)
        new = _next_pin(run, measurement, old and ratchets.on_this_branch(old, measurement))
        pins.pin(run.draft, measurement.name, ratchets.placed(new))
    present = {each.name for each in own}
    if unreadable and not run.workspace.config.agents:
        # Only the unreadable card itself could say whose it is.
        unreadable = {name.agent for name in pins.by_name} - {each.agent for each in own}
    by_id: dict[str, list[Measurement]] = {}
    for measurement in own:
        by_id.setdefault(measurement.criterion.id, []).append(measurement)
    for name, pin in pins.by_name.items():
        if name not in present and name.agent not in unreadable:
            pruned = PRUNINGS.last(run.ledger, name)
            how = f"was pruned at {format_time(pruned.time)} as {pruned.record}" if pruned else "is gone"
            advice = _advice_on_rename(run, name, pin, by_id.get(name.id, [])) or _advice(run, name)
            run.remark(Kind.REMOVED, name.agent, name.id, f"“{pin.definition.criterion}” {how}. {advice}")
    agents = {name.agent for name in present | pins.by_name.keys()} | pins.approved_agents
    run.scopes += (Scope(KINDS, agent) for agent in sorted(agents.difference(unreadable)))


def _advice(run: Run, name: CriterionName) -> str:
    if run.for_an_agent:
        return "Undo that, or ask the owner"
    return f"Undo that, or accept it with `scorecard approve {name} --why TEXT`"


def _advice_on_rename(run: Run, gone: CriterionName, pin: Pin, namesakes: list[Measurement]) -> str:
    """Empty unless another agent took the criterion over. One that had its own all along did not."""
    if run.for_an_agent:
        return ""
    last = next(results.measured_from(run.ledger, gone, 0), None)
    for each in namesakes:
        new = definition_of(each.criterion)
        hint = rename_hint(pin.definition_beside(new), new, each.name)
        pasts = results.measured_from(run.ledger, each.name, 0)
        if hint and not (last and any(past.run <= last.run for past in pasts)):
            return f"{hint}. Accept that with `scorecard approve {gone} --why TEXT`"
    return ""


def _next_pin(run: Run, today: Measurement, old: Pin | None) -> Pin:
    """Its settings and its ruler are each pinned again, unless their edit is a finding."""
    criterion, verdict = today.criterion, today.decision.verdict
    # An unmeasured night says nothing new, and must not wipe out a failure.
    failed = verdict == "FAIL" if verdict in MEASURED else bool(old and old.failed)
    new = replace(pin_of(criterion, today.ruler), failed=failed)
    if old is None:
        return new
    if old.ruler_digest != new.ruler_digest:
        old = upgraded(run, today.name, old, today.ruler)
    typed = definition_of(criterion)
    if old.definition != typed and (edits := loosenings(old.definition_beside(typed), typed)):
        run.remark(
            Kind.LOOSENED, today.agent, criterion.id, f"{'; '.join(edits)}. {_advice(run, today.name)}", today.place
        )
        new = masked_pin(
            replace(new, definition=old.definition, skip_digest=old.skip_digest, failed=failed or old.failed)
        )
    if new.ruler_digest == old.ruler_digest:
        return new
    changed = f"{ruler_changes(masked_pin(old).ruler, new.ruler)} changed"
    suspicion = _suspicion(run, today, old) if verdict == "PASS" else ""
    if suspicion or old.disputed:
        message = f"{changed}, and {suspicion or 'that has not been approved'}. {_advice(run, today.name)}"
        run.remark(Kind.RULER_CHANGED, today.agent, criterion.id, message, today.place)
    elif not criterion.manual:
        # Otherwise one broken night would let in a ruler whose pass needs approval.
        must_wait = verdict not in MEASURED and (old.failed or _is_red_line(today, old))
        fate = "the old ruler stays pinned until the new one is measured" if must_wait else "the new ruler is pinned"
        run.note(Kind.RULER_CHANGED, today.agent, criterion.id, f"{changed}; {fate}", today.place)
        if not must_wait:
            return new
    disputed = old.disputed or bool(suspicion)
    return masked_pin(replace(old, definition=new.definition, skip_digest=new.skip_digest, disputed=disputed))


def _is_red_line(today: Measurement, old: Pin) -> bool:
    return "redline" in (old.definition.kind, today.criterion.kind)


def _suspicion(run: Run, today: Measurement, old: Pin) -> str:
    return suspicion_of(old.failed, _is_red_line(today, old), is_blind(today.criterion, Scripts(run.workspace.root)))
