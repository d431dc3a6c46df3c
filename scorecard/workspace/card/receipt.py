"""The text of a card's `receipt`: `LEDGER.RUN.SEALS` for each ledger that recorded some of its numbers.

The seals are a set, so criteria may be reordered or removed, and two receipts may be joined with a space.
"""

import base64
import hashlib
from collections.abc import Iterable

from msgspec import Struct

from scorecard.model.patterns import lazy_regex

LEDGER_LENGTH, RUN_LENGTH = 8, 6
# Thirty bits. Even on a card of 1,000 criteria, an edited number meets a seal by chance once in a million times.
_SEAL_LENGTH = 6
_PART = lazy_regex(rf"([0-9a-f]{{{LEDGER_LENGTH}}})\.([0-9a-f]{{{RUN_LENGTH}}})\.([a-z2-7]+)")


class Origin(Struct, frozen=True):
    # The start of the ledger's id.
    ledger: str
    # The start of the hash of its latest run that wrote the card. A copy of a ledger has its id, but not such a run.
    run: str


Receipt = dict[Origin, set[str]]


def seal_of(parts: Iterable[str]) -> str:
    digest = hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).digest()
    return base64.b32encode(digest[:5]).decode()[:_SEAL_LENGTH].lower()


def read_receipt(text: str) -> Receipt:
    """What is garbled vouches for nothing, and is no error: the next write replaces it."""
    receipt: Receipt = {}
    for ledger, run, seals in _PART.findall(text):
        starts = range(0, len(seals) - _SEAL_LENGTH + 1, _SEAL_LENGTH)
        receipt.setdefault(Origin(ledger, run), set()).update(seals[at : at + _SEAL_LENGTH] for at in starts)
    return receipt


def spell_receipt(receipt: Receipt) -> str:
    return " ".join(f"{each.ledger}.{each.run}.{''.join(sorted(seals))}" for each, seals in receipt.items() if seals)
