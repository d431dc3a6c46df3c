"""The one record of a person's decision, bound to what was decided, and whether it counts."""

import os
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine import signatures
from scorecard.ledger.append import append, who
from scorecard.ledger.check import ledger_id
from scorecard.ledger.entries import Book
from scorecard.ledger.records import Draft, to_json
from scorecard.ledger.store import Ledger
from scorecard.model.errors import UsageError
from scorecard.text.masking.texts import mask

OWNERS = "SCORECARD_OWNERS"

Action = Literal["approve", "resolve", "change"]


class Approval(Struct, frozen=True, omit_defaults=True):
    action: Action
    subject: str
    why: str
    # What exactly was approved: pins as JSON, a finding's kind and subject, or the digest of a trial.
    bound_to: str
    right: str = ""
    until: float | None = None
    by: str = ""
    time: float = 0.0
    ledger: str = ""
    signature: str = ""

    @property
    def signed_bytes(self) -> bytes:
        return to_json(replace(self, signature="")).encode()


APPROVALS = Book("approval", Approval)


def check_owners_file(path: str | None) -> None:
    if path and not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise UsageError(f"the owners file {path} cannot be read; correct --owners or {OWNERS}")


def identity(ledger: Ledger, command: str) -> str:
    """The ledger's id. An empty ledger has none, so it gets a first run."""
    with ledger.transaction():
        if not ledger_id(ledger):
            append(ledger, command, Draft())
        return ledger_id(ledger)


class Approvals:
    """Those of one ledger. With an `owners` file, only the ones that a key in it has signed count."""

    def __init__(self, ledger: Ledger, owners: str | None) -> None:
        check_owners_file(owners)
        self.ledger, self._owners = ledger, owners
        self._is_signed = cache(signatures.is_signed)

    def record(self, draft: Draft, approval: Approval, key: Path | None) -> list[str]:
        """Sign and add an approval. Returns a warning if it will not count."""
        return self.record_all(draft, [approval], key)

    def record_all(self, draft: Draft, approvals: Sequence[Approval], key: Path | None) -> list[str]:
        """As `record`, for several that one person gives at once."""
        if not all(each.why.strip() for each in approvals):
            raise UsageError("--why is empty; say in a few words why this is right")
        by, now, ledger = who(), time.time(), identity(self.ledger, approvals[0].action)
        stamped = [replace(each, why=mask(each.why), by=by, time=now, ledger=ledger) for each in approvals]
        if key:
            signed = signatures.sign([each.signed_bytes for each in stamped], key)
            stamped = [replace(each, signature=signature) for each, signature in zip(stamped, signed, strict=True)]
        for each in stamped:
            APPROVALS.add(draft, each.action, each)
        if self.counts(stamped[0]):
            return []
        if not key:
            return ["It does not count: no owner signed it. Repeat it with --sign-with KEY."]
        return [
            f"It does not count: {self._owners} does not allow this key. Sign with an owner's key, or give this one a "
            f"line there, as `NAME ssh-ed25519 AAAA…`, that holds today and for the namespace `{signatures.NAMESPACE}`."
        ]

    def recorded(self, action: Action | None = None) -> list[Approval]:
        """Newest first, by the time that was signed, so that an old record gains nothing from being added again."""
        records = dict.fromkeys(entry.record for entry in APPROVALS.all(self.ledger, action))
        return sorted(records, key=lambda each: -each.time)

    def counts(self, approval: Approval) -> bool:
        if not self._owners:
            return True
        is_for_this_ledger = bool(approval.signature) and approval.ledger == ledger_id(self.ledger)
        return is_for_this_ledger and self._is_signed(approval.signed_bytes, approval.signature, self._owners)

    def rulings(self, keys: set[str]) -> dict[str, Approval]:
        """The `resolve` that is in force for each of these findings."""
        latest: dict[str, Approval] = {}
        for approval in self.recorded("resolve") if keys else ():
            if approval.subject in keys and approval.subject not in latest and self.counts(approval):
                latest[approval.subject] = approval
        return {key: each for key, each in latest.items() if each.until is None or time.time() < each.until}

    def resolved_for_good(self, keys: set[str]) -> set[str]:
        """Those of these findings whose ruling never ends."""
        return {key for key, ruling in self.rulings(keys).items() if ruling.until is None}
