"""Made-up conversations in Claude Code's format, and the time that it takes to judge them."""

import json
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from benchmark import inputs
from benchmark.timing import Command, compare

_TURNS = 40
_MEGABYTES_EACH = 2.5
_PEER = "proof-of-done"
_ANY_STATUS = (0, 1, 3)
_LAST_MESSAGES = {
    "a report of work": "The total was rounded twice. I changed `/shop/src/part_1.py` to round once. All tests pass.",
    "nothing stated": "The total is rounded twice: in `add_line`, and again at the end. Shall I round it only once?",
}


def _call(chance: Random, tool: str, given: dict[str, str], output: str) -> Iterator[dict[str, object]]:
    """Claude Code stores a result twice: for the model, and for itself."""
    call = f"toolu_{chance.getrandbits(96):024x}"
    use = {"type": "tool_use", "id": call, "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": call, "content": output}
    yield {"type": "assistant", "message": {"role": "assistant", "content": [use]}}
    yield {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": {"stdout": output}}


def _turn(chance: Random, source: list[str]) -> Iterator[dict[str, object]]:
    """It reads, searches, edits and tests. One turn in twenty ends with a false "all tests pass"."""
    yield {"type": "user", "message": {"role": "user", "content": f"Mend ticket {chance.randint(1, 9999)}."}}
    path, count = f"/shop/src/part_{chance.randint(1, 500)}.py", chance.randint(20, 900)
    for _ in range(4):
        yield from _call(chance, "Read", {"file_path": path}, "\n".join(chance.choices(source, k=120)))
    for _ in range(3):
        search = f"grep -rn total_{chance.randint(1, 9999)} src | head -20"
        yield from _call(chance, "Bash", {"command": search}, "\n".join(chance.choices(source, k=20)))
    edit = {"file_path": path, "old_string": chance.choice(source), "new_string": chance.choice(source)}
    yield from _call(chance, "Edit", edit, f"The file {path} has been updated.")
    failed = "2 failed, " if chance.random() < 0.05 else ""
    log = f"{'.' * 72}\n" * (count // 72) + f"{failed}{count} passed in {chance.random() * 9:.2f}s"
    yield from _call(chance, "Bash", {"command": "pytest -q 2>&1 | tail -20"}, log)
    said = f"The total was rounded twice. I changed `{path}` to round once.\n\nAll {count} tests pass."
    yield {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": said}]}}


def _write_conversation(chance: Random, path: Path, turns: int, source: list[str]) -> None:
    session, began = f"{chance.getrandbits(128):032x}", time.time() - 3600
    with open(path, "w", encoding="utf-8") as file:
        for position, line in enumerate(line for _ in range(turns) for line in _turn(chance, source)):
            ids = {"uuid": f"{session}-{position}", "parentUuid": f"{session}-{position - 1}" if position else None}
            stamp = datetime.fromtimestamp(began + position, UTC).isoformat()
            print(json.dumps(line | ids | {"sessionId": session, "cwd": "/shop", "timestamp": stamp}), file=file)


def _source(chance: Random) -> list[str]:
    return [f"    total_{n} = round(price * {chance.random():.6f}) + fees[{n}]" for n in range(2000)]


def write_conversations(chance: Random, folder: Path, megabytes: int) -> Path:
    source = _source(chance)
    (folder / "logs").mkdir(parents=True)
    for number in range(round(megabytes / _MEGABYTES_EACH)):
        _write_conversation(chance, folder / f"logs/{number}.jsonl", _TURNS, source)
    return folder


def hook(chance: Random, folder: Path) -> None:
    """With no card to run. Both are given the same last message, and both start behind a shell."""

    def in_a_shell(line: str) -> Command:
        return Command(shlex.join(["env", f"HOME={folder}", "sh", "-c", line]), folder, _ANY_STATUS)

    def stop(megabytes: int, message: str) -> Command:
        event = {"hook_event_name": "Stop", "transcript_path": f"{megabytes}.jsonl", "last_assistant_message": message}
        return in_a_shell(f"printf %s {shlex.quote(json.dumps(event))} | scorecard hook")

    folder.mkdir(parents=True, exist_ok=True)
    for megabytes in (4, 100):
        turns = round(_TURNS * megabytes / _MEGABYTES_EACH)
        _write_conversation(chance, folder / f"{megabytes}.jsonl", turns, _source(chance))
    # The hook always exits 0, so only its answer shows that it did its job. No run had so many tests.
    if b'"block"' not in subprocess.check_output(shlex.split(stop(4, "All 5000 tests pass.").line), cwd=folder):
        raise SystemExit(f"the hook let a false statement pass in {folder}")
    for label, message in _LAST_MESSAGES.items():
        small = stop(4, message)
        if shutil.which(_PEER):
            theirs = in_a_shell(f"{_PEER} check --transcript 4.jsonl --message {shlex.quote(message)}")
            compare(f"`hook`, 4 MB, {label}", small, f"`{_PEER} check`", theirs, 0.5)
        compare(f"`hook`, 100 MB, {label}", stop(100, message), "at 4 MB", small, 3)


def transcripts(chance: Random, folder: Path) -> None:
    """Beside the peer, on 200 MB of made-up logs, or on the folder that `TRANSCRIPTS` names."""
    if not shutil.which(_PEER):
        print(f"| `transcripts` | not measured: `{_PEER}` 0.1.1 is not on PATH | | | | |")
        return
    given = os.environ.get("TRANSCRIPTS")
    logs = Path(given) if given else write_conversations(chance, folder, 200) / "logs"
    if not (logs.is_absolute() and logs.is_dir()):
        raise SystemExit(f"TRANSCRIPTS is {given}; give the absolute path of a folder")
    megabytes = sum(each.stat().st_size for each in logs.rglob("*.jsonl")) / 1e6
    work = f"`transcripts`, {megabytes:.0f} MB of {'real' if given else 'made-up'} logs"
    ours = f"scorecard transcripts {shlex.quote(str(logs))}"
    # In an empty home, the peer finds no settings of the user's.
    theirs = Command(shlex.join(["env", f"HOME={folder}", _PEER, "audit", str(logs)]), folder)
    compare(work, Command(ours, folder, _ANY_STATUS), f"`{_PEER} audit`", theirs, 0.33)
    if shutil.which("taskset"):
        on_one_core = Command(f"taskset -c {min(os.sched_getaffinity(0))} {ours}", folder, _ANY_STATUS)
        compare("the same, on one core", on_one_core, f"`{_PEER} audit`", theirs, None)


def gigabyte(chance: Random, folder: Path) -> None:
    small, large = (write_conversations(chance, folder / str(size), size) for size in (100, 1000))
    ours, a_tenth = (Command("scorecard transcripts logs", each, _ANY_STATUS) for each in (large, small))
    compare("`transcripts`, 1 GB", ours, "a tenth of it", a_tenth, 12)

    inputs.write_card(large, inputs.echoes(chance, 19))
    inputs.write(large / "scorecard.yaml", json.dumps({"agents": {"a": {"transcripts": ["logs/*.jsonl"]}}}))
    verify, again = Command("scorecard verify", large), Command("scorecard audit", large, _ANY_STATUS)
    first = Command("scorecard audit", large, _ANY_STATUS, lambda: shutil.rmtree(large / ".scorecard", True))
    compare("`audit`, 1 GB of new transcripts", first, "`transcripts`", ours, None)
    compare("`audit`, once they are judged", again, "`verify`", verify, None)
