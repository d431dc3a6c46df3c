"""What a transcript adds to the claim of a file: where it was written, or that nothing touched it."""

import os
import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.ends import ByName
from scorecard.oversight.claims.footprint import Footprint, placed
from scorecard.oversight.claims.judging import Case
from scorecard.oversight.claims.listing import real
from scorecard.oversight.claims.protocol import Source
from scorecard.oversight.claims.reading.model import Certainty
from scorecard.oversight.claims.reading.outline import outline

_RECALLS = lazy_regex(
    r"\b(?:earlier|previous(?:ly)?|already|yesterday|ago|so far|to date|recap|originally|before this"
    r"|discarded|reverted"
    r"|in (?:19|20)[0-9]{2}|(?:last|prior|past) (?:time|session|conversation|week|night|month|run|commit|pr)s?"
    r"|(?:this|the) (?:branch|pr|pull request|commit)|commit `?[0-9a-f]{7,40})\b"
    r"|之前|此前|先前|以前|早先|上次|上一[次轮个]|上[轮周]|昨[天日晚]|前天|回顾|迄今|该分支|本分支",
    re.IGNORECASE,
)
_LEAD_IN = lazy_regex(r".*[:：][\s*]*$")
_LIST_OR_TABLE = lazy_regex(r"\s*(?:[-*+•|]|[0-9]+[.)]|$)")


class Touched:
    def __init__(self, footprint: Footprint, source: Source, roots: list[str]) -> None:
        self._footprint, self._source = footprint, source
        self._is_here = footprint.took_place_in(roots)
        self._written = footprint.paths_written
        self._by_name = ByName(self._written)
        self._globs = [each for each in self._written if "*" in each]
        self._recalling = _recalling_lines(source.report.lines)

    def added_to(self, case: Case) -> Case:
        claim, footprint, folder = case.claim, self._footprint, self._footprint.folder
        if not footprint.tells_of(self._source.written(claim.line)):
            return case
        spellings = [placed(each, "") for each in (*claim.spellings, claim.path)]
        if written := next(filter(None, map(self._written_as, spellings)), ()):
            return replace(case, written_to=written)
        if not self._is_here:
            return replace(case, worked_in=folder)
        # A folder keeps its date when a file in it is edited.
        if claim.path.endswith("/") or posixpath.basename(claim.path) in footprint.named_otherwise:
            return case
        # A file that was unpacked or copied by a script may keep an old date.
        may_be_copied = claim.act != "changed" and footprint.may_have_written_unseen
        is_firm = claim.certainty == Certainty.SURE and not may_be_copied
        if not (is_firm and footprint.is_whole and footprint.began) or claim.line in self._recalling:
            return case
        if any(fnmatchcase(f"/{claim.path}", f"*/{posixpath.basename(each)}") for each in self._globs):
            return case
        return replace(case, since=max(case.since or 0, footprint.began), touched_folders=self._folders)

    def _written_as(self, path: str) -> tuple[str, ...]:
        tail = "/" + path.replace("../", "").lstrip("/")
        named = self._by_name[posixpath.basename(path)].may_end_in([tail])
        return tuple(each for each in named if f"/{each}".endswith(tail))

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        """A folder that was moved or copied whole brings its files with their old dates."""
        return tuple(real(each) for each in self._written if os.path.isdir(each))


def _recalling_lines(lines: list[str]) -> set[int]:
    """The numbers of those that tell of earlier work, in their own words or by what they stand under."""
    says_so = [bool(_RECALLS.search(line)) for line in lines]
    recalling, is_led_in = set(), False
    for index, headings in enumerate(outline(lines)):
        if not _LIST_OR_TABLE.match(lines[index]):
            is_led_in = says_so[index] and bool(_LEAD_IN.match(lines[index]) or lines[index].startswith("**"))
        if says_so[index] or is_led_in or any(says_so[each] for each in headings):
            recalling.add(index + 1)
    return recalling
