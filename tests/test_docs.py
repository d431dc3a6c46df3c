"""Runs the manual. A `yaml NAME` block writes that file; a `console` block runs, and must print the lines shown."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from box import REPOSITORY, SCORECARD

from scorecard.workspace.card.load import load_card
from scorecard.workspace.root import open_root

PAGES = sorted([*REPOSITORY.glob("README*.md"), *REPOSITORY.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_console(block, folder):
    env = os.environ | {"PATH": f"{Path(SCORECARD).parent}{os.pathsep}{os.environ['PATH']}", "COLUMNS": ""}
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *shown = step.replace("\\\n", "").splitlines()
        if command.startswith("cd "):
            folder = folder / command[3:]
            continue
        done = subprocess.run(command, shell=True, cwd=folder, env=env, text=True, capture_output=True)
        printed = " ".join((done.stdout + done.stderr).split())
        assert done.returncode in (0, 1, 3), f"{command}: {printed}"
        for piece in (" ".join(piece.split()) for line in shown for piece in line.split("…")):
            assert piece in printed, f"{command} does not print {piece!r}:\n{done.stdout}{done.stderr}"
            printed = printed[printed.index(piece) + len(piece) :]
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_every_example_works(box, page):
    folder = box.root
    for language, name, body in BLOCK.findall(page.read_text()):
        if language == "console":
            folder = run_console(body, folder)
        elif name:
            path = box.put(folder / name, body)
            if name.startswith("cards/"):
                load_card(path, name)
            open_root(folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_every_link_leads_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", ["commands", "findings"])
def test_the_reference_is_current(page):
    made = subprocess.check_output([sys.executable, REPOSITORY / "scripts/reference.py", page], text=True)
    assert made == (REPOSITORY / f"docs/{page}.md").read_text()
