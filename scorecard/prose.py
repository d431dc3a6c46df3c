"""The small parts of messages."""

from collections.abc import Iterable


def clip(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest right one, else some that exist."""
    import difflib

    known = list(choices)
    if nearest := difflib.get_close_matches(clip(word), known, n=1, cutoff=0.5):
        return f"did you mean `{nearest[0]}`?"
    return f"use one of: {clip(', '.join(known), 240)}" if known else "there is none yet"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def encodable(text: str) -> str:
    """A file name that is not UTF-8 arrives with lone surrogates, which nothing downstream can encode."""
    return text if text.isascii() else text.encode(errors="replace").decode()
