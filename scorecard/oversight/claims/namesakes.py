"""The files that a claim may mean. Many claims may share them, so they are sorted once for all of those."""

from collections.abc import Callable, Iterator
from functools import cached_property

from scorecard.oversight.claims.evidence import Candidate, exact_size
from scorecard.oversight.claims.excuses import Excuses
from scorecard.oversight.claims.near import is_sibling, is_telling
from scorecard.oversight.claims.reading.model import Claim
from scorecard.workspace.config import Config

# A report states at least so many digits of a SHA-256.
_SHORTEST_HASH = 8


class Namesakes:
    def __init__(self, files: list[Candidate]) -> None:
        self.files = files
        self._excuses: Excuses | None = None

    def excuses(self, config: Config) -> Excuses:
        self._excuses = self._excuses or Excuses(self.files, config)
        return self._excuses

    def having_exactly(self, claim: Claim) -> Iterator[Candidate]:
        """In their order, those with the hash or the exact size that the claim states."""
        if claim.sha256:
            likely = self._by_hash.get(claim.sha256[:_SHORTEST_HASH], [])
        else:
            likely = self._by_size.get(size, []) if (size := exact_size(claim)) else []
        return (each for each in likely if each.has_exactly(claim))

    def meant_by(self, claimed: str, report: str) -> Candidate | None:
        """Of the files with the same or a near name, the first that a slip in the claim would explain."""
        *folders, name = claimed.rstrip("/").split("/")
        same_name = [each for each in self._by_name.get(name, [])[:3] if each.path != report]
        if len(same_name) == 1 and is_telling(name):
            return same_name[0]
        in_place = self._by_folder.get(folders[-1], []) if folders else self.files
        others = (each for each in in_place if each.path != report)
        return next((each for each in others if each.name == name or not is_sibling(name, each.name)), None)

    @cached_property
    def _by_hash(self) -> dict[object, list[Candidate]]:
        return self._grouped(lambda file: [file.sha256[:_SHORTEST_HASH]])

    @cached_property
    def _by_size(self) -> dict[object, list[Candidate]]:
        return self._grouped(lambda file: [file.status.st_size] if file.status else [])

    @cached_property
    def _by_name(self) -> dict[object, list[Candidate]]:
        return self._grouped(lambda file: [file.name])

    @cached_property
    def _by_folder(self) -> dict[object, list[Candidate]]:
        """A file is in place in the claimed folder, and also one folder further down."""
        return self._grouped(lambda file: [*file.path.split("/")[-3:-1]])

    def _grouped(self, keys_of: Callable[[Candidate], list[object]]) -> dict[object, list[Candidate]]:
        groups: dict[object, list[Candidate]] = {}
        for file in self.files:
            for key in keys_of(file):
                groups.setdefault(key, []).append(file)
        return groups
