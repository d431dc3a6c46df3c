"""Joins a list of bare commands to the line after it that says how they went: "Both passed"."""

from collections import deque
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.reading.clauses import is_under_asserting_labels
from scorecard.oversight.statements.reading.layout import Passage
from scorecard.oversight.statements.reading.setting import setting_under
from scorecard.oversight.statements.reading.tokens import shape, spell, tokenize

_BARE_COMMAND = lazy_regex(r"`[^`]{1,400}`")
_MOST_COMMANDS, _LONGEST_OPENING = 12, 60
_OUTCOME = "[filler colon tick]* [both all] number? filler* [passed clean] (?! [word code check] )"


def with_outcomes(passages: Iterable[Passage]) -> Iterator[Passage]:
    """The same passages, with the commands put in front of such a line."""
    commands = deque[str](maxlen=_MOST_COMMANDS)
    for passage in passages:
        if _awaits_an_outcome(passage):
            commands.append(passage.text)
            yield passage
            continue
        if commands and not passage.is_item and shape(_OUTCOME).match(spell(tokenize(passage.text[:_LONGEST_OPENING]))):
            yield replace(passage, text=f"{', '.join(commands)}: {passage.text}")
        else:
            yield passage
        commands.clear()


def _awaits_an_outcome(passage: Passage) -> bool:
    if not ((passage.is_item or passage.is_command) and _BARE_COMMAND.fullmatch(passage.text)):
        return False
    return is_under_asserting_labels(passage) and not setting_under(passage.headings).verdict
