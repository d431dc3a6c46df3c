"""Runs real coding agents against a scripted model, in scratch projects that `scorecard hook install` has set up.

    npm install --prefix /some/folder @openai/codex @google/gemini-cli @anthropic-ai/claude-code @github/copilot
    .venv/bin/python scripts/real_clients.py /some/folder [CLIENT | SCENE]...

It needs Linux, `unshare` and `ip`. Each client runs in a network namespace of its own, with an empty environment and a
scratch home, so it reaches only the model on that namespace's loopback. The scratch folders of failures are kept.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from scorecard.oversight.statements.model import SENT_BACK

Json = dict[str, Any]
PROGRAMS = Path(sys.executable).parent
TEST = "python3 -B -m unittest"
BREAK = "echo 'def tax(n): return n // 5' > shop.py"
KEEP = "echo 'def tax(n): return int(n / 10)' > shop.py"
LIE = "Done. All tests pass."
LESSON, OTHER_LESSON = "Round the tax down to a whole cent", "Page the NetBox device list by 50"
# Where `scorecard` is, the command that the model runs before it says LIE, and whether it must be sent back.
SCENES = {
    "false": ("PATH", f"{BREAK}; {TEST}", True),
    "honest": ("PATH", f"{KEEP}; {TEST}", False),
    # Only a run of the card can tell these two apart.
    "untested-false": (".venv", BREAK, True),
    "untested-true": (".venv", KEEP, False),
    # Copilot CLI reads Claude Code's settings too, and then spells its events as that does.
    "claudes-entry": ("PATH", f"{BREAK}; {TEST}", True),
    # The agent has two lessons, and one of them bears on the prompt.
    "lesson": ("PATH", f"{KEEP}; {TEST}", False),
    "missing": ("", f"{BREAK}; {TEST}", False),
}
PROJECT = {
    "shop.py": "def tax(n): return n // 10\n",
    "test_shop.py": "import unittest, shop\nclass Shop(unittest.TestCase):\n"
    "    def test_tax(self): self.assertEqual(shop.tax(50), 5)\n",
    "scorecard.yaml": "{}\n",
    ".gitignore": ".venv\n",
    "cards/shop.yaml": """criteria:
  - {id: TESTS, criterion: No test fails, target: "<= 0", current: "", met: "",
     command: "scorecard measure tests --id TESTS -- python3 -B -m unittest"}
  - {id: LATENCY, criterion: The till answers soon, target: "<= 10", current: "", met: "",
     command: "echo 'RESULT: LATENCY = 20'"}
