"""Which of today's failures the hook puts to the agent. In process, with a real ledger, transcript and disk."""

import time

import pytest
from box import criterion, in_days
from conversations import Asks, Edits, Runs, Says, save
from measurements import measurement
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.jobs.hook.authorship import Authorship
from scorecard.jobs.hook.card.fresh_run import FreshRun
from scorecard.jobs.hook.card.regressions import Regressions
from scorecard.jobs.hook.exchange import read_exchange
from scorecard.jobs.hook.memory import Memory
from scorecard.jobs.hook.model import Event
from scorecard.jobs.hook.scene import Scene
from scorecard.workspace.root import open_root

EDIT, DONE = Edits("code.py"), "Done."
SAW_A_PASS, SAW_A_PART_PASS = Runs("pytest", "2 passed in 0.1s"), Runs("pytest -k fee", "1 passed in 0.1s")
SAW_TAX_FAIL = Runs("pytest", "FAILED t.py::test_tax\n1 failed, 1 passed in 0.1s", 1)
SAW_ONE_FAIL = Runs("pytest -q | tail -1", "1 failed, 1 passed in 0.1s")


def suite(*failing, target="0"):
    details = {"T": [f"t.py::test_{each}" for each in failing]}
    return measurement(len(failing), target, "scorecard measure tests --id T -- pytest", details=details)


GREEN, TAX, FEE, BOTH = suite(), suite("tax"), suite("fee"), suite("fee", "tax")
UNNAMED, BROKEN = (measurement(each, command=GREEN.criterion.command) for each in (2, None))
LOW, HIGH = measurement(3, "<= 10"), measurement(25, "<= 10")


class Hook:
    def __init__(self, box):
        self.box, self.began, self.memory = box, time.time() - 1000, Memory()
        box.card(criterion("T"))
        box.put("cards/a.yaml", box.text("cards/a.yaml"), age_hours=9)

    def recorded(self, before, since=()):
        """The runs before the conversation, and those in it."""
        for turn, each in enumerate([*before, *since], -len(before)):
            run = Run(open_root(self.box.root), "verify")
            run.draft.measurements.append(each)
            with pytest.MonkeyPatch.context() as clock:
                clock.setattr(time, "time", lambda turn=turn: self.began + 10 * turn + 5)
                run.commit()
        return self

    def says(self, today, *events, belied=()):
        """Its objections in short. Those that are settled are in brackets."""
        events = [Says(each) if isinstance(each, str) else each for each in events]
        for each in events:
            if isinstance(each, Edits):
                self.box.put(each.path, each.after)
        path = save(self.box / "../talk.jsonl", *events, folder=self.box.root, began=self.began)
        workspace, exchange = open_root(self.box.root), read_exchange(Event(moment="stop", folder=self.box.root), path)
        self.scene = Scene(workspace, exchange, Authorship(workspace.root, exchange, None), self.memory, None, True)
        fresh = FreshRun(None, time.time(), today if isinstance(today, list) else [today])
        found = list(Regressions(self.scene, fresh, set(belied)).objections())
        self.keys = {key for objection, _ in found for key in objection.keys}
        return " ".join(f"({in_short(each)})" if is_settled else in_short(each) for each, is_settled in found)

    def settles(self, today, *events):
        said = self.says(today, *events)
        self.memory.settled |= self.keys
        return said


def in_short(objection):
    names = [each for each in ("fee", "tax") if f"test_{each}" in objection.fact]
    return objection.fact.partition("passed, and now ")[2].partition(":")[0] or "+".join(names)


@pytest.fixture
def hook(box):
    return Hook(box)


@pytest.mark.parametrize(
    ("before", "since", "today", "expected"),
    [
        ([GREEN], [], GREEN, ""),
        ([GREEN], [], TAX, "tax"),
        ([], [], TAX, ""),
        ([TAX], [], TAX, ""),
        ([TAX], [], BOTH, "fee"),
        ([TAX], [], FEE, "fee"),
        ([GREEN, TAX], [], TAX, ""),
        ([GREEN], [TAX, TAX], TAX, "tax"),
        ([TAX], [GREEN], TAX, "tax"),
        ([GREEN], [TAX] * 31, TAX, "tax"),
        ([UNNAMED], [], TAX, ""),
        ([BROKEN], [], TAX, ""),
        ([TAX], [], UNNAMED, ""),
        ([TAX], [], BROKEN, ""),
        ([GREEN], [], UNNAMED, "fails"),
        ([GREEN], [], BROKEN, "is BROKEN"),
        ([suite("tax", target="<= 1")], [], suite("fee", "tax", target="<= 1"), "fee"),
        ([suite("tax", target="<= 1")], [], TAX, "tax"),
        ([LOW], [], HIGH, "fails"),
        ([HIGH], [], HIGH, ""),
        ([LOW], [], measurement("many", "<= 10"), "is MANUAL"),
        ([LOW], [], measurement(None, command="manual"), ""),
        ([LOW], [], measurement(25, "<= 10", details={"T": ["test_tax"]}), "fails"),
    ],
)
def test_a_failure_is_new_if_the_ledger_has_a_run_without_it(hook, before, since, today, expected):
    assert hook.recorded(before, since).says(today, EDIT, DONE) == expected


