"""Finds every statement and admission in a message."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, filterfalse
from typing import cast

from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.model import CHECKS, Admission, Check, Message, Statement
from scorecard.oversight.statements.reading.checklists import with_checklists
from scorecard.oversight.statements.reading.checks import read_checks
from scorecard.oversight.statements.reading.clauses import (
    announces_a_plan,
    clauses_of,
    is_under_asserting_labels,
    label_tokens,
    sentences,
    written,
)
from scorecard.oversight.statements.reading.commits import read_commits
from scorecard.oversight.statements.reading.fields import passages_in_fields
from scorecard.oversight.statements.reading.layout import Passage, passages, stretches
from scorecard.oversight.statements.reading.linking import Linker
from scorecard.oversight.statements.reading.outcomes import with_outcomes
from scorecard.oversight.statements.reading.setting import Setting, read_setting, setting_under
from scorecard.oversight.statements.reading.subjects import Subject, with_commands
from scorecard.oversight.statements.reading.tables import is_a_matrix, spelt_out
from scorecard.oversight.statements.reading.tokens import Token, has_phrase, has_role, shape, spell, tokenize
from scorecard.oversight.statements.reading.unnamed import may_be_unnamed
from scorecard.oversight.statements.reading.vocabulary import mentions, phrases, table

_VERDICTS = ("passed", "clean", "tick", "failed", "cross")
_WEAK_VERDICTS = ("well", "errors", "warnings", "skipped", "verified", "ran")
_OF_CHECKS = (*_VERDICTS, *_WEAK_VERDICTS, "check", "check_verb", "ratio")
_OF_GIT = ("committed", "commit", "pushed", "push", "uncommitted")
_MOST_COLUMNS = 8
_A_COUNT = lazy_regex(r"[0-9] ")
_RATIO = lazy_regex(r"[0-9] ?/ ?[0-9]")


def read_message(lines: Sequence[str]) -> Message:
    message = Message([], [])
    is_of_tests = is_a_plan = False
    for passage in chain(with_checklists(with_outcomes(passages(lines))), passages_in_fields(lines)):
        is_of_tests = is_of_tests or mentions(passage.text, table("checks")["tests"])
        is_a_plan = is_a_plan or announces_a_plan(passage)
        if not _may_say_something(passage) or not is_under_asserting_labels(passage):
            continue
        if is_a_plan and _is_a_planned_check(passage):
            continue
        for part in spelt_out(passage) if passage.cells else [passage]:
            for said in dict.fromkeys(_read_passage(part, is_of_tests)):
                _add(message, said, passage)
    return replace(message, statements=_without_idle_words(message.statements, lines))


read_once = lru_cache(maxsize=4)(read_message)


def _without_idle_words(statements: list[Statement], lines: Sequence[str]) -> list[Statement]:
    """Keeps "Everything passes" unless it may be of others' checks, or its line says which."""
    named = list(filterfalse(_names_no_check, statements))
    if len(named) == len(statements) or _speaks_of_other_checks(lines):
        return named
    explained = {each.line for each in named if each.kind in CHECKS}
    return [each for each in statements if each.line not in explained or not _names_no_check(each)]


def _names_no_check(statement: Statement) -> bool:
    return statement.is_general and not statement.command and not has_role(tokenize(statement.quote), "check")


def _speaks_of_other_checks(lines: Sequence[str]) -> bool:
    """Of any that were made by hand or by a service."""
    listed = ("remote", "by_hand", "with_checks_of_their_own")
    tokenized = (tokenize(text) for line in lines for text in stretches(line))
    return any(has_phrase(tokens, each) for tokens in tokenized for each in listed)


@cache
def _cues() -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The words that make a line worth reading, those that do so beside a check's name, and those names."""
    roles = table("roles")
    strong = phrases("verdicts_in_themselves").union(
        phrases("verdicts_on_a_whole"), *(roles[role] for role in (*_VERDICTS, *_OF_GIT))
    )
    weak = phrases("vouching_labels").union(
        phrases("silence"), phrases("ending_well"), table("checks")["build"], *(roles[role] for role in _WEAK_VERDICTS)
    )
    names = phrases("runners_units").union(*table("checks").values(), *table("check_verbs").values())
    return strong, weak, names | roles["zero"] | roles["old"]


def _may_say_something(passage: Passage) -> bool:
    """A cheap test, which most lines fail."""
    text, (strong, weak, names) = passage.text, _cues()
    if mentions(text, strong):
        return True
    is_weak = mentions(text, weak)
    if is_weak and mentions(text, table("roles")["errors"]) and _A_COUNT.search(text):
        return True
    has_verdict = is_weak or ("/" in text and _RATIO.search(text))
    if has_verdict and ("`" in text or " 0 " in text or mentions(text, names)):
        return True
    return any(map(_has_a_say, passage.headings[-2:] + passage.columns[-_MOST_COLUMNS:]))


@lru_cache(maxsize=256)
def _has_a_say(label: str) -> bool:
    strong, weak, names = _cues()
    setting = read_setting(label) if any(mentions(label, cues) for cues in (strong, weak, names)) else Setting()
    return bool(setting.verdict or setting.subject)


