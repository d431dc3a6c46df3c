"""Reads one line of prose: which of its paths does it claim?"""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from scorecard.claims.reading.beside import CROSSES, TICKS, parts_of, sha256_in, size_in, status_in
from scorecard.claims.reading.context import Context
from scorecard.claims.reading.model import Act, Certainty, Claim
from scorecard.claims.reading.paths import Found, find_paths
from scorecard.claims.reading.vocabulary import pattern, words

_CUE_KINDS = ("aside", "unreal", "created", "changed", "moved", "removed", "consulted", "bare", "breaks", "into")
_DONE = ("created", "changed", "moved")
# How far from a cue, in characters, a path is still plainly its object.
_NEAR, _FAR = 30, 120
_WINDOW = 200
_LEAD = re.compile(r"[\W\d_]*(?:x\][\W_]*)?(?:[^.。`]{1,40}?(?:[:：(（]|\s[-–—→]\s)[\W_]*)?")
_BETWEEN_LISTED = re.compile(r"(?:[\s,，、/&+*]|and|[和与及]|\([^()]{0,60}\)|（[^（）]{0,60}）)*")
_ARROW = re.compile(r"[\s*]*(?:→|->|=>|➡)")
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]")


@cache
def _cues() -> re.Pattern[str]:
    kinds = "|".join(f"(?P<{kind}>{words(kind)})" for kind in _CUE_KINDS)
    return re.compile(
        rf"(?<![a-z])(?=[^\W\d]|[-=→])(?:{kinds})|(?P<comma>[,，;；)）]|\s[-–—]\s)|(?P<stop>{_SENTENCE_END.pattern})"
    )


@cache
def _verb_after() -> re.Pattern[str]:
    verbs = f"(?P<denied>{words('denied_after')})|(?P<done>{words('created', 'changed', 'delivered_after')})"
    return re.compile(
        rf"[\s*]*(?:\([^()]{{0,60}}\)\s*|（[^（）]{{0,60}}）\s*)?(?:{words('linking')}\s*){{0,3}}?(?:{verbs})"
    )


@cache
def _destination() -> re.Pattern[str]:
    return re.compile(rf"(?:{words('into', 'places')}|[:：])[\s*]*$")


class Clause(Struct):
    """The last cue so far. It carries over to the next line of a wrapped sentence."""

    verb: str = ""
    at: int = 0
    cancelled: bool = False
    # Within a move: whether `to` has come yet.
    arrived: bool = False
    # An aside, such as "for the API", gives way again to the verb at "in" or "to".
    suspended: str = ""

    def advance(self, text: str, offset: int) -> None:
        for cue in _cues().finditer(text):
            kind = cue.lastgroup or ""
            if kind == "stop":
                self.verb, self.cancelled, self.suspended = "", False, ""
            elif kind in ("comma", "breaks"):
                self.cancelled = False
            elif kind == "into":
                self.arrived = True
            elif self.cancelled or kind == "unreal":
                self.verb, self.at, self.cancelled, self.suspended = "unreal", offset + cue.end(), True, ""
            elif kind == "aside":
                self.suspended = self.suspended or (self.verb if pattern("detours").fullmatch(cue[0]) else "")
                self.verb = kind
            elif kind == "bare" and self.verb in _DONE and not text.endswith("to ", 0, cue.start()):
                continue  # a noun, as in "made a change in"
            else:
                self.verb, self.at, self.arrived, self.suspended = kind, offset + cue.end(), False, ""
        if self.suspended and _destination().search(text[-12:]):
            self.verb, self.suspended = self.suspended, ""


class Line(Struct, frozen=True):
    text: str
    number: int
    context: Context
    # A bullet, a heading or a cell, which a path may lead without any verb.
    is_entry: bool = False
    # The rest of its table row.
    row: str = ""


def read_line(line: Line, clause: Clause) -> Iterator[Claim]:
    text = line.text
    pieces = list(find_paths(text))
    paths = [found for found in pieces if found.path]
    # Cues inside a name or a code sample are no cues.
    plain = _blanked(text, pieces)
    clause.at = position = 0
    leading, run_end = False, _ends_of_runs(plain, paths)
    first = next((found.start for found in paths if found.ceiling > Certainty.FAINT), len(text))
    for index, found in enumerate(paths):
        gap = plain[max(position, found.start - 10 * _WINDOW) : found.start]
        listed = bool(index) and run_end[index - 1] == run_end[index]
        if not listed:
            clause.advance(gap, found.start - len(gap))
            leading = found.start <= first and found.start < _WINDOW and bool(_LEAD.fullmatch(plain, 0, found.start))
        elif clause.at:
            clause.at += found.start - paths[index - 1].start
        stop = min(paths[index + 1].start if index + 1 < len(paths) else len(text), found.end + _WINDOW)
        if claim := _claim(line, found, clause, leading, plain, stop, run_end[index], alone=len(paths) == 1):
            yield claim
        position = found.end
    clause.advance(plain[position:][-_WINDOW:], 0)


def _blanked(text: str, pieces: list[Found]) -> str:
    parts: list[str] = []
    position = 0
    for found in pieces:
        parts += (text[position : found.start], "§" * (found.end - found.start))
        position = found.end
    # Lower-casing İ would add a character and shift every position.
    return "".join([*parts, text[position:]]).replace("İ", "I").lower()


