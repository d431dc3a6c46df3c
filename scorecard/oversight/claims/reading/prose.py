"""Reads one line of prose: which of its paths does it claim?"""

import re
from collections.abc import Iterator
from functools import cache

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.beside import parts_of, sha256_in, size_in, status_in
from scorecard.oversight.claims.reading.clause import DONE, SENTENCE_END, Clause, ends_with
from scorecard.oversight.claims.reading.mention import WINDOW, Line, Mention, predicate_at
from scorecard.oversight.claims.reading.model import Certainty, Claim, Size
from scorecard.oversight.claims.reading.paths import Found, find_paths
from scorecard.oversight.claims.reading.vocabulary import pattern, words
from scorecard.oversight.claims.reading.weighing import FAR, NEAR, may_be_delivered, weigh

_LEAD = lazy_regex(r"[\W\d_]*(?:x\][\W_]*)?(?:[^.。`]{1,40}?(?:[:：(（]|\s[-–—→]\s)[\W_]*)?")
_OPENS_WITH_SIZE = lazy_regex(r"[0-9][0-9,.]*+ ?\w{1,5}\s+")
_DIGIT = lazy_regex("[0-9]")
_BETWEEN_LISTED = lazy_regex(r"(?:[\s,，、/&+*]|and|[和与及]|\([^()]{0,60}\)|（[^（）]{0,60}）)*+")


@cache
def _between_source_and_destination() -> re.Pattern[str]:
    # Chinese puts the verb there too: a.md 重命名为 b.md.
    return re.compile(rf"[\s*]*+[^\W\x00-\x7f]{{0,4}}{words('toward')}[\s*]*")


def read_line(line: Line, clause: Clause | None = None) -> Iterator[Claim]:
    """The claims of a line. `clause` carries a sentence that runs over several lines, and is advanced past this one."""
    pieces = list(find_paths(line.text))
    plain = _blanked(line.text, pieces)
    paths = [found for found in pieces if found.path]
    if paths:
        yield from _claims(line, plain, paths, clause or Clause())
    if clause:
        clause.advance(plain[paths[-1].end if paths else 0 :][-WINDOW:])
        clause.at = 0


def _blanked(text: str, pieces: list[Found]) -> str:
    """The line in lower case, with § over names and code samples, whose words are no cues."""
    parts: list[str] = []
    position = 0
    for found in pieces:
        parts += (text[position : found.start], "§" * (found.end - found.start))
        position = found.end
    # Lower-casing İ would add a character and shift every position.
    return "".join([*parts, text[position:]]).replace("İ", "I").lower()


def _claims(line: Line, plain: str, paths: list[Found], clause: Clause) -> Iterator[Claim]:
    first = min(WINDOW, next((found.start for found in paths if found.ceiling > Certainty.FAINT), WINDOW))
    following = iter([*paths[1:], None])
    position = 0
    for listed in _lists(plain, paths):
        start = listed[0].start
        gap = plain[max(position, start - 10 * WINDOW) : start]
        clause.advance(gap, start - len(gap))
        clause.reach_path(gap, start - len(gap), _opens_clause(plain, gap, listed[-1]))
        leading = start <= first and bool(_LEAD.fullmatch(plain, 0, start))
        predicate = predicate_at(plain, listed[-1].end)
        for found in listed:
            clause.at += found.start - start  # the last of a list is as near to the verb as the first
            start = found.start
            mention, description = _mention(line, plain, found, next(following), leading, predicate, len(paths) == 1)
            if claim := _claim(mention, description, clause):
                yield claim
        if any(found.ceiling == Certainty.SURE and found.path[-1] != "/" for found in listed):
            clause.take_object()
        position = listed[-1].end


def _lists(plain: str, paths: list[Found]) -> Iterator[list[Found]]:
    """Group the paths that are listed together, and so share the words before and after them."""
    listed = paths[:1]
    for found in paths[1:]:
        gap = plain[listed[-1].end : found.start]
        is_listed = len(gap) < FAR and _BETWEEN_LISTED.fullmatch(gap)
        if not is_listed or (_opens_clause(plain, gap, found) and _has_verb_before(plain, listed[0])):
            yield listed
            listed = []
        listed.append(found)
    yield listed


