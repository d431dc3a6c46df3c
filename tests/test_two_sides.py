"""The gate's other side: what a change may make worse, and what its review makes of that."""

import http.server
import random
import threading
from decimal import Decimal

import pytest
from box import criterion, needs, wait_until
from measurements import measurement
from msgspec.structs import replace

from scorecard.improve.change_record import CHANGES, Proposal, find_change
from scorecard.improve.changes.comparing import Sample, compare, could_be_a_cost, gain, may_be_noise, movement
from scorecard.ledger.append import append
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.model.errors import InvalidFile
from scorecard.model.target import parse_target
from scorecard.text.yaml.shapes import load
from scorecard.workspace.card.model import Criterion

GOLDEN, RED_LINE = {"tags": ("golden",)}, {"kind": "redline"}
# N fails already. It gets worse with the change in force and `load.txt` above 0, and whenever `N.txt` rises.
LOADED = 'echo "RESULT: N = $(( $(cat N.txt) + $(cat load.txt) * (20 - $(cat T.txt)) ))"'


def measured(target, numbers, unit=""):
    values = list(map(Decimal, numbers.split()))
    return Sample(3, values, {unit}, len(values), sum(map(target.admits, values)))


def sides(target, before, after, **more):
    target = parse_target(target)
    side = Criterion(id="N", criterion="", command="true", target=target, current="", met="", **more)
    return side, measured(target, before), measured(target, after)


@pytest.mark.parametrize(
    ("target", "before", "after", "more", "unlisted", "listed"),
    [
        ("<= 5", "6", "24", {}, "worse", "cost"),
        ("<= 500", "100", "105", {}, "held", "held"),
        ("<= 500", "100", "105.1", {}, "worse", "cost"),
        ("<= 500", "95 100 105", "115 115 115", {}, "held", "held"),
        ("<= 500", "95 100 105", "116 116 116", {}, "worse", "cost"),
        ("<= 500", "100", "3", {}, "held", "held"),
        ("<= 5", "0", "0", {}, "held", "held"),
        ("<= 5", "0", "1", {}, "worse", "cost"),
        (">= 0", "-100", "-104", {}, "held", "held"),
        (">= 0", "-100", "-106", {}, "worse", "cost"),
        ("<= -50", "-100", "-90", {}, "worse", "cost"),
        ("between 3 and 9", "4", "8", {}, "held", "held"),
        ("between 3 and 9", "10", "-5", {}, "worse", "cost"),
        ("= 1000", "1001", "1040", {}, "worse", "cost"),
        ("= 1000", "1040", "999", {}, "held", "held"),
        ("!= 0", "5", "50", {}, "held", "held"),
        ("!= 0", "5", "0", {}, "worse", "worse"),
        ("<= 100", "100", "101", {}, "worse", "worse"),
        ("<= 5", "6", "", {}, "worse", "worse"),
        ("<= 5", "6", "24", RED_LINE, "worse", "worse"),
        ("<= 500", "90 100 110", "106 106 106", GOLDEN, "worse", "worse"),
        ("<= 500", "90 100 110", "105 105 105", GOLDEN, "held", "held"),
        ("<= 500", "100", "50", GOLDEN, "held", "held"),
        ("<= 5", "5 5 6", "5 6 6", {}, "worse", "worse"),
        ("<= 5", "5 6", "6 6", {}, "held", "held"),
        # One slow turn in twelve does not widen the spread.
        ("<= 500", "10 10 90" + " 10 11 10" * 3, "20 " * 12, {}, "worse", "cost"),
    ],
)
def test_what_another_criterion_may_lose(target, before, after, more, unlisted, listed):
    compared = sides(target, before, after, **more)
    assert [compare("N", *compared, role).status for role in ("other", "costs")] == [unlisted, listed]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [("5 7 9", "2 2 2", "better"), ("5 7 9", "3 3 3", "worse"), ("7", "7", "worse"), ("7", "8", "worse")],
)
def test_a_gain_exceeds_the_spread(before, after, expected):
    assert compare("N", *sides("<= 1", before, after), "improves").status == expected


@pytest.mark.parametrize(("before", "after", "expected"), [(3, 10, 7), (10, 3, -7), (5, 50, 0), (3, 3, 0)])
def test_only_to_leave_a_forbidden_value_is_a_gain(before, after, expected):
    assert gain(parse_target("!= 3"), Decimal(before), Decimal(after)) == expected


