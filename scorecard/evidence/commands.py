"""What a command is for, as far as its words tell: which checks it makes, with which tool, and on what."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from scorecard.evidence.output import load_patterns
from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.programs import ASSIGNMENT, INTERPRETERS, KEYWORDS, SCRIPT_SUFFIXES, program_name
from scorecard.text.shell.steps import Call

# `general` may be any of the others, as `make ci` is.
Aim = Literal["tests", "lint", "format", "types", "build", "general"]
AIMS: tuple[Aim, ...] = get_args(Aim)

_WORD_OF_A_NAME = lazy_regex(r"[A-Z]?[a-z]+(?:2e)?|[A-Z]+(?![a-z])")
_ONLY_ASKS = frozenset({"--version", "--help", "-h", "--collect-only", "--co", "--list", "--listTests", "--init"})
_VERBS_OF_RUNNERS = frozenset({"run", "run-script", "task", "run-many", "exec", "x", "dlx", "workspace", "workspaces"})
_CONTAINERS = lazy_regex(r"docker|podman|kubectl")
# After an option, such a file is its settings or its report.
_NO_TARGETS = (".xml", ".out", ".json", ".ini", ".cfg", ".toml", ".txt", ".yaml", ".yml", ".log", ".html", ".lcov")
_LOOKS_LIKE_A_TARGET = lazy_regex(r"(?i)[./:*]|test|spec")
_LEAVES_A_TASK_OUT = ("-x", "--exclude-task")
# In Gradle and Maven these run the tests on their way, unless told not to.
_JVM_LIFECYCLE = frozenset({"build", "package", "install"})
_SKIPS_TESTS = lazy_regex(r"-D(?:skipTests|maven\.test\.skip)(?!=false)|(?:-x|--exclude-task) test\b")


class Language(Struct, frozen=True, forbid_unknown_fields=True):
    suffixes: str
    # The names of its files of settings.
    manifests: str = ""
    # Whether its tests and its linters compile the code first.
    is_compiled: bool = False
    tests: tuple[str, ...] = ()
    lint: tuple[str, ...] = ()
    format: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    general: tuple[str, ...] = ()


class Programs(Struct, frozen=True, forbid_unknown_fields=True):
    launchers: str
    task_runners: dict[str, str]
    lookers: str
    housekeeping: str
    narrowing: str
    narrowing_flags: str
    leaving_out: str
    with_other_values: str
    stricter: str
    by_name: str
    everything: str
    words: dict[Aim, re.Pattern[str]]
    also: dict[str, tuple[Aim, ...]]
    languages: dict[str, Language]


class Purpose(Struct, frozen=True):
    # A `tool` is known, a `task` is the project's own, and a `looker` checks nothing. Any `other` program may.
    nature: Literal["tool", "task", "looker", "other"]
    # Such as `cargo test`, `pytest`, the task's name or the program's.
    name: str
    aims: frozenset[Aim] = frozenset()
    language: str = ""
    # The files, packages and filters to which it is narrowed. One that is left out begins with `!`.
    targets: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()

    @property
    def stricter_options(self) -> frozenset[str]:
        return _listed("stricter").intersection(self.arguments)

    @property
    def picks_by_name(self) -> bool:
        return bool(self.targets) and not _listed("by_name").isdisjoint(self.arguments)


@cache
def programs() -> Programs:
    return load_patterns(Path(__file__).with_name("commands.toml"), Programs)


@cache
def _tools() -> dict[str, tuple[Aim, str]]:
    languages = programs().languages.items()
    return {tool: (aim, name) for name, each in languages for aim in AIMS for tool in getattr(each, aim)}


@cache
def _programs_of_tools() -> frozenset[str]:
    return frozenset(tool.partition(" ")[0] for tool in _tools())


@cache
def _task_runners() -> dict[str, str]:
    return {runner: language for language, names in programs().task_runners.items() for runner in names.split()}


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(getattr(programs(), key).split())


def checks_named_by(text: str) -> frozenset[str]:
    """The checks that a command line makes, or a task of that name. A formatter counts as lint."""
    aims = {aim for purpose in purposes_of(text) for aim in purpose.aims}
    if not aims and re.fullmatch(r"[\w:-]+", text):
        aims = set(aims_of_name(text))
    return frozenset("lint" if aim == "format" else aim for aim in aims)


@lru_cache(maxsize=1024)
def aims_of_name(name: str) -> frozenset[Aim]:
    """Of a task or a script: `test:unit`, `check-types`, `assembleDebug`."""
    words = [word.lower() for word in _WORD_OF_A_NAME.findall(name)]
    aims = {aim for aim, pattern in programs().words.items() if any(map(pattern.fullmatch, words))}
    # `build:test` and `compile-tests` run no test, and `test:types` runs no other.
    if words[:1] in (["build"], ["compile"]) or aims & {"types", "lint"}:
        aims.discard("tests")
    return frozenset(aims - {"general"} or aims)


def is_a_tool(word: str) -> bool:
    """Most words that are asked about are prose, and the first tests spare them the last."""
    if word.isalpha() and word.lower() not in _programs_of_tools():
        return False
    return _as_tool([word]) is not None and purpose_of([word]).nature == "tool"


def purposes_of(text: str) -> list[Purpose]:
    return [purpose_of(step.words) for step in steps_of(text) if isinstance(step, Call)]


def purpose_of(words: list[str]) -> Purpose:
    """Of one simple command."""
    return _purpose_of(tuple(words))


@lru_cache(maxsize=2048)
def _purpose_of(given: tuple[str, ...]) -> Purpose:
    words = list(given)
    start = next((at for at, word in enumerate(words) if word not in KEYWORDS and not ASSIGNMENT.match(word)), None)
    if start is None:
        return Purpose("looker", "")
    words = words[start:]
    name = _name_of(words[0])
    if not _ONLY_ASKS.isdisjoint(words) or words[:2] == ["command", "-v"]:
        return Purpose("looker", name)
    if name == "node" and words[1:2] == ["--run"]:
        return _as_task("npm", words[2:])
    if purpose := _as_tool(words):
        return purpose
    if name in _listed("launchers"):
        if not _listed("housekeeping").isdisjoint(words[1:2]):
            return Purpose("looker", name, arguments=tuple(words[1:]))
        if launched := _launched(words):
            return launched
    if name in _task_runners():
        return _as_task(name, words[1:])
    if name in _listed("lookers") and "scripts/" not in words[0]:
        return Purpose("looker", name, arguments=tuple(words[1:]))
    return _as_script(words)


@lru_cache(maxsize=1024)
def _name_of(word: str) -> str:
    return program_name(word.partition("@")[0] or word).removesuffix(".cmd").removesuffix(".bat")


def _as_tool(words: list[str]) -> Purpose | None:
    name, arguments = _name_of(words[0]), words[1:]
    if name.strip() and name.split()[0] not in _programs_of_tools():
        return None
    operands = [word for word in arguments if not word.startswith(("-", "+"))]
    # xcodebuild's verb comes last, and Node's is an option.
    verbs = arguments if name in ("xcodebuild", "node", "tsx", "php", "bash") else operands[:1]
    verb = next((each for each in verbs if f"{name} {each}" in _tools()), "")
    tool = f"{name} {verb}".strip()
    if tool not in _tools():
        return None
    aim, language = _tools()[tool]
    if verb:
        arguments.remove(verb)
    if aim == "tests" and not {"--no-run", "build-for-testing"}.isdisjoint(arguments):
        aim = "build"
    # Elsewhere `-c` takes a file of settings. For these it means `--check`, and what follows is checked.
    spelt_out = ["--check" if word == "-c" and tool in ("prettier", "isort") else word for word in arguments]
    # Only cargo's filters are bare words as a rule.
    targets = _targets(spelt_out if language == "rust" else _without_bare_values(spelt_out))
    return Purpose("tool", tool, frozenset({aim}), language, targets, tuple(arguments))


def _launched(words: list[str]) -> Purpose | None:
    """Launchers differ in their options, so what they start is the first word that is known."""
    for at, word in enumerate(words[1:], 1):
        name = _name_of(word)
        if purpose := _as_tool(words[at:]):
            options = [each for each in words[1:at] if each != "-m"] if not _CONTAINERS.match(words[0]) else []
            own = _targets(options, takes_operands=False)
            return Purpose(
                "tool", purpose.name, purpose.aims, purpose.language, own + purpose.targets, purpose.arguments
            )
        if name in _task_runners() or name in INTERPRETERS or name in ("git", "gh", "sed", "perl"):
            return purpose_of(words[at:])
        if (word in ("-c", "-e", "-") and words[0] != "nix") or word.endswith(SCRIPT_SUFFIXES):
            break
        # After a task's name come its own arguments.
        if _name_of(words[0]) in _task_runners() and words[at - 1] not in _listed("narrowing") and aims_of_name(word):
            break
    return None


def _as_task(runner: str, arguments: list[str]) -> Purpose:
    language = _task_runners()[runner]
    operands = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not (word.startswith("-") or word in _VERBS_OF_RUNNERS or ASSIGNMENT.match(word) or word.isdigit())
        and (before not in _listed("narrowing") or before == "-t")
        and before not in _LEAVES_A_TASK_OUT
        and not _is_a_file_of_settings(before, word)
    ]
    if operands and operands[0].endswith(SCRIPT_SUFFIXES):
        return _as_script([runner, *operands])
    # npm and its like take one task. The others take several.
    takes_one = runner in ("npm", "pnpm", "yarn", "bun", "deno") and "workspace" not in arguments
    tasks = [word for word in (operands[:1] if takes_one else operands) if "/" not in word] or operands[:1]
    aims = frozenset(aim for task in tasks for aim in aims_of_name(task))
    if not tasks and runner in ("make", "gmake"):
        aims = frozenset({"build"})
    elif language == "jvm" and (aims == {"general"} or not _JVM_LIFECYCLE.isdisjoint(tasks)):
        aims |= {"build", "general"}
    if language == "jvm" and _SKIPS_TESTS.search(" ".join(arguments)):
        aims = (aims - {"tests", "general"}) | {"build"}
    if not aims and _listed("housekeeping").issuperset(tasks):
        return Purpose("looker", runner, arguments=tuple(arguments))
    targets = _targets([word for word in arguments if word not in tasks and word not in _VERBS_OF_RUNNERS])
    return Purpose("task", " ".join(tasks) or runner, aims, language, targets, tuple(arguments))


def _as_script(words: list[str]) -> Purpose:
    name = _name_of(words[0])
    starts_a_script = name in INTERPRETERS or name in _listed("launchers") or name in _task_runners()
    is_inline = starts_a_script and not {"-c", "-e", "-p", "-", "--eval"}.isdisjoint(words)
    paths = (
        word for word in (words if starts_a_script else words[:1]) if "/" in word or word.endswith(SCRIPT_SUFFIXES)
    )
    script = "" if is_inline else next((word for word in paths if _name_of(word) not in INTERPRETERS), "")
    if not script or script.startswith(("/usr/", "/opt/", "/bin/")):
        return Purpose("other", name, arguments=tuple(words[1:]))
    stem, _, suffix = script.rpartition("/")[2].partition(".")
    aims = aims_of_name(f"{stem}.{suffix.rpartition('.')[0]}")
    # A shell script may well run the whole suite. A program in another language is one test at most.
    is_a_task = suffix.rpartition(".")[2] in ("", "sh", "ps1")
    targets = _targets(words[words.index(script) + 1 :]) if is_a_task else (script,)
    return Purpose("task" if is_a_task else "other", script, aims, "", targets, tuple(words[1:]))


def _without_bare_values(arguments: list[str]) -> list[str]:
    """Tools have too many options to list. A bare word after one is far more often its value than a test's name."""
    known = {*_listed("narrowing"), *_listed("leaving_out"), *_listed("with_other_values"), "--"}
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if before[:1] != "-" or before in known or "=" in before or word[:1] == "-" or _LOOKS_LIKE_A_TARGET.search(word)
    ]


