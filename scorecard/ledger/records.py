"""What a run hands to the ledger."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from scorecard.model.names import CriterionName, Place
from scorecard.model.number import Number, agrees, comparable, within
from scorecard.model.rows import CriterionKind
from scorecard.model.verdict import Decision, Outcome
from scorecard.model.wording import encodable
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.rulers import Ruler

Purpose = Literal["own", "ring", "probe", "trial"]
Record = TypeVar("Record")


class Definition(Struct, frozen=True, omit_defaults=True):
    """What a criterion asks, apart from how it is measured and what the card states."""

    criterion: str
    target: str
    kind: CriterionKind = "metric"
    skip_when: str = ""
    tolerance: str = ""
    ok_exit: tuple[int, ...] = ()
    manual: bool = False
    tests: tuple[str, ...] = ()
    ratchet: bool = False
    # Whether `probe: false` keeps its pinned tests from being rerun.
    forbids_reruns: bool = False


def definition_of(criterion: Criterion) -> Definition:
    return Definition(
        criterion.criterion.strip(),
        criterion.target.text,
        criterion.kind,
        criterion.skip_when.strip(),
        str(criterion.tolerance or ""),
        criterion.ok_exit,
        criterion.manual,
        criterion.tests,
        criterion.ratchet,
        bool(criterion.tests) and not criterion.probe,
    )


class Measurement(Struct, frozen=True):
    """One criterion's part in a run."""

    agent: str
    criterion: Criterion
    ruler: Ruler
    decision: Decision
    outcome: Outcome | None
    purpose: Purpose = "own"
    # The agent whose settings it ran with, where that is not its own.
    checker: str = ""
    # Where its card has it.
    place: Place | None = None
    # What `scorecard measure` printed, where that was then put into the target's unit.
    unconverted: Number | None = None
    request_digest: str = ""

    @property
    def name(self) -> CriterionName:
        return CriterionName(self.agent, self.criterion.id)

    @property
    def number(self) -> Number | None:
        """A bare result is in the target's unit."""
        printed = self.decision.number
        return Number(printed.digits, printed.unit or self.criterion.target.unit) if printed else None

    def agrees_with(self, stated: Number) -> bool:
        printed, number = self.decision.number, self.number
        return bool(
            printed and number and comparable(stated, number) and agrees(stated, printed, self.criterion.tolerance)
        )

    def was_stated_unconverted(self, margin: Number) -> bool:
        """Whether the card has today's number as version 0.1.0 recorded it: 19903 bytes as `19903 KB`."""
        stated, bare = self.criterion.stated, self.unconverted
        return bool(
            stated and bare and (agrees(stated, bare, self.criterion.tolerance) or within(stated, bare, margin))
        )


class Event(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One step that an agent took, as a line of `improve events add` or a call in a transcript gives it."""

    agent: Annotated[str, Meta(min_length=1)]
    step: Annotated[str, Meta(min_length=1)]
    ok: bool
    time: float | str | None = None
    id: str | int | None = None
    expected: float | None = None
    actual: float | None = None
    confidence: float | None = None
    needs: tuple[str, ...] | None = None
    tools: tuple[str, ...] | None = None
    error: str | None = None
    seconds: float | None = None
    cost: float | None = None
    intervened: bool | None = None
    # An audit made it from a call, so its error is a tool's output. `events add` never sets this.
    from_transcript: bool = False
    # With that, a short digest of the command's verbs and options, so that only like calls are compared in time.
    form: str = ""

    @property
    def moment(self) -> float:
        """Once it is read, its time is in seconds."""
        assert isinstance(self.time, float)
        return self.time


class Draft(Struct):
    """All that one run will append, in one transaction."""

    measurements: list[Measurement] = []
    events: list[Event] = []
    # The kind, the key and the JSON of each entry.
    entries: list[tuple[str, str, str]] = []
    # The kind, the key and the record of the last entries. They may be very many, so each is made as it is appended.
    last_entries: Iterable[tuple[str, str, object]] = ()

    def log(self, kind: str, key: str, record: object) -> None:
        """The caller has masked whatever text in `record` came from outside."""
        self.entries.append((kind, encodable(key), to_json(record)))

    def all_entries(self) -> Iterator[tuple[str, str, str]]:
        yield from self.entries
        yield from ((kind, encodable(key), to_json(record)) for kind, key, record in self.last_entries)


_DIGEST_LENGTH = 32
_encoder = msgspec.json.Encoder(order="deterministic")


def _encode(record: object) -> bytes:
    try:
        return _encoder.encode(record)
    except UnicodeEncodeError:
        # A file name that is not UTF-8. The standard library writes its odd byte as `\udce9`, and reads that back.
        return json.dumps(msgspec.to_builtins(record, order="deterministic"), separators=(",", ":")).encode()


def json_reader(shape: type[Record]) -> Callable[[str], Record]:
    """Reads what `to_json` wrote. It raises ValueError for anything else."""
    decoder = msgspec.json.Decoder(shape)

    def read(text: str) -> Record:
        try:
            return decoder.decode(text)
        except msgspec.DecodeError:
            return msgspec.convert(json.loads(text), shape)

    return read


def to_json(record: object) -> str:
    return _encode(record).decode()


def digest_of(record: object) -> str:
    return hashlib.sha256(_encode(record)).hexdigest()[:_DIGEST_LENGTH]


class ListDigest:
    """`digest_of` a list that comes in parts. Its texts are valid Unicode, as all are that SQLite takes."""

    def __init__(self) -> None:
        self._hash, self._is_empty = hashlib.sha256(), True

    def extend(self, items: Sequence[object]) -> None:
        self._hash.update((b"[" if self._is_empty else b",") + _encoder.encode(items)[1:-1])
        self._is_empty = False

    def text(self) -> str:
        """Empty for an empty list."""
        whole = self._hash.copy()
        whole.update(b"]")
        return "" if self._is_empty else whole.hexdigest()[:_DIGEST_LENGTH]
