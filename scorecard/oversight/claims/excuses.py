"""Which of many namesakes a wrong size or hash may not count against. It saves asking each one for every claim."""

import heapq
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from scorecard.oversight.claims.commits import Changes
from scorecard.oversight.claims.evidence import Candidate, is_about
from scorecard.oversight.claims.reading.model import Claim, Size
from scorecard.text.globs import matches
from scorecard.workspace.config import Config


class _ByNumber:
    """The ranks of some files, sorted by a number such as their size."""

    def __init__(self, numbered: Iterable[tuple[float, int]]) -> None:
        pairs = sorted(numbered)
        self.numbers = [number for number, _ in pairs]
        self._block = cache(lambda start, length: sorted(rank for _, rank in pairs[start : start + length]))

    def ranks(self, start: int, end: int | None = None) -> Iterator[int]:
        """Those of `numbers[start:end]`, lowest first. Any range is a few blocks, each of which is sorted once."""
        blocks, end = [], len(self.numbers) if end is None else end
        while start < end:
            length = 1 << (end - start).bit_length() - 1
            while start % length:
                length //= 2
            blocks.append(self._block(start, length))
            start += length
        return heapq.merge(*blocks)


class Excuses:
    """It may name too many files, but leaves out none that `Candidate.flaw` would excuse."""

    def __init__(self, files: list[Candidate], config: Config) -> None:
        self._files, self._config = files, config
        self._regular = {rank: file.status for rank, file in enumerate(files) if file.status and file.is_file}
        self._irregular = [rank for rank in range(len(files)) if rank not in self._regular]
        sizes = [(status.st_size, rank) for rank, status in self._regular.items()]
        self._by_size = _ByNumber(sizes)
        self._cumulative = _ByNumber(
            (size, rank) for size, rank in sizes if config.cumulative and matches(files[rank].path, config.cumulative)
        )
        self._by_time = _ByNumber((status.st_mtime, rank) for rank, status in self._regular.items())
        # By commit, how many of the first files are known not to differ from it.
        self._unchanged = Counter[object]()

    def for_claim(self, claim: Claim, changes: Changes) -> Iterator[Candidate]:
        """In their order. One may come twice."""
        size, least = claim.size, min(claim.size.readings) if claim.size else 0
        # A size that fits makes up for no wrong hash, unless the file may have grown.
        by_size = self._cumulative if claim.sha256 else self._by_size
        ranks = heapq.merge(
            self._irregular,
            self._cumulative.ranks(bisect_left(self._cumulative.numbers, least)),
            self._by_time.ranks(bisect_right(self._by_time.numbers, changes.after)),
            self._perhaps_differing(changes),
            *([self._about(size, reading, by_size) for reading in size.readings] if size else ()),
        )
        return (self._files[rank] for rank in ranks)

    def _about(self, size: Size, reading: float, among: _ByNumber) -> Iterator[int]:
        stated, middle = replace(size, readings=(reading,)), bisect_left(among.numbers, reading)

        def fits(actual: float) -> bool:
            return is_about(stated, int(actual), self._config)

        start = bisect_left(among.numbers, True, hi=middle, key=fits)
        return among.ranks(start, bisect_left(among.numbers, True, lo=middle, key=lambda actual: not fits(actual)))

    def _perhaps_differing(self, changes: Changes) -> Iterator[int]:
        """To compare a file is slow, so it is done only as far as a claim gets."""
        key = changes.repository, changes.commit
        for rank in range(self._unchanged[key], len(self._files)) if changes.commit else ():
            yield rank
            status = self._regular.get(rank)
            if rank == self._unchanged[key] and not (
                status and changes.differs(self._files[rank].path, status.st_mtime)
            ):
                self._unchanged[key] += 1
