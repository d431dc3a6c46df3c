"""The result document itself."""

import re

import msgspec

from scorecard.model.document import FORMAT, Document
from scorecard.model.wording import encodable
from scorecard.text.masking.records import masked
from scorecard.views.formats.choice import Screen

# JSON allows these raw, but a terminal would obey them.
_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def render(document: Document, screen: Screen) -> bytes:
    fields = msgspec.structs.asdict(document)
    del fields["layout"]
    body = {name: value for name, value in fields.items() if value is not None and value is not msgspec.UNSET}
    if document.ledger_head is None:
        body["ledger_head"] = None
    whole = {"format": FORMAT, "exit_code": document.exit_code, "counts": document.counts} | body
    # The history is long, so it is not indented, and holds only names and numbers, so it is not masked.
    shown = {name: part if name == "history" else masked(part) for name, part in whole.items()}
    # It ends with the line break, so a long history is not copied to add one.
    as_a_line = msgspec.json.Encoder().encode_lines
    try:
        content = as_a_line([shown])
    except UnicodeEncodeError:  # masking spares keys and names, and one of them is from a file name that is not UTF-8
        content = as_a_line([_encodable(msgspec.to_builtins(shown))])
    if document.history:
        return content
    return (
        _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", msgspec.json.format(content).decode()).encode() + b"\n"
    )


def _encodable(value: object) -> object:
    if isinstance(value, dict):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_encodable, value))
    return encodable(value) if isinstance(value, str) else value
