import time
import warnings

import pytest

from scorecard.text.dates import format_time, parse_time


@pytest.fixture(autouse=True)
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2 Jan 2027", "2027-01-02T05:00:00Z"),
        ("2 Jan 2027 03:00 EST", "2027-01-02T08:00:00Z"),
        ("2 Jan 2027 03:00 GMT", "2027-01-02T03:00:00Z"),
        ("2 Jan 2027 03:00 +0800", "2027-01-01T19:00:00Z"),
        ("2 Jan 2027 03:00 +0900 (JST)", "2027-01-01T18:00:00Z"),
    ],
)
def test_a_date_with_one_reading(text, moment):
    assert format_time(parse_time(text)) == moment


@pytest.mark.parametrize("text", ["2 Jan 2027 03:00 JST", "01/02/2027", "Jan 2027"])
def test_an_unknown_zone_or_a_second_reading_is_refused_without_a_warning(text):
    with warnings.catch_warnings(record=True) as warned, pytest.raises(ValueError, match="not plainly one date"):
        parse_time(text)
    assert not warned
