"""The subtraction gate by night: what `prune` would remove or fix, and each new metric with no `gain`."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.jobs.audit.prunable import prunable_rows
from scorecard.ledger.entries import Book
from scorecard.ledger.records import Measurement
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName, Place
from scorecard.model.rows import PruneRow
from scorecard.model.wording import first_few
from scorecard.oversight.prune.newcomers import Outline, note_ungated, outlines_of, renames
from scorecard.workspace.card.model import Card

# A card with more to prune than this gets one note for all of it.
_MOST_NOTES = 3
_MOST_NAMED = 8


class _Known(Struct, frozen=True, omit_defaults=True):
    words: str
    # It came after the first audit. That stays so, and its note returns each night until it has a `gain`.
    is_new: bool = False
    is_gone: bool = False
    # What it was when it last owed no `gain`. To put that back makes it old again.
    accepted: Outline | None = None


# Keyed by AGENT/ID.
_KNOWN = Book("known-criterion", _Known)
# Its first entry marks the first audit. The latest has the agents whose cards no audit has yet been able to read.
_NEVER_READ = Book("never-read", list[str])


def check_subtraction(run: Run, cards: list[Card], own: list[Measurement], unreadable: Collection[str]) -> set[str]:
    """Note what is ungated or prunable. Returns that in words which stay the same each night, for `--quiet`."""
    ungated = note_ungated(run, cards, _new_criteria(run, cards, unreadable))
    prunable = prunable_rows(run, cards, own)
    to_remove = frozenset(str(row.name) for row in prunable if row.decision == "remove")
    run.document.layout = replace(run.document.layout, to_remove=to_remove)
    for card in cards:
        _note_prunable(run, card, [row for row in prunable if row.agent == card.agent])
    return {f"ungated {name}" for name in ungated} | {f"{row.rule} {row.name}" for row in prunable}


def _new_criteria(run: Run, cards: list[Card], unreadable: Collection[str]) -> set[CriterionName]:
    """Those that came after the first audit. It also records today's criteria for the next one."""
    settled = _agents_taken_as_they_are(run, cards, unreadable)
    known = {CriterionName.parse(key): entry.record for key, entry in _KNOWN.latest(run.ledger).items()}
    today = outlines_of(cards)
    arrived = {name: each.words for name, each in today.items() if name not in known or known[name].is_gone}
    gone = {name: each.words for name, each in known.items() if each.words and (each.is_gone or name not in today)}
    gone = {name: words for name, words in gone.items() if name.agent not in unreadable}
    former = renames(gone, arrived)
    now = {name: replace(known[name], is_gone=True) for name in gone}
    # Without its words, one that has a successor cannot have a second.
    now |= dict.fromkeys(former.values(), _Known("", is_gone=True))
    for name, outline in today.items():
        earlier = known[former.get(name, name)] if name in former or name not in arrived else None
        if earlier and earlier.accepted:
            is_new = not earlier.accepted.is_continued_by(outline)
        else:
            is_new = earlier.is_new if earlier else name.agent not in settled
        accepted = (earlier.accepted if earlier else None) if is_new else outline
        now[name] = _Known(outline.words, is_new, accepted=accepted)
    for name, each in now.items():
        if known.get(name) != each:
            _KNOWN.add(run.draft, name, each)
    return {name for name in today if now[name].is_new}


def _agents_taken_as_they_are(run: Run, cards: list[Card], unreadable: Collection[str]) -> set[str]:
    """Nothing is new to the first audit, which may follow an upgrade, nor on a card that was invalid from then on."""
    last, read = _NEVER_READ.last(run.ledger, ""), {card.agent for card in cards}
    never_read = set(last.record) if last else read.union(unreadable)
    if not last or never_read & read:
        _NEVER_READ.add(run.draft, "", sorted(never_read - read))
    return never_read


def _note_prunable(run: Run, card: Card, rows: list[PruneRow]) -> None:
    if len(rows) > _MOST_NOTES:
        named = first_few([f"{row.id} ({row.rule})" for row in rows], _MOST_NAMED)
        message = f"`prune` would remove or fix {named}. `scorecard prune` gives the evidence"
        run.remark(Kind.PRUNABLE, card.agent, "", message, Place(card.name))
        return
    for row in rows:
        message = f"`prune` would {row.decision} it as {row.rule}: {row.evidence}"
        run.remark(Kind.PRUNABLE, card.agent, row.id, message, card.place(row.id))
