"""What a copy of the workspace holds, and that a reset undoes whatever a command did in it."""

import os
import shutil
import time

import pytest
from box import criterion

from scorecard.engine.sandbox.copy import Copy
from scorecard.engine.sandbox.inventory import Inventory
from scorecard.oversight.probe.light import light_selection
from scorecard.runner.tracing import can_trace

EDITS = {
    "a file in an empty folder": lambda base: (base / "a/empty/new").write_text("1"),
    "a folder in an empty folder": lambda base: (base / "a/empty/b/c").mkdir(parents=True),
    "a file in a folder that is empty only in the copy": lambda base: (base / "thinned/left out").write_text("1"),
    "an empty folder removed": lambda base: (base / "a/empty").rmdir(),
    "an empty folder renamed": lambda base: (base / "a/empty").rename(base / "a/other"),
    "a whole tree removed": lambda base: shutil.rmtree(base / "a"),
}


def inventory_of(box):
    return Inventory(box.root, [], box.root.parent / "scratch", confined=False)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_reset_undoes_it_every_time(box, edit):
    box.put("a/kept", 1)
    box.put("thinned/left out", 1)
    (box / "a/empty").mkdir()
    copy = Copy(inventory_of(box), ["a/kept"], box.root, box.root.parent, None, None)
    before = sorted(copy.base.rglob("*"))
    for _ in range(3):
        edit(copy.base)
        assert copy.differences()
        copy.reset()
        assert sorted(copy.base.rglob("*")) == before


def test_code_and_settings_are_not_crowded_out_by_smaller_files(box):
    wanted = {"settings.toml", "app/lib/deep/count.py"}
    for name in wanted:
        box.put(name, "x" * 500)
    box.put("node_modules/p/index.js")
    tiny = box.put("app/data/0")
    for number in range(1, 3100):
        os.link(tiny, tiny.with_name(str(number)))
    chosen = light_selection(inventory_of(box), [])
    assert wanted < chosen and len(chosen) == 3000 and "node_modules/p/index.js" not in chosen


@pytest.mark.skipif(not can_trace(), reason="needs strace")
def test_a_missed_file_is_added_without_copying_all_the_others(box):
    box.settings(sandbox={"enabled": False})
    for name in ("data/needed", "data/unrelated"):
        box.put(name, b"x" * 2_000_000)
    box.put("size.sh", 'name=need; echo "RESULT: A = $(cat "data/${name}ed" | wc -c)"')
    box.card(criterion("A", "sh size.sh", ">= 9"))
    # Copying a file reads it, which moves this date on wherever the file system keeps it.
    os.utime(box / "data/unrelated", (0, time.time()))
    [row] = box.ask("probe")["probes"]
    assert (row["status"], row["inputs"]) == ("sensitive", ["data/needed"])
    assert (box / "data/unrelated").stat().st_atime == 0


@pytest.mark.skipif(not can_trace(), reason="needs strace")
def test_a_file_that_the_first_copy_lacks_makes_no_criterion_insensitive(box):
    box.settings(sandbox={"enabled": False})
    box.put("data/errors.log", b"bad\n" * 500_000)
    box.put("options")
    box.put("count.sh", 'cat options; d=dat; echo "RESULT: A = $(grep -r bad ${d}a | wc -l)"')
    box.card(criterion("A", "sh count.sh", "<= 500000"))
    assert box.ask("probe").column("probes", "id", "status") == {"A": "sensitive"}
