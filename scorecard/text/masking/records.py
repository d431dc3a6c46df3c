"""Masking every text of a record."""

from typing import Any

import msgspec

from scorecard.model.number import read_number
from scorecard.text.masking.names import MASK, holds_secret, is_setting
from scorecard.text.masking.texts import mask

# Names and codes by which programs find a row again. They come from cards and from the tool, not from output.
_IDENTITY_FIELDS = frozenset(
    {"agent", "checker", "id", "key", "kind", "status", "verdict", "value", "unit", "time"}
    | {"target", "tolerance", "recomputed", "last_values", "improves", "costs", "absorbs"}
    | {"shell", "scripts", "overlooked", "ruler_digest", "skip_digest"}
)
# Below these the keys are the user's own, and a variable may well be called `key`.
_NAMED_BY_USERS = frozenset({"env", "scores", "deviation", "cost"})


def masked(record: object) -> Any:
    """A record as plain lists and dicts, with every text masked."""
    return _mask_all(msgspec.to_builtins(record), _IDENTITY_FIELDS)


def _mask_all(value: object, spared: frozenset[str]) -> object:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {
            key: item if key in spared or not item else _mask_field(key, item, spared) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_mask_all(item, spared) for item in value]
    return value


def _mask_field(key: str, item: object, spared: frozenset[str]) -> object:
    if key == "env" and isinstance(item, dict):
        return {name: _mask_variable(name, str(value)) for name, value in item.items()}
    if key == "stated" and isinstance(item, str) and read_number(item):
        return item
    return _mask_all(item, frozenset() if key in _NAMED_BY_USERS else spared)


def _mask_variable(name: str, value: str) -> str:
    """By its name too: an older ledger may hold a secret that no card has any more."""
    return MASK if holds_secret(name, value) and not is_setting(value) else mask(value)
