"""A criterion's ruler: its command, shell, folder and environment, and the scripts that the command runs."""

import fnmatch
import glob
import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.text import files
from scorecard.text.shell.first_release import read_as_first_release
from scorecard.text.shell.programs import POWERSHELLS, SHELLS, program_name
from scorecard.text.shell.reading import Reading, Script, read_command
from scorecard.text.shell.task_runners import JUST, MANIFEST, NAMED_PACKAGE, NEAREST_PACKAGE, NODES
from scorecard.text.shell.words import UNKNOWN
from scorecard.workspace.package_scripts import Packages, PackageScript, ReadManifest, manifest_on_disk

DEFAULT_SHELL = "pwsh" if os.name == "nt" else "sh"
# A larger script still counts in the ruler, but is not searched for the scripts that it runs.
_READ_LIMIT = 1_000_000
_LANGUAGES = {".py": "python", ".sh": "sh", ".bash": "sh", ".ps1": "pwsh"}
_IMPORT = lazy_regex(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|[\w., \t]+)", re.MULTILINE)

_Read = Callable[[str, str], Reading]


class Ruler(Struct, frozen=True, omit_defaults=True):
    command: str
    shell: str
    workdir: str = ""
    env: dict[str, str] = {}
    # The SHA-256 of each script, by its path from the workspace. A package script's is `package.json#test`.
    scripts: dict[str, str] = {}
    # Those of `scripts` that version 0.1.0 may not have found. None if it read the command and its scripts alike, and
    # in the rulers that it recorded itself.
    overlooked: tuple[str, ...] | None = None


class ScriptFile(Struct, frozen=True):
    path: str
    name: str
    sha256: str
    language: str
    text: str
    # For a script of `package.json`, its name there. `sha256` and `text` are then of that script alone.
    entry: str = ""

    @property
    def file_name(self) -> str:
        return self.name.removesuffix(f"#{self.entry}") if self.entry else self.name

    @property
    def is_shell(self) -> bool:
        return self.language in ("sh", "pwsh")

    @property
    def reading(self) -> Reading | None:
        return read_command(self.text, self.language) if self.is_shell else None


