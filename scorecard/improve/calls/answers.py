"""What a program's output amounts to: faults that it found, nothing that it found, or its own trouble."""

import re

from scorecard.evidence.crashes import crash_in, only_complains

_FEW_LINES = 5
# A tally opens its clause and agrees with its noun, which "port 5432 failed" and "HTTP 500 error" do not.
_TALLY = re.compile(
    r"(?:^|[,;:|(=✖✗×]|\s\s|\bTests?) ?[1-9]\d* (?:(?:tests?|checks?) )?fail(?:ed|ing)?\b(?!:| to\b)"
    r"|\b1 (?:error|problem)\b|(?<!HTTP )\b(?!50[0-4]\b)[1-9]\d* (?:errors|problems)\b"
    r"|^(?:--- )?FAIL(?:ED)?(?:$|:? +(?:\(\w+=|[Tt]est|\S+(?:[/.]|::)\w)|\t)",
    re.MULTILINE,
)
_REPORT = re.compile(
    r"(?i:\bfound:? [1-9]\d*\b(?![.:]\d)"
    r"|(?<![\w.:])[1-9]\d* (?:(?!not\b)[a-z]+ ){1,3}(?:found|detected)\b)"
    r"|^RESULT: |^\S+: FAILED$|^[^\s:]+\.\w{1,5}:\d+(?::\d+)?: ",
    re.MULTILINE,
)
_NO_RESULTS = re.compile(
    r"(?i)\b(?:no|0) (?:\w+ )?(?:match|result|hit)(?:e?s)?\b|\bno (?:\w+ ){1,2}(?:found|matched)\W*$"
    r"|\bnothing (?:found|match)"
    r"|(?:没有|未)(?:找到|查到)?(?:任何|相关|匹配的?)?(?:结果|记录|匹配)"
)
_NO_SUCH_FILE = re.compile(
    r"(?i)no such file|\bno (?:\w+ )?files?\b|\b(?:file|path|directory)\b(?: not found|.*does not exist)"
)
_AN_ERRORS_LABEL = re.compile(
    r"""(?:[\w.-]+: )?[\[{"]*(?:(?!AssertionError)[\w.]*(?:Error|Exception)|(?i:error|fatal))"""
    r"""(?:[:\]]|": ?["{]| -?\d+:)"""
    r"|\W*(?:错误|异常)[:：\]】]|HTTP [45]\d\d\b|curl: \(\d+\)"
)
_AN_EXCEPTION = re.compile(r"^(?!AssertionError|SyntaxError)[\w.]+(?:Error|Exception): ", re.MULTILINE)
_OUT_OF_REACH = re.compile(
    r"(?i)\b(?:cannot|can't|could ?n[o']t|unable to|failed to) (?:connect|reach|resolve host)"
    r"|\bconnection (?:refused|reset|timed out)|\bECONN|\bHTTP (?:5\d\d|40[13]|429)\b"
    r"|连接(?:被拒绝|超时|失败)|无法连接|拒绝连接"
)
_SERVES = re.compile(
    r"(?i)\b(?:listening|serving|watching|ready in|(?:running|started|available) (?:on|at))\b|ctrl.?c\b"
    r"|\bserver (?:is )?(?:start|running)|\bstarting\b.*\bserver\b|监听|已启动"
)


def tallies_faults(output: str) -> bool:
    """As a test runner or a linter does at its end."""
    return bool(_TALLY.search(output))


def reports_findings(output: str) -> bool:
    """Whether a program that is not known as a check answers like one: with a tally, a place or a measurement."""
    if tallies_faults(output):
        return True
    return bool(_REPORT.search(output)) and not (
        crash_in(output) or is_an_error(output) or _OUT_OF_REACH.search(output)
    )


def has_no_results(output: str) -> bool:
    return _is_short(output) and bool(_NO_RESULTS.search(output.strip())) and not could_not_work(output)


def misses_a_file(output: str) -> bool:
    return bool(_NO_SUCH_FILE.search(output))


def could_not_work(output: str) -> bool:
    """Whether all that it says is an exception, or that a service is out of reach. Not even a check means that."""
    is_trouble = _is_short(output) and (_AN_EXCEPTION.search(output) or _OUT_OF_REACH.search(output))
    return bool(is_trouble) and not tallies_faults(output)


def is_an_error(output: str) -> bool:
    """Whether the output is an error as a whole. A longer one, or one that begins otherwise, may only mention one."""
    first = output.strip().partition("\n")[0]
    return _is_short(output) and bool(_AN_ERRORS_LABEL.match(first) or _OUT_OF_REACH.search(first))


def tells_of_trouble(output: str) -> bool:
    return bool(crash_in(output)) or is_an_error(output) or could_not_work(output) or only_complains(output)


def is_serving(output: str) -> bool:
    return bool(_SERVES.search(output))


def _is_short(output: str) -> bool:
    return len(output.strip().splitlines()) <= _FEW_LINES
