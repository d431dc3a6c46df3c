"""A probe beside what has nothing to do with it, in the sandbox and in a plain copy."""

import os
import shutil
from functools import partial
from pathlib import Path

from benchmark import inputs
from benchmark.timing import Command, compare

_LAYERS = {"": "{}", ", in a plain copy": "sandbox: {enabled: false}"}


def probes(large: Path, folder: Path) -> None:
    """`large` is a workspace of one criterion and 100,000 unrelated files."""
    bare, cluttered = folder / "bare", folder / "cluttered"
    for workspace in (bare, cluttered):
        for n in range(40):
            inputs.write(workspace / f"logs/{n}.log", "ok\n")
        # No damage moves this number, so every input is tried in all three ways.
        inputs.write_card(workspace, {"E": 'echo "RESULT: E = $(cat logs/*.log | grep -c ERROR)"'})
    for n in range(1100):
        (cluttered / f"empty/{n}").mkdir(parents=True)
    remove_the_copy = partial(shutil.rmtree, folder / "copy", ignore_errors=True)
    copying = Command(f"cp -a {large.name} copy", folder, before=remove_the_copy)
    # Otherwise the ledger's commit waits for the disk to take the baseline's 100,000 new files.
    probe = partial(Command, "scorecard probe", before=os.sync)
    for layer, settings in _LAYERS.items():
        for workspace in (large, bare, cluttered):
            inputs.write(workspace / "scorecard.yaml", settings)
        compare(f"`probe` of one criterion beside 100,000 files{layer}", probe(large), "`cp -a`", copying, 0.2)
        work = f"`probe` of 40 inputs beside 1,100 empty folders{layer}"
        compare(work, probe(cluttered), "beside none", probe(bare), None)