def _targets(arguments: list[str], takes_operands: bool = True) -> tuple[str, ...]:
    pairs = zip(["", *arguments], arguments, strict=False)
    targets, words = [], (word for before, word in pairs if not _is_a_file_of_settings(before, word))
    for word in words:
        option, equals, value = word.partition("=")
        if option in _listed("narrowing") or option in _listed("leaving_out"):
            value = value if equals else next(words, "")
            if not value.startswith(("-", "no:")):
                targets.append(f"!{value}" if option in _listed("leaving_out") or value.startswith("not ") else value)
        elif word in _listed("with_other_values"):
            next(words, "")
        elif word in _listed("narrowing_flags") or word.startswith(("-Dtest=", "-only-testing")):
            targets.append(value or word)
        elif takes_operands and not (word.startswith(("-", "+")) or equals or word.isdigit()):
            targets.append(word)
    tidied = (target.removeprefix("./").removesuffix("...").rstrip("/") for target in targets)
    return tuple(target for target in tidied if target and target not in _listed("everything"))


def _is_a_file_of_settings(option: str, word: str) -> bool:
    is_known = any(option in _listed(key) for key in ("narrowing", "leaving_out", "with_other_values"))
    return option[:1] == "-" and not is_known and word.endswith(_NO_TARGETS)
