"""Shows a patch to whoever approves it, with its secrets masked."""

import difflib
from collections.abc import Iterator

from scorecard.improve.change_record import FileChange, Version
from scorecard.text.decoding import decode
from scorecard.text.masking.names import MASK
from scorecard.text.masking.texts import masked_lines
from scorecard.workspace.store import Store

_LARGEST_DIFF = 1_000_000


def diff_of(store: Store, patch: list[FileChange]) -> Iterator[str]:
    for each in patch:
        old, new = (_text(store, version) for version in (each.before, each.after))
        yield f"{each.path}: {_in_words(store, each.before)} becomes {_in_words(store, each.after)}"
        if old is not None and new is not None:
            yield from masked_diff(old, new)


def masked_diff(old: str, new: str) -> Iterator[str]:
    """The real lines are compared and the masked ones are shown, so a secret that changed is still a changed line."""
    shown_old, shown_new = masked_lines(old), masked_lines(new)
    for hunk in difflib.SequenceMatcher(None, old.splitlines(), new.splitlines()).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{_line_range(old_start, old_end)} +{_line_range(new_start, new_end)} @@"
        for kind, old_start, old_end, new_start, new_end in hunk:
            before, after = shown_old[old_start:old_end], shown_new[new_start:new_end]
            if kind == "equal":
                # Perhaps only one version shows that the line is secret.
                yield from (f" {one if one == other else MASK}" for one, other in zip(before, after, strict=True))
            else:
                yield from (f"-{line}" for line in before)
                yield from (f"+{line}" for line in after)


def _line_range(start: int, end: int) -> str:
    """As a unified diff spells it."""
    if end == start:
        return f"{start},0"
    return str(end) if end == start + 1 else f"{start + 1},{end - start}"


def _text(store: Store, version: Version | None) -> str | None:
    """None for a file that is no text, or too large to show."""
    if not version or version.kind != "file":
        return ""
    path = store.get(version.content)
    content = path.read_bytes() if path.stat().st_size <= _LARGEST_DIFF else b"\0"
    return None if b"\0" in content else decode(content)


def _in_words(store: Store, version: Version | None) -> str:
    if not version:
        return "nothing"
    if version.kind == "file":
        size = store.get(version.content).stat().st_size
        return f"file {version.content[:12]} ({size:,} B, mode {version.mode:o})"
    return f"a link to {version.content}" if version.kind == "link" else "a folder"