def sampled(*printed):
    sample = Sample()
    for each in printed:
        sample.add(measurement(each, "<= 5"))
    return sample


def test_a_sample_keeps_what_each_turn_gave():
    whole, broken = sampled(1, 9, "2"), sampled(1, None)
    assert (whole.values, whole.turns, whole.passes, whole.was_broken, whole.spread) == ([1, 9, 2], 3, 2, False, 0)
    assert (broken.values, broken.turns, broken.passes, broken.was_broken) == ([1], 2, 1, True)
    assert not may_be_noise(measurement(0, "<= 5").criterion, whole, sampled(20, 30, None))


@pytest.mark.parametrize(
    ("before", "after", "role", "status", "words"),
    [
        ([None], [None], "other", "unverified", "gives no number without the change"),
        ([], [], "costs", "unverified", "gives no number without the change"),
        ([None], [1], "other", "unverified", "gives no number without the change"),
        ([None], [1], "improves", "worse", "with `improves: []`"),
        ([None], [None], "improves", "worse", "so no gain can be shown"),
        ([1], [9], "costs", "worse", "which `costs` cannot excuse"),
        ([1], [9], "other", "worse", "1 became 9"),
    ],
)
def test_why_a_side_is_refused(before, after, role, status, words):
    row = compare("N", measurement(0, "<= 5").criterion, sampled(*before), sampled(*after), role)
    assert row.status == status and row.reason.endswith(words)


@pytest.mark.parametrize(
    ("before", "after", "more", "could_be"),
    [("6", "24", {}, True), ("6", "24", RED_LINE, False), ("5", "6", {}, False)],
)
def test_which_loss_could_be_a_cost(before, after, more, could_be):
    side, *samples = sides("<= 5", before, after, **more)
    row = compare("N", side, *samples, "other")
    assert (could_be_a_cost(side, *samples), movement(row)) == (could_be, f"N: {before} became {after}")
    assert ("cannot buy" in compare("N", side, *samples, "costs").reason) == bool(more) and "buy" not in row.reason
    assert movement(replace(row, after=f"{before}.0")) == ""


@pytest.mark.parametrize(
    ("bare", "unit", "expected"), [("1", "", "worse"), ("0", "", "better"), ("0.5", "%", "better")]
)
def test_which_bare_number_may_be_a_fraction(bare, unit, expected):
    side, _, _ = sides(">= 90%", "", "")
    before, after = measured(side.target, bare, unit), measured(side.target, "40", "%")
    assert compare("N", side, before, after, "improves").status == expected


def test_a_fraction_is_not_compared_with_a_percentage():
    side, before, _ = sides(">= 90%", "0.5", "")
    assert compare("N", side, before, measured(side.target, "40", "%"), "improves").status == "worse"


def test_a_criterion_that_skipped_may_not_become_broken():
    side, skipped, _ = sides("<= 5", "", "")
    assert compare("N", side, skipped, Sample(was_broken=True), "costs").status == "worse"


@pytest.mark.parametrize(
    ("before", "after", "expected"), [("6 6 6", "9 9 9", False), ("6 6 6", "9 6 9", True), ("6 9 6", "7 7 7", False)]
)
def test_only_a_loss_that_varies_is_measured_more(before, after, expected):
    assert may_be_noise(*sides("<= 5", before, after)) == expected


@pytest.mark.parametrize(("factor", "least", "most"), [(1, 0, 5), (1.5, 930, 1000)])
def test_how_many_of_a_thousand_trials_a_timing_with_a_tenth_of_noise_discards(factor, least, most):
    chance, discarded = random.Random(1), 0
    for _ in range(1000):
        turns = [[f"{scale * chance.lognormvariate(0, 0.1):.3f}" for _ in range(12)] for scale in (1, factor)]
        compared = sides("<= 99", *(" ".join(each[:3]) for each in turns))
        if may_be_noise(*compared):
            compared = sides("<= 99", *map(" ".join, turns))
        discarded += compare("N", *compared, "other").status == "worse"
    assert least <= discarded <= most


@pytest.fixture
def noisy(gate):
    gate.box.put("N.txt", 20)
    gate.box.put("load.txt", 0)
    gate.box.card(criterion("T"), criterion("N", LOADED))
    return gate


