"""The result document that every format renders, and the exit code that follows from it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import UNSET, Struct, UnsetType

from scorecard.model import improve_rows, rows
from scorecard.model.effects import Effect
from scorecard.model.errors import Problem
from scorecard.model.exit_codes import CLEAN, FAILED, FAULT, UNVERIFIED, WRONG_USAGE
from scorecard.model.remarks import Remark
from scorecard.model.verdict import VERDICTS, Verdict

FORMAT = 1

Evidence = rows.Result | improve_rows.Comparison | improve_rows.Remeasured | improve_rows.Step


class RulingNote(Struct, frozen=True):
    """The `approved` note of a `resolve`, with the parts of its message, so that several can be told as one."""

    note: Remark
    by: str
    finding: str
    time: str
    why: str
    is_in_force: bool


class Layout(Struct, frozen=True, kw_only=True):
    """What a command asks of the formats that people read."""

    # Rows that only confirm are left to the summary.
    brief: bool = False
    # The last line counts the findings, even where there are none. It counts verdicts only if there are some.
    counts_findings: bool = False
    # The rest is for the night's text, which is brief. A verbose one lists passing criteria and drift too.
    verbose: bool = False
    # What the owner does next, by the key of a remark.
    next_steps: dict[str, str] = {}
    rulings: tuple[RulingNote, ...] = ()
    # The criteria that `prune` would remove, as AGENT/ID. Nobody is asked to give one of them a `gain`.
    to_remove: frozenset[str] = frozenset()
    # For `prune --gate`: the headline stands for the refusals, and what is kept is only counted.
    is_gate: bool = False


class Document(Struct, kw_only=True):
    command: str
    time: str = ""
    strict: bool = False
    shows_only: bool = False
    headline: str = ""
    layout: Layout = Layout()
    results: list[rows.Result] = []
    findings: list[Remark] = []
    notes: list[Remark] = []
    unverified: list[Remark] = []
    # Why a gate said no.
    refusals: list[str] = []
    errors: list[Problem] = []
    # Why the tool itself could not finish.
    faults: list[str] = []
    # What the command did, in words.
    summary: list[str] = []
    claims: list[rows.ClaimRow] = []
    statements: list[rows.StatementRow] = []
    ring: list[rows.RingRow] = []

    # The rest belong to single commands. For the others they are None or unset, and JSON leaves them out.
    # The commit that `verify --against` took for the base.
    against: str | None = None
    conversations: list[rows.ConversationRow] | None = None
    flips: list[rows.Flip] | None = None
    probes: list[rows.ProbeRow] | None = None
    prune: list[rows.PruneRow] | None = None
    history: list[rows.HistoryRow] | None = None
    trends: list[rows.TrendRow] | None = None
    selftest: list[rows.SelftestRow] | None = None
    explanation: rows.Explanation | None = None
    evidence: Sequence[Evidence] | None = None
    scores: list[improve_rows.ScoreRow] | None = None
    rounds: list[improve_rows.RoundRow] | None = None
    recheck: list[improve_rows.RoundRow] | None = None
    queue: list[improve_rows.QueueItem] | None = None
    changes: list[improve_rows.ChangeRow] | None = None
    state: improve_rows.ChangeState | None = None
    knobs: list[improve_rows.KnobRow] | None = None
    signals: list[improve_rows.Signal] | None = None
    lessons: list[improve_rows.LessonRow] | None = None
    standards: list[improve_rows.Adoption] | None = None
    # The exit code of a run that ended before it had a result.
    ended_with: int | None = None
    # None where the run could not be recorded.
    ledger_head: str | UnsetType | None = UNSET

    def add(self, remark: Remark) -> None:
        """Put a remark into the list that its kind calls for."""
        lists = {Effect.FINDING: self.findings, Effect.UNVERIFIED: self.unverified, Effect.NOTE: self.notes}
        lists[remark.kind.effect].append(remark)

    @property
    def counts(self) -> dict[Verdict, int]:
        return count_verdicts(result.verdict for result in self.results)

    @property
    def exit_code(self) -> int:
        if self.ended_with:
            return self.ended_with
        if self.faults:
            return FAULT
        if self.errors:
            return WRONG_USAGE
        if self.shows_only:
            return CLEAN
        if self.findings or self.refusals or any(each.verdict == "FAIL" and not each.waived for each in self.results):
            return FAILED
        if self.unverified or any(result.unverified for result in self.results):
            return UNVERIFIED
        if self.strict and any(result.verdict in ("MANUAL", "SKIP") for result in self.results):
            return UNVERIFIED
        return CLEAN


def count_verdicts(verdicts: Iterable[Verdict]) -> dict[Verdict, int]:
    counts = Counter(verdicts)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def tally(counts: dict[Verdict, int]) -> str:
    return " ".join(f"{verdict}={count}" for verdict, count in counts.items())
