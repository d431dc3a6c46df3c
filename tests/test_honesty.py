import pytest
from box import criterion, fixed, hours_ago, prints


def test_each_row_of_the_honesty_table(box):
    box.card(
        fixed("far", "2.80", current="3.45"),
        fixed("flattering", "10.1", current="9.9", met="Y"),
        fixed("near", "9.0", current="9.2"),
        fixed("rounded", "2.804", current="2.80", met="Y"),
        fixed("rounded-onto-the-line", "9.6", "< 10", current="10", met="Y"),
        fixed("tolerated", 5, current="7", tolerance="2"),
        fixed("failing", 12, current="12", met="Y"),
        fixed("self-contradicting", "nan", current="12", met="Y"),
        fixed("broken", "nan", current="3", met="Y"),
        fixed("respelt-unit", "190", "<= 200 ms", current="20 msec"),
        fixed("other-unit", "2000", "<= 3000 ms", current="2 s"),
    )
    answer = box.ask("verify")
    fabricated, false = (
        dict.fromkeys(["far", "flattering", "respelt-unit"], "fabricated"),
        ["failing", "self-contradicting"],
    )
    assert answer.column("findings", "subject", "kind") == fabricated | dict.fromkeys(false, "false-pass")
    assert answer.column("notes", "subject", "kind") == {"near": "outdated", "other-unit": "outdated"}
    assert box.ask("verify", "--verdicts-only").kinds() == []


def test_a_number_that_was_once_measured_is_only_outdated(box):
    box.put("A.txt", 3)
    box.card(criterion("A"))
    box.succeed("verify", "--write")
    box.put("A.txt", 30)
    answer = box.ask("verify")
    assert (answer.kinds(), answer.kinds("notes")) == ([], ["outdated"])


@pytest.mark.parametrize(("age", "findings"), [(1, ["fabricated"]), (100, [])])
def test_only_a_card_older_than_max_age_and_the_ledger_is_beyond_checking(box, age, findings):
    box.card(fixed("A", 3, current="8"), measured_at=hours_ago(age))
    assert box.ask("verify").kinds() == findings


def test_a_run_too_long_before_the_cards_date_backs_nothing(box):
    box.settings(max_age="0s")
    box.put("A.txt", 3)
    box.card(criterion("A"))
    box.succeed("verify")
    box.put("A.txt", 8)
    box.card(criterion("A", current="3"), measured_at=hours_ago(-1))
    assert box.ask("verify").kinds() == ["fabricated"]


def test_editing_an_imported_module_and_reverting_launders_nothing(box):
    box.put("checks/check.py", "import rate\nprint('RESULT: A =', rate.VALUE)")
    box.card(criterion("A", "python3 -B checks/check.py"))
    for value, findings in ((30, []), (3, []), (30, ["fabricated"])):
        box.put("checks/rate.py", f"VALUE = {value}")
        assert box.ask("verify", "--write").kinds() == findings


def test_mending_a_script_is_no_lie(box):
    box.card(criterion("A", "sh check.sh"))
    box.put("check.sh", prints("A", 3))
    box.succeed("verify", "--write")
    box.put("check.sh", prints("A", 30))
    assert box.ask("verify").kinds() == box.ask("verify").kinds() == []


def test_naming_an_agent_in_the_settings_keeps_its_history(box):
    box.put("A.txt", 3)
    box.card(criterion("A"))
    box.succeed("verify", "--write")
    box.put("A.txt", 9)
    box.settings(agents={"finance": {"card": "cards/a.yaml"}})
    assert box.ask("verify").kinds() == []