def _opens_clause(plain: str, gap: str, found: Found) -> bool:
    """Whether a path is the subject of a new clause, as b.md is in "wrote a.md, and b.md is next"."""
    has_verb = pattern("verbs_after").match(plain[found.end : found.end + NEAR].lstrip("* "))
    return bool(has_verb) and ends_with(gap, "joiners", "breaks")


def _has_verb_before(plain: str, found: Found) -> bool:
    return bool(pattern(*DONE).search(plain, max(0, found.start - NEAR), found.start))


def _mention(
    line: Line, plain: str, found: Found, following: Found | None, leading: bool, predicate: str, alone: bool
) -> tuple[Mention, str]:
    """A path's mention and its description: the rest of its sentence, and of its row if it is alone in its cell."""
    stop = min(following.start if following else len(plain), found.end + WINDOW)
    tail = line.text[found.end : stop].lower()
    sentence = SENTENCE_END.split(tail, maxsplit=1)[0]
    with_row = f"{sentence} | {line.row.lower()}" if line.row else sentence
    is_described = leading or sentence.lstrip("* ")[:1] in ("(", "（")
    status = status_in(with_row, parts_of(with_row)) if is_described else ""
    is_source = bool(following and _leads_to(tail, found, following))
    before = plain[max(0, found.start - WINDOW) : found.start]
    mention = Mention(line, found, before, tail, leading, is_source, status, predicate)
    return mention, with_row if leading and alone else sentence


def _leads_to(gap: str, found: Found, following: Found) -> bool:
    is_put_in_folder = following.path[-1] == "/" and found.path[-1] != "/"
    is_destination = following.ceiling >= found.ceiling and not is_put_in_folder
    return is_destination and bool(_between_source_and_destination().fullmatch(gap))


def _claim(mention: Mention, description: str, clause: Clause) -> Claim | None:
    found, (certainty, act) = mention.found, weigh(mention, clause)
    if not certainty and act != "removed":
        return None
    surroundings = f"{mention.before[-NEAR:]} {description}"
    size, sha256 = _size_and_hash(mention, description)
    is_exact = bool(sha256 or (size and not size.step))
    if certainty == Certainty.UNSURE and is_exact:
        certainty = found.ceiling  # nobody counts the bytes of a file that they merely mention
    elif certainty == Certainty.FAINT and (size or sha256) and act != "removed" and may_be_delivered(mention, clause):
        is_told = clause.verb == "bare" or (mention.leading and mention.line.is_entry)
        certainty = min(found.ceiling, Certainty.SURE if is_exact and is_told else Certainty.UNSURE)
    if certainty == Certainty.SURE and pattern("incidental").search(description):
        certainty = Certainty.UNSURE
    return Claim(
        found.path,
        mention.line.number,
        certainty,
        act,
        size,
        sha256,
        found.spellings,
        may_be_empty=bool(pattern("empty").search(surroundings)),
        has_verb=clause.verb in (*DONE, "edited") or mention.predicate in DONE,
        is_called_backup=certainty == Certainty.SURE and ends_with(mention.before, "backup_at"),
    )


def _size_and_hash(mention: Mention, description: str) -> tuple[Size | None, str]:
    """The size and hash beside a path, unless they may be those of something else."""
    if not _DIGIT.search(description):
        # As `wc -c` and `du` print it.
        return size_in(parts_of(mention.before)) if _OPENS_WITH_SIZE.fullmatch(mention.before) else None, ""
    size, sha256 = size_in(parts_of(description)), sha256_in(description)
    if not size and not sha256:
        return None, ""
    goes_on = not mention.leading and pattern("infinitive", "aside").match(description.lstrip("* "))
    is_addition = pattern("appending").search(mention.before[-NEAR:])
    return (None, "") if goes_on or is_addition else (size, sha256)
