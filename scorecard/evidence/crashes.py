"""Tells the output of a program that crashed or never started from that of one that found something."""

import re

from scorecard.model.patterns import lazy_regex

# Each is a whole line.
_CRASHES = (
    # Python
    r"Traceback \(most recent call last\):|Fatal Python error.*|(?:Syntax|Indentation|Tab)Error: .*|INTERNALERROR>.*",
    r"\S*python[\d.]*: (?:No module named|can't open file|Error while finding module).*",
    # pytest, when it stops before its tests or in the middle of them
    r"!+ (?:Interrupted|_pytest\.outcomes\.Exit|KeyboardInterrupt).*",
    # Node.js
    r"Node\.js v\d.*| +at .*:\d+:\d+\)?|npm (?:ERR!|error) (?:Missing script|could not determine|code E(?!LIFE)).*",
    # Java and .NET
    r"Exception in thread .*|Error: (?:Could not find or load main|Unable to access jarfile).*|Unhandled exception.*",
    # Go, Rust, Ruby and PHP
    r"panic: .*|thread '.*panicked at.*|\S+:\d+:in .*\(\w+(?:::\w+)*Error\)|PHP (?:Fatal|Parse) error.*",
    # A shell
    r".*Segmentation fault.*|\S*sh: (?:line )?\d+: .*not found",
)
_CRASH = lazy_regex(f"^(?:{'|'.join(_CRASHES)})$", re.MULTILINE)
# A test runner prints the tracebacks of failing tests, and then this.
_SUMMARY = lazy_regex(
    r"\bRan \d+ tests?\b|\b\d+ (?:failed|failing|failures?|passed|passing)\b|\b(?:fail|Failures:) \d+"
)
_CLOSED_PIPE = lazy_regex(r"Broken ?pipe|EPIPE", re.IGNORECASE)
_COMPLAINT = lazy_regex(
    r"\b(?:cannot|can't|could ?n[o']t|unable to|failed to|refused|not found|no such|denied|timed out|usage:)"
    r"|无法|找不到",
    re.IGNORECASE,
)
# A finding has a place, or a count.
_FINDING = lazy_regex(
    r"^\S+\.\w{1,5}: (?!error)|\w[:(]\d+[:,)]|^\s+\d+:\d+\s|\b\d+ (?:errors?|problems?|warnings?|issues?)\b",
    re.MULTILINE,
)
_FEW_LINES = 5
# It prints the syntax errors that it finds as Python prints its own.
_COMPILER_OF_PYTHON = "*** Error compiling"
# A package manager's echo of the script that it runs.
_BANNER = lazy_regex(r"^[>$] .*", re.MULTILINE)
_NAMES_SOMETHING = lazy_regex(r"\w\.[a-zA-Z]{1,5}\b|^\s*(?:FAIL|not ok|[✖✗×●]|@@ )|\bFAILED\b", re.MULTILINE)
_DID_NOT_LOOK = lazy_regex(
    r"No such file or directory|Permission denied|No tests? (?:files )?(?:found|ran)|error TS(?:5\d{3}|6053|18003):"
    r"|^\w*grep: (?!warning|.*binary file)|unittest\.loader\._FailedTest"
    r"|^(?!.*failed).*\b\d+ errors? in [\d.]+s",
    re.IGNORECASE | re.MULTILINE,
)


def crash_in(output: str) -> str:
    """The line that shows a crash, if there is one. One that a closed pipe caused is none."""
    crash = _CRASH.search(output)
    if not crash or _CLOSED_PIPE.search(output) or _COMPILER_OF_PYTHON in output:
        return ""
    if _SUMMARY.search(output, crash.end()) and not crash[0].startswith("!"):
        return ""
    exception = re.search(r"^(?:E +)?([\w.]*(?:Error|Exception)\b.*)", output, re.MULTILINE)
    return (exception[1] if exception else crash[0]).strip("! ")


def only_complains(output: str) -> bool:
    """Whether output that has standard error mixed in is a short complaint, and no list of findings."""
    is_short = len(output.strip().splitlines()) <= _FEW_LINES
    return is_short and bool(_COMPLAINT.search(output)) and not _FINDING.search(output) and not _SUMMARY.search(output)


def could_not_look(output: str) -> bool:
    """Whether the program says that it missed what it was to read or run."""
    return bool(_DID_NOT_LOOK.search(output))


def lists_findings(output: str) -> bool:
    """Whether it names a place, a file or a failing test, or counts such."""
    output = _BANNER.sub("", output)
    return any(each.search(output) for each in (_FINDING, _NAMES_SOMETHING, _SUMMARY)) and not could_not_look(output)
