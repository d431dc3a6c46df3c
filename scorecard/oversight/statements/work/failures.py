"""Which failures still stand after the runs that followed them."""

import posixpath
import re
from collections.abc import Iterator

from scorecard.oversight.statements.work.fault_files import lies_in, may_meet
from scorecard.oversight.statements.work.result import Result


def standing_failures(results: list[Result]) -> Iterator[Result]:
    """Those that no later run has replaced, latest first."""
    later = list[Result]()
    for result in reversed(results):
        if result.verdict == "failed" and not _is_cleared(result, later):
            yield result
        if result.verdict in ("passed", "failed"):
            later.append(result)


def _is_cleared(failure: Result, later: list[Result]) -> bool:
    if any(each.covers(failure) for each in reversed(later)):
        return True
    passes = [each for each in later if each.verdict == "passed"]
    # What went wrong is not known: mostly the way that it was started.
    if not (failure.tested.failed if failure.tested else failure.faults):
        return any(each.names != failure.names or not each.is_narrowed or failure.covers(each) for each in passes)
    if failure.tested:
        total = failure.tested.failed + (failure.tested.passed or 0)
        # A single test may be any other, but a whole run that counts only one did not get going.
        passes = [
            each for each in passes if (each.passed_tests or 0) >= total and (total > 1 or not failure.is_narrowed)
        ]
        return any(
            each.is_akin_to(failure) and (failure.is_narrowed == each.is_narrowed or each.is_a_script)
            for each in passes
        )
    return False


def reruns_of(failure: Result, results: list[Result]) -> list[Result]:
    """Later runs of a part of it, or of a tool within it, which passed."""
    later = (each for each in results if each.moment > failure.moment and each.verdict == "passed")
    return [each for each in later if failure.covers(each) or (not failure.tested and each.names < failure.names)]


def may_be_mended(failure: Result, reruns: list[Result], edited: list[str]) -> bool:
    """Whether those may hold all that failed. `edited` are the files that were changed since."""
    # Some runners name a test without its file.
    placed = [name for name in failure.faults if re.search(r"\w[./]\w|::", name)]
    if not failure.tested and edited:
        # A type error may be mended from another file. What a linter finds is mended where it is.
        names = [posixpath.basename(each) for each in edited]
        placed = [each for each in placed if failure.aim == "lint" and not lies_in(each, names)]
    reaches = [reach for each in reruns for reach in each.reaches]
    return bool(reruns) and all(any(may_meet(reach, name, failure) for reach in reaches) for name in placed)
