import re
import shutil
import subprocess

import pytest
from box import Box, fixed, needs


@pytest.fixture
def awkward(tmp_path):
    box = Box(tmp_path / "100% of $it's here")
    box.card(fixed("A", 1))
    box.succeed("verify", "--write")
    return box


def test_the_cron_entry_runs_bare_and_misses_a_lost_ledger(awkward):
    entry = awkward.succeed("schedule", "--at", "4:05").out.splitlines()[-1]
    assert entry.startswith("5 4 * * * ") and not re.search(r"(?<!\\)%", entry)
    as_cron_passes_it = ["/bin/sh", "-c", entry.split(None, 5)[5].replace(r"\%", "%")]
    assert "PASS=1" in subprocess.check_output(as_cron_passes_it, cwd="/", env={}, text=True)
    shutil.rmtree(awkward / ".scorecard")
    assert "ledger-replaced" in subprocess.run(as_cron_passes_it, env={}, text=True, capture_output=True).stdout


def test_systemd_gets_its_own_escapes(awkward):
    units = awkward.succeed("schedule", "--for", "systemd").out
    assert "100%% of $$it's here\"" in units and "OnCalendar=*-*-* 03:00:00" in units


@needs("pwsh")
def test_powershell_reads_the_windows_entry_as_meant(awkward):
    line = awkward.succeed("schedule", "--for", "windows").out.splitlines()[1]
    literal = line.partition("-Argument ")[2]
    assert f'-C "{awkward.root}" audit' in subprocess.check_output(
        ["pwsh", "-NoProfile", "-Command", literal], text=True
    )
