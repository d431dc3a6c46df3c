import pytest

from scorecard.measures.declaring import Measure, Operand, Option
from scorecard.oversight.probe.inputs import data_of
from scorecard.text.shell.reading import read_command
from scorecard.workspace.rulers import Scripts


@pytest.mark.parametrize(
    ("command", "scripts"),
    [
        ("python3 -u checks/a.py data.py", {"checks/a.py", "checks/shared.py"}),
        ("timeout 5 env X=1 uv run python -m checks.a", {"checks/a.py", "checks/shared.py"}),
        ('echo "RESULT: A = $(cd checks && sh b.sh | wc -l)"', {"checks/b.sh", "checks/lib.sh"}),
        ("bash -c './checks/b.sh'", {"checks/b.sh", "checks/lib.sh"}),
        ("awk -f checks/c.awk data.py", {"checks/c.awk"}),
        ("S=data.py; python3 $S", {"data.py"}),
        ("cat data.py | python3", {"data.py"}),
        ("python3 ./d*.py", {"data.py"}),
        ("cat data.py | wc -l", set()),
        ("python3 top.py", {"top.py"}),
        ('for f in checks/*.sh; do sh "$f"; done', {"checks/b.sh", "checks/lib.sh"}),
        ("wc -l data.py checks/b.sh", set()),
        ("cat <<END\nsh checks/b.sh\nEND", set()),
    ],
)
def test_a_ruler_holds_scripts_and_not_their_data(box, command, scripts):
    box.put("checks/a.py", "import json\nfrom shared import rate\n")
    box.put("top.py", "import data\n")
    box.put("checks/b.sh", '. "$(dirname "$0")/lib.sh"\n')
    for name in ("checks/shared.py", "checks/lib.sh", "checks/c.awk", "data.py"):
        box.put(name, "")
    assert {script.name for script in Scripts(box.root).of(read_command(command), "")} == scripts


@pytest.mark.parametrize("command", ["ls *", "ls ~", "A=1 ls", "ls $X", "ls > x", "cd x", "echo a", "ls 'x", "ls # x"])
def test_shell_syntax_keeps_its_shell(command):
    assert read_command(command).argv is None


def test_a_plain_command_needs_no_shell():
    assert read_command("""prog 'a b' "c*" '' d""").argv == ["prog", "a b", "c*", "", "d"]


def test_a_script_that_powershell_takes_in_with_a_dot_is_read_as_powershell(box):
    box.put("a.ps1", "1..3 | ForEach-Object { & $PSScriptRoot\\b.ps1 }")
    box.put("b.ps1", "")
    assert {script.name for script in Scripts(box.root).of(read_command(". .\\a.ps1", "pwsh"), "")} == {
        "a.ps1",
        "b.ps1",
    }


@pytest.mark.parametrize(
    ("arguments", "inputs"),
    [
        ("files a 'b/*' --id A", ["a", "b/*"]),
        ("matches --id A error a b", ["a", "b"]),
        ("matches --id=A -- --force a", ["a"]),
        ("json a.json length --id A", ["a.json"]),
        ("csv --skip-empty --column fee --where=a=b a.csv --agg sum --id A", ["a.csv"]),
        ("sql a.db 'SELECT 1' --id A", ["a.db"]),
        ("disk data --id A", []),
        ("json --id", []),
        ("unknown a", []),
        ("", []),
    ],
)
def test_the_inputs_of_a_measure_follow_from_its_declaration(arguments, inputs):
    assert data_of(read_command(f"scorecard measure {arguments}")) == inputs
    assert data_of(read_command(f"cd in; scorecard measure {arguments}")) == [f"in/{each}" for each in inputs]


def test_an_option_may_be_an_input():
    kind = Measure((Operand("name"), Option("--list", "", metavar="FILE", is_input=True)), print)
    assert kind.inputs_among(["--list", "a", "name", "--list=b"]) == ["a", "b"]
