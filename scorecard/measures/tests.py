"""How many tests failed, passed and were skipped, by what their runner prints."""

from scorecard.evidence.runners.reading import read_tests
from scorecard.evidence.runners.rules import patterns
from scorecard.evidence.runners.tested import Tested
from scorecard.measures.declaring import Numbers, Started
from scorecard.measures.ending import CUT_SHORT, LastLines, quoted
from scorecard.model.errors import UsageError

_HOW_TO_COUNT = {"go test": "add -v", "Gradle": "have `testLogging` show the events passed, skipped and failed"}


def count_tests(command: Started) -> Numbers:
    last_lines = LastLines()
    tested = read_tests(last_lines.noting(command.lines))
    status = last_lines.status_of(command)
    if not tested:
        raise UsageError(_why_no_run(status, last_lines))
    if problem := _why_not_believed(tested, status, " / ".join(last_lines.explanation())):
        raise UsageError(problem)
    if tested.total is None:
        how = next((how for runner, how in _HOW_TO_COUNT.items() if runner in tested.runner), "make it less quiet")
        remark = f"Only failures are counted here. For the other tests, {how}."
        return Numbers(tested.failed, details=tested.failing, remark=remark)
    parts: dict[str, object] = {"passed": tested.passed, "skipped": tested.skipped, "total": tested.total}
    return Numbers(tested.failed, parts, tested.failing)


def _why_no_run(status: int, last_lines: LastLines) -> str:
    """Here and below the tool's words come last, since a reason that is too long loses its end."""
    errors = filter(None, map(patterns().common.error.match, reversed(last_lines.lines)))
    said = next((quoted(each["error"]) for each in errors), "") or " / ".join(last_lines.explanation())
    if not said:
        return f"no test ran: the command exited with {status} and printed nothing; make it less quiet"
    if status:
        return f"no test ran, and the command exited with {status}; mend this: {said}"
    return f"no test ran, or no known runner says so; have the command print its runner's summary: {said}"


def _why_not_believed(tested: Tested, status: int, said: str) -> str:
    # Nobody knows how many of the tests that did not run would fail, so a target such as `<= 3` must not be met.
    if tested.crash:
        return f"some tests could not run; mend this: {quoted(tested.crash)}"
    if not tested.ran_a_test and tested.skipped:
        return f"no test ran: {tested.runner} skipped all that it found ({tested.skipped}); give them what they need"
    if not tested.ran_a_test:
        return f"no test ran: {tested.runner} found none; check its paths and filters: {said}"
    # Mocha's status is the number of its failures.
    if status in CUT_SHORT and status != tested.failed:
        return f"the command exited with {status} before it had finished; mend this: {said}"
    if status and not tested.failed:
        return f"no test failed, yet the command exited with {status}; mend this, or run the tests alone: {said}"
    return ""
