"""Events without secrets. Stored ones are masked again, so that they match those added since a secret is known."""

from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from scorecard.ledger.records import Event
from scorecard.text.masking.texts import mask


def masked_events(events: Iterable[Event]) -> Iterator[Event]:
    # The same few steps, tools and errors come over and over.
    text = cache(mask)
    names = cache(lambda names: names and tuple(map(text, names)))
    for event in events:
        error = event.error and text(event.error)
        yield replace(event, step=text(event.step), error=error, tools=names(event.tools), needs=names(event.needs))
