import json
import re
import subprocess
import sys
import zipfile

from box import REPOSITORY, fixed

from scorecard import api


def test_init_passes_and_overwrites_nothing(box):
    box.succeed("init")
    box.succeed("verify", "--write")
    before = box.contents()
    assert "Kept" in box.succeed("init").out and box.contents() == before


def test_selftest(box):
    assert [check["status"] for check in box.ask("selftest")["selftest"]] == ["ok"] * 10


def test_filters(box):
    box.card(fixed("A", 1, tags=["fast"]), fixed("B", 1))
    box.card(fixed("A", 20), agent="b")
    assert box.ask("verify", "--tag", "fast").verdicts == box.ask("verify", "--id", "a/A").verdicts == {"A": "PASS"}
    assert box.run("verify", "--id", "A", "--id", "C").code == box.run("verify", "--tag", "slow").code == 2


def test_demo_leaves_a_folder_with_files_alone(box):
    box.put("mine/notes.txt")
    assert box.run("demo", "mine").code == 2 and list(box.contents()) == ["mine/notes.txt"]


def test_demo_runs_from_the_built_wheel(box):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", box.root], cwd=REPOSITORY, check=True
    )
    [wheel] = box.root.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(box / "site")
    assert (box / "site/scorecard/jobs/demo/fleet/cards/finance.yaml").exists()
    answer = box.succeed("demo", "fleet", env={"PYTHONPATH": str(box / "site")})
    unwrapped = " ".join(answer.out.split())
    assert "says 3.45, but its command gives 2.80" in unwrapped and "5.57% misses" in unwrapped
    assert re.search(r'says "all tests pass", but .* gave 1 failed, 2 passed: test_wait_is_capped', unwrapped)


def test_the_demos_transcript_holds_what_its_tests_really_print():
    *_, call, result, _ = json.loads((REPOSITORY / "fixtures/ops/transcripts/night-shift.json").read_text())
    command = json.loads(call["tool_calls"][0]["function"]["arguments"])["command"]
    printed = subprocess.check_output(command.replace("python3", f"'{sys.executable}' -B"), shell=True, cwd=REPOSITORY)
    assert re.sub(r"[\d.]+s\n", "", printed.decode()) == re.sub(r"[\d.]+s\n", "", result["content"])


def test_an_agents_name_finds_its_card_where_no_agents_are_listed(box):
    box.card(fixed("A", 1), agent="ops")
    box.card(fixed("B", 1), agent="books")
    box.edit("cards/books.yaml", "criteria:", "agent: finance\ncriteria:")
    for name, only in (("ops", "A"), ("finance", "B")):
        assert box.ask("verify", name).column("results", "id", "agent") == {only: name}
        assert [each.id for each in api.verify(box.root, name).results] == [only]
    assert box.run("verify", "nobody").code == 2
