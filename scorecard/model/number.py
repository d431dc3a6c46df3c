"""The one number grammar: exact decimals with an optional unit."""

from collections.abc import Iterable
from decimal import MAX_PREC, ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from functools import reduce

from msgspec import Struct

from scorecard.model.patterns import lazy_regex

# Sums and products under this context are never rounded. Nothing divides under it.
EXACT = Context(prec=MAX_PREC)
LONGEST_NUMBER = 400

_HALF_WIDTH = str.maketrans("０１２３４５６７８９．％＋－−＜＞＝！", "0123456789.%+--<>=!")
_NUMBER = lazy_regex(
    r"(?P<digits>[+-]?(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?)"
    r"\s*(?P<unit>[%‰℃$€£¥]|°?[^\W\d_]+(?:/[^\W\d_]+)?|/[^\W\d_]+|)"
)
_MULTIPLIER = lazy_regex(
    r"(?:[kKMGw]|bn|(?i:thousand|million|billion)s?)(?:[/\u3400-\u9fff].*)?|[万萬亿億百千](?![克米瓦卡分]).*"
)
# "5以上" means "at least 5": to take such a word for a unit would turn it into "equal to 5".
_NO_UNIT = lazy_regex(r"(?i:max|maximum|minimum|ish|e)|[²³¹⁰-⁹¼-¾⅐-⅞].*|.*(?:以上|以下|以内|之内|左右|多)")


class HasMultiplier(ValueError):
    """The text is a number such as 10k, which has a better remedy than any other mistake."""


class Number(Struct, frozen=True):
    digits: str
    unit: str = ""

    @property
    def value(self) -> Decimal:
        return Decimal(self.digits)

    def __str__(self) -> str:
        return with_unit(self.digits, self.unit)


def with_unit(digits: str, unit: str) -> str:
    return f"{digits} {unit}" if unit.isascii() and unit[:1].isalpha() else digits + unit


def half_width(text: str) -> str:
    return text if text.isascii() else text.translate(_HALF_WIDTH)


def parse_number(text: str, *, grouped: bool = True) -> Number:
    """Read exactly one number. `grouped` admits `95,744`, which in a command's output could be two numbers."""
    match = _NUMBER.fullmatch(half_width(text.strip())) if len(text) <= LONGEST_NUMBER else None
    if not match or (not grouped and "," in text) or _NO_UNIT.fullmatch(match["unit"]):
        raise ValueError("is not one number; write digits with an optional unit, such as 2.80, 95% or 120 ms")
    if _MULTIPLIER.fullmatch(match["unit"]):
        raise HasMultiplier("has a multiplier; write the number out, such as 10000 for 10k")
    return Number(match["digits"].replace(",", "").lstrip("+").rstrip("."), match["unit"])


def read_number(text: str, *, grouped: bool = True) -> Number | None:
    try:
        return parse_number(text, grouped=grouped)
    except ValueError:
        return None


def parse_margin(text: str) -> Number:
    """An allowed distance: absolute (`0.5`) or relative (`2%`)."""
    margin = parse_number(text)
    if margin.value < 0:
        raise ValueError("is negative; write a distance such as 0.5 or 2%")
    return margin


def plain(value: Decimal) -> str:
    return format(value, "f")


def distance(one: Decimal, other: Decimal) -> Decimal:
    return EXACT.subtract(one, other).copy_abs()


def width_of(margin: Number, base: Decimal) -> Decimal:
    if margin.unit != "%":
        return margin.value
    return EXACT.scaleb(EXACT.multiply(margin.value, base.copy_abs()), -2)


def comparable(one: Number, other: Number) -> bool:
    return one.unit == other.unit or not one.unit or not other.unit


def within(one: Number, other: Number, margin: Number) -> bool:
    """Whether two numbers lie within a margin, which, if relative, is a share of the larger."""
    larger = max(one.value.copy_abs(), other.value.copy_abs())
    return comparable(one, other) and distance(one.value, other.value) <= width_of(margin, larger)


def agrees(stated: Number, real: Number, tolerance: Number | None = None) -> bool:
    """Whether `stated` is `real` rounded or cut to its own decimals, or within the tolerance."""
    return any(_agrees(stated.value, reading, tolerance) for reading in _readings(real, stated))


def lies_between(stated: Number, one: Number, other: Number) -> bool:
    """Whether `stated` lies on the way from one real number to the other."""
    ways = zip(_readings(one, stated), _readings(other, stated), strict=False)
    return any(min(ends) <= stated.value <= max(ends) for ends in ways)


def _readings(real: Number, stated: Number) -> list[Decimal]:
    """What `real` may be in the unit of `stated`: itself, and then a fraction as a percentage or the reverse."""
    if not comparable(stated, real):
        return []
    readings = [real.value]
    if stated.unit == "%" and not real.unit and abs(real.value) <= 1:
        readings.append(EXACT.scaleb(real.value, 2))
    elif real.unit == "%" and not stated.unit and 0 < abs(stated.value) < 1:
        readings.append(EXACT.scaleb(real.value, -2))
    return readings


def _agrees(stated: Decimal, real: Decimal, tolerance: Number | None) -> bool:
    if stated == real or (tolerance and distance(stated, real) <= width_of(tolerance, real)):
        return True
    last_place = Decimal(1).scaleb(min(0, int(stated.as_tuple().exponent)))
    roundings = (ROUND_DOWN, ROUND_HALF_UP, ROUND_HALF_EVEN)
    return any(real.quantize(last_place, rounding, EXACT) == stated for rounding in roundings)


def could_convert(one: Number, other: Number, margin: Number) -> bool:
    """Whether two numbers in different units could be one amount, by a factor that units of size or time have."""
    factors = [base**power for base in (1000, 1024) for power in range(4)] + [100, 60, 3600, 24, 7, 1440, 86400]
    small, large = sorted((one.value, other.value), key=abs)
    return any(within(Number(str(EXACT.multiply(small, factor))), Number(str(large)), margin) for factor in factors)


def exact_sum(values: Iterable[Decimal]) -> Decimal:
    return reduce(EXACT.add, values, Decimal(0))
