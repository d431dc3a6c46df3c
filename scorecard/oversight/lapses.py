"""When a card proves nothing: it is out of date, or nothing on it was measured. The morning page asks this too."""

from collections.abc import Iterable

from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.remarks import Remark, remark
from scorecard.model.verdict import MEASURED, Verdict
from scorecard.text.dates import format_duration, format_time
from scorecard.workspace.card.model import Card

# Clocks on different machines are never quite together.
_CLOCK_SKEW = 300


def out_of_date(card: Card, max_age: float, now: float) -> Remark | None:
    dated = card.head.measured_at
    if dated is None:
        kind, why = Kind.NEVER_MEASURED, "it has no `measured_at`"
    elif dated > now + _CLOCK_SKEW:
        kind, why = Kind.STALE_CARD, f"it is dated {format_time(dated)}, in the future"
    elif dated < now - max_age:
        kind = Kind.STALE_CARD
        why = f"it was measured at {format_time(dated)}, and `max_age` is {format_duration(max_age)}"
    else:
        return None
    return remark(kind, card.agent, card.name, f"{why}; run `scorecard verify {card.name} --write`", Place(card.name))


def nothing_measured(agent: str, verdicts: Iterable[Verdict]) -> Remark | None:
    if any(verdict in MEASURED for verdict in verdicts):
        return None
    return remark(Kind.NOTHING_MEASURED, agent, "", "no criterion gave a PASS or a FAIL, so nothing is proved")
