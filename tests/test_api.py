import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from box import Box, criterion, fixed, hours_ago, needs

from scorecard import api
from scorecard.model.names import CriterionName


def test_it_returns_what_the_command_prints_and_prints_nothing(box, capfd):
    box.card(fixed("A", 1), fixed("B", 50, current="2"))
    document, printed = api.verify(box.root), box.ask("verify")
    assert [(each.name, each.verdict) for each in document.results] == [
        (CriterionName("a", "A"), "PASS"),
        (CriterionName("a", "B"), "FAIL"),
    ]
    [finding] = document.findings
    assert (finding.kind, finding.file, finding.line) == (api.Kind.FABRICATED, "cards/a.yaml", 8)
    assert (document.exit_code, finding.key) == (printed.code, printed["findings"][0]["key"])
    assert capfd.readouterr() == ("", "")


def test_each_call_sees_the_environment_and_the_files_as_they_are(box, monkeypatch):
    box.card(criterion("A", 'echo "RESULT: A = $N"'), criterion("B", "scorecard measure files '~/*' --id B"))
    for number in ("1", "2"):
        home = box / f"../home{number}"
        for name in range(int(number)):
            box.put(home / str(name))
        monkeypatch.setenv("N", number)
        monkeypatch.setenv("HOME", str(home))
        assert [each.value for each in api.verify(box.root).results] == [number, number]


def test_threads_keep_their_workspaces_apart_and_leave_nothing_behind(tmp_path):
    boxes = [Box(tmp_path / str(number)) for number in range(6)]
    for number, box in enumerate(boxes):
        box.put("A.txt", "x" * number)
        box.card(criterion("A", "scorecard measure bytes A.txt --id A"), measured_at=hours_ago(1))
    before = os.getcwd(), dict(os.environ), psutil.Process().children()
    with ThreadPoolExecutor(12) as pool:
        documents = list(pool.map(api.verify, [box.root for box in boxes] * 2))
        audits = list(pool.map(api.audit, [box.root for box in boxes]))
    assert [each.results[0].value for each in documents + audits] == list("012345") * 3
    assert (os.getcwd(), dict(os.environ), psutil.Process().children()) == before


def test_paths_are_from_the_folder(box):
    box.settings(agents={"a": {}, "b": {}})
    box.card(fixed("A", 1, tags=["fast"]), fixed("Z", 1))
    box.card(fixed("B", 1), agent="b")
    for cards, options, ids in [
        ("b", {}, "B"),
        (["cards/*.yaml"], {"tags": "fast"}, "A"),
        (Path("cards/a.yaml"), {}, "AZ"),
    ]:
        assert [each.id for each in api.verify(box.root, cards, **options).results] == list(ids)
    box.put("out/a.md", age_hours=48)
    box.put("r.md", "Wrote `a.md`.")
    assert [each.status for each in api.claims(box.root, "r.md", roots="out").claims] == ["found"]
    assert [each.status for each in api.claims(box.root, text="Wrote `a.md`.", since="1d").claims] == ["unchanged"]
    assert api.claims(box.root, text="").exit_code == 3


@pytest.mark.parametrize(
    ("words", "options"),
    [([], {}), (["--id", "none"], {"ids": ["none"]}), (["cards/gone.yaml"], {"cards": "cards/gone.yaml"})],
)
def test_it_raises_the_error_that_the_command_shows(box, words, options):
    box.card(fixed("A", 1, target="<= 1" if words else "small"))
    with pytest.raises(api.UsageError) as error:
        api.verify(box.root, **options)
    assert box.run("verify", *words).err.removeprefix("scorecard: ") == f"{error.value}\n"


def test_a_secret_that_is_added_between_calls_is_masked(box):
    box.card(criterion("A", "cat message >&2; exit 1"))
    for secret in ("made-up-first", "made-up-second"):
        box.put(".env", f"DB_PASS={secret}")
        box.put("message", f"refused {secret}")
        document = api.verify(box.root)
        assert "refused ***" in document.results[0].reason
        assert secret not in repr(api.claims(box.root, text=f"Wrote `out/{secret}.md`."))


@needs("ssh-keygen")
def test_owners_hold_for_one_call(box):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", box / "key"], check=True)
    box.put("owners", "owner " + box.text("key.pub"))
    box.card(criterion("A", 'echo "RESULT: A = ${#SCORECARD_OWNERS}"', ">= 0"))
    [finding] = api.audit(box.root).findings
    box.succeed("resolve", finding.key, "--why", "unsigned")
    guarded, unguarded = api.audit(box.root, owners="owners"), api.audit(box.root)
    assert (guarded.findings, unguarded.findings) == ([finding], [])
    assert (guarded.results[0].value, unguarded.results[0].value) == (str(len(str(box / "owners"))), "0")


@pytest.mark.parametrize("options", [{"agent": 7}, {"text": b"x"}, {"since": 1.5}])
def test_an_argument_of_the_wrong_type_is_refused_before_anything_is_recorded(box, options):
    with pytest.raises(api.UsageError, match=f"{next(iter(options))} has the type"):
        api.claims(box.root, **{"text": "Wrote `out/a.md`."} | options)
    assert not (box / ".scorecard").exists()


def test_none_is_no_agent(box):
    assert api.claims(box.root, text="Wrote `out/a.md`.", agent=None).exit_code == 1
    assert box.ask("findings").kinds() == ["phantom"]


def test_an_agents_name_is_not_looked_for_in_the_callers_folder(box, tmp_path, monkeypatch):
    box.settings(agents={"a": {}})
    box.card(fixed("A", 1))
    (tmp_path / "a").write_text("no card")
    monkeypatch.chdir(tmp_path)
    assert [each.verdict for each in api.verify(box.root, "a").results] == ["PASS"]


def test_an_invalid_file_survives_pickling(box):
    box.card(fixed("A", 1, target="small"))
    with pytest.raises(api.InvalidFile) as error:
        api.verify(box.root)
    copy = pickle.loads(pickle.dumps(error.value))
    assert (str(copy), copy.problems) == (str(error.value), error.value.problems)


@pytest.mark.parametrize("handler", ["signal.SIG_IGN", "collect"])
def test_a_lost_exit_status_is_no_pass(box, handler):
    # A child in the background holds the pipes, so that the handler gets to some of the commands first.
    box.card(*(criterion(f"A{n}", f"echo RESULT: A{n} = 1; sleep 1 & sleep 0.{n}; exit 7") for n in range(16)))
    script = f"""
import contextlib, os, signal
from scorecard import api
def collect(*_):
    with contextlib.suppress(ChildProcessError):
        os.wait()
signal.signal(signal.SIGCHLD, {handler})
try:
    print(*set(each.verdict for each in api.verify(".").results))
except api.Fault as fault:
    print(fault)"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=box.root, text=True, capture_output=True).stdout
    assert "SIGCHLD" in printed or printed == "BROKEN\n"