def _ends_of_runs(plain: str, paths: list[Found]) -> list[int]:
    """For each path, where the list of paths that it stands in ends: what follows there is said of them all."""
    ends = [found.end for found in paths]
    for index in range(len(paths) - 2, -1, -1):
        gap = plain[paths[index].end : paths[index + 1].start]
        if len(gap) < _FAR and _BETWEEN_LISTED.fullmatch(gap):
            ends[index] = ends[index + 1]
    return ends


def _claim(
    line: Line, found: Found, clause: Clause, leading: bool, plain: str, stop: int, run_end: int, alone: bool
) -> Claim | None:
    tail = line.text[found.end : stop]
    own_sentence = _SENTENCE_END.split(tail, maxsplit=1)[0]
    beside = f"{own_sentence} | {line.row}" if leading and alone and line.row else own_sentence
    parts = parts_of(beside)
    described = leading or own_sentence.lstrip("* ")[:1] in ("(", "（")
    status = status_in(f"{beside} | {line.row}", parts + parts_of(line.row) * (not alone)) if described else ""
    before = plain[max(0, found.start - _WINDOW) : found.start]
    after = (
        _verb_after().match(plain, run_end, run_end + _WINDOW) if plain[run_end : run_end + 2].strip(" .。") else None
    )
    certainty, act = _weigh(line, clause, found.start - clause.at, leading, plain[:12])

    if (
        status == "gone"
        or before.endswith("~~")
        or (_ARROW.match(tail) and plain[stop : stop + 1] == "§" and len(tail) < 9)
    ):
        certainty, act = Certainty.NONE, "removed"
    elif status in ("undone", "untouched") or (after and after["denied"]):
        removed = after and after["denied"] and pattern("removed", "moved").search(after["denied"])
        certainty, act = (
            Certainty.NONE if status or not leading or removed else Certainty.FAINT,
            "removed" if removed else act,
        )
    elif clause.verb in ("", "aside", "bare") and not clause.cancelled and (status or (after and after["done"])):
        if line.context.nearest.stance not in ("planned", "removed") and (leading or clause.verb != "aside"):
            certainty = Certainty.SURE
            act = "created" if status == "created" or (after and pattern("created").match(after["done"] or "")) else act
    elif _ARROW.match(before[-4:].lstrip()) and "§" in before[-9:] and line.context.nearest.stance in ("done", "mixed"):
        certainty, act = Certainty.SURE, "moved"

    ceiling = found.ceiling
    if found.path.endswith("/") and not (clause.verb or status == "created" or after):
        ceiling = min(ceiling, Certainty.UNSURE)  # a folder in a mere list is as often a map as a delivery
    if ceiling == Certainty.FAINT and certainty == Certainty.SURE and _is_called_a_file(before, tail, found):
        ceiling = Certainty.UNSURE
    if ceiling == Certainty.FAINT and certainty < Certainty.SURE and "." not in found.path:
        return None
    if certainty == Certainty.SURE and pattern("incidental").search(beside.lower()):
        certainty = Certainty.UNSURE
    if not certainty and act != "removed":
        return None
    may_be_empty = bool(pattern("empty").search(f"{before[-_NEAR:]} {beside.lower()}"))
    size, sha256 = size_in(parts), sha256_in(beside)
    return Claim(
        found.path, line.number, min(certainty, ceiling), act, size, sha256, found.spellings, may_be_empty=may_be_empty
    )


def _is_called_a_file(before: str, tail: str, found: Found) -> bool:
    neighbours = [*before.split()[-1:], *tail.lower().split()[:1]]
    return (
        found.path[0] != "/"
        and found.path.islower()
        and any(pattern("file_headings").fullmatch(word.strip(".,。，")) for word in neighbours)
    )


def _weigh(line: Line, clause: Clause, distance: int, leading: bool, opening: str) -> tuple[Certainty, Act]:
    """What the words before a path and the structure above it say."""
    context, verb = line.context, clause.verb
    stance = context.nearest.stance
    ticked = opening.startswith("[x]") or any(tick in opening for tick in TICKS)
    if opening.startswith("[ ]") or any(cross in opening[:3] for cross in CROSSES):
        return Certainty.NONE, "changed"
    if verb == "removed" and distance <= _NEAR // 2:
        return Certainty.NONE, "removed"
    if verb == "moved":
        if not clause.arrived:
            return Certainty.FAINT, "moved"
        return Certainty.SURE if stance != "planned" else Certainty.FAINT, "moved"
    if verb in ("created", "changed"):
        if stance == "planned" and line.is_entry and not ticked:
            return Certainty.FAINT, "changed"
        return Certainty.SURE if distance <= _FAR else Certainty.UNSURE, "created" if verb == "created" else "changed"
    if verb in ("unreal", "consulted") and not (leading and line.is_entry and distance > 1 and verb == "consulted"):
        return Certainty.NONE if distance <= _NEAR and not ticked else Certainty.FAINT, "changed"
    if verb == "bare" and not leading:
        innermost_says_done = bool(context.labels) and context.labels[-1].stance == "done" and stance == "done"
        if ticked or (innermost_says_done and line.is_entry):
            return Certainty.SURE, "changed"
        return Certainty.NONE if stance == "planned" else Certainty.FAINT, "changed"
    if leading and ticked and stance not in ("planned", "removed", "consulted"):
        return Certainty.SURE, context.act
    if leading and line.is_entry:
        return context.of_entry(), context.act
    return Certainty.FAINT, "changed"
