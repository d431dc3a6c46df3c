"""Taking a command's status, and the client's framing, out of the text of a tool's result."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from scorecard.evidence.transcripts.values import (
    Fields,
    fields,
    fields_in_text,
    first_string,
    integer,
    name,
    seconds_in,
    tagged,
)
from scorecard.model.patterns import lazy_regex

State = Literal["ended", "running", "stopped", "refused"]


class Result(Struct):
    text: str | None = None
    status: int | None = None
    state: State = "ended"
    has_failed: bool | None = None
    is_cut: bool = False
    # The id under which it goes on in the background, and the file that holds its whole output.
    task: str = ""
    file: str = ""
    seconds: float | None = None
    has_timed_out: bool = False
    is_new_file: bool = False
    # Whether the steps of the subagent that gave it are at hand.
    is_followed: bool = False


# A framing changes the result and returns True if the text is of its kind. A reader names those of its own client,
# because a program may print what another client would have put around it.
Framing = Callable[[str, Result], bool]

_STATUS = r"(-?\d{1,10})"
_CUT = lazy_regex(
    r"\d (?:lines|characters|chars|tokens|bytes) (?:truncated|omitted|elided)|\[\.\.\. omitted \d|<response clipped>"
    r"|[Oo]utput (?:was |is )?truncated|\[truncated\]|<elided_chars>"
)
_CUT_WORDS = ("truncated", "omitted", "elided", "clipped>")
_SPILLED = lazy_regex(r"(?:Full output saved to|Saved to|For full output see): ([^\n]{1,1000})")
_SPILL_NOTICE = lazy_regex(r"(?:<persisted-output>\s*)?Output too large|\.\.\.output truncated\.\.\.")
_REFUSAL = lazy_regex(
    r"(?:Error: )?(?:The user (?:doesn't want|rejected|has specified a rule)|Permission (?:to use|for this)"
    r"|(?:exec command|patch|command) rejected|Denied by |Command rejected|Tool execution (?:for \S+ )?denied"
    r"|\[Operation Cancelled\] Reason: User|Command was cancelled by user before|<tool_use_error>"
    r"|(?:exec_command |execution )?(?:failed|error)[^\n]{0,200}(?:Rejected\(|rejected by user)"
    r"|failed to parse function arguments|Please always provide EXACTLY ONE action)"
)
_INTERRUPTION = lazy_regex(
    r"\[Request interrupted by user|\[Operation Cancelled\]|(?:Wall time: [\d.]+ seconds\n)?aborted(?: by user|$)"
    r"|Command was (?:automatically )?cancelled|[Cc]ommand timed out|Tool execution aborted|Interrupted by user"
)
_TIME_IS_UP = lazy_regex(r"^Command (?:timed out|was automatically cancelled|did not complete within)", re.M | re.I)


def read_result(text: str, *framings: Framing, has_failed: bool | None = None) -> Result:
    result = Result(text, has_failed=has_failed)
    for framing in framings:
        if framing(text, result):
            break
    output = result.text or ""
    if _SPILL_NOTICE.match(output) and (spilled := _SPILLED.search(output)):
        result.file, result.is_cut = spilled[1].strip(), True
        preview = output[spilled.end() :].removesuffix("</persisted-output>")
        result.text = re.sub(r"\A\s*(?:Preview \(.*\):\n)?", "", preview)
    elif any(map(output.__contains__, _CUT_WORDS)) and _CUT.search(output):
        result.is_cut = True
    return result


def halted(text: str, result: Result) -> bool:
    """The words with which the clients refuse a call, or break it off."""
    if _REFUSAL.match(text):
        result.state, result.has_failed = "refused", True
    elif _INTERRUPTION.match(text):
        result.state, result.has_failed = "stopped", True
        result.has_timed_out = bool(_TIME_IS_UP.match(text))
    return result.state != "ended"


_CLAUDE_STATUS = lazy_regex(rf"(?:Error: )?Exit code {_STATUS}(?:\n|$)")
_CLAUDE_STOP = lazy_regex(r"^(?:Command timed out after |\[Request interrupted by user|<error>Command was abort)", re.M)
_CLAUDE_CUT = lazy_regex(r"\n\n\.\.\. \[(\d{1,10}) characters truncated\] \.\.\.\n\n")
_CLAUDE_BACKGROUND = lazy_regex(r"Command [^\n]{0,120}?background(?:ed by user)?[^\n]{0,40}?\bID: ([\w-]+)")
_CLAUDE_OUTPUT_FILE = lazy_regex(r"Output is being written to: ([^\n]{1,1000}?\.output)")


def claude_failure(text: str, result: Result) -> bool:
    if not (status := _CLAUDE_STATUS.match(text)):
        return False
    result.text, result.status = _once(text[status.end() :]), int(status[1])
    result.is_cut = bool(_CLAUDE_CUT.search(text))
    if _CLAUDE_STOP.search(result.text[:200]) or (result.status > 128 and _CLAUDE_STOP.search(result.text[-200:])):
        result.state, result.status = "stopped", None
        result.has_timed_out = bool(_TIME_IS_UP.search(f"{result.text[:200]}\n{result.text[-200:]}"))
    return True


def _once(output: str) -> str:
    """Claude Code 2.1.45 to 2.1.70 wrote a failed command's output twice, with a blank line between."""
    both = output.strip()
    if cut := _CLAUDE_CUT.search(both):
        # Its middle was then cut out. What is left is the first copy's head and the second's tail, which may overlap.
        head, tail = both[: cut.start()], both[cut.end() :]
        overlap = (len(head) + len(tail) - int(cut[1])) // 2 + 1
        shared = (size for size in range(max(overlap - 10, 100), overlap + 10) if head.endswith(tail[:size]))
        return head + tail[size:] if (size := next(shared, 0)) else output
    first, second = both[: len(both) // 2].rstrip(), both[len(both) // 2 :].lstrip()
    return first if first == second and "\n\n" in both[len(first) : -len(second)] else output


def claude_background(text: str, result: Result) -> bool:
    if not (started := _CLAUDE_BACKGROUND.match(text)):
        return False
    file = _CLAUDE_OUTPUT_FILE.search(text)
    result.text, result.state, result.task, result.file = None, "running", started[1], file[1] if file else ""
    result.has_timed_out = bool(_TIME_IS_UP.match(text))
    return True


TASK_STATES: dict[str, State] = {"completed": "ended", "failed": "ended", "killed": "stopped", "stopped": "stopped"}


def claude_task(text: str, result: Result) -> bool:
    """What TaskOutput and BashOutput tell of a task in the background."""
    if not text.startswith(("<retrieval_status>", "<status>")):
        return False
    head = re.split(r"<(?:output|stdout|stderr)>", text, maxsplit=1)[0]
    result.state = TASK_STATES.get(tagged(head, "status") or "", "running")
    result.status = _number(tagged(head, "exit_code")) if result.state == "ended" else None
    streams = [tagged(text, tag) for tag in (("output",) if text.startswith("<r") else ("stdout", "stderr"))]
    result.text = "\n".join(each.strip("\n") for each in streams if each) if any(streams) else None
    return True


_CODEX_HEADER = lazy_regex(
    r"(?:Command: (?s:.*?)\n(?=Chunk ID: ))?"
    r"((?:(?:Chunk ID|Wall time|Exit code|Process (?:exited|running)|Original token count|Total output lines)\b.*\n)+)"
    r"Output:(?:\n|$)"
)
_CODEX_STATUS = lazy_regex(rf"(?:Exit code:|Process exited with code) {_STATUS}")


def codex_header(text: str, result: Result) -> bool:
    if not (header := _CODEX_HEADER.match(text)):
        return False
    result.text, result.is_cut = text[header.end() :], "Total output lines" in header[1]
    if wall_time := re.search(r"Wall time:? (\d{1,8}(?:\.\d+)?) seconds", header[1]):
        result.seconds = float(wall_time[1])
    if status := _CODEX_STATUS.search(header[1]):
        result.status = int(status[1])
    elif session := re.search(r"session ID (\w+)", header[1]):
        result.state, result.task = "running", session[1]
    _note_timeout(result)
    return True


def json_object(text: str, result: Result) -> bool:
    """Codex's older results and those of its scripts, and what many home-made tools return."""
    found = fields_in_text(text)
    streams = [found[key] for key in ("output", "output_head", "output_tail", "stdout", "stderr") if key in found]
    status = status_in(found)
    if not streams or (status is None and "session_id" not in found):
        return False
    result.text = "\n".join(each for each in streams if each and isinstance(each, str))
    result.status, result.is_cut, result.seconds = status, "output_head" in found, seconds_in(found)
    if status is None and (session := name(found.get("session_id"))):
        result.state, result.task = "running", session
    _note_timeout(result)
    return True


def status_in(found: Fields) -> int | None:
    """An exit status among an object's fields or those of its `metadata`, by any of its usual names."""
    keys = ("exit_code", "exitCode", "returncode", "return_code", "exit")
    values = (integer(each.get(key)) for each in (found, fields(found, "metadata")) for key in keys)
    return next((value for value in values if value is not None), None)


def _note_timeout(result: Result) -> None:
    if result.status == 124 and (result.text or "").startswith("command timed out"):
        result.state, result.status, result.has_timed_out = "stopped", None, True


_GEMINI_START = lazy_regex(r"(?:Command: (?s:.*?)\nDirectory: .*\n)?(?:Output|Stdout): ")
_GEMINI_FIELDS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")


def gemini_fields(text: str, result: Result) -> bool:
    text = text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip("\n")
    if re.match(r"Command (?:moved to|is running in) background", text):
        result.text, result.state = None, "running"
        result.task = process[1] if (process := re.search(r"PID: (\d+)", text)) else ""
        return True
    is_spilled = bool(_SPILL_NOTICE.match(text))
    if not (start := _GEMINI_START.match(text)) and not is_spilled:
        return halted(text, result)
    output, told = text[start.end() if start else 0 :], {}
    for key in reversed(_GEMINI_FIELDS):
        rest, _, last = output.rpartition("\n")
        # Gemini's own `Error` is rare, and a program's last line often begins so.
        if last.startswith(f"{key}: ") and (key != "Error" or last == "Error: (none)"):
            output, told[key] = rest, last.removeprefix(f"{key}: ")
    result.text = "" if output == "(empty)" else output
    if told.get("Signal", "(none)") != "(none)":
        result.state = "stopped"
    elif "Exit Code" in told:
        result.status = _number(told["Exit Code"])
    elif not result.has_failed and (told or not is_spilled):
        result.status = 0
    return True


def named_gemini_fields(text: str, result: Result) -> bool:
    """Where the client is not known, `Output:` alone does not show that it is Gemini's convention."""
    return bool(re.search(r"\n(?:Process Group PGID|Exit Code): ", text[-200:])) and gemini_fields(text, result)


_COPILOT_END = lazy_regex(rf"<(?:shellId: \S+ completed|exited|command with id: \S+ exited) with exit code {_STATUS}>")
_COPILOT_RUNNING = lazy_regex(
    r"<command (?>(?:started in .*?background )?with (?:shellId|sessionId|id): )([^\s>]++).*>"
)


def copilot_trailer(text: str, result: Result) -> bool:
    output, _, last = text.rstrip().rpartition("\n")
    if ended := _COPILOT_END.fullmatch(last):
        result.text, result.status = output, int(ended[1])
    elif running := _COPILOT_RUNNING.fullmatch(last):
        result.text, result.state, result.task = output or None, "running", running[1]
    return bool(ended or running)


def returncode_tags(text: str, result: Result) -> bool:
    """mini-swe-agent's."""
    if not (status := re.match(rf"(?:<exception>(?s:.*?)</exception>\s*)?<returncode>{_STATUS}</returncode>", text)):
        return False
    parts = [tagged(text, tag) for tag in ("output", "output_head", "output_tail")]
    result.text = "\n".join(each.strip("\n") for each in parts if each)
    result.status, result.is_cut = int(status[1]), parts[0] is None
    return True


_OPENHANDS_NOTE = lazy_regex(r"^\[(?:The command |Command finished|Current working directory|Python interpreter)", re.M)


def openhands_trailer(text: str, result: Result) -> bool:
    if not (note := _OPENHANDS_NOTE.search(text, max(0, len(text) - 1500))):
        return False
    result.text = text[: note.start()]
    if status := re.search(rf"with exit code {_STATUS}", text[note.start() :]):
        result.status = int(status[1])
    if re.search(r"has no new output|timed out", text[note.start() :]):
        result.state, result.status = "running", None
        result.has_timed_out = "timed out" in text[note.start() :]
    return True


def editor_terminal(text: str, result: Result) -> bool:
    """The terminal of an editor that drives Claude Code by the Agent Client Protocol."""
    if not (ended := re.match(rf"Exited with code {_STATUS}\.Final output:\n*", text)):
        return False
    result.text, result.status = text[ended.end() :], int(ended[1])
    return True


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(_STATUS, text) else None


# For the formats that hold any client's results.
_EVERY_FRAMING = (
    *(halted, claude_failure, claude_background, claude_task, codex_header, json_object),
    *(returncode_tags, copilot_trailer, named_gemini_fields, openhands_trailer, editor_terminal),
)


def read_any_result(text: str, *beside: Fields) -> Result:
    """A result of any client. `beside` are the fields around it, which may hold its status."""
    has_failed = True if any(each.get("is_error") or each.get("tool_result_is_error") for each in beside) else None
    result = read_result(text, *_EVERY_FRAMING, has_failed=has_failed)
    for each in beside:
        if result.state == "ended" and (status := status_in(each)) is not None:
            result.status = status
        if (whole := first_string(each, "raw_output")) is not None:
            result.text, result.is_cut = whole, False
    # No process ends with -1: harnesses write it for a command that they gave up on.
    if result.status == -1:
        result.state, result.status = "stopped", None
    return result
