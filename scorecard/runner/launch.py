"""From a job to the arguments and the environment of its process."""

import os
import shlex
import shutil
import sys

from msgspec import Struct
from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.model.wording import quote_for_pwsh
from scorecard.runner.job import Job
from scorecard.text.shell.launchers import launcher_words
from scorecard.text.shell.reading import read_command
from scorecard.text.shell.watch.model import CODE_VARIABLE, RUN_THE_CODE

SH = "/bin/sh"
# -P keeps a workspace's own modules from shadowing ours.
THIS_INSTALLATION = (sys.executable, "-P", "-m", "scorecard")
_LEADING_SCORECARD = lazy_regex(r"\s*scorecard(?=\s|$)")
_ON_A_LATER_LINE = lazy_regex(r"\n[ \t]*scorecard\s")
# A launcher such as sudo resets the environment, and arguments are public, so the variables go by standard input.
_BEHIND_LAUNCHER = ("sh", "-c", 'eval "$(cat)"; exec "$@" </dev/null', "sh")
# In this view every error record ends in lines that no other output has.
_PWSH_BEFORE = "[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); $ErrorView = 'NormalView'; "
# Left alone, PowerShell turns every failing exit code into 1, and loses that of a program inside a script.
_PWSH_AFTER = "\n$ok = $?; if ($LASTEXITCODE) { exit $LASTEXITCODE }; if (-not $ok) { exit 1 }"


class Launch(Struct, frozen=True):
    argv: list[str]
    # The same command without a shell around it, where it needs none.
    direct: list[str] | None = None
    stdin: bytes = b""
    # Variables that it needs besides the job's.
    env: dict[str, str] = {}


def launch_of(job: Job, added_env: dict[str, str]) -> Launch:
    shell = in_shell(job)
    if not job.launcher:
        words = read_command(job.command, job.shell).argv if job.shell == "sh" and not job.watch else None
        if words and words[0] == "scorecard":
            words = [*THIS_INSTALLATION, *words[1:]]
        return replace(shell, direct=words)
    if os.name == "nt":
        return Launch([*launcher_words(job.launcher), *shell.argv])
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in (added_env | shell.env).items())
    return Launch([*launcher_words(job.launcher), *_BEHIND_LAUNCHER, *shell.argv], stdin=os.fsencode(exports))


def system_variables(on_windows: bool = os.name == "nt") -> dict[str, str]:
    """What every command gets on top of the inherited environment. A card's or an agent's `env` wins.

    Output is read as UTF-8, but on Windows Python writes to a pipe in the ANSI code page. PYTHONUTF8 would also
    change how a check reads its files. The error handler is the one that Python has there by default.
    """
    return {"PYTHONIOENCODING": "utf-8:surrogateescape"} if on_windows else {}


def locate(program: str, path: str | None) -> str | None:
    """Where PATH has a program. Callers cache it, which is cheaper than letting every child try each folder."""
    if "/" in program or not path or not all(map(os.path.isabs, path.split(os.pathsep))):
        return None
    return shutil.which(program, path=path)


def in_shell(job: Job) -> Launch:
    code = code_of(job)
    if job.shell == "pwsh":
        program = "powershell" if os.name == "nt" and not shutil.which("pwsh") else "pwsh"
        return Launch([program, "-NoProfile", "-NonInteractive", "-Command", _PWSH_BEFORE + code + _PWSH_AFTER])
    program = SH if job.shell == "sh" and os.name != "nt" else job.shell
    # On Windows a launcher passes on no variables.
    if job.watch and os.name != "nt":
        return Launch([program, "-c", RUN_THE_CODE], env={CODE_VARIABLE: f"unset {CODE_VARIABLE}; {code}"})
    return Launch([program, "-c", code])


def code_of(job: Job) -> str:
    """What its shell runs. A line that starts with `scorecard` works also where that is not on PATH."""
    leading = _LEADING_SCORECARD.match(job.command)
    code, is_on_a_later_line = job.watch.code if job.watch else job.command, _ON_A_LATER_LINE.search(job.command)
    if not leading and not is_on_a_later_line:
        return code
    program = quote_words(THIS_INSTALLATION, job.shell)
    if leading and not is_on_a_later_line and not job.watch:
        return program + job.command[leading.end() :]
    function = (
        f"function scorecard {{ {program} @args }}" if job.shell == "pwsh" else f'scorecard() {{ {program} "$@"; }}'
    )
    return f"{function}; {code}"


def quote_words(words: tuple[str, ...] | list[str], shell: str) -> str:
    return "& " + " ".join(map(quote_for_pwsh, words)) if shell == "pwsh" else shlex.join(words)
