"""What a tool's result means in Claude Code, which has no field for a command's status."""

from scorecard.evidence.transcripts import results
from scorecard.evidence.transcripts.actor import Use
from scorecard.evidence.transcripts.results import Result, read_any_result, read_result
from scorecard.evidence.transcripts.values import Fields, name, string
from scorecard.model.patterns import lazy_regex

_NOTE_WORDS = ("Shell cwd was reset", "[This command modified")
_NOTES = lazy_regex(r"\n?(?:Shell cwd was reset to .*|\[This command modified \d+ files? .*\])\s*\Z")
_NO_OUTPUT = lazy_regex(r"\(\w+ completed with no output\)|\(No content\)|Tool ran without output or errors")
_HINDRANCE = lazy_regex(
    r"hook|[Bb]locked|BLOCKED|approv|permissions? (?:to|request)|not granted|denied|cannot determine the safety"
    r"|^Agent type .* not found"
)


def result_of(use: Use, text: str, has_failed: bool, details: Fields) -> Result:
    """`details` are the line's `toolUseResult`."""
    if use.role == "runs" and use.tool.startswith("mcp__"):
        # Another program's shell, whose answer is no error whatever the command's status.
        return read_any_result(text, {"is_error": has_failed})
    if has_failed:
        return _failure(use, text)
    if use.role == "runs":
        return _shell_result(use, text, details)
    if use.role == "polls":
        return read_result(text, results.claude_task, has_failed=False)
    return Result(text, has_failed=False, is_new_file=details.get("type") == "create")


def _failure(use: Use, text: str) -> Result:
    result = read_result(text, results.claude_failure, results.halted, has_failed=True)
    # A command that ran and failed has its status first. Without it, a hook or a rule stood in the way.
    is_unexplained = result.status is None and result.state == "ended" and use.role in ("runs", "delegates")
    if is_unexplained and _HINDRANCE.search(text[:300]) and "Permission denied" not in text[:300]:
        result.state = "refused"
    return result


def _shell_result(use: Use, text: str, details: Fields) -> Result:
    result = read_result(text, results.claude_background, has_failed=False)
    if task := name(details.get("backgroundTaskId")):
        result.state, result.task, result.text = "running", task, string(details.get("stdout")) or None
        result.has_timed_out |= bool(details.get("timedOutAfterMs"))
    elif details.get("interrupted"):
        result.state = "stopped"
    elif result.state == "ended":
        # With an interpretation, such as grep's "No matches found", the status was not 0.
        is_zero = not details.get("returnCodeInterpretation") and not use.arguments.get("run_in_background")
        result.status = 0 if is_zero else None
        output = result.text or ""
        if result.file or "tokenSaverOutput" in details:
            streams = "\n".join(filter(None, (string(details.get("stdout")), string(details.get("stderr")))))
            output = max(output, streams, key=len)
        result.text = "" if _NO_OUTPUT.fullmatch(output) else _without_notes(output)
    return result


def _without_notes(output: str) -> str:
    end = output[-1000:]
    return output[:-1000] + _NOTES.sub("", end) if any(word in end for word in _NOTE_WORDS) else output
