"""The result document itself."""

import re

import msgspec

from scorecard.document import FORMAT, Document
from scorecard.formats import Screen
from scorecard.masking import masked

# JSON allows these raw, but a terminal would obey them.
_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def render(document: Document, screen: Screen) -> str:
    body = msgspec.structs.asdict(document)
    own = body.pop("lists") | body.pop("fields")
    always: dict[str, list[object]] = {"claims": [], "ring": []}
    whole = {"format": FORMAT, "exit_code": document.exit_code, "counts": document.counts} | body | always | own
    # The history is long, and holds only names and numbers that were masked on their way into the ledger.
    safe = {name: part if name == "history" else masked(part) for name, part in whole.items()}
    text = msgspec.json.format(msgspec.json.encode(safe)).decode()
    is_plain = text.isascii() and "\x7f" not in text
    return (text if is_plain else _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)) + "\n"
