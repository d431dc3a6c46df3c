"""What a round can get wrong. Each function gives the reasons, with their fixes."""

from collections.abc import Iterator
from itertools import takewhile

from scorecard.improve.change_record import IN_FORCE, Change
from scorecard.improve.rounds.model import RECENT_ROUNDS, Closing, Round
from scorecard.ledger.entries import Entry
from scorecard.ledger.records import Measurement
from scorecard.text.dates import WEEK, end_of_day, format_time

_NEED_A_FULL_ROUND = ("release", "incident", "severe-defect", "cross-project", "milestone")
_NEED_ACTION_NOW = ("severe-defect", "cross-project", "criticism", "new-boundary", "rework")


def wrong_tier(round: Round) -> Iterator[str]:
    excess = {
        f"{round.steps} steps": round.steps > 1,
        "a file": bool(round.files),
        "an external action": round.external,
    }
    if round.tier == "light" and any(excess.values()):
        yield f"a light round cannot have {' or '.join(filter(excess.get, excess))}; make it `standard`"
    if round.tier != "full" and (flags := [flag for flag in round.flags if flag in _NEED_A_FULL_ROUND]):
        yield f"the flag {flags[0]} takes `tier: full`"


def wrong_action(round: Round, earlier: list[Round], now: float) -> Iterator[str]:
    if round.action == "now":
        if not round.change:
            yield "`action: now` needs `change: <id>`; get one from `scorecard improve change propose`"
        return
    if flags := [flag for flag in round.flags if flag in _NEED_ACTION_NOW]:
        yield f"the flag {flags[0]} takes `action: now`"
    # A round that names no action does not age a skip, or ten answered questions would wipe it out.
    recent = [each for each in earlier if each.action][-RECENT_ROUNDS:]
    skipped = {each.problem.casefold() for each in recent if each.action == "skip"}
    if round.problem and round.problem.casefold() in skipped:
        yield f"`{round.problem}` was skipped in the last {RECENT_ROUNDS} rounds and is back; that takes `action: now`"
    item = round.queue
    if round.action == "queue" and not (item.owner and item.accept and item.due):
        yield "`action: queue` needs `queue: {owner: …, due: …, accept: …}`"
    elif round.action == "queue" and item.due and item.due > end_of_day(now + WEEK):
        yield f"the queue item is due at {format_time(item.due)}; bring that within seven days"


def just_refused(goal: str, closings: list[Closing]) -> list[Round]:
    """The rounds for a goal since its last accepted one, the latest first."""
    of_its_goal = [each for each in closings if each.round.goal == goal]
    return [each.round for each in takewhile(lambda each: not each.accepted, reversed(of_its_goal))]


def dropped_flags(round: Round, closings: list[Closing]) -> Iterator[str]:
    """A round that was refused with a flag is not closed by one that is merely silent about it."""
    flags = [flag for each in just_refused(round.goal, closings) for flag in each.flags if flag not in round.flags]
    if flags and not round.action:
        yield (
            f"this goal was refused with the flag {flags[0]}, which a light round cannot leave unsaid; "
            "close it with its `flags`, its `action` and the tier that they take"
        )


def wrong_change(round: Round, entry: Entry[Change], now: float, has_regressed: bool) -> Iterator[str]:
    """Why the change that `action: now` names does nothing about this round."""
    change, fix = entry.record, "name a new one from `scorecard improve change propose`"
    proposal, last_moved = change.proposal, change.applied_at if change.state in IN_FORCE else entry.time
    if change.state in ("discarded", "rolled-back"):
        yield f"change {change.id} is {change.state}, so it mends nothing; {fix}"
    elif has_regressed:
        yield f"change {change.id} has regressed, so it mends nothing; {fix}"
    elif proposal.agent != round.agent and not (round.problem and proposal.prompted_by == round.problem):
        yield f"change {change.id} is {proposal.agent}'s, and this round's `problem` did not prompt it; {fix}"
    elif last_moved and last_moved < now - WEEK:
        yield f"change {change.id} dates from {format_time(last_moved)}, over seven days ago; {fix}"


def wrong_acceptance(accept: Measurement) -> Iterator[str]:
    """One that is BROKEN or skips may accept an item: to make it measure is then part of the work."""
    fix = "name a criterion that fails until the work is done"
    if accept.criterion.manual:
        yield f"the queue item's `accept`, {accept.name}, is manual, so no run could close it; {fix}"
    elif accept.decision.verdict == "PASS":
        yield f"the queue item's `accept`, {accept.name}, already passes ({accept.decision.reason}); {fix}"


def unreviewed(round: Round) -> Iterator[str]:
    people = {name.strip().casefold() for name in (round.agent, round.reviewer, round.signer) if name}
    if round.tier == "full" and len(people) < 3:
        yield "a full round needs a `reviewer` and a `signer` who differ from each other and from its agent"
