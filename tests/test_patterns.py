"""A pattern is compiled when it is first used."""

import re

import pytest

from scorecard.model.patterns import lazy_regex


def test_it_matches_as_a_compiled_pattern_does():
    words = lazy_regex(r"(?P<word>[a-z]+)", re.IGNORECASE)
    assert words.findall("One two") == re.findall(words, "One two") == ["One", "two"]
    assert words.search("One two", 3)["word"] == "two"


def test_nothing_is_compiled_before_it_is_used():
    unclosed = lazy_regex("(")
    assert unclosed.pattern == "("
    with pytest.raises(re.error):
        unclosed.search("")
