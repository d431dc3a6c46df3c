"""Generated workspaces. Their names and numbers come from the seed."""

import json
import os
import string
import time
from pathlib import Path
from random import Random


def word(chance: Random) -> str:
    return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9)))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_card(folder: Path, commands: dict[str, str], agent: str = "a") -> None:
    lines = [f"measured_at: {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}", "criteria:"]
    for name, command in commands.items():
        lines += [f"  - id: {name}", f"    criterion: About {name}", f"    command: {json.dumps(command)}"]
        lines += ["    target: <= 1000", "    current:", "    met:"]
    write(folder / f"cards/{agent}.yaml", "\n".join([*lines, ""]))


def write_for_xargs(folder: Path, commands: list[str]) -> str:
    """Write the commands to a file. Returns the baseline, which runs them through `sh -c`, eight at a time."""
    write(folder / "commands", "\0".join(commands))
    return "xargs -0 -a commands -P8 -n1 sh -c"


def echoes(chance: Random, count: int) -> dict[str, str]:
    return {f"C{n}": f"echo 'RESULT: C{n} = {chance.randrange(1000)}'" for n in range(count)}


def logs(chance: Random, folder: Path, count: int) -> list[str]:
    names = [f"logs/{word(chance)}{n}.log" for n in range(count)]
    for name in names:
        write(folder / name, "".join(f"{chance.choice(('ok', 'ERROR'))} {word(chance)}\n" for _ in range(50)))
    return names


def one_liners(names: list[str]) -> dict[str, str]:
    return {f"L{n}": f'echo "RESULT: L{n} = $(grep -c ERROR {name})"' for n, name in enumerate(names)}


def nights_mix(chance: Random, folder: Path) -> dict[str, str]:
    commands = one_liners(logs(chance, folder, 16))
    for script in range(4):
        ids = [f"S{script}x{n}" for n in range(10)]
        work = "import time\nwhile time.process_time() < 0.2: pass\n"
        write(
            folder / f"s{script}.py", work + "".join(f"print('RESULT: {n} = {chance.randrange(1000)}')\n" for n in ids)
        )
        commands |= dict.fromkeys(ids, f"python s{script}.py")
    commands |= {f"W{n}": f"sleep 0.5; echo 'RESULT: W{n} = 1'" for n in range(4)}
    return dict(chance.sample(list(commands.items()), len(commands)))


def tree_and_report(chance: Random, folder: Path, files: int, claims: int) -> None:
    """Write a tree of files, and a report that claims some. One claim in ten is a phantom."""
    names = []
    for _ in range(files // 100):
        parent = folder / word(chance) / word(chance)
        parent.mkdir(parents=True, exist_ok=True)
        for _ in range(100):
            path = parent / f"{word(chance)}_{word(chance)}.{chance.choice(('md', 'py', 'json'))}"
            path.write_text("x")
            names.append(os.path.relpath(path, folder))
    claimed = chance.sample(names, claims * 9 // 10) + [
        f"out/{word(chance)}_{word(chance)}.md" for _ in range(claims // 10)
    ]
    write(folder / "report.md", "## Files created\n\n" + "".join(f"- `{name}` (1 B)\n" for name in claimed))


def write_failures(chance: Random, path: Path, count: int) -> None:
    """Events in which each failure comes three times. Line by line: a child's peak memory starts from our own."""
    steps, now = [word(chance) for _ in range(20)], time.time()
    with path.open("w") as file:
        for _ in range(count // 3):
            event = {
                "agent": "a",
                "ok": False,
                "tools": [chance.choice(steps)],
                "error": f"{word(chance)} {word(chance)}",
            }
            for _ in range(3):
                print(
                    json.dumps(event | {"step": chance.choice(steps), "time": int(now - chance.uniform(0, 2e6))}),
                    file=file,
                )
