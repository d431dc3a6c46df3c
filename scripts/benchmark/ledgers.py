"""Fills a ledger with nights of history, through the product's own writer. It runs as a process of its own."""

import sys
import time
from pathlib import Path
from random import Random
from unittest.mock import patch

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import measure
from scorecard.ledger.append import append
from scorecard.ledger.records import Draft, Measurement
from scorecard.model.verdict import Outcome, decide
from scorecard.oversight.verifying import own_requests
from scorecard.text.dates import DAY
from scorecard.workspace.root import open_root
from scorecard.workspace.selection import select


def fill(root: Path, nights: int, ring: bool, chance: Random) -> None:
    run = Run(open_root(root), "audit")
    real = measure(run.runner, root, own_requests(run, select(run.workspace.cards())))

    def on_another_night(measurement: Measurement) -> Measurement:
        name, value = measurement.criterion.id, f"{chance.uniform(0, 1020):.2f}"
        outcome = Outcome(seconds=0.01, values={name: [value]}, stdout=f"RESULT: {name} = {value}\n")
        return replace(measurement, outcome=outcome, decision=decide(measurement.criterion.expectation, outcome))

    now = time.time()
    for night in range(nights, 0, -1):
        own = list(map(on_another_night, real))
        draft = Draft(own + [replace(each, purpose="ring", checker="peer") for each in own if ring])
        with patch("time.time", return_value=now - night * DAY), run.ledger.transaction():
            append(run.ledger, "audit", draft)
    run.ledger.close()


if __name__ == "__main__":
    fill(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "ring", Random(sys.argv[4]))
