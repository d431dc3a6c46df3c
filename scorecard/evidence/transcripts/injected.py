"""Telling the user's words from what a client puts into the user's messages."""

from scorecard.evidence.transcripts.values import tagged, texts
from scorecard.model.patterns import lazy_regex

_TAGS = """system-reminder system_reminder local-command-stdout local-command-stderr local-command-caveat
    ide_opened_file ide_selection ide_diagnostics user-prompt-submit-hook environment_context user_instructions
    recommended_plugins turn_aborted skill subagent_notification session_context hook_context user_info
    current_datetime image""".split()  # noqa: SIM905
_OPENING = lazy_regex(rf"\s*<({'|'.join(_TAGS)})(?: [^>\n]*)?>")
_WHOLLY = lazy_regex(
    r"\s*(?:# AGENTS\.md instructions|\[Request interrupted by user|</image>|Caveat: The messages below"
    r"|Warning: (?:apply_patch was requested|The maximum number of unified exec))"
)
_SUMMARY = lazy_regex(
    r"\s*(?:This session is being continued from a previous|Another language model started to solve|<state_snapshot>)"
)


def is_summary(text: str) -> bool:
    """Whether it is what a compaction left of the conversation before."""
    return bool(_SUMMARY.match(text))


def prompt_in(content: object) -> str | None:
    """The user's words in a message's content. None if the client wrote all of it."""
    given = texts(content)
    if not given:
        # A picture alone begins a turn too.
        return "" if isinstance(content, list) and "image" in str(content)[:100] else None
    return "\n".join(filter(None, map(_own_words, given))) or None


def _own_words(text: str) -> str:
    if (query := tagged(text, "user_query")) is not None:
        return query.strip()
    position = 0
    while opening := _OPENING.match(text, position):
        closing = f"</{opening[1]}>"
        if (end := text.find(closing, opening.end())) < 0:
            return ""
        position = end + len(closing)
    return "" if _WHOLLY.match(text, position) or is_summary(text) else text[position:].strip()
