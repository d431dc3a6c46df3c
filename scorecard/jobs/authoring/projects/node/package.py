"""A package.json: its manager, its programs, and its scripts as flat lists of steps."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct

from scorecard.jobs.authoring.projects.model import line_of
from scorecard.jobs.authoring.projects.node.steps import IF_UNTAMED, Step, step_of
from scorecard.jobs.authoring.projects.project import Project, table
from scorecard.text.shell.task_runners import MANIFEST, started_by
from scorecard.text.shell.words import calls_in
from scorecard.workspace.package_scripts import Packages, manifest_on_disk

_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*\"""")
# More than commands one after another, so that its steps cannot be run apart.
_INTERWOVEN = re.compile(r"[|<>()`]|(?<!&)&(?!&)|(?:^|[;&])\s*(?:cd|export|if|for|set)\s")
_IN_EVERY_MEMBER = re.compile(r"(turbo|nx|lerna) |(npm|pnpm|yarn|bun) .*(-r|--recursive|-ws|workspaces|--filter)\b")


class Script(Struct, frozen=True):
    name: str
    # With those of the scripts that it runs in their place.
    steps: list[Step]
    is_separable: bool
    # The programs that start those scripts.
    starters: set[str]


class Package(Struct, frozen=True, dict=True):
    project: Project

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return table(self.project.data(MANIFEST))

    @cached_property
    def scripts(self) -> dict[str, str]:
        return {name: text for name, text in table(self.manifest, "scripts").items() if isinstance(text, str)}

    @cached_property
    def dependencies(self) -> set[str]:
        return {*table(self.manifest, "dependencies"), *table(self.manifest, "devDependencies")}

    @cached_property
    def manager(self) -> str:
        named = str(self.manifest.get("packageManager")).partition("@")[0]
        if named in ("npm", *_LOCKS.values()):
            return named
        return next((name for lock, name in _LOCKS.items() if self._nearest(lock)), "npm")

    def _nearest(self, name: str) -> str:
        paths = (place + name for place in self.project.places())
        return next((path for path in paths if os.path.exists(self.project.path / path)), "")

    def installed(self, program: str) -> str:
        return self._nearest(f"node_modules/.bin/{program}") if program and "/" not in program else ""

    @property
    def obstacle(self) -> str:
        is_missing = self.dependencies and not self._nearest("node_modules") and not self._nearest(".pnp.cjs")
        return f"its dependencies are not installed; run `{self.manager} install`" if is_missing else ""

    def script(self, name: str) -> Script:
        steps: list[Step] = []
        starters: set[str] = set()
        is_separable = True

        def follow(wanted: str, arguments: list[str], within: tuple[str, ...]) -> None:
            nonlocal is_separable
            for script in Packages(manifest_on_disk).find(str(self.project.path), wanted, upwards=False):
                if script.name in within:
                    continue
                is_separable &= not _INTERWOVEN.search(_QUOTED.sub("", script.text))
                text = " ".join([script.text, *arguments]) if script.name == wanted else script.text
                for step in map(step_of, calls_in(text)):
                    if not (called := self._scripts_run_by(step)):
                        steps.append(self._without_manager(step, starters))
                        continue
                    starters.add(step.program)
                    for each in called:
                        follow(each, _passed_on(step, each) if len(called) == 1 else [], (*within, script.name))

        follow(name, [], ())
        return Script(name, steps, is_separable, starters)

    def _without_manager(self, step: Step, starters: set[str]) -> Step:
        """`pnpm vitest` runs the program of that name."""
        rest = step.without(step.start)
        if step.program not in ("pnpm", "yarn") or (rest.purpose == "other" and not self.installed(rest.program)):
            return step
        starters.add(step.program)
        return rest

    def _scripts_run_by(self, step: Step) -> list[str]:
        if step.program == "concurrently":
            return [word.partition(":")[2] for word in step.words if re.match(r"(npm|pnpm|yarn|bun):", word)]
        started = started_by(step.words[step.start :]) if step.program else None
        paths = [path for path, _ in started.scripts] if started else []
        names = [path.removeprefix(f"{MANIFEST}#") for path in paths if path.startswith(f"{MANIFEST}#")]
        return [name for name in names if name in self.scripts or "*" in name] if len(names) == len(paths) else []

    def harm_of(self, step: Step) -> str:
        """Why a step must not run, also through the scripts that it runs in the members of a workspace."""
        if re.search(r"\b(npx|bunx) ", " ".join(step.words[: step.start + 1])) and not self.installed(step.program):
            return f"`{step.call}` would install {step.program}"
        if step.harm:
            return f"`{step.call}` {step.harm}"
        for folder, inner in self._in_members(step):
            if inner.harm or inner.tamed() != inner:
                return f"`{inner.call}` in {folder} {inner.harm or IF_UNTAMED}"
        return ""

    def _in_members(self, step: Step) -> Iterator[tuple[str, Step]]:
        for manifest in self.project.called(MANIFEST) if _IN_EVERY_MEMBER.match(step.call) else ():
            if folder := posixpath.dirname(manifest):
                member = Package(Project(self.project.path, folder))
                for name in member.scripts.keys() & step.words:
                    yield from ((folder, inner) for inner in member.script(name).steps)

    def as_declared(self, script: Script) -> str:
        """The command that runs a script as it is. Empty if that would do harm, or needs a manager that is missing."""
        if any(self.harm_of(step) or step.tamed() != step for step in script.steps):
            return ""
        if not all(self.installed(each) or self.project.has_program(each) for each in script.starters):
            return ""
        # Bun would install what is missing.
        managers = ("npm",) if self.obstacle else (self.manager, "npm")
        manager = next(filter(self.project.has_program, managers), "")
        return line_of(manager, "run", script.name) if manager else ""

    def bare(self, steps: Sequence[Step]) -> str:
        """One command that runs these steps with no package manager."""
        lines = [self._bare(step) for step in steps]
        return shlex.join(["sh", "-c", " && ".join(lines)]) if len(lines) > 1 else "".join(lines)

    def _bare(self, step: Step) -> str:
        start = step.start
        variables = [word for word in step.written[:start] if re.match(r"\w+=", word)]
        words = step.written[start:]
        if words and (path := self.installed(words[0])):
            # The file in .bin would count as part of the ruler, and it differs from one install to the next.
            has_npx = self.project.has_program("npx") and "devEngines" not in self.manifest
            words = ["npx", "--no-install", *words] if has_npx else [path, *words[1:]]
        elif step.program in self.dependencies and self._nearest(".pnp.cjs"):
            words = ["yarn", *words]
        return " ".join([*variables, *words])


def _passed_on(step: Step, script: str) -> list[str]:
    """The arguments that a step gives to the script that it runs."""
    after = step.written[step.words.index(script) + 1 :] if script in step.words else []
    return [word for word in after if word not in ("--", "-s", "--silent")]
