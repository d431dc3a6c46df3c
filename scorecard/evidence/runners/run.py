"""One run of one runner, while its lines are read."""

from collections import Counter

from msgspec import Struct, field

from scorecard.evidence.runners.rules import CAPTURED, Count, Rule, Runner, patterns
from scorecard.evidence.runners.tested import Tested
from scorecard.model.patterns import lazy_regex
from scorecard.model.verdict import MOST_DETAILS

_NUMBER_FIRST = lazy_regex(r"(?P<number>\d{1,12}) (?P<word>[a-z]+(?: [a-z]+)*)")
_WORD_FIRST = lazy_regex(r"(?P<word>[a-z]++(?: [a-z]++){0,2})[:= ] *(?P<number>\d{1,12})")
# As in `3 passed (1 flaky)`.
_ASIDE = lazy_regex(r"\([^()]*\)")
_WITHIN = " > "


class Run(Struct, eq=False):
    runner: Runner
    # The numbers of its first line and of its latest.
    start: int
    latest: int = 0
    section: str = ""
    is_opened: bool = False
    has_summary: bool = False
    has_last_word: bool = False
    # Whether more than a doubtful line shows that it took place.
    is_sure: bool = False
    # Its summary stands where a test may have printed it.
    is_tentative: bool = False
    # Only the opening of another run shows that this one is over.
    may_be_overruled: bool = False
    # By the runner's own words.
    counts: dict[str, int] = field(default_factory=dict)
    must_say_passed: bool = False
    one_by_one: Counter[str] = field(default_factory=Counter)
    # Dictionaries keep the order.
    names: dict[str, None] = field(default_factory=dict)
    last_resort_names: dict[str, None] = field(default_factory=dict)
    file: str = ""
    package: str = ""
    headings: list[tuple[int, str]] = field(default_factory=list)
    # The line which says that it failed, the one that shows a crash, and the error that goes with either.
    failure: str = ""
    crash: str = ""
    cause: str = ""

    @property
    def may_hold_another(self) -> bool:
        """Whether what is printed now may come from one of its tests."""
        return self.is_opened and not self.has_summary and (self.section == CAPTURED or not self.has_last_word)

    def count(self, rule: Rule, groups: dict[str, str]) -> None:
        if tally := _ASIDE.sub("", groups.get("tally", "")).strip().lower():
            for each in (_NUMBER_FIRST if tally[0].isdigit() else _WORD_FIRST).finditer(tally):
                self.counts[each["word"]] = int(each["number"])
        elif "tally" in groups:
            self.counts["total"] = 0
        if marks := groups.get("marks"):
            for result, characters in patterns().common.marks.items():
                self.one_by_one[result] += sum(map(marks.count, characters))
        self.must_say_passed |= rule.is_after_passed
        if rule.passes:
            self.one_by_one["failed"] = 0
        if rule.each:
            self.one_by_one[rule.each] += 1

    def note_names(self, rule: Rule, groups: dict[str, str]) -> None:
        self.file, self.package = groups.get("file", self.file), groups.get("package", self.package)
        if "indent" in groups:
            self.headings = [each for each in self.headings if each[0] < len(groups["indent"])]
        if "heading" in groups:
            self.headings.append((len(groups["indent"]), groups["heading"]))
        names = self.last_resort_names if rule.is_last_resort else self.names
        if "name" in groups and len(names) < MOST_DETAILS:
            around = [heading for _, heading in self.headings] if "indent" in groups else []
            name = _WITHIN.join(filter(None, (self.file, *around, groups["name"].strip())))
            # A group fails after a test within it does.
            if "indent" not in groups or not next(reversed(names), "").startswith(name + _WITHIN):
                names[name] = None

    def tested(self) -> Tested | None:
        """None if its lines were strays."""
        has_ended = self.has_summary or self.has_last_word
        if not (has_ended or self.is_opened or self.crash):
            return None
        failed, passed, skipped, total = self._numbers() if has_ended else (len(self.names), None, None, None)
        crash = self.crash or ("" if failed else self.failure)
        if not (crash or has_ended):
            crash = f"{self.runner.name} stopped before its summary"
        if crash and self.cause and self.cause not in crash:
            crash = f"{crash}: {self.cause}"
        names = (self.names or self.last_resort_names) if failed else ()
        failing = tuple(f"{self.package}{_WITHIN}{name}" if self.package else name for name in names)
        return Tested(self.runner.name, failed, passed, skipped, total, failing, crash)

    def _numbers(self) -> tuple[int, int | None, int | None, int | None]:
        if not self.counts:
            failed, passed, skipped = (self.one_by_one[result] for result in ("failed", "passed", "skipped"))
            # A runner that shows no progress lists only its failures.
            if self.is_opened or passed:
                return failed, passed, skipped, failed + passed + skipped
            return failed, None, None, None
        failed, skipped = self._said("failed") or 0, self._said("skipped") or 0
        said_passed, total = self._said("passed"), self._said("total")
        if said_passed is None and total is not None:
            # One test may fail more than once, in its subtests.
            return failed, max(total - failed - skipped, 0), skipped, total
        if said_passed is None and self.must_say_passed:
            return failed, None, None, None
        passed = said_passed or 0
        return failed, passed, skipped, failed + passed + skipped

    def _said(self, count: Count) -> int | None:
        numbers = [self.counts[word] for word in patterns().common.words[count] if word in self.counts]
        return sum(numbers) if numbers else None
