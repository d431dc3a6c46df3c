"""Follows the cue words through a sentence, to tell which verb governs the path that comes next."""

import re
from functools import cache

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.vocabulary import pattern, words

DONE = ("created", "changed")
TRANSFERS = ("moved", "copied")
SENTENCE_END = lazy_regex(r"[.!?](?:\s|$)|[。！？]")
# Where two lists hold the same word, the earlier wins.
_KINDS = ("idioms", "aside", "unreal", *DONE, *TRANSFERS, "removed", "consulted", "perfect", "bare", "breaks", "into")
_NEW_CLAUSE = lazy_regex(r"[;；]\s*\w")
_LONGEST_CUE = 40


@cache
def _cues() -> re.Pattern[str]:
    kinds = "|".join(f"(?P<{kind}>{words(kind)})" for kind in _KINDS)
    return re.compile(
        rf"(?<![a-z])(?=[^\W\d]|[-=→])(?:{kinds})|(?P<comma>[,，;；)）]|\s[-–—]\s)|(?P<stop>{SENTENCE_END.pattern})"
    )


@cache
def _ending(*lists: str) -> re.Pattern[str]:
    return re.compile(rf"{words(*lists)}[\s*(（]*$")


def ends_with(text: str, *lists: str) -> bool:
    return bool(text and _ending(*lists).search(text, max(0, len(text) - _LONGEST_CUE)))


def _has_moved_on(words_since_verb: str) -> bool:
    """Whether a path is no longer the verb's object, as in "updated the message to mention a.md"."""
    if ends_with(words_since_verb, "places", "file_headings") or words_since_verb.rstrip("* ").endswith(("(", "（")):
        return False
    purpose = pattern("purposes").search(words_since_verb)
    has_purpose = bool(purpose and words_since_verb[: purpose.start()].strip())
    return has_purpose or ends_with(words_since_verb, "pointers") or bool(_NEW_CLAUSE.search(words_since_verb))


class Clause(Struct):
    """The state of a sentence so far. It carries over to the next line of a wrapped one."""

    # The list that the governing cue is from, and where in the line it ended.
    verb: str = ""
    at: int = 0
    cancelled: bool = False
    # A marker such as 已 has put the next verb into the past, however far off it is.
    perfect: bool = False
    # Within a transfer: whether `to` has come yet.
    at_destination: bool = False
    # An aside, such as "for the API", gives way again to the verb at "in" or "to".
    suspended: str = ""
    # The verb of finished work that has had a file as its object, and may list more.
    listing_verb: str = ""
    # The verb reads the same in a plan or an instruction.
    is_tenseless: bool = False

    def advance(self, text: str, offset: int = 0) -> None:
        """Take in the words up to the next path, or up to the end of the line."""
        for cue in _cues().finditer(text) if text else ():
            kind = cue.lastgroup or ""
            if kind in ("stop", "comma", "breaks"):
                self._pause(ends_sentence=kind == "stop")
            elif kind == "into":
                self.at_destination = True
            elif kind != "idioms" and not self._is_no_verb(kind, cue):
                self._take(kind, cue[0])
                self.at = offset + cue.end()

    def reach_path(self, gap: str, gap_start: int, opens_clause: bool) -> None:
        """Settle the verb of the path that follows `gap`, the words since the last one."""
        if opens_clause:
            self._pause(ends_sentence=True)
        elif self.listing_verb:
            self._continue_list(gap)
        elif self._reaches_inside_a_file(gap):
            self.verb = "edited"
        elif self.suspended and ends_with(gap, "into", "places") and not ends_with(gap, "detours", "pointers"):
            self.verb, self.suspended = self.suspended, ""
        elif self.verb in DONE and _has_moved_on(gap[max(0, self.at - gap_start) :]):
            self.verb, self.suspended = "aside", self.verb

    def take_object(self) -> None:
        if self.verb in DONE:
            self.listing_verb = self.verb

    def _pause(self, ends_sentence: bool) -> None:
        self.cancelled = self.perfect = False
        if ends_sentence:
            self.verb = self.suspended = self.listing_verb = ""

    def _take(self, kind: str, word: str) -> None:
        self.is_tenseless = bool(pattern("tenseless").fullmatch(word)) and not self.perfect
        still_unreal = self.verb == "unreal" and self.is_tenseless
        if self.cancelled or kind == "unreal" or still_unreal:
            self.verb, self.cancelled, self.suspended, self.listing_verb = "unreal", True, "", ""
        elif kind == "aside":
            self.suspended = (self.suspended or self.verb) if pattern("detours").fullmatch(word) else ""
            self.verb = kind
        else:
            self.perfect |= kind == "perfect" or bool(pattern("perfect").match(word))
            self.verb = "changed" if kind == "bare" and self.perfect else kind
            self.at_destination, self.suspended, self.listing_verb = False, "", ""

    def _is_no_verb(self, kind: str, cue: re.Match[str]) -> bool:
        """Whether a cue is a noun or an adjective here: "check" in "added a check", "updated" in "read the updated"."""
        if kind in DONE:
            return self.verb in ("consulted", "removed") and ends_with(cue.string[: cue.start()], "articles")
        if self.verb not in DONE or not (kind == "bare" or pattern("also_nouns").fullmatch(cue[0])):
            return False
        before, after = cue.string[: cue.start()], cue.string[cue.end() :]
        if kind == "bare":
            return not ends_with(before, "infinitive")
        return bool(after.strip()) and not self.listing_verb and not ends_with(before, "infinitive", "joiners")

    def _continue_list(self, gap: str) -> None:
        """Settle the verb of a path after "created a.py": it shares that one only if listed, or as a destination."""
        uninterrupted = self.listing_verb in (self.verb, self.suspended)
        is_destination = ends_with(gap, "toward", "places") and not pattern("purposes").search(gap)
        is_next = is_destination or ends_with(gap, "joiners", "next_objects")
        if ends_with(gap, "last_joiners") or (uninterrupted and is_next):
            self.verb = self.listing_verb
        else:
            self.verb, self.suspended = "aside", self.listing_verb if uninterrupted else ""

    def _reaches_inside_a_file(self, gap: str) -> bool:
        """Whether something is removed from the file or replaced in it, which only changes the file."""
        if "removed" in (self.verb, self.suspended):
            return ends_with(gap, "inside", "out_of")
        return self.verb == "moved" and not self.at_destination and ends_with(gap, "inside")
