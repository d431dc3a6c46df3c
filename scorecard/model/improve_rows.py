"""The rows of the lists that the commands of `improve` add to the document."""

from typing import ClassVar, Literal

from msgspec import Struct

ChangeState = Literal["proposed", "kept", "discarded", "applied", "proven", "settled", "rolled-back"]
ComparisonStatus = Literal["better", "held", "cost", "worse", "unverified"]
# `unrelated` is no better with the change undone. Of `unexplained`, that could not be tried.
ReviewStatus = Literal["better", "held", "cost", "worse", "unrelated", "unexplained", "ruler-changed", "unverified"]
KnobLevel = Literal["ghost", "registered", "observed", "adaptive"]
SignalKind = Literal["surprise", "gap", "decline", "drift", "gaming", "skill", "unused", "costlier"]
Tier = Literal["light", "standard", "full"]
RoundStatus = Literal["done", "partial", "waiting", "not-done"]
RoundAction = Literal["now", "queue", "skip"]


class Signal(Struct, frozen=True):
    kind: SignalKind
    agent: str
    subject: str
    key: str
    # On how many days running it has stood, today included.
    days: int
    recommend: bool
    evidence: str


class LessonRow(Struct, frozen=True):
    id: str
    agent: str
    tool: str
    confidence: str
    expires: str
    text: str
    # Why it is not recalled.
    reason: str


class KnobRow(Struct, frozen=True):
    name: str
    level: KnobLevel
    agent: str
    file: str
    key: str
    value: str | None
    band: list[str]


class Step(Struct, frozen=True):
    knob: str
    step: str
    change: str
    status: ChangeState
    reason: str


class QueueItem(Struct, frozen=True):
    agent: str
    goal: str
    problem: str
    owner: str
    due: str
    accept: str
    overdue: bool


class RoundRow(Struct, frozen=True):
    time: str
    agent: str
    goal: str
    tier: Tier
    status: RoundStatus
    # Null for a light round that names none.
    action: RoundAction | None
    problem: str
    refused: bool
    reason: str


class ScoreRow(Struct, frozen=True):
    score: str
    given: str
    criterion: str
    status: Literal["PASS", "FAIL", "unverified"]


class ChangeRow(Struct, frozen=True):
    id: str
    state: ChangeState
    agent: str
    component: str
    applied: str | None
    reason: str


class Comparison(Struct, frozen=True):
    """One criterion's medians without and with a change. Null where it gave no number."""

    id: str
    before: str | None
    after: str | None
    spread: str | None
    status: ComparisonStatus
    reason: str
    ruler: str

    columns: ClassVar = ("id", "before", "after", "spread", "status", "reason")


class Remeasured(Struct, frozen=True):
    change: str
    id: str
    baseline: str | None
    spread: str | None
    now: str | None
    status: ReviewStatus


class Adoption(Struct, frozen=True):
    status: Literal["adopted", "declined", "unadopted"]
    agent: str
    standard: str
    # The card's own criterion, and its target.
    id: str | None
    target: str | None
    reason: str