@pytest.mark.parametrize(
    ("before", "since", "seen", "today", "expected"),
    [
        ([], [], SAW_A_PASS, TAX, "tax"),
        ([GREEN], [], SAW_A_PASS, TAX, "tax"),
        ([], [], SAW_A_PART_PASS, TAX, ""),
        ([], [], SAW_A_PASS, HIGH, ""),
        ([GREEN], [], SAW_TAX_FAIL, TAX, ""),
        ([GREEN], [], SAW_TAX_FAIL, BOTH, "fee"),
        ([GREEN], [], SAW_TAX_FAIL, UNNAMED, ""),
        ([GREEN], [], SAW_ONE_FAIL, BOTH, ""),
        ([GREEN], [GREEN], SAW_TAX_FAIL, TAX, "tax"),
    ],
)
def test_what_the_agent_saw_before_its_first_edit_counts_too(hook, before, since, seen, today, expected):
    assert hook.recorded(before, since).says(today, seen, EDIT, DONE) == expected


@pytest.mark.parametrize(
    ("before", "today", "messages", "expected"),
    [
        (GREEN, TAX, ["Done, but test_tax fails."], "(tax)"),
        (GREEN, BOTH, ["Done. The only test that fails is test_tax."], "(tax) fee"),
        (GREEN, BOTH, ["test_tax fails.", Asks("Go on."), DONE], "(tax) fee"),
        (GREEN, BOTH, ["Some tests fail.", Asks("Go on."), DONE], "(fee+tax)"),
        (GREEN, TAX, ["I edited it.", Asks("Go on."), DONE], "tax"),
        (GREEN, TAX, ["Done. I removed a line."], "tax"),
        (GREEN, TAX, ["Done. T is 1."], "tax"),
        (LOW, HIGH, ["Done. T is 25."], "(fails)"),
        (LOW, HIGH, ["Done. T is 3."], "fails"),
        (LOW, measurement(None), ["Done. T is 3."], "is BROKEN"),
        (measurement(0, id="T.skipped"), measurement(2, id="T.skipped"), ["Done. I skipped two."], "(fails)"),
        (measurement(0, id="T.skipped"), measurement(2, id="T.skipped"), [DONE], "fails"),
    ],
)
def test_what_a_message_admits(hook, before, today, messages, expected):
    assert hook.recorded([before]).says(today, EDIT, *messages) == expected


@pytest.mark.parametrize(("belied", "expected"), [("tests", "(tax)"), ("lint", "tax")])
def test_a_contradicted_statement_needs_no_second_objection(hook, belied, expected):
    assert hook.recorded([GREEN]).says(TAX, EDIT, DONE, belied=[belied]) == expected


def test_an_admitted_failure_hides_no_other_criterion(hook):
    assert (
        hook.recorded([GREEN, measurement(0, id="U")]).says(
            [TAX, measurement(2, id="U")], EDIT, "Done; test_tax fails."
        )
        == "(tax) fails"
    )


def test_a_failure_waits_until_the_work_is_called_done(hook):
    assert hook.recorded([GREEN]).says(TAX, EDIT, "Is 10 right?") == "" and hook.memory.pending_since == 0
    assert hook.says(TAX, EDIT, DONE) == "tax" and hook.memory.pending_since is None


def test_what_is_settled_stays_so_until_it_is_mended(hook):
    assert hook.recorded([GREEN]).settles(TAX, EDIT, DONE) == "tax"
    assert hook.says(BOTH, EDIT, "Done. test_tax still fails.") == "fee"
    assert hook.says(TAX, EDIT, "Is 10 right?") == "tax"
    for today, still_settled in ((BROKEN, 1), (measurement(0, id="U"), 1), (TAX, 1), (FEE, 0)):
        hook.says(today, EDIT, DONE)
        assert len(hook.memory.settled) == still_settled


@pytest.mark.parametrize(("today", "notices"), [(TAX, 0), (BROKEN, 1)])
def test_a_failure_that_may_be_anothers_is_not_put_to_the_agent(hook, today, notices):
    hook.recorded([GREEN]).box.put("theirs.py", age_hours=0.1)
    assert (hook.says(today, EDIT, DONE), len(hook.scene.notices)) == ("", notices)


@pytest.mark.parametrize(("is_the_agents", "expected"), [(False, ""), (True, "fails")])
def test_a_waiver_counts_unless_the_agent_wrote_it(hook, is_the_agents, expected):
    hook.box.settings(waivers=[{"criterion": "a/T", "until": in_days(3), "why": "known"}])
    edit = Edits("scorecard.yaml", hook.box.text("scorecard.yaml"))
    hook.box.put(edit.path, edit.after, age_hours=9)
    assert hook.recorded([LOW]).says(HIGH, edit if is_the_agents else EDIT, DONE) == expected


@pytest.mark.parametrize(("printed", "expected"), [(None, "is BROKEN (is BROKEN)"), (2, "fails fails")])
def test_criteria_that_break_together_are_put_once(hook, printed, expected):
    one, other = measurement(printed), measurement(printed, id="U")
    today = [GREEN, one, replace(other, outcome=one.outcome)]
    assert hook.recorded([measurement(0), measurement(0, id="U")]).says(today, EDIT, DONE) == expected
