"""A round as its agent writes it, and as the ledger keeps it."""

from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import replace

from scorecard.ledger.entries import Book, Entry
from scorecard.ledger.store import Ledger
from scorecard.model.errors import UsageError
from scorecard.model.improve_rows import RoundAction, RoundStatus, Tier
from scorecard.text.yaml.shapes import Deadline, about, load

Flag = Literal[
    "release", "incident", "severe-defect", "cross-project", "milestone", "criticism", "new-boundary", "rework"
]
Score = Literal["quality", "efficiency", "stability", "growth", "value"]
RECENT_ROUNDS = 10

TEMPLATE = """\
agent: ops
goal: Rotate the logs
tier: standard            # light (one step, no file, nothing external), standard or full
status: done              # done, partial, waiting or not-done

# A light round may end here.
steps: 4
files: [out/rotation.md]  # checked as claims; for `done`, each was touched within `max_age`
external: false           # did it act on the outside world?
flags: []                 # release, incident, severe-defect, cross-project, milestone; criticism, new-boundary, rework
evidence: [O1]            # criteria of your card, recomputed now
action: skip              # what to do about what went wrong: now, queue or skip
why: Nothing went wrong

# Optional:
# problem: disk-fills-up  # a name for what went wrong, the same each time that it recurs
# change: c1a2b3          # with `action: now`: the id that `change propose` printed
# queue: {owner: ops, due: 2027-01-08, accept: O2}   # with `action: queue`: due within seven days, not passing yet
# next: python3 tools/compact.py                     # the command with which to go on, for a handoff
# reviewer: finance       # a full round needs a reviewer and a signer, who differ from each other and from you
# signer: owner
# deviation: Skipped the dry run
# cost: 12 minutes
# scores: {quality: {score: 4, evidence: O1}}        # also efficiency, stability, growth, value; they decide nothing
"""


class Queued(Struct, frozen=True, kw_only=True):
    owner: str = ""
    due: Deadline | None = None
    accept: str = ""


class Round(Struct, frozen=True, kw_only=True):
    """One round of work, as its agent writes it. The defaults are those of a light round."""

    agent: str
    goal: str
    tier: Tier
    steps: int = 1
    files: tuple[str, ...] = ()
    external: bool = False
    flags: tuple[Flag, ...] = ()
    status: RoundStatus
    evidence: tuple[str, ...] = ()
    action: RoundAction | None = None
    why: str = ""
    problem: str = ""
    queue: Queued = Queued()
    next: str = ""
    change: str = ""
    reviewer: str = ""
    signer: str = ""
    deviation: object = None
    cost: object = None
    scores: dict[Score, object] = {}


class _WeightyRound(Round, frozen=True, kw_only=True):
    """A standard or a full round, which leaves none of these unsaid."""

    steps: int
    files: Annotated[tuple[str, ...], about("", may_be_empty=True)]
    external: bool
    flags: Annotated[tuple[Flag, ...], about("", may_be_empty=True)]
    evidence: Annotated[tuple[str, ...], about("", may_be_empty=True)]
    action: RoundAction
    why: str


def load_round(content: bytes, name: str) -> Round:
    round = load(content, name, Round)
    if round.tier != "light":
        return load(content, name, _WeightyRound)
    if not round.action and (round.change or round.queue != Queued()):
        key, action = ("change", "now") if round.change else ("queue", "queue")
        raise UsageError(f"{name}: it has `{key}` and no `action`; add `action: {action}`")
    # To name a problem and do nothing about it is to skip it.
    return replace(round, action="skip") if round.problem and not round.action else round


class Closing(Struct, frozen=True):
    round: Round
    # A refused round is recorded, but counts for no skip, queue item or handoff.
    accepted: bool


# Keyed by agent.
ROUNDS = Book("round", Closing)


def accepted_rounds(ledger: Ledger, agent: str | None = None) -> list[Entry[Closing]]:
    return [entry for entry in ROUNDS.all(ledger, agent) if entry.record.accepted]


def round_to_hand_over(ledger: Ledger, agent: str) -> Entry[Closing] | None:
    """The last round. A question that was answered in passing does not hide the work that it interrupted."""
    rounds, goals_done_since = accepted_rounds(ledger, agent), set[str]()
    for entry in reversed(rounds):
        round = entry.record.round
        if round.action or round.next or round.status != "done":
            return rounds[-1] if round.goal in goals_done_since else entry
        goals_done_since.add(round.goal)
    return rounds[-1] if rounds else None
