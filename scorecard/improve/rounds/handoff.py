"""A handoff: what the next agent needs to go on from the last round."""

import os
import shutil
from collections.abc import Iterator

from scorecard.engine.run import Run
from scorecard.improve.rounds.model import Closing, round_to_hand_over
from scorecard.ledger.entries import Entry
from scorecard.oversight.claims.files import judge_files
from scorecard.text.dates import format_time
from scorecard.text.shell.programs import BUILTINS
from scorecard.text.shell.reading import read_command
from scorecard.text.shell.words import UNKNOWN
from scorecard.workspace.rulers import DEFAULT_SHELL

_MOST_LINES = 15


def _resumable_round(run: Run, agent: str) -> Entry[Closing] | None:
    run.workspace.card_of(agent)
    last = round_to_hand_over(run.ledger, agent)
    if last and last.record.round.next:
        return last
    why = "its last round has no `next`" if last else "it has closed no round"
    run.document.refusals.append(f"nobody could go on from {agent}: {why}. Close a round that names the next command")
    return None


def write_handoff(run: Run, agent: str) -> None:
    if not (entry := _resumable_round(run, agent)):
        return
    round = entry.record.round
    state = [f"Handoff from {agent}, {format_time(entry.time)}", f"Goal: {round.goal}", f"State: {round.status}"]
    if round.problem:
        state.append(f"Problem: {round.problem} ({round.action}: {round.why})")
    ending = [f"Next, in {run.workspace.root}:", *filter(str.strip, round.next.splitlines())]
    room = _MOST_LINES - len(state) - len(ending)
    if room < 1:
        run.document.refusals.append(
            f"its `next` does not fit in {_MOST_LINES} lines; put it in a script, and name that"
        )
        return
    paths = [f"Path: {path}" for path in round.files]
    if len(paths) > room:
        paths[room - 1 :] = [f"And {len(paths) - room + 1} more paths: {', '.join(round.files[room - 1 :])}"]
    # The leading space keeps a terminal's table from wrapping a line into two.
    run.document.summary += (f" {' '.join(line.splitlines())}" for line in state + paths + ending)


def check_handoff(run: Run, agent: str) -> None:
    if not (entry := _resumable_round(run, agent)):
        return
    round, refusals = entry.record.round, run.document.refusals
    for judgment in judge_files(run, agent, round.files, "the handoff"):
        if judgment.status not in ("found", "elsewhere"):
            refusals.append(f"the handoff lists {judgment.case.claim.path}, {judgment.why}")
    refusals += (
        f"its next command needs {name}, which is not there" for name in _missing_programs(run, agent, round.next)
    )
    run.document.summary += [] if refusals else ["Its paths and its next command's program are there."]


def _missing_programs(run: Run, agent: str, command: str) -> Iterator[str]:
    reading, root = read_command(command, DEFAULT_SHELL), run.workspace.root
    scripts = [each.path for each in reading.scripts if UNKNOWN not in each.path and not each.is_guess]
    yield from (path for path in scripts if not os.path.isfile(root / os.path.expanduser(path)))
    search_path = run.workspace.agent(agent).env.get("PATH")
    known = {"scorecard", *BUILTINS, *(os.path.basename(path) for path in scripts)}
    yield from (
        name
        for name in reading.programs
        if name not in known and UNKNOWN not in name and not shutil.which(name, path=search_path)
    )
