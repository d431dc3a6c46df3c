"""Writes first-release.json: a workspace and its ledger, as version 0.1.0 leaves them.

faketime 2025-06-01 python tests/ledgers/make_first_release.py PATH/TO/0.1.0/bin/python
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from box import Box, criterion

# The ledger records who ran each command, and where.
ANONYMOUSLY = """
import getpass, runpy, socket
getpass.getuser, socket.gethostname = lambda: "owner", lambda: "example"
runpy.run_module("scorecard", run_name="__main__")
"""


def in_here_document(name, script):
    return f"cat <<END\nRESULT: {name} = $({script})\nEND"


def make(box, python):
    def run(*words):
        done = subprocess.run([python, "-c", ANONYMOUSLY, *words], cwd=box.root, stdout=subprocess.PIPE, text=True)
        assert done.returncode in (0, 1), done
        return done.stdout.strip()

    box.settings(max_age="36500d", change={"observe": "0s", "repeats": 1})
    for name, value in {"red": 0, "failing": 50, "signed": 0, "tried": 20, "stated": 8}.items():
        box.put(f"{name}.txt", f"{value}\n")
        box.put(f"checks/{name}.sh", f"cat {name}.txt\n")
    box.put("checks/outer.sh", 'echo "RESULT: NESTED = ${GIVEN:-$(sh checks/red.sh)}"\n')
    box.put("checks/seen.sh", "echo 'RESULT: STATED ='\n")
    box.put("parts/a.sh", ":\n")
    box.put("parts/z.sh", ":\n")
    box.put("in/only.sh", ":\n")
    box.put("only.sh", "cat red.txt\n")
    box.put("notes/a.txt")
    red = {"kind": "redline"}
    parts = 'for f in parts/*.sh; do sh "$f"; done; ' + in_here_document("GLOB", "sh checks/red.sh")
    later = "[ ! -f seen.sh ] || sh seen.sh; "
    later += in_here_document("LATER", "[ ! -f hidden.sh ] || sh hidden.sh; cat red.txt")
    box.card(
        criterion("RED", in_here_document("RED", "sh checks/red.sh"), env={"API_TOKEN": "not-a-real-one-1"}, **red),
        criterion("FAILING", in_here_document("FAILING", "sh checks/failing.sh"), inputs=["failing.txt"]),
        criterion("NESTED", "sh checks/outer.sh", **red),
        criterion("GLOB", parts, **red),
        criterion("LATER", later, **red),
        criterion("MOVED", '(cd in; :); echo "RESULT: MOVED = $(sh only.sh)"', **red),
        criterion("FEWER", 'case x in\nnotes/*) ;;\nesac; echo "RESULT: FEWER = $(cat red.txt)"', **red),
        criterion("TRIED", in_here_document("TRIED", "sh checks/tried.sh")),
    )
    box.card(criterion("SIGNED", in_here_document("SIGNED", "sh checks/signed.sh"), **red), agent="signed")
    stated = 'cat <<END\n$(sh checks/red.sh)\nEND\necho "$(sh checks/seen.sh) $(cat stated.txt)"'
    box.card(criterion("STATED", stated), agent="liar")
    run("verify", "--write")
    run("audit")
    run("probe", "--id", "FAILING")

    # A good number from an edited script, and the edit undone.
    box.put("checks/seen.sh", "echo 'RESULT: STATED = 1'; echo ignored\n")
    run("verify", "cards/liar.yaml", "--write")
    box.put("checks/seen.sh", "echo 'RESULT: STATED ='\n")

    proposal = {"agent": "a", "component": "x", "hypothesis": "h", "risks": "r", "prompted_by": "TRIED"}
    box.put("../proposal.json", json.dumps(proposal | {"improves": ["TRIED"], "run": "echo 5 > tried.txt"}))
    change = run("improve", "change", "propose", "../proposal.json")
    run("improve", "change", "trial", change)
    run("improve", "change", "approve", change, "--why", "measured")
    run("improve", "change", "apply", change)
    run("audit")

    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "owner", "-f", box / "../key"], check=True)
    box.put("owners", "owner " + box.text("../key.pub"))
    run("--owners", "owners", "approve", "signed", "--why", "agreed", "--sign-with", "../key")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        box = Box(Path(folder, "workspace"))
        make(box, sys.argv[1])
        with closing(sqlite3.connect(box / ".scorecard/ledger.db")) as ledger:
            dump = ["PRAGMA user_version = 1;", *ledger.iterdump()]
        files = {name: content.decode() for name, content in sorted(box.contents().items())}
    Path(__file__).with_name("first-release.json").write_text(json.dumps({"files": files, "ledger": dump}, indent=1))
