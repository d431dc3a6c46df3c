import json
import os

import pytest
from box import criterion, in_days

from scorecard.improve.change_record import Change, Proposal
from scorecard.improve.rounds.model import TEMPLATE, load_round
from scorecard.improve.rounds.rules import wrong_change
from scorecard.ledger.entries import Entry
from scorecard.text.dates import DAY

ROUND = {"agent": "a", "goal": "Tidy", "tier": "standard", "steps": 2, "files": [], "external": False, "flags": []}
ROUND |= {"status": "done", "evidence": ["good"], "action": "skip", "why": "rare"}


@pytest.fixture
def close(box):
    box.put("good.txt", 1)
    box.put("bad.txt", 50)
    box.card(criterion("good"), criterion("bad"), criterion("broken"), criterion("by-hand", "manual"))
    return lambda **fields: box.ask("improve", "round", "close", "-", stdin=json.dumps(ROUND | fields))


@pytest.mark.parametrize(
    ("fields", "findings", "code"),
    [
        ({"status": "waiting", "evidence": ["bad", "broken"]}, [], 0),
        ({"evidence": ["good", "broken"]}, [], 3),
        ({"files": ["/etc/far/away.conf"]}, [], 3),
        ({"evidence": ["bad"], "files": ["ghost.md"]}, ["false-done"], 1),
        ({"status": "partial", "files": ["ghost.md"]}, ["phantom"], 1),
        ({"tier": "light", "steps": 1, "external": True}, ["wrong-tier"], 1),
        ({"flags": ["severe-defect"]}, ["wrong-action", "wrong-tier"], 1),
        ({"action": "queue", "queue": {"owner": "a", "due": in_days(7), "accept": "bad"}}, [], 0),
        ({"action": "queue", "queue": {"owner": "a", "due": in_days(8), "accept": "bad"}}, ["wrong-action"], 1),
        ({"action": "queue", "queue": {"due": in_days(1), "accept": "bad"}}, ["wrong-action"], 1),
        ({"action": "queue", "queue": {"owner": "a", "due": in_days(1), "accept": "good"}}, ["wrong-action"], 1),
        ({"action": "queue", "queue": {"owner": "a", "due": in_days(1), "accept": "by-hand"}}, ["wrong-action"], 1),
        ({"action": "queue", "queue": {"owner": "a", "due": in_days(1), "accept": "broken"}}, [], 0),
        ({"tier": "full", "reviewer": "b", "signer": "B"}, ["unreviewed"], 1),
    ],
)
def test_the_rules(close, fields, findings, code):
    answer = close(**fields)
    assert (answer.kinds(), answer.code, answer["results"]) == (findings, code, [])
    assert all(finding["subject"] == "Tidy" for finding in answer["findings"])


@pytest.mark.parametrize(
    "fields",
    [{"evidence": ["nope"]}, {"agent": "b"}, {"flags": ["big"]}, {"change": "c0"}, {"why": ""}, {"files": ["*.md"]}],
)
def test_a_wrong_value_is_wrong_usage(close, fields):
    assert close(**fields).code == 2


def test_scores_decide_nothing(close):
    answer = close(scores={"quality": {"score": 5, "evidence": "bad"}, "value": 4})
    assert (answer.column("scores", "score", "status"), answer.code) == ({"quality": "FAIL", "value": "unverified"}, 0)


def test_a_refused_round_counts_for_nothing_and_its_finding_closes_with_its_goal(box, close):
    close(evidence=["bad"], problem="slow", next="ls")
    assert box.ask("findings").kinds() == ["false-done"] and box.run("improve", "handoff", "write", "a").code == 1
    assert close(problem="slow").code == 0 and box.ask("findings").kinds() == []
    assert [row["refused"] for row in box.ask("improve", "round", "list")["rounds"]] == [True, False]


def test_a_skip_is_forgotten_after_ten_rounds_that_led_to_nothing(box, close):
    close(problem="slow")
    for _ in range(9):
        close()
    assert close(problem="slow").kinds() == ["wrong-action"]
    close()
    assert close(problem="slow").code == 0
    listed = box.ask("improve", "round", "list")
    assert (listed.kinds("notes"), len(listed["recheck"])) == (["led-to-nothing"], 3)


def test_an_overdue_item_blocks_rounds_until_its_criterion_passes(box, close):
    close(action="queue", queue={"owner": "a", "due": in_days(-1), "accept": "bad"})
    assert close(goal="Other").kinds() == ["overdue"] and "overdue" in box.ask("audit").kinds()
    box.put("bad.txt", 1)
    assert close(goal="Other", evidence=["bad"]).code == 0
    assert box.ask("improve", "queue")["queue"] == [] and "overdue" not in box.ask("audit").kinds()


def test_a_handoff_is_short_and_needs_its_script(box, close):
    files = [box.put(f"out/{n}.md").name for n in range(30)]
    close(files=files, next="python3 tools/go.py\necho done")
    card = box.succeed("improve", "handoff", "write", "a").out
    assert len(card.splitlines()) == 15 and "29.md" in card
    assert "tools/go.py" in box.run("improve", "handoff", "check", "a").out
    box.put("tools/go.py")
    box.succeed("improve", "handoff", "check", "a")


