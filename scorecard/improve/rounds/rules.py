"""What a round's own words can get wrong. Each function gives the reasons, with their fixes."""

from collections.abc import Iterator

from scorecard.improve.rounds.model import RECENT_ROUNDS, Round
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
    skipped = {each.problem.casefold() for each in earlier[-RECENT_ROUNDS:] if each.action == "skip"}
    if round.problem and round.problem.casefold() in skipped:
        yield f"`{round.problem}` was skipped in the last {RECENT_ROUNDS} rounds and is back; that takes `action: now`"
    item = round.queue
    if round.action == "queue" and not (item.owner and item.accept and item.due):
        yield "`action: queue` needs `queue: {owner: …, due: …, accept: …}`"
    elif round.action == "queue" and item.due and item.due > end_of_day(now + WEEK):
        yield f"the queue item is due at {format_time(item.due)}; bring that within seven days"


def unreviewed(round: Round) -> Iterator[str]:
    people = {name.strip().casefold() for name in (round.agent, round.reviewer, round.signer) if name}
    if round.tier == "full" and len(people) < 3:
        yield "a full round needs a `reviewer` and a `signer` who differ from each other and from its agent"
