"""Reads the name of a check with what narrows and counts it: "all 42 new tests in `api/`"."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from scorecard.evidence.commands import checks_named_by, is_a_tool
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.reading.tokens import Token, has_phrase, has_role
from scorecard.oversight.statements.reading.vocabulary import phrases, table

_DIGITS = lazy_regex(r"[0-9][0-9,]*")
_TEST_FILE = lazy_regex(r"\S*(?:(?<![a-z])test_\w|_test\b|\.(?:test|spec)\.|_spec\.|\btests?/\w)\S*|\S*[a-z.]tests")
_TASK_OR_SCRIPT = lazy_regex(
    r"[a-z-]+(?::[\w-]+)+|check-[a-z]+|(?:format|fmt|lint|types?)-check|\S+\.(?:sh|ps1|bat)|(?:\./|scripts/|bin/)[\w/-]+"
)
# As in "the 32-test suite", "CI=1 pytest -q" and "webpack 5.91.0".
_SIZE_OPTION_OR_VERSION = lazy_regex(r"[0-9]+-[a-z]+|-\S+|\w+=\S+|[0-9]+(?:\.[0-9]+){2}")
_FILE = lazy_regex(r"[\w./-]+\.[a-z]{1,5}")
_HTTP_STATUS = lazy_regex(r"[2-5][0-2][0-9]")
_BEFORE_A_COUNT = ("parts", "kinds_of_test", "not_narrowing", "the_rest", "before_a_count")
_MOST_WORDS_OF_A_COMMAND = 4


class Subject(Struct, kw_only=True):
    kinds: tuple[str, ...]
    start: int
    end: int
    names: tuple[str, ...] = ()
    command: str = ""
    is_all: bool = False
    count: int | None = None
    is_rounded: bool = False
    # It is no check that the agent's own commands make, as a test by hand or on a remote service.
    is_foreign: bool = False
    # Only a count shows that it is a runner's: "the webhook test passed" may have been tried by hand.
    needs_a_count: bool = False
    # A tick beside it says that it passed, and not just that it was made.
    is_plain_name: bool = True
    counts_tests: bool = True
    # Work is said to be verified with it, as with "the unit tests".
    is_vouched_for: bool = False

    @property
    def is_general(self) -> bool:
        return self.kinds == ("general",)

    @property
    def may_be_tests(self) -> bool:
        return self.is_general or "tests" in self.kinds

    @property
    def is_a_runners(self) -> bool:
        return not self.is_foreign and (not self.needs_a_count or self.count is not None or bool(self.command))

    def may_be(self, other: "Subject") -> bool:
        """Whether the other can be a second name for this check."""
        if self.command and other.command:
            return self.is_general or self.kinds == other.kinds
        return bool(self.is_general or other.is_general or self.command or other.command or self.kinds == other.kinds)

    def is_at_odds_with(self, other: "Subject") -> bool:
        """Whether the other is a command that makes some other check."""
        is_a_label = not (self.command or self.is_general)
        return is_a_label and bool(other.command) and not other.is_general and set(self.kinds).isdisjoint(other.kinds)

    def refine(self, other: "Subject") -> None:
        """Takes in a second name for the same check, as in "Tests (`pytest -q`)"."""
        # A label such as "Verification:" yields to what follows it.
        self.is_foreign &= (bool(self.names) and other.count is None) or not self.is_general
        if self.is_general and not (self.command and not other.command and other.count is None):
            self.kinds = other.kinds
        self.counts_tests &= other.counts_tests
        self.end = max(self.end, other.end)
        self.names = tuple(dict.fromkeys(self.names + other.names))
        self.command = self.command or other.command
        self.is_all |= other.is_all
        self.is_foreign = (self.is_foreign and not other.command) or other.is_foreign
        if other.count is not None:
            self.count, self.is_rounded = other.count, other.is_rounded


@lru_cache(maxsize=4096)
def _kinds_of_command(text: str) -> tuple[str, ...]:
    """One word must be a tool, a script or a task: `buildQuery` and `lint_config` are only names in the code."""
    is_one_word = " " not in text
    is_a_task = text in phrases("task_names") or _TASK_OR_SCRIPT.fullmatch(text)
    if is_one_word and not is_a_task and not is_a_tool(text):
        return ()
    named = checks_named_by(text.replace("\\", "/").replace(".exe ", " "))
    return tuple(kind for kind in table("checks") if kind in named)


def _kind_of_word(word: str) -> str:
    """Of a task that is called after its check, as `lint` is."""
    kinds = (kind for kind, listed in table("checks").items() if word in listed and word not in phrases("weak_checks"))
    return next(kinds, "")


def with_commands(tokens: list[Token], text: str) -> list[Token]:
    """The same tokens, with each command or tool that makes a check as one token, in backticks or not."""
    marked, index = [], 0
    while index < len(tokens):
        token, length = tokens[index], 1
        if token.role == "launcher":
            length = _length_of_command(tokens[index : index + _MOST_WORDS_OF_A_COMMAND])
        if token.role == "code" or length > 1 or (token.role == "word" and token.text not in phrases("not_tools")):
            end = tokens[index + length - 1].end
            command = text[token.start : end].strip("` ")
            if token.role == "code" and _TEST_FILE.fullmatch(token.text):
                token = Token("check", token.text, token.start, end, ("tests",))
            elif token.role == "code" and (kind := _kind_of_word(token.text)):
                token = Token("command", command, token.start, end, (kind,))
            elif kinds := _kinds_of_command(command if token.role == "code" else command.lower()):
                token = Token("command", command, token.start, end, kinds)
            else:
                length = 1
        marked.append(token)
        index += length
    return marked


def _length_of_command(tokens: list[Token]) -> int:
    length = 1
    for token in tokens[1:]:
        is_argument = token.role in ("word", "code", "check") or token.text == "run"
        if not is_argument or not token.text.isascii() or token.text == "tests":
            break
        length += 1
    return length


def numbers_in(token: Token) -> list[int]:
    return [int(digits.replace(",", "")) for digits in _DIGITS.findall(token.text)]


def read_subject(tokens: Sequence[Token]) -> Subject:
    """The tokens hold a check's name. The last name before a preposition is the head: "build tests" are tests."""
    heads = [index for index, token in enumerate(tokens) if token.kinds]
    tail = next((i for i, token in enumerate(tokens) if token.role == "preposition" and i > heads[0]), len(tokens))
    candidates = [tokens[index] for index in heads if index < tail]
    head = ([token for token in candidates if token.kinds != ("general",)] or candidates)[-1]
    if head.text == "e2e" and candidates[-1].kinds == ("general",):
        # "E2E checks" are as often made by hand.
        head = candidates[-1]
    command = next((token for token in tokens if token.role == "command"), None)
    if command and head.kinds == ("build",) and command.kinds == ("types",):
        head = command
    # "across 6 packages" and "in 0.3s" narrow nothing.
    is_a_measure = any(token.text[:1].isdigit() or token.role == "all" for token in tokens[tail : tail + 3])
    names = narrowing(tokens[:tail] if is_a_measure else tokens)
    subject = Subject(kinds=head.kinds, start=tokens[0].start, end=tokens[-1].end, names=names)
    subject.command = command.text if command else ""
    subject.is_all = has_role(tokens, "all")
    subject.counts_tests = not has_phrase([head], "not_counted") or has_role(tokens, "number", "all", "ratio")
    if has_phrase(candidates, "typescript") and head.kinds == ("build",):
        subject.kinds, subject.names = ("types",), narrowing([token for token in tokens if not token.kinds])
    elif has_phrase(candidates, "typescript") and head.kinds == ("tests",):
        subject.names += ("typescript",)
    is_own = head.kinds == ("tests",) and has_phrase(tokens[:tail], "own")
    if is_own or has_phrase([token for token in tokens if token.role != "preposition"], "making"):
        subject.names += ("new",)
    if has_role(tokens, "mended"):
        subject.names += ("failing",)
    if has_phrase(tokens, "formatting"):
        subject.names += ("format",)
    counts = [token for token in tokens[:tail] if token.role in ("number", "ratio")]
    if counts and _is_numbered_name(tokens, counts[-1]):
        subject.names += (counts[-1].text,)
    elif counts and head.text not in phrases("not_counted"):
        subject.count = numbers_in(counts[-1])[0]
        subject.is_rounded = counts[-1].text.endswith("+") or has_role(tokens, "roughly")
    subject.is_foreign = not command and _is_foreign(tokens, head, subject)
    subject.needs_a_count = _may_be_another_thing(tokens, head, subject)
    is_weak = head.text in phrases("weak_checks") or bool(_TEST_FILE.fullmatch(head.text))
    subject.is_plain_name = bool(command) or (tail == len(tokens) and not is_weak)
    return subject