def test_two_slow_turns_discard_nothing(gate):
    gate.box.settings(change={"repeats": 3})
    slow_at_first = 'echo >> turns; echo "RESULT: N = $(( $(cat T.txt) < 20 && $(wc -l < turns) < 3 ? 90 : 50 ))"'
    gate.box.card(criterion("T"), criterion("N", slow_at_first))
    assert gate.tried("echo 5 > T.txt")[1].column("evidence", "id", "after") == {"T": "5", "N": "50"}


def test_a_cost_is_advised_shown_and_held_to_its_number(noisy):
    run = "echo 5 > T.txt; echo 30 > N.txt"
    _, refused = noisy.tried(run)
    assert refused.code == 1 and "`costs: [N]`" in refused["summary"][0]
    name, _ = noisy.tried(run, costs=["a/N"])
    assert "It costs N: 20 became 30." in noisy("list").column("changes", "id", "reason")[name]
    assert "It costs N: 20 became 30." in noisy("approve", name, "--why", "worth it")["summary"]
    noisy("apply", name)
    noisy.box.put("load.txt", 1)
    assert noisy("review").kinds() == ["regressed"]
    noisy.box.put("load.txt", 0)
    assert (noisy("review").column("evidence", "id", "status")["N"], noisy.states()[name]) == ("cost", "proven")


@pytest.mark.parametrize(("number", "state"), [(3, "kept"), (30, "proposed")])
def test_a_broken_red_line_is_mended_by_a_change_that_claims_no_gain(gate, number, state):
    gate.box.card(criterion("R", kind="redline"))
    name, _ = gate.tried(f"echo {number} > R.txt", prompted_by="R", improves=[])
    assert gate.states()[name] == state


def test_a_gain_from_no_number_is_refused_with_the_way_to_mend(gate):
    gate.box.card(criterion("T"), criterion("R"))
    assert "`improves: []`" in gate.tried("echo 3 > R.txt", improves=["R"])[1]["refusals"][0]


@pytest.mark.parametrize("costs", [["nope"], ["T"], ["b/N"]])
def test_a_cost_is_another_criterion_that_exists(noisy, costs):
    assert noisy.propose("true", costs=costs).code == 2


def test_another_agents_card_counts_but_cannot_block_by_being_unmeasurable(gate):
    gate.box.put("N.txt", 20)
    gate.box.card(criterion("N"), criterion("T"), criterion("R", kind="redline", probe=False), agent="b")
    run = "echo 5 > T.txt; echo 30 > N.txt"
    assert "b/N is over 5% worse" in gate.tried(run)[1]["refusals"][0]
    _, trial = gate.tried(run, costs=["b/N"])
    expected = {"T": "better", "b/N": "cost", "b/T": "held", "b/R": "unverified"}
    assert (trial.code, trial.column("evidence", "id", "status")) == (0, expected)


def test_tune_buys_nothing_and_shows_what_moved(gate):
    box, knob = gate.box, {"agent": "a", "file": "k.json", "key": "k", "band": [5, 6], "step": 1, "improves": "T"}
    box.settings(change={"repeats": 1}, knobs={"k": knob})
    box.put("k.json", '{"k": 6}')
    formula = 'echo "RESULT: {} = $(( {} $(tr -dc 0-9 < k.json) ))"'
    box.card(criterion("T", formula.format("T", "")), criterion("N", formula.format("N", "114 - 18 *"), "<= 5"))
    [step] = box.ask("improve", "tune")["evidence"]
    assert (step["status"], box.text("k.json")) == ("discarded", '{"k": 6}')
    assert "6 became 24" in step["reason"] and "T: 6 became 5" in step["reason"]


@pytest.mark.parametrize(
    ("edits", "status", "findings", "state"),
    [
        ({"load.txt": 1}, "worse", ["regressed"], "applied"),
        ({"N.txt": 90}, "unrelated", [], "proven"),
        ({"N.txt": 90, "T.txt": 4}, "unexplained", [], "applied"),
        ({"N.txt": "("}, "unexplained", [], "applied"),
        ({"N.txt": 15}, "held", [], "proven"),
    ],
)
def test_a_review_blames_a_change_only_for_what_undoing_it_mends(noisy, edits, status, findings, state):
    name = noisy.applied("echo 5 > T.txt")
    for path, content in edits.items():
        noisy.box.put(path, content)
    review = noisy("review")
    assert review.column("evidence", "id", "status") == {"T": "better", "N": status}
    assert (review.kinds(), noisy.states()) == (findings, {name: state})


