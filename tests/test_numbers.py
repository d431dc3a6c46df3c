from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.model.number import Number, agrees, parse_margin, parse_number, read_number
from scorecard.model.target import parse_target

decimals = st.builds(lambda n, places: Decimal(f"{n}e-{places}"), st.integers(-(10**40), 10**40), st.integers(0, 35))


@given(decimals, st.sampled_from(["", "%", "ms", "份", "req/s"]), st.sampled_from(["f", ",f", "e"]))
def test_a_number_reads_back_exactly(value, unit, spelling):
    number = parse_number(f"{value:{spelling}} {unit}")
    assert (number.value, number.unit) == (value, unit)
    assert parse_number(str(number)) == number


@given(st.text("0123456789.,eE+-%k万 <>=!±betwnad", max_size=14))
def test_any_text_is_a_number_or_a_clear_refusal(text):
    for parse in (parse_number, parse_target):
        try:
            parse(text)
        except ValueError as error:
            assert ";" in str(error), "a cause and a fix"


@pytest.mark.parametrize(
    "text", ["10k", "10k次", "3万", "2 million", "1.5M", "0,75", "1,23", "6/10", "1 2", "5以上", "1e", "10²"]
)
def test_what_is_not_one_number_is_refused(text):
    assert read_number(text) is None


@given(decimals, decimals)
def test_comparisons_round_nothing(value, bound):
    exact, limit = Fraction(value), Fraction(bound)
    truths = {"<": exact < limit, "≤": exact <= limit, ">": exact > limit, "At Least": exact >= limit}
    for sign, truth in (truths | {"": exact == limit, "!=": exact != limit}).items():
        assert parse_target(f"{sign} {bound:f}").admits(value) == truth
    assert parse_target(f"{bound:f} ± 0.5").admits(value) == (abs(exact - limit) <= Fraction(1, 2))


@pytest.mark.parametrize("text", ["good", "between 5 and 3", "between 1 s and 5 ms", "100 ± 5%", "<= 10k", "3-5"])
def test_a_target_that_could_be_misread_is_refused(text):
    with pytest.raises(ValueError, match=";"):
        parse_target(text)


@pytest.mark.parametrize(
    ("stated", "real", "tolerance", "agreed"),
    [
        ("2.80", "2.804", None, True),
        ("2.80", "2.809", None, True),
        ("2.81", "2.805", None, True),
        ("2.81", "2.804", None, False),
        ("-2", "-2.9", None, True),
        ("1e3", "1900", None, False),
        ("102", "100", "2%", True),
        ("103", "100", "2%", False),
        ("82.8%", "0.828", None, True),
        ("0.83", "83%", None, True),
        ("2 s", "2 ms", None, False),
    ],
)
def test_agreement(stated, real, tolerance, agreed):
    assert agrees(parse_number(stated), parse_number(real), tolerance and parse_margin(tolerance)) == agreed


@pytest.mark.parametrize(
    ("target", "number", "readings"),
    [
        (">= 80%", Number("0.828"), (False, True)),
        (">= 80%", Number("0.5"), (False,)),
        (">= 0.8", Number("75", "%"), (True, False)),
        (">= 80", Number("85", "%"), (True,)),
        ("<= 10", Number("3", "ms"), ()),
    ],
)
def test_units(target, number, readings):
    assert parse_target(target).readings(number) == readings
