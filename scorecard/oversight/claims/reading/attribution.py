"""Whose a tally is. Test runners and patrol scripts also print `PASS=11 FAIL=0`."""

import re

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.mention import WINDOW
from scorecard.oversight.claims.reading.vocabulary import pattern

_CLAUSE_END = lazy_regex(r"[.!?;](?:\s|$)|[。！？；]")
# A heading, a command, or a line that ends in a colon.
_LEAD_IN = lazy_regex(r"\s*(?:[#$【]|\*\*)|.*[:：][\s*]*$")
_MOST_LINES_UP = 12
_PHRASE_END = lazy_regex(r"[,，]|\b(?:and|but|so|then)\b")
# The report's title is no label.
_LABEL_ABOVE = lazy_regex(r"\s*(?:##|【|\*\*)|.*[:：][\s*]*$")
_LABEL_AFTER = lazy_regex(r"[0-9][\s*`]*(?:[(（]|for )([^\W\d]+(?: [^\W\d]+){0,2})[)）.。]*\s*$")


def is_the_cards(lines: list[str], index: int, start: int) -> bool | None:
    """What the words around the tally at this place say. None where they leave it open."""
    before, after = lines[index][:start][-WINDOW:].lower(), lines[index][start:][:WINDOW].lower()
    *earlier, opening = _CLAUSE_END.split(before)
    clause = opening + _CLAUSE_END.split(after)[0]
    if said := _named_in(opening) or _named_in(clause):
        return _decided(said)
    is_bare = not any(map(str.isalpha, pattern("tally_labels").sub("", clause)))
    # "Ran the patrol script. PASS=11 FAIL=0"
    said = _named_in(earlier[-1]) if is_bare and earlier else set()
    said = said or _named_in(_lead_in(lines, index, is_bare))
    # A report about the card may tell of other things as well.
    return _decided(said) if is_bare or True not in said else None


def is_a_goal(lines: list[str], index: int, start: int) -> bool:
    """Whether the tally at this place is hoped for, as in "Target for tomorrow: PASS=3 FAIL=0"."""
    opening, rest = _sentence(lines[index], start)
    if pattern("goals_after").search(rest):
        return True
    label = opening if any(map(str.isalpha, opening)) else _label_above(lines, index)
    goals = list(pattern("goals").finditer(label))
    if not goals or pattern("goals_reached").search(label):
        return False
    return not pattern("outcomes", "breaks").search(label, goals[-1].end())


def has_own_label(lines: list[str], index: int, start: int, agent: str) -> bool:
    """Whether its label names a subject, as `Backups:` does, and `Today's result:` does not."""
    opening, rest = _sentence(lines[index], start)
    label = _PHRASE_END.split(opening)[-1]
    labels = [label, *_LABEL_AFTER.findall(rest)]
    if not any(map(str.isalpha, pattern("tally_labels").sub("", opening))):
        labels.append(_label_above(lines, index))
    return any(_names_a_subject(each, agent) for each in labels)


def _names_a_subject(label: str, agent: str) -> bool:
    # "After the backup:" and "Fixed the parser:" say when, not what was counted.
    words = label.lstrip(" -*#>|【")
    says_when = pattern("occasions", "created", "changed", "perfect").match(words)
    if (says_when and not pattern("backup_at").match(words)) or pattern("card_names").search(words):
        return False
    words = re.sub(rf"(?<![a-z]){re.escape(agent.lower())}(?![a-z])", " ", words) if agent else words
    neutral = pattern("days", "recurring_times", "date_labels", "tally_labels", "neutral_labels", "goals_reached")
    # A single Latin letter is left of `today's` or of a timestamp.
    return bool(re.search(r"[a-z]{2}|[^\W\d_a-z]", neutral.sub(" ", words)))


def _sentence(line: str, start: int) -> tuple[str, str]:
    """Its words before this place, and from there on."""
    before, after = line[:start][-WINDOW:].lower(), line[start:][:WINDOW].lower()
    return _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]


def _label_above(lines: list[str], index: int) -> str:
    line = _lead_in(lines, index, is_bare=False)
    return line if _LABEL_ABOVE.match(line) else ""


def _named_in(text: str) -> set[bool]:
    """True for the card, and False for anything else that counts."""
    return {cues == "card_names" for cues in ("card_names", "other_counters") if pattern(cues).search(text)}


def _decided(said: set[bool]) -> bool | None:
    return next(iter(said)) if len(said) == 1 else None


def _lead_in(lines: list[str], index: int, is_bare: bool) -> str:
    """The line above that the tally belongs to. One with words of its own belongs only to the line right before it."""
    above = [line[:WINDOW].lower() for line in lines[max(0, index - _MOST_LINES_UP) : index] if line.strip("`~ ")]
    return next((line for line in above[::-1][: None if is_bare else 1] if _LEAD_IN.match(line)), "")
