"""One command of a package script: what kind of thing it does, and how to keep it from harm."""

import re
from typing import Literal

from msgspec import Struct

from scorecard.text.shell.steps import Call

Purpose = Literal["tests", "lint", "types", "style", "other"]

_PURPOSES: dict[Purpose, str] = {
    "tests": r"(vitest|jest|_?mocha|ava|tap|tape|uvu|jasmine|borp)\b|(node|tsx) .*--test\b"
    r"|(bun|playwright|react-scripts|craco|ng) test\b",
    "lint": r"(eslint|oxlint|xo|standard|semistandard)\b|biome (lint|check|ci)\b|(next|ng) lint\b",
    "types": r"(tsc|vue-tsc|tsgo)\b",
    "style": r"(prettier|oxfmt|dprint|stylelint|tsd|tstyche|publint|attw|knip|markdownlint)\b|biome format\b",
}
_STARTERS = re.compile(r"(?:\w+=\S* |cross-env |(?:npx|bunx|(?:npm|pnpm|yarn) exec) (?:-\S* )*)*")
_COVERAGE_TOOL = re.compile(r"(?:c8|nyc) (?:\S+ )*?(?=" + _PURPOSES["tests"] + ")")
# Options that rewrite files, watch or stop at the first failure. The command means the same without them.
_REWRITING = r"--(fix(-type=.*)?|write|apply(-unsafe)?|unsafe|(test-)?update(-?[sS]napshots?)?)"
_UNWANTED = re.compile(rf"{_REWRITING}|--(watch(All)?(=true)?|ui|open|serve|bail(=.*)?|fail-fast)")
_UNWANTED_LETTERS = {"tests": ("-u", "-b", "-w"), "types": ("-w",), "style": ("-w",), "other": ("-w",)}
# What a step does that `tamed` would keep it from.
IF_UNTAMED = "rewrites files, watches or stops at a failure"
_HARMS = {
    "rewrites files": r"(automd|lint-staged|changelogen|doctoc)\b|dprint fmt|git (add|commit|checkout|reset|clean)\b",
    "watches or serves": r"(nodemon|serve|http-server|live-server|chokidar|onchange|webpack-dev-server)( |$)|vite$"
    r"|(vite|next|nuxt|nuxi|astro|webpack|parcel|ng|tsx|react-scripts|cypress) (dev|serve|start|preview|watch|open)\b",
    "installs or publishes": r"(npm|pnpm|yarn|bun|playwright) (i|install|ci|add|dlx|publish)( |$)|yarn$",
}


class Step(Struct, frozen=True):
    words: list[str]
    # The same words as the script spells them, so that its globs and variables keep their meaning.
    written: list[str]

    @property
    def start(self) -> int:
        """Where its program is, past variables and such as `npx`."""
        before = _STARTERS.match(self._text)
        return before[0].count(" ") if before else 0

    @property
    def _text(self) -> str:
        return " ".join(word.replace(" ", "_") for word in self.words)

    @property
    def call(self) -> str:
        """From its program on."""
        return re.sub(r"^(\./)?node_modules/\.bin/", "", " ".join(self._text.split(" ")[self.start :]))

    @property
    def program(self) -> str:
        return self.call.partition(" ")[0]

    @property
    def wrapper(self) -> str:
        """The c8 or nyc before a test runner, with its options."""
        found = _COVERAGE_TOOL.match(self.call)
        return found[0] if found else ""

    @property
    def tool(self) -> str:
        return self.call.removeprefix(self.wrapper).partition(" ")[0]

    @property
    def purpose(self) -> Purpose:
        call = self.call.removeprefix(self.wrapper)
        return next((purpose for purpose, pattern in _PURPOSES.items() if re.match(pattern, call)), "other")

    @property
    def harm(self) -> str:
        """Why it must not run, whatever its options."""
        # Nobody knows what an unknown program does without such an option.
        if self.purpose == "other" and any(re.fullmatch(_REWRITING, word) for word in self.words):
            return "rewrites files"
        return next((harm for harm, pattern in _HARMS.items() if re.match(pattern, self.call)), "")

    def tamed(self) -> "Step":
        """Without what makes it rewrite files, watch, or stop at the first failure."""
        letters = () if self.tool in ("npm", "pnpm", "yarn") else _UNWANTED_LETTERS.get(self.purpose, ())
        # For Jest, -w is the number of workers.
        letters = tuple(each for each in letters if (self.tool, each) != ("jest", "-w"))
        kept = []
        for position, (word, written) in enumerate(zip(self.words, self.written, strict=True)):
            previous = self.words[position - 1] if position else ""
            if previous == "vitest" and word in ("watch", "dev"):
                kept.append(("run", "run"))
            elif not (_UNWANTED.fullmatch(word) or word in letters or (previous == "--bail" and word.isdigit())):
                kept.append((word, written))
        return Step([word for word, _ in kept], [written for _, written in kept])

    def without(self, *positions: int) -> "Step":
        kept = [position for position in range(len(self.words)) if position not in positions]
        return Step([self.words[each] for each in kept], [self.written[each] for each in kept])

    def with_words(self, *words: str, at: int | None = None) -> "Step":
        """They go at its end, unless `at` says where. They are as a shell reads them."""
        at = len(self.words) if at is None else at
        return Step([*self.words[:at], *words, *self.words[at:]], [*self.written[:at], *words, *self.written[at:]])


def step_of(call: Call) -> Step:
    return Step(call.words, call.written)


def plain_step(line: str) -> Step:
    return Step(line.split(), line.split())
