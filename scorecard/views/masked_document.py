"""The result document with every text masked, for a caller who prints it."""

from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from scorecard.model.document import Document
from scorecard.text.masking.records import masked


def masked_document(document: Document) -> Document:
    lists = {name: rows for name, rows in asdict(document).items() if isinstance(rows, list)}
    return replace(document, **{name: list(map(_masked_row, rows)) for name, rows in lists.items()})


def _masked_row(row: Any) -> Any:
    return msgspec.convert(masked(row), type(row))
