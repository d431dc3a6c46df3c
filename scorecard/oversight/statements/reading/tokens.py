"""Cuts a text into words and phrases, gives each its role, and matches patterns of roles."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.reading.vocabulary import phrases, table

_PIECE = lazy_regex(
    r"""(?!\ )(?:  # so that a space is not tried as each of these
    (?P<code>`[^`]{1,400}`)
    |(?P<speech>"[^"]{1,400}"|“[^“”]{1,400}”|「[^「」]{1,400}」|(?<![\w`])['‘][^'‘’]{1,200}['’](?!\w)|~~[^~]{1,400}~~)
    |(?P<link>\]\([^()\s]{1,400}\)|https?://[^\s)]+)
    |(?P<ratio>[0-9][0-9,]{0,8}(?:\ ?/\ ?|\ of\ |\ out\ of\ )[0-9]{1,7}(?:,[0-9]{3})?(?![a-z0-9/]))
    |(?P<number>(?:[0-9]{1,3}(?:,[0-9]{3}){1,2}|[0-9]{1,6})(?:\+|(?![a-z0-9_%]|[-.:/][a-z0-9])))
    |(?P<word>e\.g\.|\./\.\.\.
        |(?:(?<![\w.])\.{1,2}/?|--?|[@\#])?[a-z0-9]+(?:(?:[-_.:/'’@=]|__|::|/\.)[a-z0-9]+)*(?:%|/(?!\S))?)
    |(?P<sign>->|=>|--|——|\.\.\.|[^\s*_\ufe0f]))""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# A runner's result in backticks is read as prose.
_RESULT = lazy_regex(
    r"[0-9] (?:tests? )?(?:pass|fail|errors)|^`ran [0-9]|checks passed|build succe|^`(?:ok|pass|passed)`$"
    r"|(?:no|\b0) issues|^`[0-9]+/[0-9]+`$",
    re.IGNORECASE,
)
_PART = lazy_regex(r"[^/-]+|/")
_HASH = lazy_regex(r"[0-9a-f]{7,40}")
_DATE = lazy_regex(r"20[0-9]{2}[01][0-9][0-3][0-9](?:[0-9]{4}|[0-9]{6})?")
_PATH = lazy_regex(r"[/_]|\.[a-z]")
_IN_COMPOUNDS = ("check", "passed", "clean", "all", "and")
_OTHER_ROLES = ("word", "code", "speech", "number", "ratio", "hash", "check", "check_verb", "command")


class Token(Struct):
    role: str
    # In lower case. Code is without its backticks.
    text: str
    start: int
    end: int
    # The checks that it names.
    kinds: tuple[str, ...] = ()


class _Lexicon(Struct, frozen=True):
    # By a phrase's pieces: the phrase, its role, and the checks that it names.
    entries: dict[tuple[str, ...], tuple[str, str, tuple[str, ...]]]
    # By a first piece: how many pieces the phrases that begin with it have, the longest first.
    lengths: dict[str, list[int]]


@cache
def _lexicon() -> _Lexicon:
    meanings: dict[str, tuple[str, tuple[str, ...]]] = {",": ("comma", ())}
    meanings |= {phrase: ("word", ()) for listed in table("sets").values() for phrase in listed}
    meanings |= {phrase: (role, ()) for role, listed in table("roles").items() for phrase in listed}
    for role in ("check", "check_verb"):
        meanings |= {phrase: (role, (kind,)) for kind, listed in table(f"{role}s").items() for phrase in listed}
    numerals = {phrase: digits for digits, listed in table("numerals").items() for phrase in listed}
    meanings |= dict.fromkeys(numerals, ("number", ()))
    lexicon = _Lexicon({}, {})
    for phrase, (role, kinds) in meanings.items():
        pieces = tuple(piece[0] for piece in _PIECE.finditer(phrase))
        lexicon.entries[pieces] = (numerals.get(phrase, phrase), role, kinds)
        lexicon.lengths[pieces[0]] = sorted({len(pieces), *lexicon.lengths.get(pieces[0], ())}, reverse=True)
    return lexicon


def _pieces(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    for piece in _PIECE.finditer(text, start, end):
        group = piece.lastgroup
        if group == "code" and _RESULT.search(piece[0]):
            yield from _pieces(text, piece.start() + 1, piece.end() - 1)
        elif group == "word" and not piece[0].isalpha() and _is_compound(piece[0].lower()):
            for part in _PART.finditer(text, *piece.span()):
                yield from _pieces(text, *part.span())
        elif group != "link":
            yield piece


def _is_compound(word: str) -> bool:
    """Whether it is checks and verdicts run together, as "lint/format" and "suite-green" are."""
    entries = _lexicon().entries
    parts = _PART.findall(word)
    if len(parts) < 2 or (word,) in entries or not all(part.isalnum() or part == "/" for part in parts):
        return False
    meanings = [entries.get((part,), (part, "word", ())) for part in parts]
    # A path such as tests/e2e/login names one check at most.
    names_several = "-" not in word and len({kinds for _, _, kinds in meanings if kinds}) > 1
    return names_several or all(role in _IN_COMPOUNDS or text in phrases("task_names") for text, role, _ in meanings)


def tokenize(text: str) -> list[Token]:
    lexicon, tokens = _lexicon(), list[Token]()
    pieces = list(_pieces(text, 0, len(text)))
    words = tuple([piece[0].lower().replace("’", "'") for piece in pieces])
    taken = 0
    for index, word in enumerate(words):
        if index < taken:
            continue
        for length in lexicon.lengths.get(word, ()):
            if index + length <= len(words) and (entry := lexicon.entries.get(words[index : index + length])):
                (phrase, role, kinds), taken = entry, index + length
                tokens.append(Token(role, phrase, pieces[index].start(), pieces[taken - 1].end(), kinds))
                break
        else:
            _add_unknown(tokens, pieces[index], word)
    return tokens


def _add_unknown(tokens: list[Token], piece: re.Match[str], word: str) -> None:
    role = piece.lastgroup or ""
    if role == "sign":
        if not word.isalpha():
            return
        # A script without spaces: what lies between two known words is one word.
        last = tokens[-1] if tokens else None
        if last and last.end == piece.start() and _is_unknown_script(last):
            last.text, last.end = last.text + word, piece.end()
            return
        role = "word"
    elif role == "code" or (role == "word" and not (word.isalpha() and word.strip("abcdef"))):
        word = word.strip("` ")
        if _HASH.fullmatch(word) and _is_a_hash(word, role == "code", tokens[-2:]):
            role = "hash"
        elif _PATH.search(word):
            role = "code"
    tokens.append(Token(role, word, piece.start(), piece.end()))


def _is_a_hash(word: str, is_code: bool, before: list[Token]) -> bool:
    """A hash may be all digits or all letters. Then only "committed as" tells it from a number or a word."""
    if _DATE.fullmatch(word):
        return False
    is_led_to = has_role(before[-1:], "commit", "colon") or has_phrase(before[-1:], "before_a_hash")
    is_announced = has_role(before, "committed", "commit") and is_led_to
    return is_announced or (not word.isalpha() and (is_code or not word.isdecimal()))


def _is_unknown_script(token: Token) -> bool:
    is_short = len(token.text) < 40
    return (
        token.role == "word" and is_short and not token.text.isascii() and tuple(token.text) not in _lexicon().entries
    )


def has_role(tokens: Iterable[Token], *roles: str) -> bool:
    # This and the next are asked most often of all, and a loop takes half the time of `any`.
    for token in tokens:  # noqa: SIM110
        if token.role in roles:
            return True
    return False


def has_phrase(tokens: Iterable[Token], listed_in: str) -> bool:
    listed = phrases(listed_in)
    for token in tokens:  # noqa: SIM110
        if token.text in listed:
            return True
    return False


@cache
def _letters() -> dict[str, str]:
    return {role: chr(0xC0 + index) for index, role in enumerate([*_OTHER_ROLES, *table("roles")])}


def spell(tokens: Sequence[Token]) -> str:
    """One letter for each token's role, for a `shape` to match. A match's offsets are indexes of tokens."""
    letters = _letters()
    return "".join([letters[token.role] for token in tokens])


@cache
def shape(pattern: str) -> re.Pattern[str]:
    """A regular expression whose words are roles, such as `all? [number ratio] check passed`."""
    return re.compile(re.sub(r"(?<![<a-z_])[a-z_]+", lambda role: _letters()[role[0]], pattern), re.VERBOSE)
