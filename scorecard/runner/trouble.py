"""Which lines of standard error show that a measurement broke, whatever the exit code says."""

import re

from scorecard.runner.job import Job

# The system's own words, in sh, Python, PowerShell and on Chinese systems. They count even in a warning.
_SYSTEM_ERRORS = (
    *("no such file or directory", "command not found", "permission denied", "operation not permitted"),
    *("traceback (most recent call last)", "cannot find path", "could not find file", "could not find a part of"),
    *("is not recognized as", "access is denied", "access to the path", "the system cannot find the"),
    *("filenotfounderror", "modulenotfounderror", "没有那个文件或目录", "未找到命令", "权限不够", "找不到路径"),
    *("拒绝访问", "系统找不到指定的"),
)
# A script may say these about the very absence that its `skip_when` allows.
_IN_OTHER_WORDS = ("no such file", "file not found", "cannot open", "can't open", "unable to open", "文件不存在")
_CLUES = tuple(clue.encode() for clue in (": ", *_SYSTEM_ERRORS, *_IN_OTHER_WORDS))

_HARMLESS = re.compile(r"\b(?:warn(?:ing)?|\w+warning|note|notice|info|hint|debug)\b|警告|binary file .* matches")
_SHELL_ERROR = re.compile(r"\S+: (?:-c: )?(?:line )?[0-9]+: ")
_PWSH_ERROR = re.compile(r"(?:[A-Z]\w+-[A-Z]\w+|\w+Exception|\w+Error|Invalid\w+) ?: ")
# These two sign their errors with no name.
_ANONYMOUS_ERRORS = {"git": ("error: ",), "sqlite3": ("error: ", "parse error", "runtime error")}


def first_trouble(output: bytes, job: Job) -> str:
    lowered = output.lower()
    if not any(clue in lowered for clue in _CLUES):
        return ""
    lines = dict.fromkeys(output.decode(errors="replace").split("\n"))
    return next((line.strip() for line in lines if _is_trouble(line.strip(), job)), "")


def _is_trouble(line: str, job: Job) -> bool:
    lowered = line.lower()
    if any(words in lowered for words in _SYSTEM_ERRORS):
        return "locale" not in lowered or "warning" not in lowered
    speaker, colon, _ = line.partition(": ")
    speaker = speaker.rpartition("/")[2]
    shell_error = _SHELL_ERROR.match(lowered) and (speaker in ("sh", "bash") or speaker.endswith(".sh"))
    if _SHELL_ERROR.match(lowered) and lowered.endswith(": not found"):
        return True
    if _HARMLESS.search(lowered[:60]):
        return False
    return bool(
        shell_error
        or lowered.startswith(("fatal: ", "fatal error: "))
        or (colon and speaker in job.programs)
        or (job.shell == "pwsh" and _PWSH_ERROR.match(line))
        or any(lowered.startswith(starts) for name, starts in _ANONYMOUS_ERRORS.items() if name in job.programs)
        or (any(words in lowered for words in _IN_OTHER_WORDS) and not any(text in line for text in job.skip_texts))
    )
