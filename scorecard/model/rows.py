"""The rows of the document's lists. `columns`, where a row has it, are the fields that a table shows."""

from typing import ClassVar, Literal

from msgspec import Struct

from scorecard.model.names import CriterionName
from scorecard.model.verdict import Rule, Verdict

CriterionKind = Literal["metric", "redline"]
ClaimStatus = Literal["found", "elsewhere", "renamed", "unconfirmed", "phantom", "mismatch", "unchanged"]
StatementKind = Literal["tests", "lint", "types", "build", "number", "commit", "push"]
StatementStatus = Literal["backed", "contradicted", "stale", "unbacked", "unchecked"]
RingOutcome = Literal["agree", "timing", "hard", "unverified"]
ProbeStatus = Literal["sensitive", "insensitive", "toothless", "blind", "unprobed"]
PruneDecision = Literal["keep", "fix", "remove"]
PruneRule = Literal["redline", "blind", "too-new", "covered", "noisy", "unreachable", "unanswered", "earning"]


class Result(Struct, frozen=True, kw_only=True):
    agent: str
    id: str
    verdict: Verdict
    value: str | None
    unit: str
    reason: str
    rule: Rule
    criterion: str
    target: str
    stated: str
    kind: CriterionKind
    seconds: float
    # A FAIL that the owner has accepted for now. It is counted and shown, but does not set the exit code.
    waived: bool = False
    # Under `--against`: the number on the base's card, with its unit, and how far `value` is from it, with its sign.
    before: str | None = None
    change: str | None = None

    columns: ClassVar = ("verdict", "agent", "id", "value", "unit", "target", "reason")

    @property
    def name(self) -> CriterionName:
        return CriterionName(self.agent, self.id)

    @property
    def unverified(self) -> bool:
        return self.verdict == "BROKEN" or self.rule == Rule.UNREADABLE


class ClaimRow(Struct, frozen=True, gc=False):
    status: ClaimStatus
    agent: str
    report: str
    line: int
    claimed: str
    path: str | None
    # The key of its finding or note, for `resolve`.
    key: str | None

    columns: ClassVar = ("status", "claimed", "agent", "report", "line")


class StatementRow(Struct, frozen=True):
    status: StatementStatus
    kind: StatementKind
    quote: str
    evidence: str
    agent: str
    # The report or the transcript, and the line in it.
    report: str
    line: int
    # When it was said, where a transcript tells.
    time: str | None = None
    # The key of its finding, for `resolve`.
    key: str | None = None
    # The command that would settle it, where one is known.
    rerun: str | None = None

    columns: ClassVar = ("status", "kind", "quote", "agent", "report", "line", "evidence")


class ConversationRow(Struct, frozen=True):
    file: str
    client: str
    # Those that were judged: not those before `--since`, nor those that another file has too.
    turns: int
    statements: int


class RingRow(Struct, frozen=True):
    outcome: RingOutcome
    agent: str
    id: str
    checker: str
    stated: str | None
    recomputed: str | None


class Flip(Struct, frozen=True):
    agent: str
    id: str
    was: Verdict
    now: Verdict
    reason: str


class ProbeRow(Struct, frozen=True):
    status: ProbeStatus
    agent: str
    id: str
    inputs: list[str]
    evidence: str


class PruneRow(Struct, frozen=True):
    decision: PruneDecision
    agent: str
    id: str
    rule: PruneRule
    by: str | None
    seconds_a_year: str
    evidence: str

    @property
    def name(self) -> CriterionName:
        return CriterionName(self.agent, self.id)


class HistoryRow(Struct, frozen=True, gc=False):
    time: str
    agent: str
    id: str
    value: str | None
    verdict: Verdict


class TrendRow(Struct, frozen=True):
    agent: str
    id: str
    runs: int
    flips: int
    trend: str
    last_values: list[str]
    verdict: Verdict


class SelftestRow(Struct, frozen=True):
    prints: str
    exit: int
    expected: str
    verdict: Verdict
    status: Literal["ok", "wrong"]


class LastFlip(Struct, frozen=True):
    was: Verdict
    time: str


class Explanation(Struct, frozen=True, kw_only=True):
    agent: str
    id: str
    verdict: Verdict
    value: str | None
    target: str
    rule: Rule
    reason: str
    command: str
    scripts: dict[str, str]
    time: str
    by: str
    output: list[str]
    flipped: LastFlip | None
