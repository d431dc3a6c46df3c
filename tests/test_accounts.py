"""The sandbox for an ordinary account, and inside `sudo`. Root sets each scene up in a mount namespace of its own."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from box import REPOSITORY, Box, criterion, needs
from gate import Gate

pytestmark = [needs("bwrap"), needs("sudo"), pytest.mark.skipif(os.geteuid() != 0, reason="it takes root")]
ROOT, OWNER, AGENT, SHARED_GROUP = 0, 65534, 1, 50


def opening_this_installation(spare):
    """Shell lines after which any account can read it, wherever it lies."""
    needed = sorted({Path(each).resolve() for each in (sys.base_prefix, sys.prefix, REPOSITORY)})
    closed = {path: next((p for p in path.parents[::-1] if not p.stat().st_mode & 1), None) for path in needed}
    held = {path: spare / str(number) for number, path in enumerate(needed) if closed[path]}
    commands = [["mount", "--mkdir", "--bind", path, aside] for path, aside in held.items()]
    commands += (["mount", "-t", "tmpfs", "tmpfs", folder] for folder in set(closed.values()) - {None})
    commands += (["mount", "--mkdir", "--bind", aside, path] for path, aside in held.items())
    return [shlex.join(map(str, words)) for words in commands]


class Scene(Box):
    def __init__(self, top, auditor):
        super().__init__(top / "workspace")
        self.auditor, self.temp = auditor, self.put("../temp/old").parent
        self.temp.chmod(0o1777)
        rule = self.put("../sudoers/rule", f"#{OWNER} ALL=(#{AGENT}) NOPASSWD: ALL\nDefaults !fqdn\n")
        rule.chmod(0o440)
        self.setup = [*opening_this_installation(top / "spare"), f"mount --bind {rule.parent} /etc/sudoers.d"]

    def give(self, uid, gid, rights="u+w"):
        subprocess.run(f"chown -R {uid}:{gid} .; chmod -R {rights} .", shell=True, cwd=self.root, check=True)

    def run(self, *words, **options):
        switch = f"setpriv --reuid {self.auditor} --regid {self.auditor} --groups {SHARED_GROUP}"
        script = " && ".join([*self.setup, 'cd "$PWD"', f'exec {switch} "$@"'])
        env = {"HOME": "/nonexistent", "TMPDIR": str(self.temp), "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        return super().run(*words, **options | {"env": env, "before": ["unshare", "-m", "sh", "-c", script, "sh"]})


@pytest.fixture
def top():
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


def prepared(top, auditor, launcher=""):
    gate = Gate(Scene(top, auditor))
    gate.box.settings(agents={"a": {"launcher": launcher}}, change={"repeats": 1})
    gate.box.put("data/log", "ok\n")
    gate.box.put("note.txt", "old\n")
    spoil = "{ echo ERROR >> data/log; } 2>/dev/null; true"
    gate.box.card(
        criterion("T"),
        criterion("E", 'echo "RESULT: E = $(grep -c ERROR data/log)"', "0", counterexample=spoil),
        criterion("U", 'cat T.txt >/dev/null 2>&1; echo "RESULT: U = $(id -u)"', ">= 0"),
    )
    return gate


def holds_throughout(gate, uid):
    box, before = gate.box, gate.box.contents()
    statuses = box.ask("probe").column("probes", "id", "status")
    assert statuses == {"T": "sensitive", "E": "sensitive", "U": "insensitive"}
    name, trial = gate.tried("echo 5 > T.txt; { echo new >> note.txt; } 2>/dev/null; mkdir out; echo 1 > out/x")
    assert trial.column("evidence", "id", "after") == {"T": "5", "E": "0", "U": str(uid)} and box.contents() == before
    mode = (box / "note.txt").stat().st_mode
    assert gate("approve", name, "--why", "measured").code == gate("apply", name).code == 0
    assert box.contents() == before | {"T.txt": b"5\n", "note.txt": b"old\nnew\n", "out/x": b"1\n"}
    assert (box / "note.txt").stat().st_mode == mode and os.listdir(box.temp) == ["old"]


@pytest.mark.parametrize("group", [OWNER, SHARED_GROUP], ids=["own group", "unmapped group"])
def test_an_ordinary_account(top, group):
    gate = prepared(top, OWNER)
    gate.box.give(OWNER, OWNER)
    for name in ("note.txt", "data/log"):
        os.chown(gate.box / name, OWNER, group)
    holds_throughout(gate, OWNER)


@pytest.mark.parametrize("auditor", [ROOT, OWNER])
def test_a_folder_with_a_mount_in_it(top, auditor):
    gate = prepared(top, auditor)
    gate.box.give(auditor, auditor)
    gate.box.put("data/log", "ERROR: what is mounted here hides this\n")
    mounted = gate.box.put("../disk/log", "ok\n")
    os.chown(mounted, auditor, auditor)
    gate.box.setup.append(f"mount --bind {mounted.parent} {gate.box / 'data'}")
    holds_throughout(gate, auditor)
    assert mounted.read_text() == "ok\n"


@pytest.mark.parametrize(
    ("auditor", "owner", "group", "rights"),
    [
        (ROOT, AGENT, AGENT, "go-w"),
        (ROOT, ROOT, ROOT, "a+w"),
        (OWNER, AGENT, AGENT, "a+w"),
        (OWNER, AGENT, SHARED_GROUP, "g+w"),
        (OWNER, OWNER, OWNER, "a+w"),
    ],
)
def test_inside_sudo(top, auditor, owner, group, rights):
    gate = prepared(top, auditor, f"sudo -n -u #{AGENT}")
    gate.box.give(owner, group, rights)
    holds_throughout(gate, AGENT)


def test_what_root_applies_belongs_to_the_folders_owner(top):
    gate = prepared(top, ROOT, f"sudo -n -u #{AGENT}")
    gate.box.give(AGENT, AGENT)
    gate.applied("echo 5 > T.txt; mkdir new; mv note.txt new")
    assert {(gate.box / name).stat().st_uid for name in ("T.txt", "new", "new/note.txt")} == {AGENT}


def test_a_launchers_account_that_cannot_enter_the_folder_above(top):
    gate = prepared(top / "closed", ROOT, f"sudo -n -u #{AGENT}")
    gate.box.give(AGENT, AGENT)
    (top / "closed").chmod(0o700)
    holds_throughout(gate, AGENT)
