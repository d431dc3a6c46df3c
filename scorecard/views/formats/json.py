"""The result document itself."""

import re
from collections.abc import Iterator

import msgspec

from scorecard.model.document import FORMAT, Document
from scorecard.model.wording import encodable
from scorecard.text.masking.records import masked
from scorecard.views.formats.choice import Screen

# JSON allows these raw, but a terminal would obey them.
_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ROWS_AT_ONCE = 1000


def render(document: Document, screen: Screen) -> bytes:
    return b"".join(render_in_pieces(document, screen))


def render_in_pieces(document: Document, screen: Screen) -> Iterator[bytes]:
    fields = msgspec.structs.asdict(document)
    del fields["layout"]
    body = {name: value for name, value in fields.items() if value is not None and value is not msgspec.UNSET}
    if document.ledger_head is None:
        body["ledger_head"] = None
    whole = {"format": FORMAT, "exit_code": document.exit_code, "counts": document.counts} | body
    if document.history:
        # The history is long, so it is not indented, and holds only names and numbers, so it is not masked.
        yield _as_a_line({name: part if name == "history" else masked(part) for name, part in whole.items()})
        return
    for number, (name, part) in enumerate(whole.items()):
        yield b",\n" if number else b"{\n"
        yield from _long_list(name, part) if isinstance(part, list) and part else [_member(name, part)]
    yield b"\n}\n"


def _long_list(name: str, rows: list[object]) -> Iterator[bytes]:
    """A member of the document, some rows at a time. All at once take many times the memory of their text."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        opening, _, rest = _member(name, rows[start : start + _ROWS_AT_ONCE]).partition(b"\n")
        yield (b"," if start else opening) + b"\n" + rest.rpartition(b"\n")[0]
    yield b"\n  ]"


def _member(name: str, part: object) -> bytes:
    """Its lines, as they stand between the document's braces."""
    text = msgspec.json.format(_as_a_line({name: masked(part)})).decode().removeprefix("{\n").removesuffix("\n}")
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


def _as_a_line(shown: dict[str, object]) -> bytes:
    # It ends with the line break, so a long history is not copied to add one.
    encode_lines = msgspec.json.Encoder().encode_lines
    try:
        return encode_lines([shown])
    except UnicodeEncodeError:  # masking spares keys and names, and one of them is from a file name that is not UTF-8
        return encode_lines([_encodable(msgspec.to_builtins(shown))])


def _encodable(value: object) -> object:
    if isinstance(value, dict):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_encodable, value))
    return encodable(value) if isinstance(value, str) else value
