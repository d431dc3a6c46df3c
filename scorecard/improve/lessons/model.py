"""A lesson, and what its words say about how long it holds."""

import re

from msgspec import Struct

from scorecard.errors import UsageError
from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.ledger.store import Ledger

_PASSING_FAULT = re.compile(
    r"connection (?:was )?(?:refused|reset)|permission denied|(?:not|n['’]t) running"
    r"|\b(?:is|was|are|went) (?:\w+ly |still )?down\b"
    r"|unreachable|timed[ -]?out|service unavailable|ConnectionRefused|TimeoutError|ECONNREFUSED|ETIMEDOUT"
    r"|连接被?拒绝?|拒绝连接|拒绝访问|访问被拒|权限(?:不足|不够|被拒)|(?:没有?|无)权限|(?:未|没有?在?)(?:运行|启动)|宕机|挂了|不可达|不可用"
    r"|无法(?:连接|访问|到达)|连不上|超时(?!时间|设置|参数|阈值|设为)",
    re.IGNORECASE,
)
_RECOVERY = re.compile(
    r"\b(?:(?:works?|is working|is (?:up|running|reachable)) again|is back\b|has recovered|is no longer down)"
    r"|已经?恢复|恢复了|恢复正常|又[能可]以?用了",
    re.IGNORECASE,
)
_NAMES = re.compile(r"[a-z0-9][a-z0-9_.-]*|[^\W\x00-\x7f]")
_FILLERS = frozenset({"the", "a", "our", "now", "又", "现", "在"})


class Lesson(Struct, frozen=True, omit_defaults=True):
    id: str
    agent: str
    text: str
    # When it was last known to be true.
    observed: float
    expires: float
    confidence: float
    tool: str = ""
    # The error of the events that it was learnt from.
    error: str = ""
    hurts_in_a_row: int = 0
    # Why it was retired.
    retired: str = ""

    @property
    def is_passing_fault(self) -> bool:
        return bool(_PASSING_FAULT.search(self.text)) and recovered_subject(self.text) is None

    def names(self, subject: set[str]) -> bool:
        return bool(subject) and subject <= names_in(f"{self.text} {self.tool}")


# Keyed by id. Those about passing faults are also filed, by agent, where a recovery finds them.
LESSONS = Book("lesson", Lesson)
PASSING_FAULTS = Book("passing-fault", str)


def id_of(agent: str, text: str) -> str:
    """The same words make the same lesson, whatever their case, spacing and closing stop."""
    return "l" + digest_of([agent, " ".join(text.casefold().split()).rstrip(".。!！")])[:11]


def names_in(text: str) -> set[str]:
    return {name.rstrip(".") for name in _NAMES.findall(text.casefold())} - _FILLERS


def recovered_subject(text: str) -> set[str] | None:
    """For "X works again", the words of X."""
    recovery = _RECOVERY.search(text)
    return names_in(re.split(r"[:：;；,，]", text[: recovery.start()].rstrip(":： "))[-1]) if recovery else None


def find_lesson(ledger: Ledger, lesson_id: str) -> Lesson:
    if not (entry := LESSONS.last(ledger, lesson_id)):
        raise UsageError(f"no lesson has the id `{lesson_id}`; `scorecard improve lessons list` shows them")
    return entry.record
