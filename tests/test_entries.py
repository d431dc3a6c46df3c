"""Reading a book's entries back from a real ledger, in process."""

import time
from contextlib import closing

import pytest

from scorecard.ledger.append import append, who
from scorecard.ledger.entries import Book
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.model.errors import Fault
from scorecard.model.names import CriterionName

NUMBERS, WORDS = Book("numbers", int), Book("words", str)
NAME, NOT_UTF8 = CriterionName("a", "A"), "caf\udce9"
RUNS = [
    [(NUMBERS, "x", 1), (NUMBERS, "y", 2), (WORDS, "x", "one")],
    [(NUMBERS, "x", 3), (NUMBERS, NAME, 4), (NUMBERS, "", 5)],
    [(NUMBERS, NOT_UTF8, 6), (WORDS, "y", "two")],
]


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    with closing(Ledger(tmp_path_factory.mktemp("entries"), create=True)) as ledger:
        for entries in RUNS:
            draft = Draft()
            for book, key, record in entries:
                book.add(draft, key, record)
            with ledger.transaction():
                append(ledger, "audit", draft)
        yield ledger


@pytest.mark.parametrize(
    ("asked", "records"),
    [
        ({}, [1, 2, 3, 4, 5, 6]),
        ({"key": "x"}, [1, 3]),
        ({"key": ""}, [5]),
        ({"key": NOT_UTF8}, [6]),
        ({"key": "z"}, []),
        ({"after_run": 1}, [3, 4, 5, 6]),
        ({"key": "x", "after_run": 1}, [3]),
        ({"after_run": 3}, []),
    ],
)
def test_a_book_lists_its_own_entries_oldest_first(ledger, asked, records):
    assert [entry.record for entry in NUMBERS.all(ledger, **asked)] == records


@pytest.mark.parametrize(("key", "record"), [("x", 3), ("y", 2), (NAME, 4), (NOT_UTF8, 6), ("z", None)], ids=ascii)
def test_a_keys_latest_entry_is_its_state(ledger, key, record):
    entry = NUMBERS.last(ledger, key)
    assert (entry and entry.record) == record
    assert NUMBERS.latest_of(ledger, [key]) == ({key: entry} if entry else {})


def test_the_latest_entries_come_in_the_order_they_were_made(ledger):
    assert [entry.record for entry in NUMBERS.latest(ledger).values()] == [2, 3, 4, 5, 6]
    assert list(NUMBERS.latest_of(ledger, ["x", "y"])) == ["y", "x"]


def test_an_entry_says_which_run_made_it(ledger):
    entry = WORDS.last(ledger, "y")
    assert (entry.id, entry.run, entry.user, entry.key) == (8, 3, who(), "y")
    assert entry.time == pytest.approx(time.time(), abs=3600)


def test_an_entry_of_the_wrong_shape_is_a_damaged_ledger(ledger):
    with pytest.raises(Fault, match=r"is damaged \(entry 3: "):
        Book("words", int).all(ledger)
