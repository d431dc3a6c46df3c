"""Targets: which numbers a criterion admits."""

from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

from scorecard.model import comparisons
from scorecard.model.number import EXACT, LONGEST_NUMBER, HasMultiplier, Number, half_width, parse_number, width_of
from scorecard.model.patterns import lazy_regex

_UNBOUNDED = Decimal("Infinity")
_AROUND = lazy_regex(r"(.+?)(?:±|\+/-)(.+)")
_NO_TARGET = "is not a target; write a comparison such as `<= 2%`, `at least 5`, `between 3 and 5` or `0.3 ± 0.01`"


class Target(Struct, frozen=True):
    """An interval or, with `outside`, everything but one number."""

    text: str
    unit: str
    low: Decimal = -_UNBOUNDED
    high: Decimal = _UNBOUNDED
    strict: bool = False
    outside: bool = False

    def __str__(self) -> str:
        return self.text

    @property
    def bounds(self) -> list[Decimal]:
        return sorted({bound for bound in (self.low, self.high) if bound.is_finite()})

    @property
    def is_one_sided(self) -> bool:
        return self.low.is_finite() != self.high.is_finite()

    @property
    def doubt(self) -> str:
        """Why a card may not have it, if it reads in two ways. A ledger may hold such a target, so it still parses."""
        if comparisons.is_hedge(self.unit):
            return f"has `{self.unit}` for a unit; write a comparison such as `<= 5` or `between 3 and 5`"
        if self.high < 0 and comparisons.is_a_distance(self.text):
            return "could mean above or below that number; write `>=` or `<=`"
        return ""

    def admits(self, value: Decimal) -> bool:
        inside = self.low < value < self.high if self.strict else self.low <= value <= self.high
        return inside != self.outside

    def gap(self, value: Decimal) -> Decimal:
        """How far a value lies outside the interval."""
        return max(self.low - value, value - self.high, Decimal(0))

    def readings(self, number: Number) -> tuple[bool, ...]:
        """Whether the number meets the target: no answer in a foreign unit, two where a fraction is ambiguous."""
        if number.unit not in ("", self.unit) and (self.unit or number.unit != "%"):
            return ()
        as_written = as_fraction = self.admits(number.value)
        if self.unit == "%" and not number.unit and abs(number.value) <= 1:
            as_fraction = self.admits(EXACT.scaleb(number.value, 2))
        elif number.unit == "%" and not self.unit and all(abs(bound) <= 1 for bound in self.bounds):
            as_fraction = self.admits(EXACT.scaleb(number.value, -2))
        return (as_written,) if as_written == as_fraction else (as_written, as_fraction)

    def met_by(self, number: Number) -> bool:
        return self.readings(number) == (True,)

    def missed_by(self, number: Number) -> bool:
        return self.readings(number) == (False,)


@lru_cache(maxsize=1024)
def parse_target(text: str) -> Target:
    text = text.strip()
    if len(text) > 2 * LONGEST_NUMBER:
        raise ValueError(_NO_TARGET)
    words = comparisons.normalised(" ".join(half_width(text).split()))
    if ends := comparisons.ends_of_range(words):
        low, high = map(_bound, ends)
        if low.value > high.value:
            raise ValueError("admits nothing; put the smaller number first")
        return Target(text, _shared_unit(low, high), low.value, high.value)
    if match := _AROUND.fullmatch(words):
        return _around(text, _bound(match[1]), _bound(match[2]))
    sign, bound = _comparison(words)
    if sign[0] == "<":
        return Target(text, bound.unit, high=bound.value, strict=sign == "<")
    if sign[0] == ">":
        return Target(text, bound.unit, low=bound.value, strict=sign == ">")
    return Target(text, bound.unit, bound.value, bound.value, outside=sign == "!=")


def _comparison(words: str) -> tuple[str, Number]:
    before, rest = comparisons.leading_sign(words)
    after, digits = comparisons.trailing_sign(rest)
    # `至少 8 份以上` says one thing twice. In `最多 8 份以上` the last words stay, and are no unit.
    if before and after != before:
        return before, _bound(rest)
    return before or after or "=", _bound(digits)


def _around(text: str, centre: Number, margin: Number) -> Target:
    if margin.value < 0:
        raise ValueError("admits nothing; write the margin without a sign")
    if margin.unit == "%" and not centre.unit:
        raise ValueError("could mean percentage points or a share of the number; write `between A and B`")
    if margin.unit == "%" and centre.unit != "%":
        unit, width = centre.unit, width_of(margin, centre.value)
    else:
        unit, width = _shared_unit(centre, margin), margin.value
    return Target(text, unit, EXACT.subtract(centre.value, width), EXACT.add(centre.value, width))


def _bound(text: str) -> Number:
    try:
        return parse_number(text)
    except HasMultiplier:
        raise
    except ValueError:
        raise ValueError(_NO_TARGET) from None


def _shared_unit(one: Number, other: Number) -> str:
    if one.unit and other.unit and one.unit != other.unit:
        raise ValueError("mixes two units; write both numbers in one")
    return one.unit or other.unit
