"""The checks of a JavaScript or TypeScript package."""

import re
from collections.abc import Iterator

from scorecard.jobs.authoring.projects.model import Check, Role, attempts_of
from scorecard.jobs.authoring.projects.node.package import Package, Script
from scorecard.jobs.authoring.projects.node.steps import IF_UNTAMED, Step, plain_step
from scorecard.jobs.authoring.projects.node.tests import check_of_tests
from scorecard.jobs.authoring.projects.project import Project
from scorecard.text.shell.task_runners import MANIFEST

_LINT_SCRIPTS = ("lint", "lint:check", "test:lint", "eslint")
_TYPES_SCRIPTS = ("typecheck", "type-check", "check-types", "check:types", "test:types", "lint:types", "types:check")
# These may run a linter or a type checker among other things.
_MIXED_SCRIPTS = ("lint", "check", "test")


def checks(project: Project) -> Iterator[Check]:
    if not project.has(MANIFEST):
        return
    package = Package(project)
    if tests := check_of_tests(package):
        yield tests
    yield from _problems(package, "lint", _LINT_SCRIPTS, _configured_linter(package))
    yield from _problems(package, "types", _TYPES_SCRIPTS, _configured_compiler(package))
    if "build" in package.scripts:
        yield _build(package, package.script("build"))


def _problems(package: Package, role: Role, names: tuple[str, ...], configured: str) -> Iterator[Check]:
    """Each tool of a script is a check of its own, since one that fails keeps the next from running."""
    own = [package.script(name) for name in names if name in package.scripts][:1]
    for script in (*own, *map(package.script, _MIXED_SCRIPTS)):
        steps = [step for step in script.steps if _serves(step, role) and not package.harm_of(step)]
        if script not in own and not script.is_separable:
            continue
        for step in steps:
            bare = _only_looking(step)
            declared = package.as_declared(script) if script.steps == [bare] or not script.is_separable else ""
            yield _check(package, role, step.tool, declared, package.bare([bare]))
        if steps:
            return
        if script in own and any(step.purpose == "other" for step in script.steps):
            yield _whole_script(package, role, script)
            return
    if configured:
        yield _check(package, role, configured.split()[0], package.bare([_only_looking(plain_step(configured))]))


def _serves(step: Step, role: Role) -> bool:
    checks_format = step.tool == "prettier" and not {"-c", "--check"}.isdisjoint(step.words)
    return step.purpose == role or (role == "lint" and checks_format)


def _check(package: Package, role: Role, tool: str, *lines: str) -> Check:
    return Check(role, tool, attempts_of(*lines), package.obstacle, compiles=role == "types")


def _whole_script(package: Package, role: Role, script: Script) -> Check:
    if declared := package.as_declared(script):
        return _check(package, role, package.manager, declared)
    return Check(role, package.manager, obstacle=_why_not(package, script))


def _why_not(package: Package, script: Script) -> str:
    for step in script.steps:
        if harm := package.harm_of(step) or (step.tamed() != step and f"`{step.call}` {IF_UNTAMED}"):
            return harm
    return f"{package.manager} is not on PATH; install it"


def _only_looking(step: Step) -> Step:
    step = step.tamed()
    if step.tool == "biome" and not any(word.startswith("--max-diagnostics") for word in step.words):
        return step.with_words("--max-diagnostics=10000")  # a syntax error may be among those that it does not name
    emits = step.purpose == "types" and {"--noEmit", "-b", "--build"}.isdisjoint(step.words)
    return step.with_words("--noEmit") if emits else step


def _configured_linter(package: Package) -> str:
    has_eslint = package.project.has("eslint.config.*", ".eslintrc*") or "eslintConfig" in package.manifest
    if has_eslint and "eslint" in package.dependencies:
        return "eslint ."
    return "biome lint" if package.project.has("biome.json*") else ""


def _configured_compiler(package: Package) -> str:
    settings = package.project.read("tsconfig.json")
    if not settings or "typescript" not in package.dependencies:
        return ""
    program = "vue-tsc" if "vue-tsc" in package.dependencies else "tsc"
    # A file that only refers to others has nothing of its own to check.
    return f"{program} -b --noEmit" if re.search(r'"files"\s*:\s*\[\s*\]', settings) else f"{program} --noEmit"


def _build(package: Package, script: Script) -> Check:
    harmless = [step.tamed() for step in script.steps if not package.harm_of(step) and step.purpose != "style"]
    bare = package.bare(harmless) if script.is_separable else ""
    # Its exit status would be taken for today's number.
    attempts = () if package.obstacle else attempts_of(package.as_declared(script), bare)
    obstacle = package.obstacle or ("" if attempts else _why_not(package, script))
    # It replaces files that the other checks read.
    return Check("build", package.manager, attempts, obstacle, serial=True, compiles=True)
