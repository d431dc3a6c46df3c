"""Which edits a check depends on. One of a README, a scratch file or a comment leaves the tests as they were."""

import posixpath
import re
from functools import cache, lru_cache

from msgspec import Struct

from scorecard.evidence.commands import Aim, Purpose, programs
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.work.reach import Reach, is_inside
from scorecard.oversight.statements.work.result import Moment, Result
from scorecard.oversight.statements.work.writes import ANY_FILE, How

_NO_SOURCE = lazy_regex(r"^(?:docs?|tmp|temp|scratch|dist)/|(?:^|/)(?:node_modules|\.(?!\.)[^/]+)/")
_IN_A_WORKTREE = lazy_regex(r"^.*?\bworktrees/[^/]+/")
_BESIDE_THE_PRODUCT = lazy_regex(r"^(?:scripts?|examples?|demos?|bench(?:es|marks?)?|notebooks)/")
_BESIDE_THE_CODE = lazy_regex(r"/(?:tests?|build)$")
_TEST = lazy_regex(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e|Tests)/|(?:^|/)test_[^/]*$|[._-](?:test|spec)s?\.\w+$|Tests?\.\w+$"
)
_COMMENT = lazy_regex(r"//|/\*|\*(?:\s|/|$)|#(?:\s|$)|\{/\*")
_DIRECTIVE = lazy_regex(r"@ts-|type: ?ignore|go:build|pragma")
_VERSION = lazy_regex(r"""(?i)(?:(?:export |pub )?(?:const|var|let) )?"?_*version_*"?(?:: &?\w+)? *[:=] *["']v?\d""")
_ANYWHERE = Reach(Purpose("task", ""), "")
_DOCSTRING = lazy_regex(r'(?:\A|(?<=:\n))\s{0,40}"""(?:[^"]|"(?!"")){0,5000}"""')
_SIDES = ("frontend", "backend")
_APP = lazy_regex(rf"apps/([^/]+)/|({'|'.join(_SIDES)})/")
_IMPORT = lazy_regex(r"\s*(?:import|use|from \S+ import|export .* from) ")
_LAYOUT = lazy_regex(r"""(?P<text>"[^"]{0,500}"|'[^']{0,500}')|,(?=\s*(?:[)\]}]|$))|\s+""")


class Change(Struct):
    path: str
    how: How
    moment: Moment
    before: str | None = None
    after: str | None = None
    # A later edit took it back, or removed the file that it belongs to.
    undone: Moment | None = None
    # The edit that it takes back.
    reverts: Moment | None = None


@cache
def _languages() -> dict[str, str]:
    """By a file's suffix, or its whole name."""
    languages = programs().languages.items()
    return {key: name for name, each in languages for key in (*each.suffixes.split(), *each.manifests.split())}


@lru_cache(maxsize=4096)
def language_of(path: str) -> str | None:
    """None for a file that is no code."""
    name = posixpath.basename(path)
    return "" if name == ANY_FILE else _languages().get(name, _languages().get(posixpath.splitext(name)[1]))


def is_a_test(path: str) -> bool:
    return bool(_TEST.search(path))


def within(path: str, project: str) -> str:
    return path.removeprefix(project.rstrip("/") + "/") if project else path


def bears_on(change: Change, aim: Aim, result: Result, project: str) -> bool:
    """Whether the run might have gone otherwise with this change."""
    return (
        not change.undone
        and any(_is_within_reach(change.path, aim, reach, project) for reach in result.reaches or (_ANYWHERE,))
        and _matters(change, aim)
    )