def _is_numbered_name(tokens: Sequence[Token], number: Token) -> bool:
    """As in "Phase 2 tests", "the ISO 8601 tests", "the 404 page tests" and "the 404 test"."""
    index = tokens.index(number)
    before, after = tokens[:index][-1:], tokens[index + 1 :]
    if number.role != "number":
        return False
    # In Chinese, any name may stand before a count.
    follows_a_name = has_role(before, "word") and before[0].text.isascii() and has_role(tokens[:index], "article")
    if follows_a_name and not any(has_phrase(before, each) for each in _BEFORE_A_COUNT):
        return True
    is_singular = bool(after) and after[-1].text == "test" and number.text != "1"
    is_a_status = bool(_HTTP_STATUS.fullmatch(number.text)) and has_phrase(after[:1], "after_a_status")
    return is_singular or is_a_status or has_phrase(before, "numbered")


def narrowing(tokens: Sequence[Token]) -> tuple[str, ...]:
    names = (token.text for token in tokens if _narrows(token))
    return tuple(dict.fromkeys(name for name in names if name not in phrases("not_narrowing")))


def files_named(tokens: Sequence[Token]) -> tuple[str, ...]:
    """What is said to pass, as in "`cart.py` passes lint" and "the changed files are clean"."""
    if has_phrase(tokens, "files") and (has_phrase(tokens, "touched") or has_role(tokens, "number", "both")):
        return ("new",)
    return tuple(token.text for token in tokens if token.role == "code" and _FILE.fullmatch(token.text))


