"""`round list`: the rounds, a sample of skips to recheck, and agents whose rounds lead to nothing."""

import random
import time

from scorecard.improve.rounds.model import RECENT_ROUNDS, ROUNDS
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.improve_rows import RoundRow
from scorecard.model.kinds import Kind
from scorecard.model.remarks import remark
from scorecard.text.dates import DAY, format_time

_SAMPLE = 3


def list_rounds(ledger: Ledger, agent: str | None) -> Document:
    rows = []
    for entry in ROUNDS.all(ledger, agent):
        round, refused = entry.record.round, not entry.record.accepted
        rows.append(
            RoundRow(
                format_time(entry.time),
                round.agent,
                round.goal,
                round.tier,
                round.status,
                round.action,
                round.problem,
                refused,
                round.why,
            )
        )
    document = Document(
        command="improve round list", shows_only=True, rounds=rows, summary=[] if rows else ["No round is recorded."]
    )
    counted = [row for row in rows if row.action and not row.refused]
    skips = [row for row in counted if row.action == "skip"]
    # The same sample all day, and another tomorrow.
    document.recheck = random.Random(time.time() // DAY).sample(skips, min(_SAMPLE, len(skips)))
    actions: dict[str, list[str | None]] = {}
    for row in counted:
        actions.setdefault(row.agent, []).append(row.action)
    for name, taken in actions.items():
        if taken[-RECENT_ROUNDS:] == ["skip"] * RECENT_ROUNDS:
            message = f"its last {RECENT_ROUNDS} rounds led to nothing: no change and no queue item"
            document.add(remark(Kind.LED_TO_NOTHING, name, "", message))
    return document