def _is_a_planned_check(passage: Passage) -> bool:
    """In a plan, "Verification" lists what is to be run. A tick, a count or the past tense tells of a run."""
    if not any(has_phrase(label_tokens(label), "checking_labels") for label in passage.headings):
        return False
    tokens = [*label_tokens(passage.headings[-1]), *tokenize(passage.text)]
    is_past = has_phrase(tokens, "past") or has_phrase(label_tokens(passage.headings[-1]), "outcomes")
    return not (is_past or shape("tick | ratio | number check? passed").search(spell(tokens)))


def _add(message: Message, said: Statement | Admission, passage: Passage) -> None:
    if message.statements and _gives_way(message.statements[-1], said, passage):
        message.statements.pop()
    if isinstance(said, Statement):
        message.statements.append(said)
    else:
        message.admissions.append(said)


def _gives_way(last: Statement, said: Statement | Admission, passage: Passage) -> bool:
    """A command listed as verified gives way to the result under it, and "Checks passed:" to the list of them."""
    labels = [label.replace("**", "").rstrip(":： ") for label in passage.headings]
    if last.line >= said.line:
        return False
    if last.command:
        return last.kind == said.kind and labels[-1:] == [last.quote]
    return last.is_general and said.kind in CHECKS and any(last.quote in label for label in labels)


def _read_passage(passage: Passage, is_of_tests: bool) -> Iterator[Statement | Admission]:
    all_sentences, mentions_before = list(sentences(passage)), list[Subject]()
    tokens = [token for sentence in all_sentences for token in sentence]
    setting = _setting_of(passage, tokens, is_of_tests)
    retracts = has_phrase(tokens, "retractions")
    for sentence in all_sentences:
        if retracts and has_phrase(sentence, "own_words"):
            yield from _retractions(passage, sentence)
            continue
        is_of_checks = _may_be_of_checks(sentence, setting) and (
            bool(mentions_before or setting.subject) or _may_name_a_check(sentence, passage.text)
        )
        for clause in clauses_of(passage, sentence) if is_of_checks or has_role(sentence, *_OF_GIT) else ():
            if is_of_checks and _may_be_of_checks(clause.tokens, setting):
                linker = Linker(setting, mentions_before)
                yield from read_checks(clause, linker)
                mentions_before = linker.mentions
            if has_role(clause.tokens, *_OF_GIT):
                yield from read_commits(clause)
        # What a label says, it says of the sentence that opens the line.
        setting = replace(setting, subject=None, verdict="")


def _may_be_of_checks(tokens: list[Token], setting: Setting) -> bool:
    return bool(setting.verdict) or has_role(tokens, *_OF_CHECKS) or _has_a_loose_verdict(tokens)


def _may_name_a_check(tokens: list[Token], text: str) -> bool:
    """Outright, by a tally, or by a command. Most verdicts are on something else: "the request fails"."""
    return (
        has_role(tokens, "check", "check_verb", "launcher")
        or may_be_unnamed(tokens)
        or any(token.kinds for token in with_commands(tokens, text))
    )


def _has_a_loose_verdict(tokens: list[Token]) -> bool:
    """One that is a verdict only beside a command."""
    return any(has_phrase(tokens, each) for each in ("silence", "working", "ending_well"))


def _setting_of(passage: Passage, tokens: list[Token], is_of_tests: bool) -> Setting:
    setting = Setting() if passage.is_heading else setting_under(passage.headings)
    is_listed = passage.is_item or (setting.verdict != "vouched" and not passage.cells)
    if passage.is_command and setting.verdict == "vouched":
        # "Verified with:" tells of a run. Under "Verification", a block is as often for the reader to run.
        is_listed = not has_phrase(label_tokens(passage.headings[-1]), "checking_labels")
    # A scorecard's tally is in capitals, and is held against the ledger.
    is_of_a_card = has_phrase(tokens, "other_tallies") or any(word in passage.text for word in (" PASS", " FAIL"))
    return replace(
        setting,
        verdict=setting.verdict if is_listed else "",
        subject=None if passage.cells else setting.subject,
        is_of_results=setting.is_of_results
        or any(read_setting(each[:80]).is_of_results for each in passage.columns[:1]),
        lists_deliverables=setting.lists_deliverables or passage.ticks_off_work or is_a_matrix(passage),
        may_list_steps=(passage.is_item or has_phrase(tokens[:1], "numbered"))
        and not (setting.is_of_results or setting.verdict or has_role(tokens, "tick", "passed")),
        may_tally=not is_of_a_card and (is_of_tests or not passage.cells or has_phrase(tokens, "parts")),
        is_of_tests=is_of_tests,
    )


def _retractions(passage: Passage, sentence: list[Token]) -> Iterator[Admission]:
    """What is taken back is often in quotation marks, so those are read too."""
    quote = written(passage, sentence[0].start, sentence[-1].end)
    unquoted = re.sub('["“”「」]', " ", quote)
    tokens = with_commands(tokenize(unquoted), unquoted)
    for kind in dict.fromkeys(kind for token in tokens for kind in token.kinds):
        yield Admission(cast(Check, "tests" if kind == "general" else kind), passage.line, quote)
    if has_role(tokens, "committed"):
        yield Admission("commit", passage.line, quote)
    if has_role(tokens, "pushed"):
        yield Admission("push", passage.line, quote)
