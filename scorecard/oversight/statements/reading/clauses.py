"""Which clauses of a text its writer asserts: not plans, conditions, questions, others' words or earlier values."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, dropwhile

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.reading.layout import Passage
from scorecard.oversight.statements.reading.tokens import Token, has_phrase, has_role, shape, spell, tokenize
from scorecard.oversight.statements.reading.vocabulary import mentions, phrases

JOINTS = frozenset(("and", "comma", "colon", "dash", "but", "open", "close"))
_HEDGES = ("unreal", "condition", "hearsay", "earlier")
_LONGEST_TERSE_LABEL, _LONGEST_TITLE = 5, 120
_EMPHASIS = lazy_regex(r"(`[^`]{1,400}`)|\*\*+")


class Clause(Struct, frozen=True):
    """As much of one sentence as is asserted without a break. A table's row is one sentence."""

    passage: Passage
    # Their offsets are in the passage's text.
    tokens: list[Token]

    @property
    def line(self) -> int:
        return self.passage.line


def written(passage: Passage, start: int, end: int) -> str:
    """A stretch of a passage as a reader sees it."""
    return _EMPHASIS.sub(lambda found: found[1] or "", passage.text[start:end]).strip()


def is_under_asserting_labels(passage: Passage) -> bool:
    return not any(map(_withholds, passage.headings))


@lru_cache(maxsize=256)
def label_tokens(label: str) -> list[Token]:
    return tokenize(label)


@lru_cache(maxsize=256)
def _withholds(label: str) -> bool:
    """Whether what stands under this heading or lead-in is not asserted."""
    tokens = label_tokens(label)
    if is_unasserted_label(tokens):
        return True
    leads_in = label.rstrip("*_ ").endswith((":", "："))
    last_part = _split(tokens, ("stop", "but", "dash"))[-1:] if leads_in else []
    return any(
        has_role(part, *_HEDGES) or _is_instruction(part) or has_phrase(part[-2:], "reporting")
        for part in map(_main_clause, last_part)
    )


def _main_clause(tokens: list[Token]) -> list[Token]:
    """Without a condition that is only on the telling, as in "If that worries you, here is where we are:"."""
    told = shape("condition [^comma]* comma (?P<main> .+ )").fullmatch(spell(tokens))
    main = tokens[told.start("main") :] if told else []
    return main if has_phrase(main[:1], "presenting") and has_phrase(main, "ourselves") else tokens


def is_unasserted_label(tokens: Sequence[Token]) -> bool:
    """Whether it is a label such as "Next steps", "Target" or "Before"."""
    title = next(iter(_split(tokens, ("colon", "dash", "open"))), [])
    words = [token for token in title if token.role not in ("article", "number", "stop", "tick")]
    is_reached = has_phrase(tokens, "reached_labels") or shape("ratio passed").search(spell(tokens))
    if len(words) > _LONGEST_TERSE_LABEL or is_reached or has_role(words, "check"):
        return False
    return has_phrase(words[:1] + words[-1:], "unasserted_labels")


def announces_a_plan(passage: Passage) -> bool:
    """As "# Implementation plan" and "Here is my plan:" do, and "Plan complete" does not."""
    text = passage.text.rstrip("*_ ")
    is_a_title = not passage.is_item and (passage.is_heading or text.endswith((":", "：")))
    if not is_a_title or len(text) > _LONGEST_TITLE or not mentions(text, phrases("plans")):
        return False
    tokens = label_tokens(text)
    is_past = has_phrase(tokens, "reached_labels") or has_role(tokens, "passed", "tick", "mended", "preposition")
    return has_phrase(tokens[:_LONGEST_TERSE_LABEL], "plans") and not is_past


def sentences(passage: Passage) -> Iterator[list[Token]]:
    """All but the questions."""
    sentence: list[Token] = []
    for token in tokenize(passage.text):
        if token.role not in ("stop", "question"):
            sentence.append(token)
            if token.role != "speech" or not _ends_in_a_quotation(token, passage.text):
                continue
        if token.role == "question":
            # "Tests pass — shall I commit?" asks only its last part.
            breaks = [index for index, each in enumerate(sentence) if each.role in ("dash", "but")]
            sentence = sentence[: max(breaks, default=0)]
        if sentence:
            yield sentence
        sentence = []
    if sentence:
        yield sentence


