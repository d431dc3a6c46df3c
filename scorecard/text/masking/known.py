"""The secret values that this process has learnt, and where a text holds one."""

import threading
from collections.abc import Callable, Iterable, Iterator

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.names import SHORTEST, is_setting
from scorecard.text.masking.shapes import Span
from scorecard.text.masking.spellings import spellings

# A shorter secret is masked only as a whole word, or it would eat ordinary text.
DISTINCTIVE = 8
_WORD_CHARACTER = lazy_regex(r"[A-Za-z0-9]")
# The last character of an escape, as in `app%3Ahunter2`, belongs to no word.
_AFTER_A_WORD = lazy_regex(r"(?<=[A-Za-z0-9])(?<!%[0-9A-Fa-f]{2})(?<!\\[nrt])(?<!\\u[0-9A-Fa-f]{4})")
_DECIMALS_BEFORE, _DECIMALS_AFTER = lazy_regex(r"(?<=[0-9]\.)"), lazy_regex(r"\.[0-9]")
_CUT = lazy_regex("…")


class Known:
    def __init__(self) -> None:
        # Runners learn and mask from many threads, and learning that was put off may itself mask.
        self._lock = threading.RLock()
        self._put_off: list[Callable[[], None]] = []
        self._secrets: set[str] = set()
        # By a secret's first characters, so that a text costs the same with ten secrets as with ten thousand.
        self._lengths: dict[str, set[int]] = {}
        self._long: list[str] = []

    def add(self, values: Iterable[str]) -> None:
        with self._lock:
            for value in values:
                for secret in spellings(value.strip()) - self._secrets:
                    if not is_setting(secret):
                        self._secrets.add(secret)
                        self._lengths.setdefault(secret[:SHORTEST], set()).add(len(secret))
                        if len(secret) > DISTINCTIVE:
                            self._long.append(secret)

    def add_later(self, learn: Callable[[], None]) -> None:
        """For what is slow to learn: `learn` is called before the next text is searched, if there is one."""
        with self._lock:
            self._put_off.append(learn)

    def __contains__(self, value: str) -> bool:
        return value in self._secrets

    def spans(self, text: str) -> list[Span]:
        with self._lock:
            while self._put_off:
                self._put_off.pop()()
            spans: list[Span] = []
            for head in self._heads_in(text):
                spans += self._whole(text, head)
            if "…" in text:
                spans += self._cut_short(text)
            return spans

    def _heads_in(self, text: str) -> Iterable[str]:
        if len(self._lengths) <= len(text) * SHORTEST:
            return filter(text.__contains__, self._lengths)
        return self._lengths.keys() & {text[start : start + SHORTEST] for start in range(len(text))}

    def _whole(self, text: str, head: str) -> Iterator[Span]:
        start = text.find(head)
        while start >= 0:
            for length in self._lengths[head]:
                found = text[start : start + length]
                if found in self._secrets and (len(found) >= DISTINCTIVE or _is_word(text, start, start + len(found))):
                    yield start, start + len(found)
            start = text.find(head, start + 1)

    def _cut_short(self, text: str) -> Iterator[Span]:
        """What is left of a secret beside an ellipsis, in text that was clipped before the secret was known."""
        for cut in (match.start() for match in _CUT.finditer(text)):
            for secret in self._long:
                start = text.find(secret[:DISTINCTIVE], max(0, cut - len(secret)), cut)
                if start >= 0 and secret.startswith(text[start:cut]):
                    yield start, cut
                last = text.rfind(secret[-DISTINCTIVE:], cut, cut + 1 + len(secret))
                if last >= 0 and secret.endswith(text[cut + 1 : last + DISTINCTIVE]):
                    yield cut + 1, last + DISTINCTIVE


def _is_word(text: str, start: int, end: int) -> bool:
    if _AFTER_A_WORD.match(text, start) or _WORD_CHARACTER.match(text, end):
        return False
    in_a_number = _DECIMALS_BEFORE.match(text, start) or _DECIMALS_AFTER.match(text, end)
    return not (in_a_number and text[start:end].isdecimal())


KNOWN = Known()