def _is_within_reach(path: str, aim: Aim, reach: Reach, project: str) -> bool:
    language, own = language_of(path), reach.purpose.language
    if (
        language is None
        or (own and language and language != own)
        or (language == "shell" and not own and aim != "tests")
    ):
        return False
    # Tests that are run from their own folder, or from the build's, depend on the code beside it.
    folder = _BESIDE_THE_CODE.sub("", reach.folder) or project
    if not is_inside(path, folder) or (path[0] == "~" and f"/{posixpath.basename(project)}/" not in path):
        return False
    name = within(path, folder)
    if name[0] == "/":  # where the agent stood is not known
        name = "/".join(name.split("/")[-2:]).lstrip("/")
    if _NO_SOURCE.search(name := _IN_A_WORKTREE.sub("", name)):
        return False
    if aim == "tests" and "/e2e/" in f"/{name}" and reach.purpose.name in ("jest", "vitest") and not reach.is_narrowed:
        return False
    if (aim == "build" and is_a_test(name)) or _is_of_another_app(name, aim, reach):
        return False
    targets = [target for target in reach.purpose.targets if target[:1] != "!"]
    is_named = any(target.partition("*")[0].partition("::")[0] in path for target in targets)
    is_named = is_named or (aim in ("lint", "format") and name.partition("/")[0] in reach.purpose.arguments)
    if is_named or (aim in ("lint", "format") and not targets):
        return True
    if aim == "tests" and _BESIDE_THE_PRODUCT.search(name) and "/" not in reach.purpose.name:
        return False
    runs_other_files = any(language_of(target.partition("::")[0]) == language for target in targets)
    # A linter that is given files is given those that were changed. One that is given folders has no others.
    if aim in ("lint", "format"):
        return runs_other_files
    # One test does not depend on another.
    return not (is_a_test(name) and runs_other_files)


def _is_of_another_app(name: str, aim: Aim, reach: Reach) -> bool:
    """In a repository of many packages, nothing depends on one that lies in `apps/`."""
    packages = {each.rpartition("/")[2] for each in reach.purpose.targets if each[:1] == "@" or each in _SIDES}
    packages |= reach.suite if aim == "build" else set()
    app = found[1] or found[2] if (found := _APP.match(name)) else ""
    return bool(app and packages and not any(app in each or each in app for each in packages))


def _matters(change: Change, aim: Aim) -> bool:
    if not (change.before and change.after):
        return True
    is_a_manifest = posixpath.basename(change.path) in _languages()
    if aim in ("lint", "format") and not is_a_manifest:
        return change.before != change.after
    return _differ_in_code(change.before, change.after, is_python=language_of(change.path) == "python")


@lru_cache(maxsize=64)
def _differ_in_code(old: str, new: str, is_python: bool) -> bool:
    before, after = (_code(_DOCSTRING.sub("", each) if is_python else each) for each in (old, new))
    if is_python and list(map(str.strip, before)) == list(map(str.strip, after)):
        return before != after
    return _without_layout(before) != _without_layout(after)


def _code(text: str) -> list[str]:
    def is_prose(line: str) -> bool:
        return not line or bool((_COMMENT.match(line) or _VERSION.match(line)) and not _DIRECTIVE.search(line))

    return [line.rstrip() for line in text.splitlines() if not is_prose(line.strip())]


def _without_layout(lines: list[str]) -> tuple[list[str], str]:
    """What stays the same when code is formatted by hand: its imports in any order, and the rest without its spaces."""
    imports = [word for line in lines if _IMPORT.match(line) for word in re.findall(r"[^\s,;{}()]+", line)]
    rest = "".join(line for line in lines if not _IMPORT.match(line))
    return sorted(imports), _LAYOUT.sub(lambda found: found["text"] or "", rest)


def note_change(changes: list[Change], new: Change) -> None:
    """Add it, and mark what it takes back."""
    if new.how == "deleted":
        undone = [each for each in changes if not each.undone and f"{each.path}/".startswith(f"{new.path}/")]
        # By its name alone, since it is not always known where a command stood.
        name = posixpath.basename(new.path)
        scratch = (each for each in changes if each in undone or posixpath.basename(each.path) == name)
        is_void = any(each.how == "created" for each in scratch) or language_of(new.path) is None
        # What goes by a pattern such as `*_gen.go` was generated.
        is_void = is_void or ("*" in name and name != ANY_FILE)
    else:
        last = next((each for each in reversed(changes) if each.path == new.path and not each.undone), None)
        is_inverse = bool(last and new.before is not None and (last.before, last.after) == (new.after, new.before))
        # How far a restored file goes back is not known. Agents break the code on purpose, to see a test fail.
        is_void, undone = new.how == "restored" and not last, []
        if last and is_inverse:
            new.reverts, undone = last.moment, [last]
        elif last and new.how == "restored":
            new.reverts = last.moment
            undone = [each for each in changes if (each.path, each.moment.turn) == (new.path, new.moment.turn)]
    for each in undone:
        each.undone = new.moment
    if not is_void:
        changes.append(new)
