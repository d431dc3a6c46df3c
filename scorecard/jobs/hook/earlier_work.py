"""The briefing's lines about earlier work: the last round's handoff, a change left lying, and the signals."""

import json
import time

from scorecard.improve.change_record import CHANGES
from scorecard.improve.rounds.model import round_to_hand_over
from scorecard.improve.signals.answers import AWAITS
from scorecard.improve.signals.standing import Advised
from scorecard.jobs.hook.quoting import quoted, quoted_whole
from scorecard.ledger.store import Ledger
from scorecard.model.wording import counted, quote_for_sh
from scorecard.text.dates import MONTH, format_time

_LONGEST_COMMAND = 400
_CHANGE = "scorecard improve change"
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


def waiting_lines(ledger: Ledger, agent: str) -> list[str]:
    """The newest of the agent's changes that stopped halfway. After a month, one is taken to be given up."""
    recent = (each.record for each in CHANGES.latest(ledger).values() if each.time > time.time() - MONTH)
    waiting = [each for each in recent if each.proposal.agent == agent and each.state in AWAITS and not each.knob]
    if not waiting:
        return []
    change = waiting[-1]
    step = (
        f"has not passed a trial: run `{_CHANGE} trial {change.id}`"
        if change.state == "proposed"
        else f"is kept. Ask the owner to approve it, and once they have, run `{_CHANGE} apply {change.id}`"
    )
    others = f" `{_CHANGE} list` shows {len(waiting) - 1} more." if waiting[1:] else ""
    return [f"Your change {change.id} to {quoted(change.proposal.component, 80)} {step}.{others}"]


def signal_line(due: Advised) -> str:
    signal = due.signal
    return (
        f"{signal.kind} of {quoted(signal.subject, 80)} for {counted(signal.days, 'day')}, "
        f"with the key {signal.key}: {quoted(due.grounds, 200)}"
    )


def proposing_lines(first: Advised, has_a_card: bool) -> list[str]:
    """A quoted here-document, since the shell changes nothing in one."""
    proposal = {"agent": first.signal.agent, "prompted_by": first.signal.key, **_TO_FILL_IN}
    needs = "" if has_a_card else " A trial needs a valid card; `scorecard init` makes one."
    return [
        f"Those signals call for a change; `scorecard improve signals` lists all.{needs} Leave the files as they are, "
        "and propose a shell command that edits them. That prints an id. "
        f"Then run `{_CHANGE} trial ID`, and if the change is kept, ask the owner to approve it. "
        "To propose, put the signal's key in prompted_by, fill in the capitals of this JSON (improves may be []), "
        f"and run: `{_CHANGE} propose - <<'EOF'",
        json.dumps(proposal, ensure_ascii=False),
        "EOF`",
    ]
