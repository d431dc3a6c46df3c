"""The briefing's lines about earlier work: the last round's handoff, and the signals that call for a change."""

import json
import time

from scorecard.improve.changes.model import CHANGES, IN_FORCE, Change
from scorecard.improve.rounds.model import round_to_hand_over
from scorecard.improve.signals.at_a_glance import due_signals
from scorecard.jobs.hook.quoting import quoted, quoted_whole
from scorecard.ledger.entries import Entry
from scorecard.ledger.store import Ledger
from scorecard.model.improve_rows import Signal
from scorecard.model.wording import counted, quote_for_sh
from scorecard.text.dates import DAY, WEEK, format_time
from scorecard.workspace.root import Workspace

_LONGEST_COMMAND = 400
_TO_FILL_IN = {
    "component": "WHAT CHANGES",
    "hypothesis": "WHY IT HELPS",
    "risks": "WHAT MAY BREAK",
    "run": "COMMAND THAT MAKES THE CHANGE",
    "improves": ["CRITERION ID, IF ANY"],
}


def handoff_lines(ledger: Ledger, agent: str) -> list[str]:
    """A round that is done and names no next command leaves nothing to hand over."""
    if not (last := round_to_hand_over(ledger, agent)):
        return []
    round = last.record.round
    if round.status == "done" and not round.next:
        return []
    state = f"Handoff from {format_time(last.time)}: the goal {quoted(round.goal, 160)} is {round.status}."
    if round.problem:
        state += f" Problem: {quoted(round.problem, 80)}."
    if round.files:
        state += f" Paths: {quoted(', '.join(round.files), 200)}."
    if len(round.next) > _LONGEST_COMMAND:
        # Half of a command may do harm.
        return [state, f"`scorecard improve handoff write {quote_for_sh(agent)}` shows its next command."]
    return [state, f"Its next command: {quoted_whole(round.next)}"] if round.next else [state]


def signal_lines(workspace: Workspace, ledger: Ledger, agent: str) -> list[str]:
    """The newest come first: of the old ones the agent has been told before."""
    now = time.time()
    due = sorted(due_signals(workspace, ledger, agent, now), key=lambda signal: signal.days)
    changes = CHANGES.latest(ledger).values() if due else ()
    return [_line_of(signal) for signal in due if not any(_answers(each, signal, now) for each in changes)]


def _answers(entry: Entry[Change], signal: Signal, now: float) -> bool:
    """A change that was left lying for a week does not, nor one made for an earlier spell of the signal."""
    change = entry.record
    if change.proposal.prompted_by != signal.key:
        return False
    if change.state in IN_FORCE:
        return entry.time > now - (signal.days + 1) * DAY
    return change.state in ("proposed", "kept") and entry.time > now - WEEK


def _line_of(signal: Signal) -> str:
    proposal = json.dumps({"agent": signal.agent, "prompted_by": signal.key, **_TO_FILL_IN}, ensure_ascii=False)
    evidence = signal.evidence.rpartition(". It has stood for ")[0] or signal.evidence
    return (
        f"{signal.kind} of {quoted(signal.subject, 80)} for {counted(signal.days, 'day')}: {quoted(evidence, 200)} "
        f"`printf %s {quote_for_sh(proposal)} | scorecard improve change propose -`"
    )
