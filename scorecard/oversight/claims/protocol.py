"""What a kind of claim has to provide, and what it is given."""

from collections.abc import Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from msgspec import Struct, field

from scorecard.engine.run import Run
from scorecard.ledger.entries import Book
from scorecard.oversight.claims.commits import Commits
from scorecard.oversight.claims.judging import Case
from scorecard.oversight.claims.listing import Listings, real
from scorecard.oversight.claims.reports import Report
from scorecard.oversight.claims.roots import roots_for
from scorecard.oversight.claims.versions import Origin


class Said(Protocol):
    """One place where a report says something that can be checked."""

    @property
    def line(self) -> int: ...

    @property
    def subject(self) -> str:
        """What it is about, such as a path. It tells this claim from the others of its kind on that line."""


S = TypeVar("S", bound=Said)


class Source(Struct, frozen=True):
    """A report that is to be checked."""

    report: Report
    # One for each of its lines.
    origins: list[Origin]
    # Work that it calls new is no older than this.
    since: float | None = None
    # This many of its versions were old when an audit first saw it, so what their lines tell of may well be as old.
    old_versions: int = 0

    def written(self, line: int) -> float:
        """The report's own time, unless the ledger shows that the line is older."""
        return min(self.report.written, self.origins[line - 1].written)


class Excerpt(Struct, Generic[S], frozen=True):
    """A report, with those of its claims of one kind that are to be judged."""

    source: Source
    said: list[S]


class OpenClaim(Struct, frozen=True):
    case: Case
    # The key of its finding.
    key: str
    shown_as_resolved: bool


class Memory(Struct):
    """What one audit hands on to the next. The other commands have none."""

    # Rechecked until they are delivered or resolved, whatever becomes of their reports.
    open_claims: list[OpenClaim]


class Occasion(Struct, frozen=True):
    """The run in which claims are judged, and what its command adds."""

    run: Run
    # Where to look for files, instead of the agents' own roots.
    roots: Sequence[str] = ()
    memory: Memory | None = None
    commits: Commits = field(default_factory=Commits)
    listings: Listings = field(default_factory=Listings)

    def folders_of(self, agent: str) -> list[str]:
        """Where this agent may have worked: its roots, and the workspace."""
        roots = roots_for(self.run.workspace, self.roots, {agent})
        return [*(roots.every if self.roots else roots.by_agent[agent]), real(self.run.workspace.root)]


class ClaimKind(Protocol[S]):
    # Where audits note its claims that were borne out. Each new kind has a book of its own.
    confirmed: Book[bool]

    def read(self, report: Report) -> Iterable[S]:
        """All that the report says of this kind. It looks at nothing else."""

    def judge(self, occasion: Occasion, excerpts: list[Excerpt[S]]) -> list[tuple[Report, S]]:
        """Hold it against the evidence, and add the remarks and the scopes to the run.

        Returns what is borne out, which no later audit judges again. In an audit, add what no later one could tell.
        """