def test_a_rule_settles_is_never_called_proven_and_can_be_rolled_back(gate):
    name, trial = gate.tried("echo Back up first > steps.md", improves=[])
    assert gate("apply", name).code == 1
    steps = [("approve", name, "--why", "sound"), ("apply", name), ("review",), ("list",)]
    answers = [trial, *(gate(*step) for step in steps)]
    assert all(each.code == 0 and "proven" not in each.out for each in answers) and gate.states() == {name: "settled"}
    assert gate("rollback", name).code == 0 and not (gate.box / "steps.md").exists()


@pytest.mark.parametrize(
    ("run", "command", "code"),
    [("true", None, 1), ("echo 30 > T.txt", None, 1), ("touch new", "exit 1", 3), ("touch new", "manual", 3)],
)
def test_a_rule_needs_a_file_and_a_number_that_held(gate, run, command, code):
    gate.box.card(criterion("T", command))
    assert gate.tried(run, improves=[])[1].code == code


def as_an_earlier_version_left_it(gate, name):
    ledger, draft = Ledger(gate.box.root, create=True), Draft()
    change = find_change(ledger, name)
    rows = [replace(row, status="held", reason="") if row.status == "cost" else row for row in change.comparisons]
    trial, proposal = replace(change.trial, comparisons=rows), replace(change.proposal, costs=())
    CHANGES.add(draft, name, replace(change, proposal=proposal, trial=trial, two_sided=False))
    with ledger.transaction():
        append(ledger, "improve change trial", draft)
    ledger.close()


def test_a_one_sided_trial_counts_only_if_its_numbers_meet_todays_rule(noisy):
    harmful, harmless = noisy.approved("echo 5 > T.txt; echo 30 > N.txt", costs=["N"]), noisy.approved("echo 5 > T.txt")
    for name in (harmful, harmless):
        as_an_earlier_version_left_it(noisy, name)
    for step in (("approve", harmful, "--why", "anyway"), ("apply", harmful)):
        assert "20 became 30" in noisy(*step)["refusals"][0]
    peer = noisy.box.card(criterion("T"), agent="b")
    assert "other agents' cards" in noisy("apply", harmless)["refusals"][0]
    peer.unlink()
    assert noisy("apply", harmless).code == 0


def test_a_loss_that_an_earlier_version_allowed_is_neither_proven_nor_accused(noisy):
    name = noisy.applied("echo 5 > T.txt; echo 30 > N.txt", costs=["N"])
    as_an_earlier_version_left_it(noisy, name)
    review = noisy("review")
    assert (review.code, review.kinds("notes"), noisy.states()) == (0, ["not-proven"], {name: "applied"})


def test_an_earlier_versions_change_that_broke_a_peer_is_not_proven(gate):
    name = gate.applied("echo 5 > T.txt; echo 1 > broke")
    as_an_earlier_version_left_it(gate, name)
    gate.box.card(criterion("P", 'echo "RESULT: P = $(test -e broke && echo 99 || echo 1)"'), agent="b")
    review = gate("review")
    assert (review.code, review.kinds("notes"), gate.states()) == (0, ["not-proven"], {name: "applied"})


@pytest.fixture
def service(box):
    """The command that measures a local server, which answers with the status in up.txt."""
    box.put("up.txt", 200)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(int(box.text("up.txt")))
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"scorecard measure http http://127.0.0.1:{server.server_port}/ --id N"
        server.shutdown()


@needs("bwrap")
@pytest.mark.parametrize(("is_verified", "in_trial"), [(True, "unverified"), (False, "held")])
def test_a_loss_that_the_sandbox_cannot_see_withholds_the_proof(gate, service, is_verified, in_trial):
    gate.box.card(criterion("T"), criterion("N", service, "= 200"))
    if is_verified:
        gate.box.ask("verify")
    name, trial = gate.tried("echo 5 > T.txt; echo 500 > up.txt")
    assert trial.column("evidence", "id", "status")["N"] == in_trial
    gate("approve", name, "--why", "measured")
    gate("apply", name)
    review = gate("review")
    assert (review.column("evidence", "id", "status")["N"], review.kinds()) == ("unexplained", [])
    assert gate.states() == {name: "applied"}


