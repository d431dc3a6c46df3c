"""Full-text search over lessons. The index is made from the entries, and is no part of the chain or the format."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec
from msgspec import Struct

from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.ledger.store import LacksModule, Ledger
from scorecard.model.errors import Fault
from scorecard.text.word_search import MOST_TERMS, best_matches, terms_of


class Findable(Struct, frozen=True):
    agent: str
    text: str


# Under its lesson's id. It is written again only when the lesson's situation changes.
FINDABLE = Book("findable", Findable)


def update_index(ledger: Ledger) -> None:
    """Add the lessons that were recorded since the last update. Without FTS5 there is no index to keep."""
    with suppress(LacksModule):
        _update_index(ledger)


def _update_index(ledger: Ledger) -> None:
    with ledger.transaction():
        ledger.first(
            "CREATE VIRTUAL TABLE IF NOT EXISTS search "
            "USING fts5(agent, terms, content = '', tokenize = 'porter unicode61')"
        )
        indexed = ledger.first("SELECT coalesce(max(id), 0) FROM search_docsize")[0]
        new = ledger.rows("SELECT id, body FROM entries NOT INDEXED WHERE id > ? AND kind = ?", indexed, FINDABLE.kind)
        lessons = [(number, msgspec.json.decode(body, type=Findable)) for number, body in new]
        rows = (
            (number, _agent_token(lesson.agent), " ".join(terms_of(lesson.text, with_single_characters=True)))
            for number, lesson in lessons
        )
        ledger.change("INSERT INTO search (rowid, agent, terms) VALUES (?, ?, ?)", rows)


def _agent_token(agent: str) -> str:
    """The word that stands for an agent in the index. It is only digits, which no stemmer touches."""
    return str(int(digest_of(agent), 16))


def search(ledger: Ledger, agent: str, query: str) -> Iterator[str]:
    """The ids of an agent's lessons that have any word of the query, the most relevant first."""
    terms = list(dict.fromkeys(terms_of(query, with_single_characters=False)))[:MOST_TERMS]
    try:
        yield from _search_the_index(ledger, agent, terms)
    except LacksModule:
        yield from dict.fromkeys(_search_every_lesson(ledger, agent, terms))


def _search_the_index(ledger: Ledger, agent: str, terms: list[str], needed: int = 0) -> Iterator[str]:
    """The index is brought up to date if it lacks the entry that is `needed`, by default the newest."""
    newest = needed or ledger.first("SELECT max(id) FROM entries WHERE kind = ?", FINDABLE.kind)[0]
    if not terms or not newest:
        return
    has_index = ledger.first("SELECT 1 FROM sqlite_master WHERE name = 'search'")
    if not has_index or not ledger.first("SELECT 1 FROM search_docsize WHERE id = ?", newest):
        _update_index(ledger)
    any_term = " OR ".join(f'"{term}"' for term in terms)
    ranked = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY bm25(search, 0, 1), rowid DESC"
    found = set[str]()
    for (number,) in ledger.rows(ranked, f"agent: {_agent_token(agent)} AND terms: ({any_term})"):
        if (key := ledger.first("SELECT key FROM entries WHERE id = ?", number)[0]) not in found:
            found.add(key)
            yield key


def some_agents_with_lessons(ledger: Ledger) -> list[str]:
    """At most two, which is enough to tell whether there is only one."""
    agents = "SELECT DISTINCT json_extract(body, '$.agent') FROM entries NOT INDEXED WHERE kind = ? LIMIT 2"
    return [agent for (agent,) in ledger.rows(agents, FINDABLE.kind)]


def shortlist(ledger: Ledger, agent: str, terms: list[str], most: int) -> list[str]:
    """The ids of the newest lessons, anyone's, and of as many of the agent's that have the terms.

    It writes only if the index lacks more than those newest, and does without the index if it cannot.
    """
    latest = "SELECT id, key FROM entries WHERE id IN (SELECT id FROM entries WHERE kind = ? ORDER BY id DESC LIMIT ?)"
    newest = sorted(ledger.rows(latest, FINDABLE.kind, most + 1))
    ids = [key for _, key in newest]
    if len(newest) > most and terms:
        with suppress(Fault):
            try:
                ids += islice(_search_the_index(ledger, agent, terms[:MOST_TERMS], needed=newest[0][0]), most)
            except LacksModule:
                ids += _search_every_lesson(ledger, agent, terms)[:most]
    return list(dict.fromkeys(ids))


def _search_every_lesson(ledger: Ledger, agent: str, terms: list[str]) -> list[str]:
    """For a SQLite without FTS5. Of two lessons that rank alike, the newer comes first, as in the index."""
    lessons = [entry for entry in reversed(FINDABLE.all(ledger)) if entry.record.agent == agent]
    return [lessons[at].key for at in best_matches(terms, [entry.record.text for entry in lessons])]
