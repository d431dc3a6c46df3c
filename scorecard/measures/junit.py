"""The `junit` measure."""

from collections.abc import Sequence
from xml.etree import ElementTree

from scorecard.measures.paths import at_least_one
from scorecard.model.errors import UsageError


def count_failed_tests(patterns: Sequence[str]) -> int:
    # Not junitparser: asked for a count that a suite lacks, it recounts all, and loses the error of one that crashed.
    failed = 0
    for path in at_least_one(patterns):
        try:
            root = ElementTree.parse(path).getroot()
            if root.tag not in ("testsuites", "testsuite"):
                raise ValueError(f"it starts with <{root.tag}>")
            failed += _failed_in(root)
        except (SyntaxError, RecursionError, ValueError, LookupError) as error:
            raise UsageError(f"{path} is not a JUnit report ({error}); narrow the glob, or mend the file") from None
    return failed


def _failed_in(element: ElementTree.Element) -> int:
    """A suite that crashed says so only in its own counts, or in an error of its own."""
    if element.tag == "testcase":
        return any(each.tag in ("failure", "error") for each in element)
    parts = [each for each in element if each.tag in ("testsuite", "testcase")]
    if not parts:
        return sum(int(element.get(count) or 0) for count in ("failures", "errors"))
    return sum(map(_failed_in, parts)) + len(element.findall("error"))
