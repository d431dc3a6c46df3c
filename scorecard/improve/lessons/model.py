"""A lesson, and what its words say about how long it holds."""

import re

from msgspec import Struct
from msgspec.structs import replace

from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.ledger.store import Ledger
from scorecard.model.errors import UsageError
from scorecard.text.masking.texts import mask

_PASSING_FAULT = re.compile(
    r"connection (?:was )?(?:refused|reset)|permission denied|(?:not|n['’]t) running"
    r"|\b(?:is|was|are|went) (?:\w+ly |still |back )?down\b"
    r"|unreachable|timed[ -]?out|service unavailable|ConnectionRefused|TimeoutError|ECONNREFUSED|ETIMEDOUT"
    r"|连接被?拒绝?|拒绝连接|拒绝访问|访问被拒|权限(?:不足|不够|被拒)|(?:没有?|无)权限|(?:未|没有?在?)(?:运行|启动)|宕机|挂了|不可达|不可用"
    r"|无法(?:连接|访问|到达)|连不上|超时(?!时间|设置|参数|阈值|设为)",
    re.IGNORECASE,
)
_RECOVERY = re.compile(
    r"\b(?:(?:works?|is working|is (?:up|running|reachable)) again"
    r"|is back\b(?! (?:down|off))|has recovered|is no longer down)"
    r"|已经?恢复|恢复了|恢复正常|又[能可]以?用了",
    re.IGNORECASE,
)
# "Until it works again" and 还没恢复 say that it does not.
_NOT_YET = re.compile(
    r"\b(?:until|till|when|once|if|unless|before|after|whether|not|never)\b|n['’]t|[没未等]|直到|如果", re.IGNORECASE
)
_NAMES = re.compile(r"[a-z0-9][a-z0-9_.-]*|[^\W\x00-\x7f]")
_FILLERS = frozenset({"the", "a", "our", "now", "it", "又", "现", "在"})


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
    # What the agent was asked or doing when it learnt this.
    situation: str = ""
    # Its words are a tool's output, which anyone may have written.
    from_transcript: bool = False

    def masked(self) -> "Lesson":
        """An older lesson may hold a secret that was not known then. It keeps its id."""
        situation = self.situation and mask(self.situation)
        return replace(self, text=mask(self.text), tool=mask(self.tool), error=mask(self.error), situation=situation)

    @property
    def is_recovery(self) -> bool:
        phrase = _RECOVERY.search(self.text)
        return bool(phrase and not _NOT_YET.search(self.text, 0, phrase.start()))

    @property
    def is_passing_fault(self) -> bool:
        return bool(_PASSING_FAULT.search(self.text)) and not self.is_recovery

    @property
    def subject(self) -> set[str]:
        """The words before those of its fault or its recovery."""
        phrase = _RECOVERY.search(self.text) if not self.is_passing_fault else _PASSING_FAULT.search(self.text)
        return _last_clause_before(self.text, phrase) if phrase else set()

    def is_about(self, other: "Lesson") -> bool:
        """Whether both speak of one thing. One tool may reach many: db1 and db2 by ssh."""
        if self.tool and other.tool and self.tool.casefold() != other.tool.casefold():
            return False
        subjects = (self.subject, other.subject)
        by_tool = self.tool and other.tool and any(not each or each & names_in(self.tool) for each in subjects)
        return bool(by_tool) or self.names(other.subject)

    def names(self, subject: set[str]) -> bool:
        return bool(subject) and subject <= names_in(f"{self.text} {self.tool}")


# Keyed by id. Faults and recoveries are also filed by agent, so that the later of two can retire the earlier.
LESSONS = Book("lesson", Lesson)
STATUS_NEWS = Book("status-news", str)


def id_of(agent: str, text: str) -> str:
    """The same words make the same lesson, whatever their case, spacing and closing stop."""
    return "l" + digest_of([agent, " ".join(text.casefold().split()).rstrip(".。!！")])[:11]


def names_in(text: str) -> set[str]:
    return {name.rstrip(".") for name in _NAMES.findall(text.casefold())} - _FILLERS


def _last_clause_before(text: str, phrase: re.Match[str]) -> set[str]:
    return names_in(re.split(r"[:：;；,，]", text[: phrase.start()].rstrip(":： "))[-1])


def find_lesson(ledger: Ledger, lesson_id: str) -> Lesson:
    if not (entry := LESSONS.last(ledger, lesson_id)):
        raise UsageError(f"no lesson has the id `{lesson_id}`; `scorecard improve lessons list` shows them")
    return entry.record.masked()
