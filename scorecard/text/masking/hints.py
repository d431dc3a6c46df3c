"""Where the words before a value only hint at a secret, so that the value must look like one too."""

import re
from collections.abc import Iterator

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.values import Assignment, Value, value_at

_LETTER, _DIGIT_OR_SIGN = lazy_regex(r"[A-Za-z]"), lazy_regex(r"[0-9]|[!@#%^&*+].")
_SHORTEST_PASSWORD, _SHORTEST_GENERATED = 6, 8
_NAMES_SOMETHING = lazy_regex(
    # Code, a pattern, a path or a file
    r".*[\s()\[\]{}<>$\\].*|[-~./*@#].*|.*\*\*\*.*|.*\.[a-z]{1,5}(?::[0-9:-]++)?|[a-z_.-]++/.*|\w++://.*"
    # A name in a program, a length, an algorithm or a standard
    r"|[a-z]++[0-9]{0,2}(?:_[a-z]++[0-9]{0,2}|_[0-9]{1,3})++|[0-9]++\+?-?[a-z]++"
    r"|(?i:(?:sha|md|aes|rsa|base|argon|pbkdf|oauth|utf|ed|x|[hrep]s|rfc|iso|erc|blake|fido|pkcs|v)-?[0-9][0-9a-z.-]{0,12})",
    re.DOTALL,
)
# A name has its number at the end, as `user2` does. In what a machine made up, letters and digits take turns.
_TAKES_TURNS = lazy_regex(r"[0-9][A-Za-z]++[0-9]++[A-Za-z]|[A-Za-z][0-9]++[A-Za-z]++[0-9]")
_COMMIT_ID = lazy_regex(r"[0-9a-f]{7,12}")


def looks_like_a_password(value: str) -> bool:
    """It is no word, no number and no name of anything."""
    has_both = len(value) >= _SHORTEST_PASSWORD and _LETTER.search(value) and _DIGIT_OR_SIGN.search(value)
    return bool(has_both) and value.isascii() and not _NAMES_SOMETHING.fullmatch(value)


def looks_generated(value: str) -> bool:
    is_mixed = len(value) >= _SHORTEST_GENERATED and _TAKES_TURNS.search(value)
    return bool(is_mixed) and looks_like_a_password(value) and not _COMMIT_ID.fullmatch(value)


def _is_a_password_in_prose(value: str) -> bool:
    return looks_like_a_password(value) and not _COMMIT_ID.fullmatch(value)


_FLAG, _THEN = r"(?<![\w-])--?", r"""(?:=|[ \t]{1,40}+|\\?["'], ?(?=\\?["']))"""
_ACCOUNT = r"""(?:["']?[\w.@\\-]{1,100}+:(?!//))"""
_IN_PROSE = r"""(?:[ ](?:is|was|of|to|as))?(?:[ ]|[ ]?[:：是为為][ ]?)?(?:\*\*)?[`“「]?"""
# By a word that the text must hold in lower case: what comes before the value, and what the value must look like.
_FORMS = (
    ("-p", rf"{_FLAG}(?:pass|pwd?){_THEN}", looks_like_a_password),
    ("-cred", rf"{_FLAG}(?:\w{{1,20}}+-)?creds?{_THEN}{_ACCOUNT}?", looks_like_a_password),
    ("-auth", rf"{_FLAG}(?:\w{{1,20}}+-)?auth{_THEN}{_ACCOUNT}", looks_like_a_password),
    ("-u", rf"{_FLAG}(?:u|user){_THEN}{_ACCOUNT}", looks_like_a_password),
    ("-auth", rf"{_FLAG}auth{_THEN}(?!{_ACCOUNT})", looks_generated),
    ("-key", rf"{_FLAG}key{_THEN}", looks_generated),
    ("cypress", r"cypress run\b[^\n|;&]{0,200}? -k ", looks_generated),
    ("login", r"login\b[^\n|;&]{0,200}? -p ", looks_like_a_password),
    ("redis-cli", r"redis-cli\b[^\n|;&]{0,200}? -a ", looks_like_a_password),
    ("pass", rf"(?i:(?<![\w./-])pass(?:word|phrase|code))(?=[ :]){_IN_PROSE}", _is_a_password_in_prose),
    *((word, rf"{word}{_IN_PROSE}", _is_a_password_in_prose) for word in ("密码", "密碼", "口令")),
    *(
        (word, rf"(?i:(?<![\w./-]){word}s?)(?=[ :]){_IN_PROSE}", looks_generated)
        for word in ("token", "key", "secret", "credential")
    ),
    *((word, rf"{word}{_IN_PROSE}", looks_generated) for word in ("令牌", "密钥", "金鑰")),
)
_HEADS = [(word, lazy_regex(head, re.ASCII), is_secret) for word, head, is_secret in _FORMS]
HINT = lazy_regex("|".join(dict.fromkeys((*(word for word, _, _ in _FORMS), "://"))))
# A token may stand where the user's name would, with no password or with a fixed word for one.
_URL_USER = lazy_regex(r"://([\w.~%+=-]{8,500}+)(?::(?:x-oauth-basic|x-token|api_token|[xX])?)?@", re.ASCII)
_LONGEST_VALUE = 200
_END_IN_PROSE = lazy_regex(r"[^\x00-\x7f]|(?:\*\*|[!?,])*+\Z")


def hinted_in(text: str, lowered: str) -> Iterator[Assignment]:
    if "@" in text:
        for url in _URL_USER.finditer(text):
            if looks_generated(url[1]):
                yield Assignment("token", Value(*url.span(1), url[1]))
    for word, pattern, is_secret in _HEADS:
        if word in lowered:
            for head in pattern.finditer(text):
                if (value := _value_after(text, head.end())) and is_secret(value.text):
                    yield Assignment("password", value)


def _value_after(text: str, start: int) -> Value | None:
    # Each hint reads only so far, which keeps the search linear.
    value = value_at(text[start : start + _LONGEST_VALUE], 0)
    if not value or value.is_reference:
        return None
    end = _END_IN_PROSE.search(value.text) if value.is_bare else None
    found = value.text[: end.start()] if end else value.text
    return Value(start + value.start, start + value.start + len(found), found, value.is_bare)
