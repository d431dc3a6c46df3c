"""Splits a shell command line into its simple commands, those inside `$(…)` included. It runs nothing."""

import re

from msgspec import Struct

# Stands in a word for whatever the shell would expand there.
UNKNOWN = "\0"

_EXPANSIONS = r"""
      (?P<arithmetic>\$\(\([^()]*\)\))
    | (?P<open>\$\()
    | (?P<backtick>`)
    | (?P<variable>\$\{[^{}]*\}|\$\w+|\$[^\s"'(]?)
    | (?P<quote>")
"""
_BARE = re.compile(
    _EXPANSIONS
    + r"""
    | (?P<space>[ \t]+|\\\n)
    | (?P<redirect>[0-9]?(?:<<-?|[<>]&|>>|[<>]))
    | (?P<text>[^ \t\n"'`$\\;|&()<>]+)
    | '(?P<single>[^']*)'
    | (?P<separator>[;|&()\n])
    | \\?(?P<escaped>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(_EXPANSIONS + r"""| \\(?P<escaped>["`$\\\n]) | (?P<single>[^"`$\\]+|\\)""", re.VERBOSE)
_SPECIAL_WHEN_BARE = re.compile(r"[*?\[\]{}~!#]")


class Simple(Struct):
    words: list[str] = []
    reads: list[str] = []


class CommandLine(Struct, frozen=True):
    commands: list[Simple]
    # Words and quotes only: one program, which needs no shell.
    plain: bool


class _Level(Struct):
    """The state of reading one level of command substitution."""

    closer: str = ""
    words: list[str] = []
    reads: list[str] = []
    parts: list[str] = []
    redirect: str = ""
    quoted: bool = False
    heredoc: str = ""

    def end_word(self) -> None:
        if not self.parts:
            return
        word = "".join(self.parts)
        if not self.redirect:
            self.words.append(word)
        elif "<<" in self.redirect:
            self.heredoc = word
        elif self.redirect.endswith("<"):
            self.reads.append(word)
        self.parts, self.redirect = [], ""

    def end_command(self, commands: list[Simple]) -> None:
        self.end_word()
        if self.words or self.reads:
            commands.append(Simple(self.words, self.reads))
            self.words, self.reads = [], []


def split(text: str) -> CommandLine:
    text = text.strip()
    commands: list[Simple] = []
    levels, position, plain = [_Level()], 0, True
    while match := (_QUOTED if levels[-1].quoted else _BARE).match(text, position):
        level, kind, position = levels[-1], match.lastgroup or "", match.end()
        token = match[kind]
        if kind == "text" and token[0] == "#" and not level.parts:
            plain, position = False, _end_of_line(text, position)
        elif kind in ("text", "single", "escaped"):
            level.parts.append(token)
            plain = plain and (kind == "single" or (kind == "text" and not _SPECIAL_WHEN_BARE.search(token)))
        elif kind == "space":
            level.end_word()
            plain = plain and token[0] != "\\"
        elif kind == "quote":
            level.quoted = not level.quoted
            level.parts.append("")
        else:
            plain = False
            _read_syntax(kind, token, levels, commands)
            if token == "\n" and level.heredoc:
                closing = re.compile(rf"^\t*{re.escape(level.heredoc)}$", re.MULTILINE).search(text, position)
                position, level.heredoc = closing.end() if closing else len(text), ""
    for level in reversed(levels):
        level.end_command(commands)
    return CommandLine(commands, plain and not levels[0].quoted and len(commands) == 1)


def _end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return end if end >= 0 else len(text)


def _read_syntax(kind: str, token: str, levels: list[_Level], commands: list[Simple]) -> None:
    level = levels[-1]
    if token == level.closer:
        levels.pop().end_command(commands)
    elif kind in ("open", "backtick"):
        level.parts.append(UNKNOWN)
        levels.append(_Level(closer=")" if kind == "open" else "`"))
    elif kind in ("variable", "arithmetic"):
        level.parts.append(UNKNOWN)
    elif kind == "redirect":
        level.end_word()
        level.redirect = token
    else:
        level.end_command(commands)
