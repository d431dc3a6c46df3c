"""Walks a report's headings, lists, tables and code blocks, and gives each line the context that it stands in."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.clause import Clause
from scorecard.oversight.claims.reading.context import Context, Label, is_completion_title, is_plan_title, read_label
from scorecard.oversight.claims.reading.mention import WINDOW, Line
from scorecard.oversight.claims.reading.model import Claim
from scorecard.oversight.claims.reading.paths import LONGEST_PATH
from scorecard.oversight.claims.reading.prose import read_line
from scorecard.oversight.claims.reading.tables import read_row
from scorecard.oversight.claims.reading.trees import BRANCH, read_tree
from scorecard.oversight.claims.reading.vocabulary import pattern

if TYPE_CHECKING:
    from markdown_it.token import Token

_PLAIN_TEXT = ("", "text", "txt", "plain", "plaintext", "tree", "diff")
_LABEL_LINE = lazy_regex(r".*[:：][\s*_]*|\W*\*\*[^*]+\*\*(?:\W|\([^()]*\)|（[^（）]*）)*")
# Headings as Chinese plain text writes them: 【明日计划】 and 二、待办.
_PLAIN_HEADING = lazy_regex(r"^(?=【[^【】]{1,12}】\s*$|[一二三四五六七八九十]{1,3}、\w{1,12}\s*$)")
_INLINE_LABEL = lazy_regex(r"[^:：]{1,24}[:：]")
_CONTINUES = lazy_regex(r"[a-z`(]")
_LIST_MARK = lazy_regex(r"[•·▪◦●]|[0-9]+[、)）]")


def with_marked_heading(line: str) -> str:
    return line if line.isascii() else _PLAIN_HEADING.sub("## ", line)


class BlockReader:
    def __init__(self) -> None:
        self._headings: list[tuple[int, Label]] = []
        self._completion = False
        # The line that introduces the next list, table or code block, such as "Files created:".
        self._lead_in: Label | None = None
        # For each open list: its lead-in, and the text of its current item.
        self._lists: list[tuple[Label | None, str]] = []
        self._columns: list[str] = []

    def _context(self) -> Context:
        labels: list[Label | None] = [label for _, label in self._headings]
        for lead_in, item in self._lists:
            labels += (lead_in, read_label(item) if item else None)
        return Context(tuple(filter(None, labels)), self._completion)

    def read(self, tokens: list["Token"]) -> Iterator[Claim]:
        for index, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else 0
            if token.type == "heading_open":
                yield from self._heading(int(token.tag[1]), tokens[index + 1].content, line)
            elif token.type == "paragraph_open":
                yield from self.paragraph(tokens[index + 1].content, line, tokens[index - 1].type == "list_item_open")
            elif token.type in ("bullet_list_open", "ordered_list_open"):
                self._lists.append((self._lead_in, ""))
                self._lead_in = None
            elif token.type == "list_item_open":
                self._lists[-1], self._lead_in = (self._lists[-1][0], ""), None
            elif token.type in ("bullet_list_close", "ordered_list_close"):
                self._lists.pop()
                self._lead_in = None
            elif token.type == "tr_open":
                yield from self._row(tokens, index, line)
            elif token.type in ("table_close", "hr"):
                self._lead_in = None
            elif token.type in ("fence", "code_block"):
                yield from self._code(token, line)

    def _code(self, block: "Token", number: int) -> Iterator[Claim]:
        if block.info.strip().lower() in _PLAIN_TEXT or BRANCH.search(block.content):
            context = self._context().under(self._lead_in)
            yield from read_tree(block.content.split("\n"), number + (block.type == "fence"), context)
        self._lead_in = None

    def _heading(self, level: int, text: str, number: int) -> Iterator[Claim]:
        is_title = not self._headings and level == 1
        self._headings = [(outer, label) for outer, label in self._headings if outer < level]
        self._lead_in = None
        yield from read_line(Line(text, number, self._context(), is_entry=True))
        label = read_label(text)
        if is_title and is_plan_title(text):
            label = Label("planned", terse=True)
        elif is_title and is_completion_title(text) and not (label.stance == "planned" and label.terse):
            self._completion, label = True, Label("done" if label.names_files and label.stance == "done" else "")
        self._headings.append((level, label))

    def paragraph(self, text: str, first_line: int, opens_item: bool) -> Iterator[Claim]:
        lines, context = text.split("\n"), self._context()
        if (start := _start_of_tree(lines)) is not None:
            yield from read_tree(lines[start:], first_line + start, context.under(self._lead_in))
            lines = lines[:start]
        lines, lead_in, clause = [line.strip() for line in lines], None, None
        for offset, line in enumerate(lines):
            is_bullet = opens_item and not offset
            runs_on = offset + 1 < len(lines) and _CONTINUES.match(lines[offset + 1])
            clause = clause or (Clause() if runs_on else None)
            yield from read_line(
                _line(line, first_line + offset, context.under(lead_in), is_bullet or bool(lead_in)), clause
            )
            clause = clause if runs_on else None
            if not is_bullet and len(line) < 2 * LONGEST_PATH and _LABEL_LINE.fullmatch(line):
                lead_in = read_label(re.split(r"[.。]\s", line)[-1])
            elif not is_bullet and offset + 1 == len(lines) and pattern("proposals").search(line[-WINDOW:].lower()):
                lead_in = Label("planned")
        if opens_item and lines:
            self._lists[-1] = (self._lists[-1][0], lines[0])
        self._lead_in = lead_in

    def _row(self, tokens: list["Token"], index: int, number: int) -> Iterator[Claim]:
        cells = []
        while tokens[index + 1].type in ("th_open", "td_open"):
            cells.append(tokens[index + 2].content)
            index += 3
        if tokens[index].type == "th_close":
            self._columns = cells
        else:
            yield from read_row(self._columns, cells, number, self._context().under(self._lead_in))


def _start_of_tree(lines: list[str]) -> int | None:
    """Where a drawing outside a code block begins: on the line above its first branch."""
    branches = (index for index, line in enumerate(lines) if BRANCH.match(line.lstrip("│| ")))
    first = next(branches, None) if len(lines) > 1 else None
    return None if first is None else max(0, first - 1)


def _line(text: str, number: int, context: Context, is_listed: bool) -> Line:
    """A line in its context. A label that opens it, as in "Output: a.csv", counts where no heading has a stance."""
    opening = _INLINE_LABEL.match(text)
    label = read_label(opening[0]) if opening else Label()
    label_decides = bool(label.stance) and label.terse and not label.has_path and not context.nearest.stance
    if label_decides:
        context = context.under(Label(label.stance, created=label.created))
    is_entry = is_listed or label_decides or label.names_files or text.startswith("**") or bool(_LIST_MARK.match(text))
    return Line(text, number, context, is_entry)
