"""The result document that every format renders, and the exit code that follows from it."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import Any, ClassVar

from msgspec import Struct

from scorecard.model.errors import Problem
from scorecard.model.verdict import VERDICTS, Rule, Verdict

FORMAT = 1
CLEAN, FAILED, WRONG_USAGE, UNVERIFIED, FAULT = range(5)
CLAIM_KINDS = ("phantom", "mismatch", "unchanged", "void-backup", "unconfirmed")
REPORT_KINDS = (*CLAIM_KINDS, "false-tally")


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
    kind: str
    seconds: float
    # A FAIL that the owner has accepted for now. It is counted and shown, but does not set the exit code.
    waived: bool = False

    columns: ClassVar = ("verdict", "agent", "id", "value", "unit", "target", "reason")

    @property
    def unverified(self) -> bool:
        return self.verdict == "BROKEN" or self.rule == Rule.UNREADABLE


class Remark(Struct, frozen=True):
    """A finding, a note, or something unverified: the list that holds it says which."""

    kind: str
    agent: str
    subject: str
    key: str
    message: str

    @property
    def about(self) -> str:
        return "/".join(filter(None, (self.agent, self.subject)))


class SeenRemark(Remark, frozen=True):
    first_seen: str
    last_seen: str


def key_of(kind: str, agent: str, subject: str) -> str:
    return hashlib.sha256(f"{kind}\0{agent}\0{subject}".encode(errors="surrogatepass")).hexdigest()[:10]


def remark(kind: str, agent: str, subject: str, message: str) -> Remark:
    return Remark(kind, agent, subject, key_of(kind, agent, subject), message)


class Document(Struct, kw_only=True):
    command: str
    time: str = ""
    strict: bool = False
    shows_only: bool = False
    headline: str = ""
    results: list[Result] = []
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
    # The lists and fields of single commands; JSON has them at the top level.
    lists: dict[str, list[Any]] = {}
    fields: dict[str, Any] = {}

    @property
    def counts(self) -> dict[str, int]:
        return count_verdicts(result.verdict for result in self.results)

    @property
    def exit_code(self) -> int:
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


def count_verdicts(verdicts: Iterable[Verdict]) -> dict[str, int]:
    counts = Counter(verdicts)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def tally(counts: dict[str, int]) -> str:
    return " ".join(f"{verdict}={count}" for verdict, count in counts.items())


def listing(command: str, name: str, rows: list[Any], if_empty: str) -> Document:
    """The document of a command that only shows one list."""
    return Document(command=command, shows_only=True, lists={name: rows}, summary=[] if rows else [if_empty])
