"""Words and their quotes. The grammar says where a command is, but gives no word's value, and cuts some in two."""

import re

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.steps import Call

# Stands in a word for whatever the shell would expand there.
UNKNOWN = "\0"
VARIABLE = r"""\$(?:\{[^{}$`]*\}|\w+|[^\s"'`(\\]?)"""
# No shell has `${@path}`. It stands for `$(cat path)` in a command whose substitutions have been taken out.
CONTENT_OF_FILE = lazy_regex(r'"\$\{@(?P<path>[\w./-]+)\}"')

_WITH_DEFAULT = lazy_regex(r"""\$\{(\w+)(?:(:?[-=])(["']?)([\w./-]+)\3)?\}""")
_CAT = lazy_regex(r"""(?:\$\(|`) *(?:cat +|< *)(["']?)([\w./-]+)\1 *[)`]""")
_PLAIN_PIECE = r"""[^ \t\n"'`$\\;|&()<>*?\[\]{}~!#]+|'[^']*'|"(?:[^"`$\\]|\\[^"`$\\\n])*\""""
_PLAIN_WORD = lazy_regex(rf"((?:{_PLAIN_PIECE})+)[ \t]*")
_QUOTES = lazy_regex(r"""'([^']*)'|"([^"]*)\"""")

# A quote that is never closed runs to the end.
_QUOTED = r"""\\. | \$'(?:\\.|[^'\\])*'? | '[^']*'? | "(?:\\.|[^"\\])*"?"""
_TOKEN = lazy_regex(
    rf"""
      (?P<nothing>\\\n|\#[^\n]*)
    | (?P<redirect>[0-9]?(?:<<<|<<-?|[<>]&|&>>?|>[>|]?|<))
    | (?P<separator>[;|&()`\n])
    | (?P<word>(?:{_QUOTED} | [^ \t\r\n;|&()<>`'"\\$]+ | \$)+)
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED_PIECE = lazy_regex(_QUOTED, re.VERBOSE | re.DOTALL)
_IN_A_WORD = lazy_regex(
    rf"""\\(?P<escaped>.) | \$'(?P<c>(?:\\.|[^'\\])*)'? | '(?P<single>[^']*)'? | "(?P<double>(?:\\.|[^"\\])*)"?
    | (?P<variable>{VARIABLE})""",
    re.VERBOSE | re.DOTALL,
)
_SPECIAL = lazy_regex(r"""[\\$'"]""")
_IN_DOUBLE_QUOTES = lazy_regex(rf"""\\\n|\\(["`$\\])|({VARIABLE})""")
_C_ESCAPE = lazy_regex(r"""\\(?:[abfnrtv\\'"]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})""")


def plain_words(text: str) -> list[str] | None:
    """The words of a command that has nothing but words and quotes."""
    words, position = [], 0
    while match := _PLAIN_WORD.match(text, position):
        words.append(_QUOTES.sub(lambda quoted: quoted[1] or quoted[2] or "", match[1]))
        position = match.end()
    return words if words and position == len(text) else None


def calls_in(text: str) -> list[Call]:
    """The commands of a text in which nothing is nested. That is one command, unless the grammar joined several."""
    calls: list[Call] = []
    words: list[str] = []
    written: list[str] = []
    reads: list[str] = []
    redirects: list[tuple[str, str]] = []
    operator, redirect, stdin = "", "", None
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "redirect":
            operator, redirect = token[0], token[0].lstrip("0123456789")
        elif token.lastgroup == "word":
            word = unquoted(token[0])
            if redirect:
                redirects.append((operator, token[0]))
            if not redirect:
                words.append(word)
                written.append(token[0])
            elif redirect == "<":
                reads.append(word)
            elif redirect == "<<<":
                stdin = word
            redirect = ""
        elif token.lastgroup == "separator":
            calls.append(Call(words, reads, stdin, written, redirects=redirects))
            words, written, reads, redirects, redirect, stdin = [], [], [], [], "", None
    calls.append(Call(words, reads, stdin, written, redirects=redirects))
    return [call for call in calls if call.words or call.reads]


def stand_in(expansion: str) -> str:
    """What takes the place of an expansion in its command. Its value is UNKNOWN, but a simple one stays legible."""
    if variable := _WITH_DEFAULT.fullmatch(expansion):
        return variable.expand(r"${\1\2\4}")
    if cat := _CAT.fullmatch(expansion):
        return cat.expand(r"${@\2}")
    return "${PWD}" if expansion in ("$(pwd)", "`pwd`") else UNKNOWN


def unquoted(word: str) -> str:
    return _IN_A_WORD.sub(_value_of_piece, word) if _SPECIAL.search(word) else word


def without_single_quoted(text: str) -> str:
    """What is left is where the shell looks for substitutions."""
    return _QUOTED_PIECE.sub(lambda piece: piece[0] if piece[0].startswith('"') else "", text)


def outside_quotes(text: str) -> str:
    """The text with a letter for each quoted piece, and without comments. Only there is `>` or `?` special."""
    return _TOKEN.sub(lambda token: "" if token["nothing"] else _QUOTED_PIECE.sub("q", token[0]), text)


def _value_of_piece(piece: re.Match[str]) -> str:
    match piece.lastgroup:
        case "single":
            return piece["single"]
        case "double":
            return _IN_DOUBLE_QUOTES.sub(lambda part: UNKNOWN if part[2] else part[1] or "", piece["double"])
        case "escaped":
            return piece["escaped"].replace("\n", "")
        case "c":
            return _C_ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), piece["c"])
    return UNKNOWN