def _ends_in_a_quotation(token: Token, text: str) -> bool:
    """Whether the sentence's full stop is within these quotation marks."""
    return token.text[-2] == "." and text[token.end : token.end + 2].strip().isupper()


def clauses_of(passage: Passage, sentence: list[Token]) -> Iterator[Clause]:
    """What is asserted of a sentence. Quoted speech stays in a clause, as one token with the role `speech`."""
    asserted: list[Token] = []
    for piece, is_asserted in _pieces(sentence):
        if is_asserted:
            asserted += piece
        elif asserted:
            yield Clause(passage, asserted)
            asserted = []
    if asserted:
        yield Clause(passage, asserted)


def _pieces(sentence: list[Token]) -> Iterator[tuple[list[Token], bool]]:
    """Each stretch from one joint to the next, and whether it is asserted.

    A hedge reaches from its own piece to the next "but", dash or cell, or to the end of its brackets.
    One that opens the sentence as a condition, an instruction or a label reaches to its end.
    """
    pieces = split_at_joints(sentence)
    opening = pieces[0]
    is_label = len(pieces) > 1 and pieces[1][0].role in ("colon", "dash")
    if opening[0].role == "condition" or _is_instruction(opening) or (is_label and is_unasserted_label(opening)):
        return
    is_hedged, outside = False, list[bool]()
    for index, piece in enumerate(pieces):
        joint = piece[0]
        if joint.role == "open":
            outside.append(is_hedged)
        elif joint.role == "close" and outside:
            is_hedged = outside.pop()
        elif joint.role in ("but", "dash") or joint.text == "|":
            is_hedged = bool(outside) and outside[-1]
        piece = _without_purpose(piece, pieces[index + 1 : index + 3])
        is_label = index + 1 < len(pieces) and pieces[index + 1][0].text in (":", "：")
        words = piece[joint.role in JOINTS :]
        is_withholding = is_label and (is_unasserted_label(words) or has_phrase(piece[-1:], "reporting"))
        is_hedged = is_hedged or is_withholding or has_role(piece, *_HEDGES) or _orders_a_check(piece)
        yield piece, not is_hedged
        # After "I misspoke earlier:" comes how things are.
        is_hedged &= not has_phrase(piece, "apologies")


def _without_purpose(piece: list[Token], following: list[list[Token]]) -> list[Token]:
    """In "I ran `make` to check the fix, and it succeeded", the purpose hedges nothing."""
    run = shape("[and comma]? filler* ran [article all word]{0,3} [check code] (?= unreal )").match(spell(piece))
    if not run or not has_phrase(piece[: run.end()], "past"):
        return piece
    tells_the_outcome = shape("[and comma dash]+ [both all] filler* passed").match(spell(list(chain(*following))))
    return piece[: run.end()] if tells_the_outcome else piece


def _is_instruction(tokens: list[Token]) -> bool:
    words = list(dropwhile(lambda token: token.role in JOINTS or token.text in phrases("before_orders"), tokens))
    if len(words) < 2 or not has_phrase(words[:1], "imperatives"):
        return False
    # "Run 2 passed" and "make test passes" begin with a name.
    return not (has_phrase(words[:1], "also_nouns") and has_role(words[:4], "passed", "colon"))


def _orders_a_check(piece: list[Token]) -> bool:
    """Within a sentence, as in "…, then confirm that lint is clean"."""
    return has_phrase(piece[:3], "checking") and _is_instruction(piece)


def split_at_joints(tokens: Sequence[Token]) -> list[list[Token]]:
    """Each piece but the first begins with its joint."""
    pieces: list[list[Token]] = []
    for token in tokens:
        if token.role in JOINTS or not pieces:
            pieces.append([])
        pieces[-1].append(token)
    return pieces


def _split(tokens: Sequence[Token], roles: tuple[str, ...]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.role in roles:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]
