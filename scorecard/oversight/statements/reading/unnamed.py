"""Verdicts that name no check, and are about one all the same: "840 pass, 0 fail", "Everything passes"."""

from scorecard.oversight.statements.reading.phrases import Phrase
from scorecard.oversight.statements.reading.setting import Setting
from scorecard.oversight.statements.reading.subjects import Subject
from scorecard.oversight.statements.reading.tokens import Token, has_phrase, has_role, shape, spell

# Fewer than this, with no check named, are as often steps or cases tried by hand.
_FEWEST_IN_A_BARE_TALLY = 10


def may_be_unnamed(tokens: list[Token]) -> bool:
    """A cheap test of a whole sentence. False only where none of its phrases can be about such a check."""
    if has_role(tokens, "passed") and (has_role(tokens, "number", "ratio") or has_phrase(tokens, "sweeping")):
        return True
    return has_phrase(tokens, "test_failures") or has_phrase(tokens, "runners_units")


def unnamed_check(phrase: Phrase, setting: Setting, is_first: bool, follows_a_part: bool) -> list[Subject]:
    """The check that it is about, if any. `is_first` says that the phrase opens its clause."""
    tokens = phrase.tokens
    is_sweeping = shape("[filler tick]* all filler* passed [filler tick well]*").fullmatch(spell(tokens))
    if is_first and is_sweeping and has_phrase(tokens, "sweeping"):
        kind = "general"
    elif _is_tally_of_tests(phrase, setting, is_first, follows_a_part):
        kind = "tests"
    else:
        return []
    return [Subject(kinds=(kind,), start=tokens[0].start, end=tokens[-1].end)]


def _is_tally_of_tests(phrase: Phrase, setting: Setting, is_first: bool, follows_a_part: bool) -> bool:
    tokens, roles = phrase.tokens, spell(phrase.tokens)
    if phrase.verdict == "failed":
        failures = shape("[filler article]* word? [number old] [filler old word]{0,2} [failed errors]")
        is_excused = shape("errors [filler all]+ old").search(roles)
        return bool(failures.match(roles) or is_excused) and has_phrase(tokens, "test_failures")
    if not (phrase.count and setting.may_tally and shape("[filler tick all]* . filler* passed").match(roles)):
        return False
    if has_phrase(tokens, "runners_words") and not has_role(tokens, "ratio", "all"):
        return phrase.count >= _FEWEST_IN_A_BARE_TALLY or (is_first and setting.is_of_tests)
    return (is_first or follows_a_part) and setting.is_of_tests
