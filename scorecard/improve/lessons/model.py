"""A lesson, and what its words and its origin say about how long it holds."""

from msgspec import Struct
from msgspec.structs import replace

from scorecard.improve.lessons.states import State, names_an_outage, names_in, state_in
from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.ledger.store import Ledger
from scorecard.model.errors import UsageError
from scorecard.text.masking.texts import mask
from scorecard.workspace.config import Leases

OVERTAKEN = "later news says otherwise"
_MOST_FOR_A_STATE = 0.5


class Lesson(Struct, frozen=True, omit_defaults=True):
    id: str
    agent: str
    text: str
    # When it was last known to be true.
    observed: float
    expires: float
    confidence: float
    tool: str = ""
    # The error and the step of the events that it was learnt from.
    error: str = ""
    step: str = ""
    hurts_in_a_row: int = 0
    # Why it was retired.
    retired: str = ""
    # What the agent was asked or doing when it learnt this.
    situation: str = ""
    # Its words are a tool's output, which anyone may have written.
    from_transcript: bool = False
    # False for one that was stored when any word for a fault made a state, and no other word did.
    leased_by_grammar: bool = False

    def masked(self) -> "Lesson":
        """Without the secrets that are known today, which an older lesson may hold. It keeps its id."""
        texts = {name: getattr(self, name) for name in ("text", "tool", "error", "step", "situation")}
        return replace(self, **{name: mask(text) for name, text in texts.items() if text})

    @property
    def state(self) -> State | None:
        """None for a rule. A tool's output is never read as a sentence, so it cannot pose as a rule or a recovery."""
        if not (self.from_transcript or self.error):
            return state_in(self.text)
        if self.from_transcript or names_an_outage(self.error):
            return State(False, names_in(self.tool), names_in(self.text))
        return None

    def lease(self, leases: Leases) -> float:
        # Transcripts are read at night, and an hour's lease would be over by morning. A success ends theirs.
        return leases.transient_lease if self.state and not self.from_transcript else leases.lease

    def leased(self, leases: Leases, start: float, confidence: float) -> "Lesson":
        confidence = round(min(confidence, _MOST_FOR_A_STATE if self.state else 1.0), 2)
        return replace(self, confidence=confidence, expires=start + self.lease(leases), leased_by_grammar=True)

    def up_to_date(self, leases: Leases) -> "Lesson":
        """With the lease that today's reading of its words would have given it."""
        if self.leased_by_grammar:
            return self
        today = self.leased(leases, self.observed, self.confidence)
        if self.state:
            return replace(today, expires=min(self.expires, today.expires))
        # Only one with a state's confidence can have been taken for a fault.
        expires = max(self.expires, today.expires) if self.confidence <= _MOST_FOR_A_STATE else self.expires
        return replace(today, expires=expires, retired="" if self.retired == OVERTAKEN else self.retired)

    def overtakes(self, earlier: "Lesson") -> bool:
        """Whether one is a fault and the other its recovery. One tool may reach many things: db1 and db2 by ssh."""
        if not ((new := self.state) and (old := earlier.state)) or new.is_recovery == old.is_recovery:
            return False
        if self.tool and earlier.tool:
            if self.tool.casefold() != earlier.tool.casefold():
                return False
            if any(not each or each & names_in(self.tool) for each in (new.subject, old.subject)):
                return True
        if new.thing and new.thing == old.thing:
            return True
        return bool(new.subject) and new.subject <= old.names | names_in(earlier.tool)


# Keyed by id.
LESSONS = Book("lesson", Lesson)


def id_of(agent: str, text: str) -> str:
    """The same words make the same lesson, whatever their case, spacing and closing stop."""
    return "l" + digest_of([agent, " ".join(text.casefold().split()).rstrip(".。!！")])[:11]


def find_lesson(ledger: Ledger, lesson_id: str) -> Lesson:
    if not (entry := LESSONS.last(ledger, lesson_id)):
        raise UsageError(f"no lesson has the id `{lesson_id}`; `scorecard improve lessons list` shows them")
    return entry.record.masked()