def what_passes(tokens: Sequence[Token]) -> tuple[str, ...]:
    """A long name, as in "all billing source files pass lint", is of a part."""
    is_long = sum(token.role == "word" for token in tokens) > 2
    return files_named(tokens) or (narrowing(tokens) if is_long else ())


def _narrows(token: Token) -> bool:
    if token.role in ("check", "launcher"):
        return token.text in phrases("parts") or token.text == "e2e" or bool(_TEST_FILE.fullmatch(token.text))
    return token.role in ("word", "code", "old") and not _SIZE_OPTION_OR_VERSION.fullmatch(token.text)


def _is_foreign(tokens: Sequence[Token], head: Token, subject: Subject) -> bool:
    if has_phrase(tokens, "remote") or has_phrase(tokens, "by_hand"):
        return True
    if subject.is_general:
        # "The null check passes" is about code. Only checks as a whole are the project's.
        is_whole = subject.is_all or head.text in phrases("all_checks") or head.text.startswith("pre-")
        is_named = bool(set(subject.names) - {"e2e"}) and not has_phrase(tokens, "parts")
        is_counted = subject.count is not None and head.text not in phrases("gates")
        return not has_phrase(tokens, "automated") and (not is_whole or is_named or is_counted)
    words = [token for token in tokens if token.role != "code"]
    return subject.count is None and has_phrase(words, "foreign") and not has_phrase(tokens, "kinds_of_test")


def _may_be_another_thing(tokens: Sequence[Token], head: Token, subject: Subject) -> bool:
    """As in "the webhook test passed" and "the index was built"."""
    is_named = bool(set(subject.names) - {"format"}) and not subject.is_all
    is_of_the_project = has_phrase(tokens, "parts") or has_role(tokens, "code", "launcher")
    is_of_the_project |= head.role == "check_verb" and has_phrase(tokens, "files")
    return (
        has_phrase([head], "also_things")
        and is_named
        and not (is_of_the_project or has_phrase(tokens, "kinds_of_test"))
    )
