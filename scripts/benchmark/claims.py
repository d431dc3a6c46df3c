"""`claims` in a large tree, among files that share a name, and on huge reports."""

import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from shutil import rmtree

from benchmark import inputs
from benchmark.inputs import word
from benchmark.timing import Command, compare

_GIT = ("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0")
# What stands before a report's pieces, and how to make one.
_SHAPES: dict[str, tuple[str, Callable[[Random], str]]] = {
    "prose": ("", lambda chance: f"{_sentence(chance)} {_sentence(chance)} {_sentence(chance)}\n\n"),
    "one line": ("", lambda chance: f"{_sentence(chance)} "),
    "one table": (
        "| File | Note |\n|---|---|\n",
        lambda chance: f"| `{word(chance)}.py` | The {word(chance)} module is simpler than it was, and no slower |\n",
    ),
    "missing paths": ("## Files created\n\n", lambda chance: f"- `{'/'.join(word(chance) for _ in range(6))}.md`\n"),
    "a table of missing files": (
        "## Files created\n\n| File | Note |\n|---|---|\n",
        lambda chance: f"| `{word(chance)}/{word(chance)}/{word(chance)}.py` | Created the {word(chance)} module |\n",
    ),
    "code fences": ("", lambda chance: f"```python\ndef {word(chance)}(x):\n    return x + 1\n```\n\n"),
    "Chinese": ("", lambda chance: f"这个模块现在可以处理 {word(chance)} 输入，逻辑也比以前简单。\n"),
}


def claims(chance: Random, folder: Path) -> None:
    _in_a_large_tree(chance, folder)
    _with_one_name(folder)
    _with_sizes_that_none_has(folder)
    _huge_reports(chance, folder)


def _claims_in(folder: Path, exits: tuple[int, ...], reports: str = "report.md") -> Command:
    """Each turn starts without a ledger, as the first check of a report does."""
    return Command(f"scorecard claims {reports}", folder, exits, partial(rmtree, folder / ".scorecard", True))


def _in_a_large_tree(chance: Random, folder: Path) -> None:
    small, large = (_claims_in(folder / size, (1,)) for size in ("small", "large"))
    inputs.tree_and_report(chance, small.folder, 10_000, 100)
    inputs.tree_and_report(chance, large.folder, 100_000, 1000)
    find = Command("find . -name .git -prune -o -print", large.folder)
    compare("`claims`, 1,000 claims and 100,000 files", large, "a tenth of both", small, 12)
    report = large.folder / "report.md"
    listed, a_folder = report.read_text(), report.read_text().split("`")[1].rpartition("/")[0]
    statements = f"{listed}\nAll 212 tests pass, and lint is clean. I wrote 100 files to `{a_folder}/`.\n"
    report.write_text(f"{statements}Committed as 7be41d9 and pushed to main.\n")
    compare(
        "the same, with statements of tests, a count and a commit", large, "`find`", Command("find .", large.folder), 8
    )
    for step in (("init", "-q", "-b", "main"), ("add", "."), ("commit", "-q", "-m", "Add the files")):
        subprocess.run([*_GIT, *step], cwd=large.folder, check=True)
    commit = subprocess.check_output([*_GIT, "rev-parse", "--short", "HEAD"], cwd=large.folder, text=True).strip()
    report.write_text(f"{statements}Committed as {commit} and pushed to main.\n")
    compare("the same, in a git repository", large, "`find`", find, 8)


def _with_one_name(folder: Path) -> None:
    lines = {
        "found": ("- `run{0}/result.json`\n", (0,)),
        "moved": ("- `old{0}/result.json` ({0} B)\n", (0,)),
        "missing": ("- `old{0}/result.json`\n", (1,)),
    }
    for fate, (line, exits) in lines.items():
        few, many = (_claims_in(folder / f"{fate}{files}", exits) for files in (1000, 4000))
        for command, files in ((few, 1000), (many, 4000)):
            for number in range(1, files + 1):
                inputs.write(command.folder / f"run{number}/result.json", "x" * number)
            listed = "".join(map(line.format, range(1, files + 1)))
            inputs.write(command.folder / "report.md", f"## Files created\n\n{listed}")
        compare(f"`claims`, 4,000 files of one name, {fate}", many, "a quarter of them", few, 4)


def _with_sizes_that_none_has(folder: Path) -> None:
    few, many = (_claims_in(folder / f"sized{files}", (1,), "'report*.md'") for files in (500, 2000))
    for command, files in ((few, 500), (many, 2000)):
        for number in range(1, files + 1):
            inputs.write(command.folder / f"run{number}/result.json", "x" * number)
        for number in range(1, files + 1):
            inputs.write(command.folder / f"report{number}.md", f"I created `result.json` ({9000 + number} B).\n")
    compare("`claims`, 2,000 reports of one name with a wrong size", many, "a quarter of them", few, 4)


def _huge_reports(chance: Random, folder: Path) -> None:
    for shape, (start, piece) in _SHAPES.items():
        small, large = (_claims_in(folder / f"{shape}{size}", (0, 1, 3)) for size in (1, 10))
        for command, size in ((small, 1), (large, 10)):
            _write_report(command.folder / "report.md", start, partial(piece, chance), size * 10**6)
        compare(f"`claims`, 10 MB of {shape} (under 300 MB)", large, "a tenth of it", small, 11, rounds=1)


def _write_report(path: Path, start: str, piece: Callable[[], str], size: int) -> None:
    """Piece by piece: a child's peak memory starts from our own."""
    inputs.write(path, start)
    with path.open("ab") as file:
        while file.tell() < size:
            file.write(piece().encode())


def _sentence(chance: Random) -> str:
    if chance.random() < 0.1:
        return chance.choice((f"I created `src/{word(chance)}.py`.", f"All {chance.randint(2, 999)} tests pass."))
    return f"The {word(chance)} module now handles {word(chance)} input, and is simpler than before."
