import pytest
from box import criterion, fixed, prints


def pair(box, *criteria, a=None, b=None, **settings):
    box.settings(agents={"a": a or {}, "b": b or {}}, **settings)
    box.card(*criteria)
    box.card(fixed("B", 1), agent="b")


def by_env(name, target="<= 10", **more):
    return criterion(name, f'echo "RESULT: {name} = ${name}"', target, **more)


def test_each_outcome(box):
    own, checker = (
        {"near": "9.0", "across": "9.9", "far": "2", "mine": "1"},
        {"near": "9.2", "across": "10.1", "far": "8"},
    )
    criteria = [by_env(name, current=value) for name, value in own.items()]
    pair(box, *criteria, fixed("same", 1, current="1"), fixed("blank", 1), a={"env": own}, b={"env": checker})
    answer = box.ask("ring", "--as", "b")
    hard, unverified = dict.fromkeys(["across", "far"], "hard"), dict.fromkeys(["mine", "blank"], "unverified")
    assert answer.column("ring", "id", "outcome") == hard | unverified | {"near": "timing", "same": "agree"}
    assert answer.column("findings", "subject", "kind") == dict.fromkeys(hard, "hard-disagreement")


def test_data_that_moves_between_the_two_runs_gets_one_retry(box):
    command = 'if mkdir moved 2>/dev/null; then echo "RESULT: A = 5"; else echo "RESULT: A = $(cat A.txt)"; fi'
    box.put("A.txt", 2)
    (box / "moved").mkdir()
    pair(box, criterion("A", command, serial=True), b={"env": {"ZONE": "b"}})
    box.succeed("verify", "--write")
    (box / "moved").rmdir()
    box.put("A.txt", 9)
    assert box.ask("ring").column("ring", "id", "outcome")["A"] == "timing"


def test_a_card_keeps_its_own_rights_and_gains_none(box):
    a = {"launcher": "env ROLE=a", "env": {"API_KEY": "key-of-a"}}
    b = {"launcher": "env ROLE=b", "env": {"API_KEY": "key-of-b", "DB": "pg://b:password@db", "TZ": "UTC"}}
    pair(box, criterion("A", f'echo "$ROLE $API_KEY $DB $TZ" >> seen; {prints("A", 1)}'), a=a, b=b)
    box.succeed("ring", "--as", "b", env={"TZ": ""})
    assert sorted(box.text("seen").splitlines()) == ["a key-of-a  ", "a key-of-a  UTC"]


def test_a_checkers_number_backs_no_card(box):
    pair(box, by_env("N"), a={"env": {"N": "9"}}, b={"env": {"N": "2"}})
    box.succeed("ring")
    box.card(by_env("N", current="2"))
    assert box.ask("verify").kinds() == ["fabricated"]


@pytest.mark.parametrize(("value", "findings"), [("1.02", []), ("2", ["hard-disagreement"])])
def test_cross_checks(box, value, findings):
    pair(box, fixed("A", value), cross_checks=[["a/A", "b/B"]])
    assert box.ask("ring").kinds() == findings


def test_a_cross_check_that_names_nothing_is_not_silent(box):
    pair(box, fixed("A", 1), cross_checks=[["a/A", "b/C"]])
    assert (box.run("ring").code, box.run("lint").code) == (3, 2)


def test_one_agent_is_no_ring(box):
    box.card(fixed("A", 1))
    assert box.run("ring").code == 2
