"""Which lines of standard error show that a measurement broke, whatever the exit code says."""

from scorecard.model.patterns import lazy_regex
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

# The word must be the line's label: in `gzip: debug.log.gz: not in gzip format` it is only a file's name.
_WARNING = lazy_regex(
    r"(?:[^:]{0,200}+: ?){0,4}?(?:\w{0,30}warning|warn|警告)(?:[:：!]| )"
    r"|(?:[^:]{0,200}+: )?(?:note|notice|info|hint|debug): (?!is a directory)"
    r"|.{0,300}binary file .{0,300}matches"
)
_AT_LINE = lazy_regex(r"\S+: (?:-c: )?(?:line )?[0-9]+: ")
# Python reports a syntax error without a traceback.
_FATAL = lazy_regex(r"(?i:fatal(?: error)?): |(?:Syntax|Indentation|Tab)Error: ")
# These sign the errors of the programs that wrap them.
_SIGNS_FOR = {"grep": ("egrep", "fgrep", "zgrep"), "gzip": ("zcat", "zgrep", "gunzip", "tar"), "gawk": ("awk",)}
_PWSH_ERROR = lazy_regex(r"(?:[A-Z]\w+-[A-Z]\w+|\w+Exception|\w+Error|Invalid\w+) ?: |\+ CategoryInfo +: ")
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
    if _WARNING.match(lowered):
        return False
    speaker, colon, _ = line.partition(": ")
    speaker = speaker.rpartition("/")[2]
    is_shell = speaker in ("sh", "bash") or speaker.endswith(".sh")
    return bool(
        (_AT_LINE.match(lowered) and (is_shell or lowered.endswith(": not found") or "syntax error" in lowered))
        or _FATAL.match(line)
        or (colon and not job.programs.isdisjoint((speaker, *_SIGNS_FOR.get(speaker, ()))))
        or (job.shell == "pwsh" and _PWSH_ERROR.match(line))
        or any(lowered.startswith(starts) for name, starts in _ANONYMOUS_ERRORS.items() if name in job.programs)
        or (any(words in lowered for words in _IN_OTHER_WORDS) and not any(text in line for text in job.skip_texts))
    )
