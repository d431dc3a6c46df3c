"""A command that only looks is passed over unparsed. That must lose nothing that parsing would have found."""

import pytest

from scorecard.evidence.invocations import invocations_of
from scorecard.evidence.looking import only_looks
from scorecard.evidence.transcripts.model import Command
from scorecard.oversight.statements.work.writes import may_write_unseen, swept_by, writes_of


@pytest.mark.parametrize(
    "text",
    [
        "ls",
        'cd src && grep -rn "total\\|fee" . 2>/dev/null | sort | uniq | head -20',
        "cat a.py 2>&1 | tail -5 | cut -c1-9 | tr a b; wc -l *.py || true",
        "rg 'pytest > out' | egrep x | awk '{print $1}' | jq .",
        "find . -name '*.py'",
        "sed -n '10,20p' cart.py; sed -n 5p fee.py",
        "echo done; pwd; which pytest; ps; lsof; sleep 1",
    ],
)
def test_the_grammar_finds_nothing_in_a_command_that_only_looks(text: str) -> None:
    assert only_looks(text)
    for each in invocations_of(Command(text)):
        assert each.purpose.nature == "looker"
        assert not (may_write_unseen(each) or any(writes_of(each)) or swept_by(each, text))


@pytest.mark.parametrize(
    "text",
    [
        "cat a.py > b.py",
        "echo a >> b.py",
        "cat a.py | tee b.py",
        "ls; pytest",
        "ls\npytest",
        "ls & pytest",
        "cd src && git stash",
        "echo $(pytest)",
        'echo "$(pytest)"',
        'echo "`pytest`"',
        "cat <(pytest)",
        'echo \'a\' "b\\\\"; pytest; echo "c"',
        "catalog-tests",
        "find . -name '*.py' -exec sed -i s/a/b/ {} +",
        "sed -n 5p -i cart.py",
        "sed -n 5p *.py",
        "sed -i s/a/b/ cart.py",
    ],
)
def test_a_command_that_may_write_or_check_is_parsed(text: str) -> None:
    assert not only_looks(text)
