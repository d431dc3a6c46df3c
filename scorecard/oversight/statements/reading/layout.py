"""Walks a text's headings, lists, tables and code blocks, and gives each line the labels that it stands under."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from scorecard.evidence.commands import checks_named_by
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.reading.tokens import has_role, tokenize

_FENCE = lazy_regex(r"(`{3,}|~{3,})\s*([^`\s]*)[^`]*")
_HEADING = lazy_regex(r"(#{1,6})(?:\s+|(?=[^\x00-\x7f]))")
_ITEM = lazy_regex(r"(?:[-*+•·▪◦●]\s+|[0-9]{1,3}(?:[.)]\s+|、))(?:\[([ xX])\]\s*)?|\[([ xX])\]\s+")
_RULE = lazy_regex(r"[-=*_|:\s]{3,}")
_BOLD_LINE = lazy_regex(r"[^\w*]{0,4}\*\*[^*]+\*\*\W{0,4}|【[^【】]{1,12}】")
_CELL = lazy_regex(r"(?:`[^`]{0,400}`|\\\||[^|])+|(?<=\|)(?=\|)")
_PLAIN_TEXT = ("", "text", "txt", "plain", "plaintext", "console", "output", "log")
# In a block, a command has no backticks of its own: "ruff check src  -> All checks passed".
_COMMAND_AND_ARROW = lazy_regex(r"^([a-z]{2,12} [^`>→]{0,300}?[^`>→ ]) +(?=->|→)")
# A result in a comment needs a tick or a count: "pytest  # 33 passed".
_COMMAND_AND_RESULT = lazy_regex(
    r"(?:\$ )?([\w.][^`#]{0,300}?) {1,60}# ?((?=.*(?:[✅✓✔]|[0-9] \w{0,6} ?passed)).{1,200})"
)
_COMMAND = lazy_regex(r"[\w.$][^`#]{0,300}")
_SHELLS = ("bash", "sh", "shell", "zsh", "powershell")
# How a commit message or a page of Markdown begins.
_DRAFT = lazy_regex(r"(?:feat|fix|chore|docs|refactor|perf|ci|style)(?:\([^()]{1,40}\))?!?: |#")
_SENTENCE_END = lazy_regex(r"[.!?] |[。！？]")
_LONGEST_PASSAGE = 100_000
_LONGEST_LABEL, _DEEPEST_LIST = 200, 8
_SHORTEST_WRAPPED_LINE, _MOST_WRAPPED_LINES = 55, 20


class Passage(Struct, kw_only=True):
    """A line without its list mark, with the lines that it wraps onto; or a table's row."""

    line: int
    text: str
    # Outermost first: headings, the line that leads into its list, and the items that it is nested in.
    headings: tuple[str, ...] = ()
    is_item: bool = False
    is_heading: bool = False
    # A line in a block of shell commands.
    is_command: bool = False
    # Its tick says that something was made, and not that it passed.
    ticks_off_work: bool = False
    # In a table, the names of the columns and this row's cells.
    columns: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()


def passages(lines: Sequence[str]) -> Iterator[Passage]:
    """All but block quotes, unticked boxes and source code. A ticked box reads as "✅"."""
    for passage in _Walk(lines).passages():
        if len(passage.text) <= _LONGEST_PASSAGE or passage.cells:
            yield passage
        else:
            yield from (replace(passage, text=text) for text in stretches(passage.text))


def stretches(text: str) -> Iterator[str]:
    """A huge line, cut between sentences: its tokens take 100 times its size. Of one huge sentence, only the start."""
    start = 0
    while len(text) - start > _LONGEST_PASSAGE:
        limit = start + _LONGEST_PASSAGE
        end = max((each.end() for each in _SENTENCE_END.finditer(text, start, limit)), default=limit)
        yield text[start:end]
        following = _SENTENCE_END.search(text, end - 2)
        start = max(end, following.end()) if following else len(text)
    yield text[start:]


