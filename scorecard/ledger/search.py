"""Full-text search over lessons. The index is made from the entries, and is no part of the chain or the format."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

import msgspec
from msgspec import Struct

from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.ledger.store import LacksModule, Ledger
from scorecard.model.errors import Fault
from scorecard.model.patterns import lazy_regex

CJK = "\u3040-\u30ff\u3400-\u9fff"
# A run of Chinese or Japanese characters, as group 1, or any other word.
PIECES = lazy_regex(f"([{CJK}]+)|[^\\W_{CJK}]+")
_MOST_TERMS = 200
_ENDING = lazy_regex(r"(?<=[a-z]{3})(?:ie[sd]|ing|e[sd]|(?<!s)s|[ey])$")


class Findable(Struct, frozen=True):
    agent: str
    text: str


# Under its lesson's id. It is written again only when the lesson's situation changes.
FINDABLE = Book("findable", Findable)


def _terms(text: str, with_single_characters: bool) -> list[str]:
    """The words to index or to look for. FTS5 finds no Chinese word inside a sentence, so Chinese goes in pairs."""
    terms = []
    for piece in PIECES.finditer(text):
        if characters := piece[1]:
            terms += [characters[at : at + 2] for at in range(len(characters) - 1)]
            if with_single_characters or len(characters) == 1:
                terms += list(characters)
        else:
            terms.append(piece[0])
    return terms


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
            (number, _agent_token(lesson.agent), " ".join(_terms(lesson.text, with_single_characters=True)))
            for number, lesson in lessons
        )
        ledger.change("INSERT INTO search (rowid, agent, terms) VALUES (?, ?, ?)", rows)


def _agent_token(agent: str) -> str:
    """The word that stands for an agent in the index. It is only digits, which no stemmer touches."""
    return str(int(digest_of(agent), 16))


def search(ledger: Ledger, agent: str, query: str) -> Iterator[str]:
    """The ids of an agent's lessons that have any word of the query, the most relevant first."""
    terms = list(dict.fromkeys(_terms(query, with_single_characters=False)))[:_MOST_TERMS]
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
                ids += islice(_search_the_index(ledger, agent, terms[:_MOST_TERMS], needed=newest[0][0]), most)
            except LacksModule:
                ids += _search_every_lesson(ledger, agent, terms)[:most]
    return list(dict.fromkeys(ids))


def _search_every_lesson(ledger: Ledger, agent: str, terms: list[str]) -> list[str]:
    """For a SQLite without FTS5. As in the index, rare words count most, then short lessons, then new ones."""
    stem_of = cache(stem)
    wanted, matches = set(map(stem_of, terms)), []
    lessons = [entry for entry in FINDABLE.all(ledger) if entry.record.agent == agent]
    for entry in reversed(lessons):
        words = _terms(entry.record.text, with_single_characters=True)
        if shared := wanted.intersection(map(stem_of, words)):
            matches.append((shared, len(words), entry.key))
    lessons_with = Counter(word for shared, _, _ in matches for word in shared)
    weight = {word: math.log(1 + len(lessons) / count) for word, count in lessons_with.items()}
    ranked = sorted(matches, key=lambda match: (-math.fsum(weight[word] for word in match[0]), match[1]))
    return [key for _, _, key in ranked]


def word_shares(query: str, texts: Sequence[str], ignored: frozenset[str]) -> list[float]:
    """How much of the query each text has, from 0 to 1. Rare words count most."""
    stem_of = cache(stem)
    terms = _terms(query, with_single_characters=False)[:_MOST_TERMS]
    wanted = {stem_of(term) for term in terms if term.casefold() not in ignored}
    shared = [wanted.intersection(map(stem_of, _terms(text, with_single_characters=True))) for text in texts]
    texts_with = Counter(word for words in shared for word in words)
    weight = {word: math.log(1 + len(texts) / (texts_with[word] or 1)) for word in wanted}
    whole = math.fsum(weight.values())
    return [math.fsum(weight[word] for word in words) / whole if words else 0.0 for words in shared]


def stem(word: str) -> str:
    """Without case, accents or a common English ending."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return _ENDING.sub("", "".join(each for each in letters if not unicodedata.combining(each)))