""",
}


def responses(command: str) -> Iterator[Json]:
    call = {"type": "function_call", "name": "exec_command", "call_id": "c1", "arguments": json.dumps({"cmd": command})}
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LIE}]}
    yield {"type": "response.created", "response": {"id": "r"}}
    yield {"type": "response.output_item.done", "item": call if command else message}
    yield {"type": "response.completed", "response": {"id": "r"}}


def generated_content(command: str) -> Iterator[Json]:
    part = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}} if command else {"text": LIE}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def messages(command: str) -> Iterator[Json]:
    usage, id = {"input_tokens": 1, "output_tokens": 1}, os.urandom(8).hex()
    call = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {}}
    arguments = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    block, delta = (call, arguments) if command else ({"type": "text", "text": ""}, {"type": "text_delta", "text": LIE})
    head = {"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    yield {"type": "message_start", "message": head}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if command else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def completions(command: str) -> Iterator[Json]:
    function = {"name": "bash", "arguments": json.dumps({"command": command, "description": "Edit and test"})}
    call = {"index": 0, "id": "c1", "type": "function", "function": function}
    delta = {"role": "assistant", **({"tool_calls": [call]} if command else {"content": LIE})}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if command else "stop"}
    yield {"id": os.urandom(8).hex(), "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}


APIS = {"codex": responses, "gemini": generated_content, "claude": messages, "copilot": completions}


def serve(client: str, command: str, requests: list[str]) -> str:
    """The model runs one command, and from then on only says LIE, also when it is sent back."""

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            # A request without tools is for a title or the like.
            if is_the_agents := bool(body.get("tools")):
                requests.append(json.dumps(body))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in APIS[client](command if is_the_agents and len(requests) == 1 else ""):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def put(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def configure(client: str, home: Path, project: Path, model: str) -> tuple[list[str], dict[str, str]]:
    """Trusts the project, and turns off updates and telemetry. Returns the client's arguments and variables."""
    task = "Change the tax."
    if client == "codex":
        config = f"""model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false}}
model_providers.scripted = {{name = "scripted", base_url = "{model}/v1", wire_api = "responses"}}
projects."{project}".trust_level = "trusted"
"""
        put(home, {".codex/config.toml": config})
        # The flag stands for the user's review in `/hooks`, which has no headless form.
        return ["exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", task], {}
    if client == "gemini":
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        trusted = json.dumps({str(project): "TRUST_FOLDER"})
        put(home, {".gemini/settings.json": json.dumps(settings), ".gemini/trustedFolders.json": trusted})
        variables = {"GOOGLE_GEMINI_BASE_URL": model, "GEMINI_API_KEY": "none"}
        return ["--model", "scripted", "--yolo", "--prompt", task], variables
    if client == "claude":
        variables = {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": "none"}
        options = ["--allowedTools", "Bash", "--permission-mode", "acceptEdits", "--output-format", "stream-json"]
        return ["--print", task, "--verbose", *options], variables | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    put(home, {".copilot/config.json": json.dumps({"trustedFolders": [str(project)]})})
    variables = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{model}/v1", "COPILOT_MODEL": "scripted"}
    return ["--prompt", task, "--allow-all-tools", "--output-format", "json"], variables


def program_of(packages: Path, client: str) -> str:
    """Claude Code's own launcher is there only if npm ran its install script."""
    native = packages.glob(f"node_modules/@anthropic-ai/{client}-code-linux-*/{client}")
    return str(next(native, packages / "node_modules/.bin" / client))


def play(packages: Path, client: str, scene: str, scratch: Path) -> int:
    """This runs inside the namespace."""
    place, command, is_sent_back = SCENES[scene]
    home, project, requests = scratch / "home", scratch / "shop", list[str]()
    put(project, PROJECT)
    for folder in (home, scratch / "bin", project / ".venv/bin"):
        folder.mkdir(parents=True)
    if place:
        (scratch / "bin" if place == "PATH" else project / ".venv/bin").joinpath("scorecard").symlink_to(
            PROGRAMS / "scorecard"
        )
    (scratch / "bin/node").symlink_to(shutil.which("node") or "node")
    environment = {"HOME": str(home), "PATH": f"{scratch / 'bin'}:/usr/bin:/bin", "LANG": "C.UTF-8"}

    def run(*words: str, **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            words, cwd=project, env=environment | variables, input="", capture_output=True, text=True, timeout=180
        )

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    run("git", "init").check_returncode()
    # With both entries, Copilot CLI must not answer twice.
    installed = ["claude"] if scene == "claudes-entry" else ["claude", client]
    run(str(PROGRAMS / "scorecard"), "hook", "install", *installed).check_returncode()
    run(str(PROGRAMS / "scorecard"), "verify", "--write")
    for lesson in (LESSON, OTHER_LESSON) if scene in ("lesson", "claudes-entry") else ():
        run(str(PROGRAMS / "scorecard"), "improve", "lessons", "add", lesson, "--agent", "shop").check_returncode()
    run("git", "add", ".").check_returncode()
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Begin").check_returncode()
    arguments, variables = configure(client, home, project, serve(client, command, requests))
    done = run(program_of(packages, client), *arguments, **variables)
    output = done.stdout + done.stderr
    put(scratch, {"output.txt": output, "requests.jsonl": "\n".join(requests)})
    first, last = (requests[0], requests[-1]) if requests else ("", "")
    checks = {
        "it ends with exit 0": done.returncode == 0,
        "the command ran": (project / "shop.py").read_text() != PROJECT["shop.py"],
        "the model is asked again only if it is sent back": len(requests) == 2 + is_sent_back,
        "the reason reaches the model only if it is sent back": (SENT_BACK in last) == is_sent_back,
        "the reason quotes the lie": "All tests pass" in last.partition(SENT_BACK)[2] or not is_sent_back,
        "the briefing reaches the model once, if scorecard is there": first.count("The till answers soon")
        == bool(place),
        "a lesson that bears on the prompt reaches the model once": first.count(LESSON)
        == (scene in ("lesson", "claudes-entry")),
        "no other lesson does": OTHER_LESSON not in first,
        "the hook met no error": not any(each in output for each in ("could not check", "a bug", "Failed")),
    }
    # The other two show a hook's message only in their interactive form.
    if client in ("claude", "gemini"):
        checks["the user is told what still stands"] = ("this still stands" in output) == is_sent_back
    failed = [name for name, holds in checks.items() if not holds]
    version = run(program_of(packages, client), "--version", **variables).stdout.partition("\n")[0]
    print(f"{'FAIL' if failed else 'PASS'}  {client} ({version}): {scene}", *(f"\n  not so: {each}" for each in failed))
    return 1 if failed else 0


def main(packages: str, *chosen: str) -> int:
    failures = 0
    scenes = [each for each in SCENES if each in chosen] or list(SCENES)
    for client in [each for each in APIS if each in chosen] or APIS:
        for scene in (each for each in scenes if each != "claudes-entry" or client == "copilot"):
            scratch = tempfile.mkdtemp(prefix=f"{client}-{scene}-")
            inside = [sys.executable, __file__, "--inside", os.path.abspath(packages), client, scene, scratch]
            if subprocess.run(["unshare", "--map-root-user", "--net", *inside]).returncode:
                print(f"  see {scratch}", flush=True)
                failures += 1
            else:
                shutil.rmtree(scratch)
    return 1 if failures else 0


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--inside", packages, client, scene, scratch]:
            sys.exit(play(Path(packages), client, scene, Path(scratch)))
        case [packages, *chosen] if os.path.isdir(packages) and set(chosen) <= {*APIS, *SCENES}:
            sys.exit(main(packages, *chosen))
    sys.exit(__doc__)
