"""The reader of linters' output. It goes by the output alone, and leaves the exit status to its caller."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from scorecard.evidence.crashes import crash_in
from scorecard.evidence.linters.json_reports import JsonReports
from scorecard.evidence.linters.problems import Checker, Doubt, Problems
from scorecard.evidence.linters.rules import DOUBTS, Patterns, Tool, Unless, doubting, every_pattern, rules
from scorecard.evidence.output import lines_of, speaker_and_words
from scorecard.model.verdict import MOST_DETAILS

_MOST_SPEAKERS = 5000
_LINES_OF_A_CRASH, _LINES_OF_AN_EXPLANATION = 100, 3
# Of a longer line the patterns see both ends, which bounds their work.
_END_OF_A_LINE = 500


def read_problems(output: str | Iterable[str]) -> Problems:
    """All the problems in a text, or in lines as `evidence/output.py` cleans them."""
    named: list[str] = []
    speakers: defaultdict[str, _Speaker] = defaultdict(lambda: _Speaker(named))
    for line in lines_of(output) if isinstance(output, str) else output:
        name, said = speaker_and_words(line)
        if said:
            speakers[name if name in speakers or len(speakers) < _MOST_SPEAKERS else ""].read(said)
    doubts = [speaker.finish() for speaker in speakers.values()]
    counts: dict[Tool, int] = {}
    for speaker in speakers.values():
        for tool, ways in speaker.counts.items():
            # A listing may be cut short, and a quiet mode prints no total, so the largest count is right.
            counts[tool] = counts.get(tool, 0) + max(ways.values())
    checkers = tuple(Checker(tool.name, tool.kind, count) for tool, count in counts.items())
    return Problems(checkers, tuple(named), next(filter(None, doubts), None))


class _Speaker:
    """Follows the output of one process."""

    def __init__(self, named: list[str]) -> None:
        self._rules, self._named, self._json = rules(), named, JsonReports()
        # For each tool that was seen, its count by each way of counting.
        self.counts: defaultdict[Tool, Counter[str]] = defaultdict(Counter)
        self._last_tool: Tool | None = None
        self._line = self._heading = ""
        # Of the patterns that fit this line.
        self._matches: dict[re.Pattern[str], re.Match[str]] = {}
        self._doubt: Doubt | None = None
        self._lines_to_explain = 0
        self._unexcused: dict[Unless, str] = {}
        self._excused: set[Unless] = set()
        self._crash: deque[str] = deque()

    def read(self, said: str) -> None:
        for line in self._json.as_text(said):
            self._read_text(line)

    def finish(self) -> Doubt | None:
        for line in self._json.release():
            self._read_text(line)
        if self._doubt:
            return self._doubt
        if self._crash:
            cause = crash_in("\n".join(self._crash)) or self._crash[0]
            return Doubt("a program crashed or did not start", "mend this", cause)
        lines = (line for rule, line in self._unexcused.items() if rule not in self._excused)
        return next((Doubt(*DOUBTS["stopped"], line) for line in lines), None)

    def _read_text(self, line: str) -> None:
        if len(line) > 2 * _END_OF_A_LINE:
            # At spaces, so that no secret is cut in two.
            line = f"{line[:_END_OF_A_LINE].rpartition(' ')[0]} … {line[-_END_OF_A_LINE:].partition(' ')[2]}"
        self._matches, self._line = _matches_of(line, self._line), line
        if self._matches or self._doubt:
            self._note_doubt()
        if self._matches and (self._match(self._rules.passed_over) or self._count_problem() or self._count_total()):
            return
        if len(self._crash) < _LINES_OF_A_CRASH and (self._crash or crash_in(line)):
            self._crash.append(line)
        if not line[0].isspace():
            self._heading = line.removesuffix(":")

    def _match(self, patterns: Patterns) -> re.Match[str] | None:
        for pattern in patterns:
            if pattern in self._matches:
                return self._matches[pattern]
        return None

    def _note_doubt(self) -> None:
        if self._doubt:
            if self._lines_to_explain and self._match(self._rules.explanations):
                self._doubt = replace(self._doubt, evidence=f"{self._doubt.evidence} {_tidied(self._line)}")
                self._lines_to_explain -= 1
            else:
                self._lines_to_explain = 0
            return
        for rule in filter(None, (tool.stopped_unless for tool in self._rules.tools)):
            if found := self._match((rule.line,)):
                self._unexcused.setdefault(rule, self._worded(found, self._line))
            elif self._match((rule.excuse,)):
                self._excused.add(rule)
        if not self._match(self._rules.passed_over):
            for key, patterns in doubting():
                if found := self._match(patterns):
                    self._doubt = Doubt(*DOUBTS[key], self._worded(found, found.string))
                    self._lines_to_explain = _LINES_OF_AN_EXPLANATION
                    return

    def _count_problem(self) -> bool:
        for tool in self._rules.tools:
            for way, patterns in (("listed", tool.problems), ("annotated", tool.annotations)):
                if found := self._match(patterns):
                    ways, self._last_tool = self.counts[tool], tool
                    named_so_far = max(ways["listed"], ways["annotated"])
                    ways[way] += int(found.groupdict().get("times", 1))
                    if ways[way] > named_so_far and len(self._named) < MOST_DETAILS:
                        self._named.append(self._worded(found, self._line))
                    return True
        return False

    def _count_total(self) -> bool:
        # Several tools say `Found 2 errors.` It is the total of the one that spoke last.
        for tool in filter(None, (self._last_tool, *self._rules.tools)):
            if found := self._match(tool.totals):
                repeated = int(found.groupdict().get("repeated") or 0)
                # The repeated ones are among the groups, and within the first number too.
                self.counts[tool]["total"] += sum(map(int, found.groups("0"))) - 2 * repeated
                self._last_tool = tool
                return True
        return False

    def _worded(self, found: re.Match[str], whole: str) -> str:
        groups = found.groupdict()
        place = f"{self._heading}:{groups['position']}" if groups.get("position") else groups.get("place")
        return _tidied(": ".join(filter(None, (place, groups.get("rule"), groups.get("message") or whole))))


@lru_cache(maxsize=2048)
def _matches_of(line: str, previous: str) -> dict[re.Pattern[str], re.Match[str]]:
    """A check that is run again prints much the same lines."""
    both = f"{previous}\n{line}"
    return {
        pattern: found
        for pattern in every_pattern().candidates(both)
        if (found := pattern.match(both if r"\n" in pattern.pattern else line))
    }


def _tidied(text: str) -> str:
    return " ".join(text.replace("━", "").split())
