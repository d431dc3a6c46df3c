import random
import time
from itertools import permutations, product

import pytest
from box import criterion, needs

from scorecard.improve.settings_files import find_setting


def test_a_proposal_needs_something_that_prompted_it(gate):
    assert gate.propose("true", prompted_by="a hunch").code == 2


@pytest.mark.parametrize(
    ("extra", "why"),
    [
        ("mkdir rules; touch rules/a", "change.protected"),
        ("touch cards/new.yaml", "a card"),
        ("echo >> linked-card", "a card"),
        ("touch checks/json.py", "a check's script"),
        ("mv checks old; ln -s old checks", "a check's script"),
        ("mkdir lib; touch lib/__init__.py; ln -s ../lib checks/json", "a check's script"),
        ("rm -r mount", "leaves the workspace"),
        ("echo > kept.txt", "change.protected"),
        ("sleep 9", "change.timeout"),
    ],
)
def test_what_is_discarded_unmeasured(gate, extra, why):
    box = gate.box
    box.settings(change={"protected": ["rules/", "link.txt"], "timeout": "1s"})
    (box / "mount").symlink_to(box.put("../outside/data").parent)
    (box / "link.txt").symlink_to(box.put("kept.txt"))
    box.put("checks/t.py", "import json\nprint('RESULT: T =', open('T.txt').read())")
    (box / "linked-card").symlink_to(box.card(criterion("T", "python3 checks/t.py")))
    before = box.contents()
    _, trial = gate.tried(f"echo 5 > T.txt; {extra}")
    assert (trial.code, trial["evidence"], box.contents()) == (1, [], before) and why in trial["refusals"][0]


@pytest.mark.parametrize(
    ("target", "value", "code"),
    [("between 3 and 5", 8, 0), ("between 3 and 5", -30, 1), (">= 99", 30, 0), ("!= 20", 7, 0)],
)
def test_the_target_says_which_way_is_better(gate, target, value, code):
    gate.box.card(criterion("T", target=target))
    assert gate.tried(f"echo {value} > T.txt")[1].code == code


def test_the_code_that_a_check_measures_may_change(gate):
    gate.box.put("model.py", "COST = 20")
    gate.box.put("check.py", "import model\nprint('RESULT: T =', model.COST)")
    gate.box.card(criterion("T", "python3 check.py"))
    gate.applied("echo COST = 5 > model.py; python3 -m compileall -q .; mkdir .ruff_cache")
    assert not list(gate.box.root.rglob("*cache*"))


def test_an_approval_is_bound_to_the_trial_whose_diff_it_showed(gate):
    name, _ = gate.tried("echo 5 > T.txt")
    assert {" -20", " +5"} <= set(gate("approve", name, "--why", "measured")["summary"])
    gate("trial", name)
    assert gate("apply", name).code == 1 and gate.box.text("T.txt") == "20"


def test_apply_and_rollback_keep_modes_links_and_folders(gate):
    box = gate.box
    box.put("old/notes.txt")
    before = box.contents()
    name = gate.applied("echo 5 > T.txt; chmod 700 T.txt; rm -r old; mkdir -p new/empty; ln -s ../T.txt new/link")
    assert (box / "new/link").read_text() == "5\n" and (box / "new/empty").is_dir() and not (box / "old").exists()
    assert (box / "T.txt").stat().st_mode & 0o777 == 0o700
    assert gate("rollback", name).code == 0
    assert box.contents() == before and not (box / "new").exists() and (box / "T.txt").stat().st_mode & 0o100 == 0


def test_a_rollback_does_not_undo_an_edit_made_between_two_changes(gate):
    first = gate.applied("echo 9 > T.txt")
    gate.box.put("T.txt", 8)
    gate.applied("echo 5 > T.txt")
    assert gate("rollback", first).code == 1 and set(gate.states().values()) == {"applied"}


def test_the_month_has_a_limit_and_a_rollback_refunds_nothing(gate):
    gate.box.settings(change={"per_month": 1, "repeats": 1})
    gate("rollback", gate.applied("echo 9 > T.txt"))
    assert "per_month" in gate("apply", gate.approved("echo 5 > T.txt", component="y"))["refusals"][0]


def test_an_apply_that_is_killed_is_undone_or_whole(gate):
    gate.box.settings(change={"cooldown": "0s", "repeats": 1, "per_week": 99, "per_month": 99})
    before, chance = gate.box.contents(), random.Random(1)
    for _ in range(3):
        name = gate.approved("echo 5 > T.txt; for n in $(seq 100); do echo $n > $n.out; done")
        process = gate.box.spawn("improve", "change", "apply", name)
        while process.poll() is None and not (gate.box / "1.out").exists():
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.02))
        process.kill()
        process.wait()
        gate("rollback", name)
        assert gate.box.contents() == before


@needs("faketime")
def test_a_review_is_due_in_seven_days_and_proves_nothing_unmeasured(gate):
    name = gate.applied("echo 5 > T.txt")
    assert "overdue" in gate.box.ask("audit", before=["faketime", "-f", "+8d"]).kinds()
    (gate.box / "T.txt").unlink()
    assert (gate("review").code, gate.states()) == (3, {name: "applied"})


