"""Keeps secrets out of whatever is stored or shown."""

from scorecard.masking.learning import learn
from scorecard.masking.names import MASK, is_secret
from scorecard.masking.records import masked
from scorecard.masking.texts import excerpt, mask

__all__ = ["MASK", "excerpt", "is_secret", "learn", "mask", "masked"]
