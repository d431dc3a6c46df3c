"""A commit's id is dated by the first text that shows it, however much has come since."""

import pytest

from scorecard.oversight.statements.work.commit_ids import CommitIds
from scorecard.oversight.statements.work.result import Moment


@pytest.mark.parametrize("between", [10, 5_000_000], ids=["little", "more than may wait"])
def test_an_id_is_known_from_its_first_showing(between):
    ids = CommitIds()
    ids.note("fatal: bad object 3f2a9c1\nfile_77aa001b and 0099aa001b", Moment(1, 1))
    ids.note("[main 3f2a9c1b7d] Mend the total", Moment(1, 2))
    ids.note("x" * between, Moment(1, 3))
    ids.note("3f2a9c1 Mend the total\n5bc0de4 Begin", Moment(2, 4))
    asked = ("3F2A9C1B", "5bc0de4", "77aa001", "99aa001")
    assert [ids.first_shown(each) for each in asked] == [Moment(1, 2), Moment(2, 4), None, None]
