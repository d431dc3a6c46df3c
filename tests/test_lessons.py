import json

import pytest
from box import criterion, fixed, needs, prints


def learn(box, text, *options, agent="a"):
    return box.ask("improve", "lessons", "add", text, "--agent", agent, *options)["lessons"][0]


def recall(box, query, **options):
    return [
        each["text"] for each in box.ask("improve", "lessons", "recall", query, "--agent", "a", **options)["lessons"]
    ]


def happen(box, count=1, **fields):
    line = json.dumps({"agent": "a", "step": "s", "ok": "error" not in fields} | fields)
    box.succeed("improve", "events", "add", "-", stdin=f"{line}\n" * count)


def test_recall_ranks_an_agents_own_lessons(box):
    for text in (
        "Retry uploads twice",
        "Page the devices when listing them",
        "List prices are net",
        "改卡面之前先做备份",
    ):
        learn(box, text)
    learn(box, "List the devices by name", agent="b")
    assert recall(box, "list device") == ["Page the devices when listing them", "List prices are net"]
    assert recall(box, "怎么备份？") == recall(box, "卡") == ["改卡面之前先做备份"] and recall(box, '" NEAR( * -') == []
    assert learn(box, " retry  UPLOADS twice.")["text"] == "Retry uploads twice"
    box.succeed("ledger", "check")


@needs("faketime")
def test_a_lease_runs_out_unless_the_lesson_helps(box):
    ids = [
        learn(box, text)["id"] for text in ("Mail goes out at noon", "Mail needs a subject", "邮件 mail 服务连接被拒绝")
    ]
    assert len(recall(box, "mail")) == 3 and len(recall(box, "mail", before=["faketime", "-f", "+2h"])) == 2
    box.succeed("improve", "lessons", "feedback", ids[1], "--helped", before=["faketime", "-f", "+20d"])
    assert recall(box, "mail", before=["faketime", "-f", "+31d"]) == ["Mail needs a subject"]


def test_only_hurts_in_a_row_retire(box):
    lesson = learn(box, "Always retry")["id"]
    for verdict in ("--hurt", "--hurt", "--helped", "--hurt", "--hurt", "--hurt"):
        assert recall(box, "retry")
        box.succeed("improve", "lessons", "feedback", lesson, verdict)
    assert recall(box, "retry") == [] and box.run("improve", "lessons", "feedback", lesson).code == 2


@pytest.mark.parametrize(
    ("fault", "recovery"),
    [("The mail server is down", "The mail server works again"), ("mail 服务挂了", "mail 服务已恢复")],
)
def test_a_recovery_retires_only_its_own_fault(box, fault, recovery):
    for text in (fault, "The database server is down", recovery):
        learn(box, text)
    assert recall(box, "mail") == [recovery] and recall(box, "database")


def test_three_equal_failures_teach_and_a_success_unteaches_a_passing_fault(box):
    happen(box, 2, tools=["db"], error="connection refused")
    assert recall(box, "db") == []
    happen(box, tools=["db"], error="connection refused")
    learn(box, "db timed out")
    assert len(recall(box, "db")) == 2 and box.succeed("improve", "lessons", "export").out == ""
    happen(box, tools=["db"])
    assert recall(box, "db") == []


def test_an_applied_change_absorbs_a_lesson_until_its_error_recurs_or_it_is_rolled_back(box):
    box.put("T.txt", 20)
    box.card(criterion("T"))
    happen(box, 3, tools=["api"], error="KeyError: name")
    learn(box, "The api pages by 50")
    absorbs = [each["id"] for each in box.ask("improve", "lessons", "list")["lessons"]]
    proposal = {
        "agent": "a",
        "component": "c",
        "prompted_by": "T",
        "hypothesis": "h",
        "risks": "r",
        "run": "echo 5 > T.txt",
    }
    change = box.succeed(
        "improve", "change", "propose", "-", stdin=json.dumps(proposal | {"improves": "T", "absorbs": absorbs})
    ).out.strip()
    for step in (["trial"], ["approve", "--why", "x"], ["apply"]):
        box.succeed("improve", "change", *step, change)
    happen(box, tools=["api"], error="another error")
    assert recall(box, "api") == []
    happen(box, tools=["api"], error="KeyError: name")
    assert recall(box, "api") == ["api keeps failing with: KeyError: name"]
    box.succeed("improve", "change", "rollback", change)
    assert len(recall(box, "api")) == 2


def test_standards(box):
    clauses = [{"id": name, "criterion": name, "command": prints(name, 1)} for name in "ABCDE"]
    box.put("house.yaml", json.dumps({"name": "house", "version": "2.0", "criteria": clauses}))
    box.settings(standards=["house.yaml"])
    adopting = [
        fixed("A", 1, standard="house@2.0/A"),
        fixed("B", 1, standard="house@1.0/B"),
        fixed("C", 0, standard="house@2.0/C"),
    ]
    box.card(*adopting, not_applicable={"house/D": "keeps no logs"})
    answer = box.ask("improve", "standards")
    assert [row["status"] for row in answer["standards"]] == [
        "adopted",
        "unadopted",
        "unadopted",
        "declined",
        "unadopted",
    ]
    assert answer.code == 1 and box.ask("audit").kinds().count("unadopted") == 3
    box.edit("house.yaml", '"id": "A"', '"id": "A", "target": "1"')
    assert box.run("lint").code == box.run("improve", "standards").code == 2
    assert box.ask("audit").kinds("unverified") == ["invalid-standard"]


@pytest.mark.parametrize(
    "text", ["NetBox is down; wait until it works again", "数据库宕机，还没恢复正常", "Redis is back down"]
)
def test_a_recovery_that_has_not_come_is_a_fault(box, text):
    assert learn(box, text)["confidence"] == "0.5"


def test_the_latest_news_of_each_thing_holds(box):
    for text in ("db1 is down", "db2 is down", "db2 works again", "db3 works again", "db3 is down"):
        learn(box, text, "--tool", "ssh")
    learn(box, "db4 is down, so use the wiki")
    happen(box, tools=["wiki"])
    happen(box, 3, tools=["db5"], error="connection refused", time="2020-01-01")
    expected = ["db1 is down", "db2 works again", "db3 is down", "db4 is down, so use the wiki"]
    assert sorted(recall(box, "db1 db2 db3 db4 db5")) == expected


def test_events_without_a_time_happened_in_their_order(box):
    failed, worked = (
        {"agent": "a", "step": "s", "tools": ["db"], "ok": ok, "error": "timed out"} for ok in (False, True)
    )
    box.succeed("improve", "events", "add", "-", stdin="\n".join(map(json.dumps, [failed] * 3 + [worked])))
    assert recall(box, "db") == []
