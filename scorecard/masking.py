"""Keeps secrets out of whatever is stored or shown."""

import os
import re
import threading
from collections.abc import Mapping
from typing import Any

import msgspec

from scorecard.prose import encodable

MASK = "***"
# A shorter secret is masked only as a whole word, or it would eat ordinary text.
DISTINCTIVE = 8

_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSW|CREDENTIAL|(?<![A-Z])(?:API)?KEY(?![A-Z])", re.IGNORECASE)
# Around language models, a number under such a name is a count.
_COUNT_NAME = re.compile(r"TOKENS|TOKEN_?(?:LIMIT|COUNT|BUDGET|TTL)|_(?:LENGTH|SIZE|SECONDS|DAYS)$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,200}:)([^\s/]{1,500})@")
_SETTING = re.compile(r".{0,3}|true|false|none|null", re.IGNORECASE | re.DOTALL)
# Names and codes by which programs find a row again. They come from cards and from the tool, not from output.
_IDENTITY_FIELDS = frozenset({"agent", "checker", "id", "key", "kind", "status", "verdict", "value", "unit", "time"})
# Below these the keys are the user's own, and a variable may well be called `key`.
_NAMED_BY_USERS = frozenset({"env", "scores", "deviation", "cost"})

_lock = threading.Lock()
_secrets: set[str] = set()
_pattern: re.Pattern[str] | None = None


def is_secret(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.search(name) or _URL_PASSWORD.search(value))


def learn(env: Mapping[str, str]) -> None:
    """From now on, this process masks the secrets of `env` too."""
    global _pattern
    found = set()
    for name, value in env.items():
        if _SECRET_NAME.search(name) and not (value.isdecimal() and _COUNT_NAME.search(name)):
            found |= {value.strip(), *(line.strip() for line in value.splitlines())}
        found |= {match[2] for match in _URL_PASSWORD.finditer(value)}
    with _lock:
        if new := {secret for secret in found - _secrets if not _SETTING.fullmatch(secret)}:
            _secrets.update(new)
            _pattern = re.compile("|".join(map(_matching, sorted(_secrets, key=len, reverse=True))))


def _matching(secret: str) -> str:
    escaped = re.escape(secret)
    return escaped if len(secret) >= DISTINCTIVE else rf"(?<![A-Za-z0-9]){escaped}(?![A-Za-z0-9])"


def mask(text: str) -> str:
    if _pattern:
        text = _pattern.sub(MASK, text)
    if "://" in text:
        text = _URL_PASSWORD.sub(rf"\1{MASK}@", text)
    return encodable(text)


def masked(record: object) -> Any:
    """A record as plain lists and dicts, with every text masked."""
    return _mask_all(msgspec.to_builtins(record))


def _mask_all(value: object, spared: frozenset[str] = _IDENTITY_FIELDS) -> object:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {
            key: item
            if key in spared or not item
            else _mask_all(item, frozenset() if key in _NAMED_BY_USERS else spared)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_mask_all(item, spared) for item in value]
    return value


learn(os.environ)