class _Walk:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._index = 0
        self._headings: list[tuple[int, str]] = []
        self._lead_in: tuple[str, ...] = ()
        self._lead_in_was_used = False
        # The open items of a list, each with its indent.
        self._items: list[tuple[int, str]] = []

    def passages(self) -> Iterator[Passage]:
        while self._index < len(self._lines):
            line = self._take()
            text = line.strip()
            if not text:
                continue
            if text[0] in "`~" and (fence := _FENCE.fullmatch(text)):
                yield from self._code(fence[1], fence[2].lower())
            elif text[0] == "#" and (mark := _HEADING.match(text)):
                yield self._heading(len(mark[1]), text[mark.end() :])
            elif _RULE.fullmatch(text):
                self._lead_in, self._items = (), []
            elif "|" in text and "|" in self._peek() and _RULE.fullmatch(self._peek()):
                yield from self._table(text)
            elif text[0] == ">":
                self._lead_in_was_used = True
            else:
                yield from self._prose(text, len(line) - len(line.lstrip()))

    def _take(self) -> str:
        self._index += 1
        return self._lines[self._index - 1]

    def _peek(self) -> str:
        return self._lines[self._index].strip() if self._index < len(self._lines) else ""

    def _labels(self) -> tuple[str, ...]:
        return (*[text for _, text in self._headings], *self._lead_in, *[text for _, text in self._items])

    def _heading(self, level: int, text: str) -> Passage:
        self._headings = [heading for heading in self._headings if heading[0] < level]
        self._lead_in, self._items = (), []
        passage = Passage(line=self._index, text=text, headings=self._labels(), is_heading=True)
        self._headings.append((level, text[:_LONGEST_LABEL]))
        return passage

    def _code(self, fence: str, language: str) -> Iterator[Passage]:
        labels = self._labels()
        is_read = language in _PLAIN_TEXT and not _DRAFT.match(self._peek())
        while self._index < len(self._lines) and not (text := self._take().strip()).startswith(fence):
            if (is_read or language in _SHELLS) and (noted := _COMMAND_AND_RESULT.fullmatch(text)):
                yield Passage(line=self._index, text=f"`{noted[1]}`: {noted[2]}", headings=labels)
            elif _COMMAND.fullmatch(text) and (language in _SHELLS or (is_read and _is_a_bare_command(text))):
                yield Passage(line=self._index, text=f"`{text.removeprefix('$ ')}`", headings=labels, is_command=True)
            elif text and is_read and not text.startswith(("#", "//", "- [ ]")):
                yield Passage(line=self._index, text=_COMMAND_AND_ARROW.sub(r"`\1` ", text), headings=labels)
        self._lead_in = self._lead_in if self._items else ()

    def _table(self, header: str) -> Iterator[Passage]:
        labels, columns = self._labels(), _cells(header)
        self._take()
        while "|" in self._peek():
            cells = _cells(self._take().strip())
            yield Passage(line=self._index, text=" | ".join(cells), headings=labels, columns=columns, cells=cells)
        self._lead_in = ()

    def _prose(self, text: str, indent: int) -> Iterator[Passage]:
        number, mark = self._index, _ITEM.match(text)
        box = (mark[1] or mark[2] or "") if mark else ""
        text = self._unwrapped(text)[mark.end() if mark else 0 :]
        self._items = [item for item in self._items if item[0] < indent]
        follows_a_gap = number > 1 and not self._lines[number - 2].strip()
        is_label = not mark and not self._items and _is_label(text)
        if not mark and not self._items and (is_label or (follows_a_gap and self._lead_in_was_used)):
            self._lead_in = ()
        if box != " ":
            yield Passage(line=number, text=f"✅ {text}" if box else text, headings=self._labels(), is_item=bool(mark))
        self._lead_in_was_used = not is_label
        if is_label:
            self._lead_in = (re.split(r"[.!]\s|。", text[-_LONGEST_LABEL:].rstrip("。"))[-1],)
        elif mark and len(self._items) < _DEEPEST_LIST:
            self._items.append((indent, f"TODO: {text[:_LONGEST_LABEL]}" if box == " " else text[:_LONGEST_LABEL]))

    def _unwrapped(self, text: str) -> str:
        parts = [text]
        while len(parts) < _MOST_WRAPPED_LINES and _wraps(parts[-1], self._peek()):
            parts.append(self._take().strip())
        return " ".join(parts)


def _is_a_bare_command(text: str) -> bool:
    """In a block of plain text, a line may as well be a result, or a command with its result."""
    tokens = tokenize(text)
    is_bare = text.isascii() and not has_role(tokens, "passed", "clean", "well", "failed", "errors", "colon", "open")
    return is_bare and text[0].islower() and bool(checks_named_by(text))


def _wraps(line: str, following: str) -> bool:
    return len(line) >= _SHORTEST_WRAPPED_LINE and following[:1].islower() and (line[-1].isalpha() or line[-1] in ",`")


def _is_label(text: str) -> bool:
    if text.rstrip("*_ ").endswith((":", "：")) or _BOLD_LINE.fullmatch(text):
        return True
    # A title with no mark at all, such as "Next steps" or "検証済みです。".
    is_a_title = len(text) <= 24 and text.istitle() and text.replace(" ", "").isalpha()
    return is_a_title or (len(text) <= 8 and text.endswith("。"))


def _cells(row: str) -> tuple[str, ...]:
    return tuple(cell.strip() for cell in _CELL.findall(row))
