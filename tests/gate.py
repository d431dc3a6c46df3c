"""Drives the change gate of a scratch workspace."""

import json

from box import criterion


class Gate:
    """T fails at 20, and lower is better."""

    def __init__(self, box):
        self.box = box
        box.settings(change={"cooldown": "0s", "observe": "0s", "repeats": 1, "protected": ["rules/"]})
        box.put("T.txt", 20)
        box.card(criterion("T"))

    def __call__(self, *words, **options):
        return self.box.ask("improve", "change", *words, **options)

    def propose(self, run, **fields):
        proposal = {
            "agent": "a",
            "component": "x",
            "prompted_by": "T",
            "hypothesis": "h",
            "risks": "r",
            "improves": ["T"],
        }
        return self.box.run("improve", "change", "propose", "-", stdin=json.dumps(proposal | {"run": run} | fields))

    def tried(self, run, **fields):
        name = self.propose(run, **fields).out.strip()
        return name, self("trial", name)

    def approved(self, run, **fields):
        name, trial = self.tried(run, **fields)
        assert trial.code == self("approve", name, "--why", "measured").code == 0, trial
        return name

    def applied(self, run, **fields):
        name = self.approved(run, **fields)
        assert self("apply", name).code == 0
        return name

    def states(self):
        return self("list").column("changes", "id", "state")
