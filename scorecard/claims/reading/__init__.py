"""Reads a report as its agent wrote it. The document's structure counts as much as its verbs."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from scorecard.claims.reading.beside import parts_of, sha256_in, size_in
from scorecard.claims.reading.context import Context, Label, is_completion_title, read_label
from scorecard.claims.reading.model import Certainty, Claim, Tally
from scorecard.claims.reading.paths import LONGEST_PATH, normalise
from scorecard.claims.reading.prose import Clause, Line, read_line
from scorecard.claims.reading.trees import BRANCH, read_tree
from scorecard.claims.reading.vocabulary import pattern
from scorecard.verdict import VERDICTS

_EXACT = re.compile(r"[\s>*-]{0,8}CLAIM\s*[:：]\s*(.+?)(\s+[0-9][0-9,]*\s*B)?(\s+sha256:[0-9a-fA-F]+)?\s*")
_COUNT = re.compile(rf"(?<![A-Za-z_])({'|'.join(VERDICTS)})\**\s*[=＝:：]\s*([0-9]{{1,9}})(?![0-9%]|\.[0-9])")
_PLAIN_TEXT = ("", "text", "txt", "plain", "plaintext", "tree", "diff")
_LABEL_LINE = re.compile(r".*[:：][\s*_]*|\W*\*\*[^*]+\*\*(?:\W|\([^()]*\)|（[^（）]*）)*")
_INLINE_LABEL = re.compile(r"[^:：]{1,24}[:：]")
_CONTINUES = re.compile(r"[a-z`(]")
_LIST_MARK = re.compile(r"[•·▪◦●]|[0-9]+[、)）]")


def read_claims(lines: list[str]) -> list[Claim]:
    claims, rest = [], list(lines)
    for index, line in enumerate(lines):
        exact = _EXACT.fullmatch(line) if "CLAIM" in line and len(line) < 2 * LONGEST_PATH else None
        if exact and "<" not in exact[1]:
            path, size, sha256 = (part or "" for part in exact.groups())
            stated = size_in(parts_of(size)), sha256_in(sha256)
            claims.append(Claim(normalise(path.strip('`"')), index + 1, Certainty.SURE, "changed", *stated))
            rest[index] = ""
    # Only the blocks are wanted: inline parsing would eat the backslashes and underscores of paths.
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "html_block", "reference"])
    claims += _Reader().read(parser.parse("\n".join(rest)))
    return sorted((claim for claim in claims if claim.path.strip("/")), key=lambda claim: claim.line)


def read_tallies(lines: list[str]) -> list[Tally]:
    tallies = []
    for number, line in enumerate(lines, 1):
        pairs = _COUNT.findall(line) if "PASS" in line and "FAIL" in line else []
        counts = {verdict: int(count) for verdict, count in pairs}
        if len(counts) == len(pairs) and {"PASS", "FAIL"} <= counts.keys():
            clause = Clause()
            clause.advance(line[: line.index(pairs[0][0])][-200:].lower(), 0)
            if not clause.cancelled:
                tallies.append(Tally(number, counts))
    return tallies


class _Reader:
    def __init__(self) -> None:
        self._headings: list[tuple[int, Label]] = []
        self._completion = False
        # The line that introduces the next list, table or code block, such as "Files created:".
        self._lead_in: Label | None = None
        # A bold line, which works as a heading until the next one.
        self._caption: Label | None = None
        # For each open list: its lead-in, and the text of its current item.
        self._lists: list[tuple[Label | None, str]] = []
        self._columns: list[str] = []

    def _context(self) -> Context:
        labels = [label for _, label in self._headings] + [self._caption]
        for lead_in, item in self._lists:
            labels += (lead_in, read_label(item) if item else None)
        return Context(tuple(filter(None, labels)), self._completion)

    def read(self, tokens: list[Token]) -> Iterator[Claim]:
        for index, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else 0
            if token.type == "heading_open":
                yield from self._heading(int(token.tag[1]), tokens[index + 1].content, line)
            elif token.type == "paragraph_open":
                yield from self._paragraph(tokens[index + 1].content, line, tokens[index - 1].type == "list_item_open")
            elif token.type in ("bullet_list_open", "ordered_list_open"):
                self._lists.append((self._lead_in, ""))
                self._lead_in = None
            elif token.type == "list_item_open":
                self._lists[-1], self._lead_in = (self._lists[-1][0], ""), None
            elif token.type in ("bullet_list_close", "ordered_list_close"):
                self._lists.pop()
                self._lead_in = self._caption = None if not self._lists else self._caption
            elif token.type == "tr_open":
                yield from self._row(tokens, index, line)
            elif token.type in ("table_close", "hr"):
                self._lead_in = self._caption = None
            elif token.type in ("fence", "code_block"):
                if token.info.strip().lower() in _PLAIN_TEXT or BRANCH.search(token.content):
                    context = self._context().under(self._lead_in)
                    yield from read_tree(token.content.split("\n"), line + (token.type == "fence"), context)
                self._lead_in = None

    def _heading(self, level: int, text: str, number: int) -> Iterator[Claim]:
        is_title = not self._headings and level == 1
        self._headings = [(outer, label) for outer, label in self._headings if outer < level]
        self._lead_in = self._caption = None
        yield from read_line(Line(text, number, self._context(), is_entry=True), Clause())
        label = read_label(text)
        if is_title and is_completion_title(text) and not (label.stance == "planned" and label.terse):
            self._completion, label = True, Label("done" if label.names_files and label.stance == "done" else "")
        self._headings.append((level, label))

    def _paragraph(self, text: str, first_line: int, opens_item: bool) -> Iterator[Claim]:
        lines, clause = text.split("\n"), Clause()
        if len(lines) > 1 and BRANCH.search(text) and any(BRANCH.match(line.lstrip("│| ")) for line in lines):
            start = max(0, next(n for n, line in enumerate(lines) if BRANCH.match(line.lstrip("│| "))) - 1)
            yield from read_tree(lines[start:], first_line + start, self._context().under(self._lead_in))
            lines = lines[:start]
        lead_in = None
        for offset, line in enumerate(lines):
            line = line.strip()
            if not _CONTINUES.match(line):
                clause = Clause()
            context = self._context().under(lead_in)
            label = _INLINE_LABEL.match(line)
            labelled = line.startswith("**") or bool(label and read_label(label[0]).names_files)
            is_entry = (opens_item and not offset) or bool(lead_in) or labelled or bool(_LIST_MARK.match(line))
            yield from read_line(Line(line, first_line + offset, context, is_entry), clause)
            if len(line) < 2 * LONGEST_PATH and _LABEL_LINE.fullmatch(line) and not (opens_item and not offset):
                lead_in = read_label(re.split(r"[.。]\s", line)[-1])
        if opens_item and lines:
            self._lists[-1] = (self._lists[-1][0], lines[0])
        self._lead_in = lead_in

    def _row(self, tokens: list[Token], index: int, number: int) -> Iterator[Claim]:
        cells = []
        while tokens[index + 1].type in ("th_open", "td_open"):
            cells.append(tokens[index + 2].content)
            index += 3
        if tokens[index].type == "th_close":
            self._columns = cells
            return
        context = self._context().under(self._lead_in)
        for position, (column, cell) in enumerate(zip(self._columns, cells, strict=False)):
            if not cell:
                continue
            label = read_label(column)
            others = [
                self._with_unit(name, other)
                for n, (name, other) in enumerate(zip(self._columns[:20], cells, strict=False))
                if n != position
            ]
            line = Line(
                cell.replace("<br>", ", "), number, context.under(label), True, " | ".join(others)[:LONGEST_PATH]
            )
            yield from read_line(line, Clause())

    @staticmethod
    def _with_unit(column: str, cell: str) -> str:
        """Under the heading "Bytes", a bare count is a size."""
        is_count = cell.replace(",", "").isdecimal() and pattern("bytes").search(column.lower())
        return f"{cell} B" if is_count else cell