class Scripts:
    """Finds the scripts that commands run, and those that they run or import in turn. Reads each once."""

    def __init__(
        self,
        root: Path,
        every_import: bool = False,
        planned: Mapping[str, str] | None = None,
        manifests: ReadManifest = manifest_on_disk,
    ) -> None:
        """`planned` are paths that a patch would write, each with its target if it is a link. They count as there."""
        self.root, self._every_import, self._planned = root, every_import, planned or {}
        self._packages = Packages(manifests)
        self._files: dict[str, ScriptFile | None] = {}
        self._reached: dict[tuple[str, str, _Read], list[ScriptFile]] = {}

    def of(self, reading: Reading, workdir: str, read: _Read = read_command) -> list[ScriptFile]:
        """The scripts that a command runs, directly or through others. `read` reads the shell scripts on the way."""
        if not reading.scripts:
            return []
        folder = os.path.join(self.root, workdir)
        first = [
            found for script in reading.scripts for found in self._find(script, [folder]) or self._suspects(script)
        ]
        return list({each.name: each for start in first for each in self._reach(start, folder, read)}.values())

    def changed_in_packages(self, other: "Scripts", reading: Reading, workdir: str) -> set[ScriptFile]:
        """The package scripts of a command that are new, gone or different with the other's `package.json` files."""
        ours, theirs = ({script for script in each.of(reading, workdir) if script.entry} for each in (self, other))
        return ours ^ theirs

    def overlooked(self, command: str, shell: str, workdir: str) -> tuple[str, ...] | None:
        """For `Ruler.overlooked`."""
        today = read_command(command, shell)
        # That version took the files of `node --test` for scripts.
        if not today.scripts and NODES.isdisjoint(today.programs):
            return None
        # In the command itself, that version did take PowerShell's backslashes for slashes.
        then = read_as_first_release(command.replace("\\", "/") if shell == "pwsh" else command, shell)
        used = self.of(today, workdir)
        if then.scripts == today.scripts and all(map(_was_read_alike, used)):
            return None
        found = {script.name for script in self.of(then, workdir, read_as_first_release)}
        return tuple(sorted({script.name for script in used} - found))

    def _suspects(self, script: Script) -> list[ScriptFile]:
        """For a patch, what a script that was not found may be: `"$HOME/work/a.sh"`, or `a.sh` after `cd "$DIR"`."""
        if not self._planned or script.is_guess:
            return []
        tail = "/" + script.path.rpartition(UNKNOWN)[2].lstrip("/")
        alike = (self._read(path, script.by) for path in self._planned if path.endswith(tail))
        from_above = self._find(script, list(map(str, self.root.parents))) if UNKNOWN in script.path else []
        return [*from_above, *filter(None, alike)]

    def _reach(self, start: ScriptFile, folder: str, read: _Read) -> list[ScriptFile]:
        key = (start.name, folder, read)
        if key not in self._reached:
            reached, seen = [(start, folder, False)], {start.name}
            for script, started_in, below_a_package in reached:
                # A package script runs in its package's folder, and so does all that it starts.
                runs_in = os.path.dirname(script.path) if script.entry else started_in
                in_a_package = below_a_package or bool(script.entry)
                for found in self._used_by(script, runs_in, read):
                    is_a_dependency = in_a_package and "node_modules" in Path(found.name).parts
                    if found.name not in seen and not is_a_dependency:
                        seen.add(found.name)
                        reached.append((found, runs_in, in_a_package))
            self._reached[key] = [script for script, _, _ in reached]
        return self._reached[key]

    def _used_by(self, script: ScriptFile, folder: str, read: _Read) -> Iterator[ScriptFile]:
        beside = os.path.dirname(script.path)
        # A module beside a check in checks/ is part of the check. One at the top is as likely what is being measured.
        if script.language == "python" and (beside != str(self.root) or self._every_import):
            modules = (each for place in dict.fromkeys((beside, folder)) for each in self._imports(script.text, place))
            yield from (each for each in modules if self._every_import or Path(each.path).is_relative_to(beside))
        elif script.is_shell:
            for called in read(script.text, script.language).scripts:
                yield from self._find(called, [folder, beside])

    def _imports(self, code: str, folder: str) -> Iterator[ScriptFile]:
        for package, names in _IMPORT.findall(code):
            modules = [name.split()[0] for name in names.strip("()").split(",") if name.strip()]
            for module in [package, *(f"{package}.{name}" for name in modules)] if package else modules:
                stem = module.strip(".").replace(".", "/")
                for path in (f"{stem}.py", f"./{stem}/__init__.py"):
                    yield from self._find(Script(path, "python"), [folder])

    def _find(self, script: Script, folders: list[str]) -> list[ScriptFile]:
        # Of `"$(dirname "$0")/lib.sh"` only the tail is known; it is tried in each folder.
        path = script.path.rpartition(UNKNOWN)[2].lstrip("/") if UNKNOWN in script.path else script.path
        if script.by in (NEAREST_PACKAGE, NAMED_PACKAGE):
            return self._find_in_package(path, folders, upwards=script.by == NEAREST_PACKAGE)
        is_pattern = "*" in path or script.by == JUST
        for folder in folders:
            names = sorted(glob.glob(path, root_dir=folder)) if is_pattern else [path]
            candidates = [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in names]
            if is_pattern:
                candidates += fnmatch.filter(self._planned, os.path.normpath(os.path.join(glob.escape(folder), path)))
            self._files.update((each, self._read(each, script.by)) for each in candidates if each not in self._files)
            if found := [file for each in candidates if (file := self._files[each])]:
                return found
        return []

    def _find_in_package(self, path: str, folders: list[str], upwards: bool) -> list[ScriptFile]:
        below, is_named, name = path.partition(f"{MANIFEST}#")
        for folder in folders if is_named else ():
            if found := self._packages.find(os.path.join(folder, os.path.expanduser(below)), name, upwards):
                return list(map(self._as_file, found))
        return []

    def _as_file(self, script: PackageScript) -> ScriptFile:
        name = f"{files.relative(script.manifest, self.root)}#{script.name}"
        sha256 = hashlib.sha256(script.text.encode()).hexdigest()
        return ScriptFile(script.manifest, name, sha256, "sh", script.text, script.name)

    def _is_planned(self, path: str) -> bool:
        for place in (Path(path), *Path(path).parents):
            if target := self._planned.get(str(place)):
                behind_the_link = os.path.normpath(place.parent / target / Path(path).relative_to(place))
                return behind_the_link in self._planned or os.path.isfile(behind_the_link)
        return path in self._planned or os.path.realpath(path) in self._planned

    def _read(self, path: str, by: str) -> ScriptFile | None:
        try:
            if self._planned and not os.path.isfile(path) and self._is_planned(path):
                return ScriptFile(path, files.relative(path, self.root), "", "", "")
            if not os.path.isfile(path):
                return None
            with open(path, "rb") as file:
                content = file.read(_READ_LIMIT)
            name = files.relative(path, self.root)
            installed = os.path.isabs(name) or os.path.exists(os.path.join(os.path.dirname(path), "../pyvenv.cfg"))
            if not by and installed and not path.endswith(tuple(_LANGUAGES)):
                return None  # a program of the system's, which an upgrade may replace
            text = content.decode("utf-8-sig", errors="replace") if len(content) < _READ_LIMIT else ""
            return ScriptFile(path, name, files.sha256_of(path), _language(path, by, text) if text else "", text)
        except (OSError, ValueError):
            return None  # the run itself reports a script that cannot be read


def _was_read_alike(script: ScriptFile) -> bool:
    reading = script.reading
    return reading is None or reading.scripts == read_as_first_release(script.text, script.language).scripts


def _language(path: str, by: str, text: str) -> str:
    shebang = text.partition("\n")[0][2:].split() if text.startswith("#!") else []
    for name in (by, *map(program_name, shebang)):
        if name == "python":
            return name
        # Both shells take in a script with a dot.
        if name in POWERSHELLS or (name == "." and path.endswith(".ps1")):
            return "pwsh"
        if name in SHELLS:
            return "sh"
    return _LANGUAGES.get(os.path.splitext(path)[1], "" if by or shebang or UNKNOWN in text else "sh")