def test_a_review_measures_what_the_trial_could_not(gate):
    gate.box.put("N.txt", 1)
    gate.box.card(criterion("T"))
    gate.box.card(criterion("N", kind="redline", probe=False), agent="b")
    gate.box.ask("verify")
    name = gate.applied("echo 99 > N.txt", improves=[])
    gate.box.ask("verify")
    assert (gate("review").kinds(), gate.states()) == ([], {name: "applied"})
    gate.box.put("N.txt", 2)
    assert (gate("review").kinds(), gate.states()) == ([], {name: "settled"})


@pytest.mark.parametrize(("extra", "findings", "state"), [(8, [], "proven"), (30, ["regressed"], "applied")])
def test_a_later_changes_cost_is_not_held_against_an_earlier_one(noisy, extra, findings, state):
    noisy.box.card(criterion("T", 'echo "RESULT: T = $(( $(cat T.txt) + $(cat load.txt) ))"'), criterion("N"))
    earlier = noisy.applied("echo 15 > T.txt")
    noisy.applied("echo 8 > load.txt; echo 2 > N.txt", component="y", improves=["N"], costs=["T"])
    noisy.box.put("load.txt", extra)
    assert (noisy("review").kinds(), noisy.states()[earlier]) == (findings, state)


def test_a_cost_that_has_become_a_guard_is_not_applied(noisy):
    name = noisy.approved("echo 5 > T.txt; echo 90 > N.txt", costs=["N"])
    for guard in ({"kind": "redline"}, {"tags": ["golden"]}):
        noisy.box.card(criterion("T"), criterion("N", LOADED, **guard))
        assert "no gain can pay for" in noisy("apply", name)["refusals"][0]


def test_a_rule_absorbs_lessons(gate):
    [lesson] = gate.box.ask("improve", "lessons", "add", "Back up before you migrate", "--agent", "a")["lessons"]
    name = gate.applied("echo Back up first > steps.md", improves=[], absorbs=[lesson["id"]])
    for step, recalled in ((("list",), 0), (("review",), 0), (("rollback", name), 1)):
        gate(*step)
        assert len(gate.box.ask("improve", "lessons", "recall", "migrate", "--agent", "a")["lessons"]) == recalled


@pytest.mark.parametrize("line", [b"", b"improves:"])
def test_the_error_says_how_to_claim_no_gain(line):
    with pytest.raises(InvalidFile, match=r"`improves: \[\]`"):
        load(b"agent: a\ncomponent: x\nprompted_by: T\nhypothesis: h\nrisks: r\nrun: x\n" + line, "p.yaml", Proposal)


def test_a_trial_does_not_overwrite_an_apply(gate, tmp_path):
    # Without the sandbox, the trial can say that it has begun, and be held until the change is applied.
    gate.box.settings(change={"repeats": 1}, sandbox={"enabled": False})
    hold, held = tmp_path / "hold", tmp_path / "held"
    name = gate.approved(f"while test -e {hold}; do touch {held}; sleep 0.05; done; echo 5 > T.txt")
    hold.touch()
    trial = gate.box.spawn("improve", "change", "trial", name)
    try:
        wait_until(held.exists)
        assert gate("apply", name).code == 0
    finally:
        hold.unlink()
    assert (trial.wait(), gate.states()) == (1, {name: "applied"})


def test_a_knob_that_turns_out_to_harm_another_criterion_is_rolled_back(noisy):
    box, knob = noisy.box, {"agent": "a", "file": "k.json", "key": "k", "band": [5, 6], "step": 1, "improves": "T"}
    box.settings(change={"observe": "0s", "repeats": 1}, knobs={"k": knob})
    box.put("k.json", '{"k": 6}')
    formula = 'k=$(tr -dc 0-9 < k.json); echo "RESULT: {} = $(( {} ))"'
    harmed = formula.format("N", "6 + $(cat load.txt) * (6 - k)")
    box.card(criterion("T", formula.format("T", "k")), criterion("N", harmed, "<= 5"))
    box.succeed("improve", "tune")
    assert box.text("k.json") == '{"k": 5}'
    box.put("load.txt", 18)
    assert noisy("review").kinds() == ["regressed"] and box.text("k.json") == '{"k": 6}'
    assert list(noisy.states().values()) == ["rolled-back"]
