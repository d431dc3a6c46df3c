"""Each group of measurements, as rows of a Markdown table."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from benchmark import inputs
from benchmark.claims import claims
from benchmark.probes import probes
from benchmark.projects import projects
from benchmark.timing import Command, compare
from benchmark.transcripts import gigabyte, hook, transcripts, write_conversations

CLICK, PANDAS = 'python -c "import click"', 'python -c "import pandas"'
ANY_VERDICT = (0, 1, 3)


def commands(chance: Random, folder: Path) -> None:
    verify = Command("scorecard verify", folder)
    inputs.write_card(folder, inputs.echoes(chance, 19))
    compare("`verify`, 19 trivial criteria", verify, "`import click`", Command(CLICK, folder), 4)
    for count in (1000, 10_000):
        kinds = {
            "echoes": (inputs.echoes(chance, count), 0.6),
            "one-liners": (inputs.one_liners(inputs.logs(chance, folder, count)), 1),
        }
        for kind, (different, at_most) in kinds.items():
            inputs.write_card(folder, different)
            xargs = Command(inputs.write_for_xargs(folder, list(different.values())), folder)
            compare(f"`verify`, {count:,} different {kind}", verify, "`xargs -P8`", xargs, at_most)


def night(chance: Random, folder: Path) -> None:
    mix = inputs.nights_mix(chance, folder)
    for position, agent in enumerate("abc"):
        inputs.write_card(folder, dict(list(mix.items())[position::3]), agent)
    verify, xargs = (
        Command("scorecard verify", folder),
        Command(inputs.write_for_xargs(folder, list(mix.values())), folder),
    )
    compare("`verify`, a night's mix of 60", verify, "`xargs -P8`", xargs, 0.25)
    compare("`audit` of that mix, three agents", Command("scorecard audit", folder), "`verify`", verify, 1.3)


def measures(chance: Random, folder: Path) -> None:
    ours, theirs = {}, []
    for n, name in enumerate(inputs.logs(chance, folder, 1000)):
        kinds = {
            f"matches ERROR {name}": f"grep -c ERROR {name}",
            f"bytes {name}": f"wc -c < {name}",
            f"files {name}": f"ls {name} | wc -l",
        }
        words, one_liner = chance.choice(list(kinds.items()))
        ours[f"M{n}"] = f"scorecard measure {words} --id M{n}"
        theirs.append(f'echo "RESULT: M{n} = $({one_liner})"')
    inputs.write_card(folder, ours)
    xargs = Command(inputs.write_for_xargs(folder, theirs), folder)
    compare("`verify`, 1,000 `measure` criteria", Command("scorecard verify", folder), "`xargs -P8`", xargs, 0.5)


def _with_history(chance: Random, folder: Path, criteria: int, nights: int, ring: bool = False) -> Path:
    inputs.write_card(folder, inputs.one_liners(inputs.logs(chance, folder, criteria)))
    arguments = [str(folder), str(nights), "ring" if ring else "own", str(chance.random())]
    subprocess.run([sys.executable, "-m", "benchmark.ledgers", *arguments], check=True)
    return folder


def ledger(chance: Random, folder: Path) -> None:
    full, empty = _with_history(chance, folder / "full", 1000, 1000), _with_history(chance, folder / "empty", 1000, 0)
    for line in ("verify", "audit"):
        from_nothing = Command(f"scorecard {line}", empty, before=partial(_forget, empty))
        compare(
            f"`{line}` of 1,000, a million results",
            Command(f"scorecard {line}", full),
            "an empty ledger",
            from_nothing,
            1.2,
        )
    readers = {
        "explain a/L7": 0.5,
        "findings": 0.5,
        "history": 4,
        "history --format json": 4,
        "prune": 4,
        "dashboard": 4,
        "dashboard --since 1000d": 4,
    }
    for line, at_most in readers.items():
        compare(
            f"`{line}`, a million results",
            Command(f"scorecard {line}", full),
            "`import pandas`",
            Command(PANDAS, full),
            at_most,
        )
    year = _with_history(chance, folder / "year", 1000, 365, ring=True) / ".scorecard/ledger.db"
    print(f"| a year of 1,000 criteria with the ring, on disk | | | | 150 MB | {year.stat().st_size / 1e6:.0f} MB |")


def _workspace_of_size(chance: Random, folder: Path, size: int) -> Path:
    _with_history(chance, folder, size, 20)
    inputs.write_card(folder, inputs.echoes(chance, 1), "b")
    rows = "".join(f"C{n},x,true,<= 1,,\n" for n in range(size))
    inputs.write(folder / "table.csv", f"id,criterion,command,target,current,met\n{rows}")
    inputs.write(folder / "fees.csv", "fee\n" + "".join(f"{chance.random():.2f}\n" for _ in range(size * 100)))
    inputs.write(folder / "stop.json", '{"last_assistant_message": "%s"}' % ("Wrote `table.csv`. " * size))
    return folder


def _name_of(line: str) -> str:
    """How the table names a command line."""
    words = line.split()
    if words[0] == "add":
        return "`add`, `restore`"
    length = 2 if words[0] in ("ledger", "measure", "verify") else 1
    return f"`{' '.join(words[:length])}`"


def growth(chance: Random, folder: Path) -> None:
    small, large = (_workspace_of_size(chance, folder / str(size), size) for size in (100, 1000))
    added = "add cards/a.yaml --id N --criterion x --target 1 --command 'echo RESULT: N = 1'"
    lines = [
        *(
            "lint",
            "verify --write",
            "ring",
            "audit",
            "probe",
            "prune",
            "findings",
            "history",
            "explain a/L7",
            "dashboard",
        ),
        *("approve a --why x", "schedule", "ledger check", "import table.csv", "hook < stop.json"),
        *("measure csv fees.csv --column fee --agg sum --id M", f"{added} && scorecard restore cards/a.yaml"),
    ]
    for line in lines:
        ten_times, once = (Command(f'sh -c "scorecard {line}"', each, ANY_VERDICT) for each in (large, small))
        compare(f"{_name_of(line)} at 1,000 criteria", ten_times, "at 100", once, 12)
    for line in ("init", "schema", "selftest", "completion bash", "demo"):
        fixed = Command(f"env TMPDIR={folder} scorecard {line}", folder)
        compare(f"`{line}`", fixed, "`import click`", Command(CLICK, folder), None)


def _improving_agent(chance: Random, folder: Path, size: int) -> Path:
    """A card of `size` / 3,000 criteria, `size` events, and a lesson for every three of them."""
    inputs.write_card(
        folder, {"T": 'echo "RESULT: T = $(cut -d: -f2 knob.yaml)"'} | inputs.echoes(chance, size // 3000)
    )
    inputs.write(folder / "knob.yaml", "k: 900\n")
    inputs.write(
        folder / "house.yaml",
        json.dumps({"name": "h", "version": 1, "criteria": [{"id": "T", "criterion": "x", "command": "x"}]}),
    )
    knob = {"agent": "a", "file": "knob.yaml", "key": "k", "band": [0, 999], "step": 1, "improves": "T"}
    limits = {"cooldown": 0, "observe": 0, "per_week": 999, "per_month": 999}
    inputs.write(
        folder / "scorecard.yaml", json.dumps({"knobs": {"k": knob}, "change": limits, "standards": ["house.yaml"]})
    )
    inputs.write_failures(chance, folder / "events.jsonl", size)
    common = {
        "agent": "a",
        "tier": "standard",
        "steps": 2,
        "external": False,
        "flags": [],
        "status": "done",
        "action": "skip",
    }
    inputs.write(
        folder / "round.json",
        json.dumps(common | {"goal": "g", "files": ["knob.yaml"], "evidence": ["T"], "why": "w", "next": "ls"}),
    )
    proposal = {"agent": "a", "component": "c", "prompted_by": "T", "hypothesis": "h", "risks": "r", "improves": ["T"]}
    inputs.write(folder / "change.json", json.dumps(proposal | {"run": "echo k: 1 > knob.yaml"}))
    inputs.write(folder / "gate.sh", _WHOLE_GATE)
    return folder


_WHOLE_GATE = """set -e
change() { scorecard improve change "$@"; }
id=$(change propose change.json)
change trial $id; change approve $id --why x; change apply $id; change review; change rollback $id; change list
"""


def improve(chance: Random, folder: Path) -> None:
    small, large = (_improving_agent(chance, folder / str(size), size) for size in (30_000, 300_000))

    def compare_sizes(name: str, line: str, fresh: bool = False) -> None:
        ours, baseline = (
            Command(line, each, (0, 1), partial(_forget, each) if fresh else lambda: None) for each in (large, small)
        )
        compare(name, ours, "a tenth of it", baseline, 12)

    compare_sizes(
        "`improve events add`, 300,000 events that teach 100,000 lessons",
        "scorecard improve events add events.jsonl",
        True,
    )
    readers = (
        "signals",
        "lessons recall 'keeps failing' --agent a",
        "lessons add 'Retry once' --agent a",
        "lessons list",
        "lessons export",
    )
    for line in (
        *readers,
        "round close round.json",
        "round list",
        "queue",
        "handoff write a",
        "handoff check a",
        "knobs",
        "tune",
        "standards",
    ):
        name = " ".join(word for word in line.split()[:2] if word.isalpha())
        compare_sizes(f"`improve {name}`, with those and 100 criteria", f"scorecard improve {line}")
    compare_sizes("`improve change`, all seven steps", "sh gate.sh")
    for moment in ("UserPromptSubmit", "SessionStart"):
        event = json.dumps({"hook_event_name": moment, "prompt": "Retry the step that keeps failing"})
        for each in (small, large):
            inputs.write(each / "event.json", event)
        compare_sizes(f"`hook` on {moment}, with those", 'sh -c "scorecard hook < event.json"')


def sandbox(chance: Random, folder: Path) -> None:
    small, large = folder / "small", folder / "large"
    for workspace, files in ((small, 100), (large, 100_000)):
        inputs.tree_and_report(chance, workspace / "unrelated", files, 0)
        _improving_agent(chance, workspace, 0)
    trial = 'sh -c "scorecard improve change trial $(scorecard improve change propose change.json)"'
    for name, line in (("`probe` of one criterion", "scorecard probe"), ("`change propose` and `trial`", trial)):
        compare(f"{name} beside 100,000 files", Command(line, large), "beside 100", Command(line, small), 1.2)
    probes(large, folder)


def api(chance: Random, folder: Path) -> None:
    inputs.write_card(folder, inputs.echoes(chance, 19))
    inputs.tree_and_report(chance, folder, 100, 10)
    write_conversations(chance, folder / "talk", 4)
    jobs = {"verify": (), "claims": ("report.md",), "audit": (), "transcripts": ("talk/logs",)}
    for name, arguments in jobs.items():
        calls = f"from scorecard import api; [api.{name}('.', *{arguments}) for _ in range(10)]"
        commands = "; ".join([f"scorecard {name} {' '.join(arguments)} --format json"] * 10)
        compare(
            f"ten calls of `api.{name}`, with its import",
            Command(f'python -c "{calls}"', folder),
            "ten commands",
            Command(f'sh -c "{commands}"', folder, ANY_VERDICT),
            0.5,
        )


def _forget(folder: Path) -> None:
    shutil.rmtree(folder / ".scorecard", ignore_errors=True)


GROUPS: list[Callable[[Random, Path], None]] = [
    commands,
    night,
    measures,
    claims,
    ledger,
    growth,
    improve,
    sandbox,
    api,
    projects,
    transcripts,
    gigabyte,
    hook,
]


def main(asked: list[str]) -> None:
    by_name = {group.__name__: group for group in GROUPS}
    if unknown := set(asked) - by_name.keys():
        raise SystemExit(f"no group {unknown.pop()}; use some of: {', '.join(by_name)}")
    seed = os.environ.get("SEED") or os.urandom(4).hex()
    print(f"Seed {seed}; {os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}.\n")
    print("| Work | Time | Baseline | Ratio | Target | Peak |\n|---|---|---|---|---|---|")
    for name in asked or by_name:
        with tempfile.TemporaryDirectory(prefix="scorecard-bench-") as folder:
            by_name[name](Random(seed + name), Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
