"""A change as the ledger keeps it. Rounds, lessons and signals read this, and `changes/` builds on them."""

from typing import Annotated, Literal

from msgspec import Struct

from scorecard.ledger.entries import Book
from scorecard.ledger.store import Ledger
from scorecard.model.errors import UsageError
from scorecard.model.improve_rows import ChangeState, Comparison
from scorecard.text.yaml.shapes import if_left_out

IN_FORCE = ("applied", "proven", "settled")


class Proposal(Struct, frozen=True, kw_only=True):
    agent: str
    component: str
    prompted_by: str
    hypothesis: str
    risks: str
    run: str
    # Empty for a change that claims no gain, such as a new rule in a procedure.
    improves: Annotated[tuple[str, ...], if_left_out("or write `improves: []` for a change that claims no gain")]
    # The criteria that it may make worse.
    costs: tuple[str, ...] = ()
    # The lessons that it makes needless.
    absorbs: tuple[str, ...] = ()


class Version(Struct, frozen=True):
    """What stands at a path. `content` is a file's SHA-256, or a link's target."""

    kind: Literal["file", "link", "folder"]
    content: str = ""
    mode: int = 0


class FileChange(Struct, frozen=True):
    path: str
    before: Version | None
    after: Version | None


class Trial(Struct, frozen=True):
    """What a trial made and measured. An approval is bound to its digest, so a new field would void old ones."""

    time: float
    patch: list[FileChange] = []
    comparisons: list[Comparison] = []
    # Why it was discarded.
    objections: list[str] = []


class Change(Struct, frozen=True, kw_only=True):
    id: str
    # Masked. The command to run is kept whole, under its digest, beside the patch's files.
    proposal: Proposal
    run_digest: str = ""
    knob: str = ""
    state: ChangeState = "proposed"
    trial: Trial | None = None
    # Each time that it was applied, which counts against the limits even after a rollback.
    applications: tuple[float, ...] = ()
    reviewed: bool = False
    # False for a trial by an earlier version, which let a failing criterion get worse and measured only one card.
    two_sided: bool = False

    @property
    def applied_at(self) -> float | None:
        return self.applications[-1] if self.applications else None

    @property
    def patch(self) -> list[FileChange]:
        return self.trial.patch if self.trial else []

    @property
    def comparisons(self) -> list[Comparison]:
        return self.trial.comparisons if self.trial else []


# Keyed by id.
CHANGES = Book("change", Change)


def all_changes(ledger: Ledger) -> list[Change]:
    return [entry.record for entry in CHANGES.latest(ledger).values()]


def find_change(ledger: Ledger, change_id: str) -> Change:
    if not (entry := CHANGES.last(ledger, change_id)):
        raise UsageError(f"no change has the id `{change_id}`; `scorecard improve change list` shows them")
    return entry.record