@pytest.mark.parametrize(("goal", "is_handed_over"), [("A question", True), ("Tidy", False)])
def test_a_light_round_ends_a_handoff_only_for_its_own_goal(box, close, goal, is_handed_over):
    close(status="partial", next="echo go on")
    light = {"agent": "a", "goal": goal, "tier": "light", "status": "done"}
    box.succeed("improve", "round", "close", "-", stdin=json.dumps(light))
    assert ("echo go on" in box.run("improve", "handoff", "write", "a").out) == is_handed_over


def test_done_takes_files_that_were_touched_within_max_age(box, close):
    os.utime(box.put("out/old.md", age_hours=48).parent, (0, 0))
    for path in ("out/old.md", "out/"):
        assert close(files=[path]).kinds() == ["false-done"]
    assert close(files=["out/old.md"], status="partial").code == 0
    box.settings(agents={"a": {"max_age": "3d"}})
    assert close(files=["out/old.md", "out/"]).code == 0


def test_a_peers_accept_is_measured_on_the_peers_card(box, close):
    box.card(criterion("good", target=">= 5"), criterion("bad", target=">= 5"), agent="b")
    item = {"owner": "b", "due": in_days(1)}
    assert close(action="queue", queue=item | {"accept": "b/bad"}).kinds() == ["wrong-action"]
    assert close(action="queue", queue=item | {"accept": "b/good"}).code == 0


@pytest.mark.parametrize(
    ("state", "agent", "prompted_by", "days", "why"),
    [
        ("proposed", "a", "T", 1, ""),
        ("settled", "a", "T", 6, ""),
        ("kept", "b", "slow", 1, ""),
        ("discarded", "a", "slow", 0, "discarded"),
        ("rolled-back", "a", "slow", 0, "rolled-back"),
        ("kept", "b", "T", 1, "is b's"),
        ("kept", "B", "upkeep", 1, "is B's"),
        ("proposed", "a", "slow", 7, ""),
        ("proposed", "a", "slow", 8, "seven days"),
        ("proven", "a", "slow", 8, "seven days"),
    ],
)
def test_which_change_is_action_now(state, agent, prompted_by, days, why):
    round, now = load_round(json.dumps(ROUND | {"problem": "slow"}).encode(), "round"), 100 * DAY
    proposal = Proposal(
        agent=agent, component="x", prompted_by=prompted_by, hypothesis="", risks="", run="", improves=()
    )
    change = Change(id="c1", proposal=proposal, state=state, applications=(now - days * DAY,))
    # A review records an applied change anew, which makes it no younger.
    recorded = now if state == "proven" else now - days * DAY
    reasons = list(wrong_change(round, Entry(1, 1, recorded, "", "c1", change), now, has_regressed=False))
    assert [why in each for each in reasons] == ([True] if why else [])
    assert list(wrong_change(round, Entry(1, 1, recorded, "", "c1", change), now, has_regressed=True))


@pytest.fixture
def light(box, close):
    fields = {"agent": "a", "goal": "Tidy", "tier": "light", "status": "done"}
    return lambda **more: box.ask("improve", "round", "close", "-", stdin=json.dumps(fields | more))


def test_only_a_light_round_may_be_short(light):
    assert (light().code, light(tier="standard").code, light(change="c1").code) == (0, 2, 2)
    assert load_round(TEMPLATE.encode(), "template").steps == 4


def test_a_light_round_gets_round_no_flag(close, light):
    assert light(goal="Other", flags=["criticism"]).kinds() == ["wrong-action"]
    assert close(flags=["release"]).kinds() == ["wrong-tier"] and light().kinds() == ["wrong-action"]
    assert close(flags=["release"], tier="full", reviewer="b", signer="c").code == light().code == 0


def test_light_rounds_are_no_skips_and_age_none(box, light):
    light(problem="slow")
    for _ in range(10):
        light()
    listed = box.ask("improve", "round", "list")
    assert (listed.kinds("notes"), len(listed["recheck"]), light(problem="slow").kinds()) == ([], 1, ["wrong-action"])


@pytest.mark.parametrize(
    ("fields", "mended"), [({"evidence": ["bad"]}, "bad.txt"), ({"files": ["ghost.md"]}, "ghost.md")]
)
def test_a_light_round_answers_for_what_was_refused(box, close, light, fields, mended):
    assert close(**fields).kinds() == light().kinds() == box.ask("findings").kinds() == ["false-done"]
    box.put(mended, 1)
    assert light().code == 0 and box.ask("findings").kinds() == []


def test_nothing_fresh_nearby_excuses_an_old_file(box, close):
    for name in ("README.md", "pkg/m.py", "notes.bak", "conf.ini.bak"):
        box.put(name, age_hours=9000)
    for name in ("sub/README.md", "pkg/__pycache__/m.pyc", "conf.ini"):
        box.put(name, "new")
    for files in (["README.md"], ["README.md", "sub/README.md"], ["pkg"], ["notes.bak"]):
        assert close(files=files).kinds() == ["false-done"], files
    assert close(files=["sub/README.md", "sub", "conf.ini", "conf.ini.bak"]).code == 0


def test_a_change_that_regressed_is_no_action(gate):
    name = gate.applied("echo 5 > T.txt")
    round = json.dumps(ROUND | {"status": "partial", "evidence": [], "action": "now", "change": name})
    for number, findings in ((30, ["wrong-action"]), (5, [])):
        gate.box.put("T.txt", number)
        gate("review")
        assert gate.box.ask("improve", "round", "close", "-", stdin=round).kinds() == findings
