"""Searching alternative by alternative finds just what `re` finds."""

import re

import pytest

from scorecard.evidence.alternatives import Alternatives, Sieve

CASES = [
    (r"late|early", "early, then late"),
    (r"colou?r|shade", "a color"),
    (r"ab*c|z", "ac"),
    (r"ab{0,2}c", "ac"),
    (r"ab+?c", "abbc"),
    (r"(?:long words)? ok", " ok"),
    (r"(?!never here)ok", "ok"),
    (r"a(?:b|c)d|e", "acd"),
    (r"[|(]x|[]|]y", "]y"),
    (r"a\|b|\(c", "(c"),
    (r"\d+ errors?\b", "one\n3 error\n4 errors"),
    (r"\bok\tso", "ok\tso"),
    (r"a.c", "abc"),
    (r"(?x) no\ tests | were \ + run ?", "were  ru"),
    ("(?x) first # or | not\n second", "firstsecond"),
    (r"(?m)^b$|^c$", "a\nc\nb"),
    (r"(?i)(?m)^x|^pass", "a\nPASS"),
    (r"(?i)failed", "FAİLED\nfaıled"),
    (r"(?i)success|ok", "\u017fuccess\no\u212a"),
    (r"(?i:all) passed", "ßß\nALL passed"),
    (r"\x41BC", "ABC"),
    (r"(a)x|(b)\2", "bb"),
    (r"通过|[✓✔]", "全部通过\n✓"),
    (r"x|", "y"),
]


@pytest.mark.parametrize(("pattern", "text"), CASES, ids=range(len(CASES)))
def test_it_finds_what_the_whole_pattern_finds(pattern, text):
    alternatives = Alternatives(pattern)
    assert alternatives.is_in(text)
    assert alternatives.start_in(text) == re.search(pattern, text).start()
    assert alternatives.lines_in(text) == [line for line in text.splitlines() if re.search(pattern, line)]


def test_a_sieve_keeps_every_pattern_that_fits_in_order():
    sieve = Sieve((re.compile(pattern), pattern) for pattern, _ in CASES)
    for _, text in CASES:
        fitting = [pattern for pattern, _ in CASES if re.search(pattern, text)]
        assert [pattern for pattern in sieve.candidates(text) if pattern in fitting] == fitting
    assert "late|early" not in sieve.candidates("on time")


@pytest.mark.parametrize("text", ["", "FAILED", "unfailed", "no errors"])
def test_an_alternative_s_words_alone_are_no_match(text):
    alternatives = Alternatives(r"\bfailed|\d errors")
    assert (alternatives.is_in(text), alternatives.start_in(text), alternatives.lines_in(text)) == (False, None, [])
