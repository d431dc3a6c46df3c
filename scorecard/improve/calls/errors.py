"""A failure's error: one short line, without the parts that change from one call to the next."""

import re
from functools import lru_cache
from itertools import chain

from scorecard.evidence.crashes import crash_in
from scorecard.model.wording import clip
from scorecard.text.masking.texts import mask_output

_LONGEST = 160
_LONGEST_READ = 1000
_FEW_LINES = 3
_EXCEPTION = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.MULTILINE)
_ONLY_A_HEADING = re.compile(r"(?i):$|^\W*error\W*$")
_SAYS_NOTHING = re.compile(r"\b(?:N(?:[mn]?s)?|ID|TIME|PATH|(?i:std(?:err|out)|output))\b")
_SAYS_SOMETHING = re.compile(r"[^\W\d_]{2}|\b[45]\d\d\b")
TROUBLE = re.compile(
    r"(?:error|exception)\b|\b(?:fatal|fail(?:ed|ure)?|cannot|can't|could ?n[o']t|unable|refused|not found|no such"
    r"|denied|timed out|invalid|unknown|unauthori[sz]ed|forbidden|unavailable|usage:|HTTP\S* [45]\d\d)"
    r"|(?-i:\bE(?:CONN|NO(?:ENT|TFOUND|SPC)|ACCES|TIMEDOUT))"
    r"|错误|失败|无法|找不到|超时|拒绝",
    re.IGNORECASE,
)
_CHANGING = re.compile(
    r"""(?xa)
      (?P<TIME> (?:\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ +)? (?:\d\d?\ )?
                (?:\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\ +\d{1,4}\ |\d{4}[-/]\d\d[-/]\d\d[T\ ])?
                \b\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-]\d\d:?\d\d)? | \b\d{4}-\d\d-\d\dT[\d:.+Z-]+ )
    | (?P<host> \b\w+://[^\s/'"]+ ) [^\s'")]*
    | (?P<PATH> (?<![\w/]) (?:[A-Za-z]:|~|\.\.?)? [/\\] [^\s'":,)]+ | \b[\w.@-]+ (?:[/\\][\w.@-]+)+ \.\w+ )
    | (?P<address> \b (?:\d{1,3}(?:\.\d{1,3}){3} | localhost) (?: :[12]?\d{1,4} )? \b )
    | (?P<code> (?<![\w.:#-]) [45]\d\d (?![\w-]|\.\d|\ ?(?:ms|s|seconds|bytes)\b)
              | \b (?i:status|error|errno|code|exit|signal|sqlstate) [:=]?\ ? -?\d{1,5} (?![\w-]|[.:]\d)
              | \b port\ [12]?\d{1,4}\b | \bHTTP/\d(?:\.\d)? | \(\d{1,3}\) | \b[A-Z]{1,2}\d{3,4}\b | \bORA-\d{5}\b )
    | (?P<N> \b\d+(?:[.,]\d+)* (?: (?![\w-]) | (?=(?:[mn]?s|[mh]|[kKMG]i?B)\b) ) )
    | (?P<name> \b (?! [a-fA-F\d]{4,}\b ) (?:[A-Za-z]+[_-])* [A-Za-z]+ (?:\d\d?|256|512) [A-Za-z]* (?:[_-][A-Za-z]+)*
                (?:\.\d\d?\b)* (?![\w-]) | \b (?i:utf-8|x86_64) \b )
    | (?P<ID> \b (?=[\w-]*\d) [\w-]{4,} | \b\d\w* )"""
)


def error_in(output: str, fallback: str, is_all_its_own: bool = True) -> str:
    """The line that says what went wrong. The output is masked whole, since a part of a key looks harmless."""
    output = mask_output(output)
    lines = [line for line in map(str.strip, output.splitlines()) if line]
    raised = _EXCEPTION.findall(output) if "Traceback (most recent call last)" in output else []
    crash = crash_in(output)
    candidates = chain(
        raised[-1:],
        [crash] if crash and not crash.startswith("at ") else [],
        (each for each in lines if TROUBLE.search(each) and not each.lower().startswith(("warn", ">", "$"))),
        lines[-1:] if is_all_its_own and len(lines) <= _FEW_LINES else [],
    )
    line = next(candidates, fallback)
    for following in lines[lines.index(line) + 1 :][:_FEW_LINES] if line in lines else ():
        if _ONLY_A_HEADING.search(line):
            line += f" {following}"
    line = steady(line)
    return clip(line if _SAYS_SOMETHING.search(_SAYS_NOTHING.sub("", line)) else fallback, _LONGEST)


@lru_cache(maxsize=4096)
def steady(error: str) -> str:
    """Two errors are the same if these are equal. Hosts, codes and names stay, as they tell errors apart."""
    return _CHANGING.sub(_placeholder, " ".join(error[:_LONGEST_READ].split()))


def _placeholder(part: re.Match[str]) -> str:
    return part["host"] or part["address"] or part["code"] or part["name"] or str(part.lastgroup)