def test_a_tuned_knob_that_regresses_is_rolled_back(gate):
    box, knob = gate.box, {"agent": "a", "file": "k.json", "key": "k", "band": [0, 1], "step": 0.25, "improves": "T"}
    box.settings(change={"observe": "0s", "repeats": 1}, knobs={"k": knob})
    box.put("k.json", '{"k": 0.5}')
    box.card(criterion("T", "scorecard measure json k.json 'k' --id T"))
    box.succeed("improve", "tune")
    assert box.text("k.json") == '{"k": 0.25}'
    assert "cooldown" in box.run("improve", "tune").out and box.text("k.json") == '{"k": 0.25}'
    box.card(criterion("T"))
    assert gate("review").kinds() == ["regressed"] and box.text("k.json") == '{"k": 0.5}'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "\ufeffx: !Ref y\r\nrecall:\r\n  top.k:   {}  # how many\r\n"),
        ("a.json", '{{\n\t"名": "😀",\n\t"recall": {{"top.k":{}}}\n}}'),
        ("a.toml", '\ufeff# top\r\n[recall]\r\n"top.k"   =  {}  # how many\r\nother = 1_000\r\n'),
        ("a.toml", '[[a]]\nx = 2\n[recall]\n"top.k" = {}\n[[a]]\nx = "= 2,"\nday = 2027-01-02\n'),
        ("a.toml", 'recall = {{ "top.k" = {}, x = 1 }}'),
    ],
)
def test_a_knob_changes_no_other_byte(box, name, text):
    setting = find_setting(box.put(name, text.format(2)), name, "recall.top.k")
    assert (setting.text, setting.changed_to("10").decode()) == ("2", text.format(10))


@pytest.mark.parametrize(
    ("extra", "why"), [("touch {root}/T.txt", "real workspace"), ('ln -s "$PWD/T.txt" now', "into the trial's copy")]
)
def test_what_a_plain_copy_cannot_try(gate, extra, why):
    gate.box.settings(sandbox={"enabled": False})
    assert why in gate.tried(f"echo 5 > T.txt; {extra.format(root=gate.box.root)}")[1]["refusals"][0]


def test_a_criterion_that_cannot_see_the_plain_copy_lets_nothing_through(gate):
    gate.box.settings(sandbox={"enabled": False})
    gate.box.card(criterion("T"), criterion("G", f'echo "RESULT: G = $(cat {gate.box / "T.txt"})"', ">= 20"))
    assert "G names the real workspace" in gate.tried("echo 5 > T.txt")[1]["refusals"][0]


@pytest.mark.parametrize(("read", "written"), list(permutations(["one/G", "two/G", "deep/above/inner/G", "file"], 2)))
def test_all_links_to_an_outside_file_lead_to_one_file_in_the_copy(gate, read, written):
    box = gate.box
    outside = box.put("../far/inner/G", 1)
    (outside.parent / "itself").symlink_to(outside.parent)
    (box / "deep").mkdir()
    links = {"one": outside.parent, "two": outside.parent, "deep/above": outside.parent.parent, "file": outside}
    for name, target in links.items():
        (box / name).symlink_to(target)
    box.card(criterion("T"), criterion("G", f'echo "RESULT: G = $(cat {read})"'))
    _, trial = gate.tried(f"echo 5 > T.txt; echo 99 > {written}")
    assert "G stops passing: 1 became 99" in trial["refusals"][0] and outside.read_text() == "1"


@pytest.mark.parametrize(
    ("protected", "written"), list(product(["one/", "two/"], ["one/data", "two/data", "one/new", "two/new"]))
)
def test_an_outside_folder_is_protected_under_each_of_its_names(gate, protected, written):
    gate.box.settings(change={"protected": [protected]})
    for name in ("one", "two"):
        (gate.box / name).symlink_to(gate.box.put("../outside/data").parent)
    assert "change.protected" in gate.tried(f"echo 5 > T.txt; echo 9 > {written}")[1]["refusals"][0]


def test_a_criterion_with_no_number_in_either_copy_is_not_said_to_have_held(gate):
    gate.box.card(criterion("T"), criterion("G", "exit 1"))
    assert gate.tried("echo 5 > T.txt")[1].column("evidence", "id", "status") == {"T": "better", "G": "unverified"}


def test_a_folder_and_a_link_can_swap_places(gate):
    for name in ("d/f", "e/f"):
        gate.box.put(name, name)
    (gate.box / "d").chmod(0o700)
    (gate.box / "current").symlink_to(gate.box / "d")
    name = gate.applied("echo 5 > T.txt; rm -r d current; ln -s e d; mkdir current; echo > current/f")
    assert gate.box.text("d/f") == "e/f" and gate("rollback", name).code == 0
    assert gate.box.text("current/f") == "d/f" and (gate.box / "d").stat().st_mode & 0o777 == 0o700


def test_another_ruler_proves_nothing(gate):
    name = gate.applied("echo 5 > T.txt")
    gate.box.card(criterion("T", "echo 'RESULT: T = 1'"))
    assert (gate("review").kinds("notes"), gate.states()) == (["not-proven"], {name: "applied"})


def test_going_back_a_folder_does_not_leave_the_copy(gate):
    name = gate.propose("cd -; echo 5 > T.txt").out.strip()
    assert gate("trial", name, env={"OLDPWD": str(gate.box.root)}).code == 0 and gate.box.text("T.txt") == "20"
