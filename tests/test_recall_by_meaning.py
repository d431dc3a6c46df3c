import sqlite3
import struct
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest

from scorecard.improve.lessons.meaning import SETTING, cosines
from scorecard.improve.lessons.ranking import ranked
from scorecard.ledger.vectors import vectors_of

ON = {SETTING: ""}
needs_the_extra = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the extra `meaning`")


def learn(box, text, *options, agent="a"):
    return box.ask("improve", "lessons", "add", text, "--agent", agent, *options)["lessons"][0]["id"]


def recall(box, query, *options, env=ON):
    return box.ask("improve", "lessons", "recall", query, "--agent", "a", *options, env=env)


def texts(answer):
    return [each["text"] for each in answer["lessons"]]


@pytest.mark.parametrize(
    ("query", "nearness", "expected"),
    [
        ("用户很生气", {"客户愤怒": 0.8, "备份": 0.1}, [0]),
        ("bake bread", {"Page the list": 0.2, "Retry twice": 0.3}, []),
        ("sort by the date", {"Page the list by 50": 0.35, "Order rows chronologically": 0.45}, [1]),
        ("the", {"Page the list": 0.1}, []),
        ("bake a rye bread list", {"Page the list": 0.1}, []),
        ("mails", {"Mail needs a subject": -0.1, "Retry": 0.0}, [0]),
        ("卡", {"改卡面之前先做备份": 0.0}, [0]),
        ("slow upload", {"Uploads go in parts": 0.5, "Send in parts": 0.55}, [0, 1]),
        ("retry", {"Retry once": 0.5, "Retry twice": 0.5}, [1, 0]),
        ("db7 is slow", {"db71 is slow": 0.95, "Vacuum DB7.internal first": 0.0}, [1, 0]),
        ("遇到ORA-01555怎么办", {"ORA-01556 needs a restart": 0.9, "ora-01555：加大回滚段": 0.1}, [1, 0]),
        ("it fails with 503.", {"It fails at random": 0.9, "On 503, wait": 0.1}, [1, 0]),
        ("got ECONNRESET", {"Links get dropped": 0.9, "ECONNRESET is the proxy": 0.1}, [1, 0]),
        ("reach mx.example.org", {"Reach mx.example.com by day": 0.9, "Avoid mx.example.org": 0.1}, [1, 0]),
        ("cook 50 eggs, e.g. boiled", {"Page by 50, e.g. in lists": 0.0}, []),
    ],
)
def test_meaning_and_words_make_one_order(query, nearness, expected):
    assert ranked(query, list(nearness), list(nearness.values())) == expected


def test_cosines():
    across, up = struct.pack("<2e", 1, 0), struct.pack("<2e", 0.6, 0.8)
    assert cosines(up, [across, up]) == pytest.approx([0.6, 1], abs=0.001)


class Embedder:
    def __init__(self):
        self.seen = []

    def __call__(self, batch):
        self.seen += batch
        return [bytes([len(text)]) for text in batch]


def test_each_text_is_embedded_once_for_each_model_and_is_not_stored(tmp_path):
    (tmp_path / ".scorecard").mkdir()
    embed, store = Embedder(), tmp_path / ".scorecard/meaning.db"
    assert vectors_of(tmp_path, "m", ["apple", "fig", "apple"], embed) == [b"\5", b"\3", b"\5"]
    assert vectors_of(tmp_path, "m", ["kiwi", "apple"], embed) == [b"\4", b"\5"]
    vectors_of(tmp_path, "other", ["fig"], embed)
    assert embed.seen == ["apple", "fig", "kiwi", "fig"] and b"apple" not in store.read_bytes()
    assert sys.platform == "win32" or not store.stat().st_mode & 0o007


def test_a_damaged_store_is_made_again(tmp_path):
    (tmp_path / ".scorecard").mkdir()
    (tmp_path / ".scorecard/meaning.db").write_text("no database " * 100)
    embed = Embedder()
    assert [vectors_of(tmp_path, "m", ["fig"], embed) for _ in range(2)] == [[b"\3"]] * 2 and embed.seen == ["fig"]


def test_a_store_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / ".scorecard/meaning.db").mkdir(parents=True)
    assert vectors_of(tmp_path, "m", ["fig"], Embedder()) == [b"\3"]


def test_an_interrupted_first_recall_keeps_what_it_embedded(tmp_path):
    def until_the_last(batch):
        if "999" in batch:
            raise KeyboardInterrupt
        return Embedder()(batch)

    (tmp_path / ".scorecard").mkdir()
    many, embed = [str(number) for number in range(1000)], Embedder()
    with pytest.raises(KeyboardInterrupt):
        vectors_of(tmp_path, "m", many, until_the_last)
    assert len(vectors_of(tmp_path, "m", many, embed)) == 1000 and 0 < len(embed.seen) < 500


def test_without_a_usable_model_words_answer_and_one_note_says_why(box):
    box.settings()
    nowhere = {SETTING: "no/such/folder"}
    assert recall(box, "retry", env=nowhere).err == ""
    learn(box, "Retry twice")
    answer = recall(box, "retry", env=nowhere)
    assert answer.code == 0 and texts(answer) == ["Retry twice"]
    assert answer.err.count("\n") == 1 and "by words alone" in answer.err and SETTING in answer.err


def test_the_commands_load_no_model_library():
    heavy = "{'torch', 'numpy', 'sentence_transformers', 'huggingface_hub'}"
    code = f"import sys, scorecard.cli.improve.lessons; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(bool(find_spec("sentence_transformers")), reason="needs the extra `meaning` to be absent")
def test_without_the_extra_there_is_no_note_and_no_download(box):
    learn(box, "Retry twice")
    answer, refusal = recall(box, "retry"), recall(box, "retry", "--download")
    assert texts(answer) == ["Retry twice"] and answer.err == ""
    assert refusal.code == 2 and "[meaning]" in refusal.err


@needs_the_extra
def test_the_model_is_never_fetched_unasked(box, tmp_path_factory):
    learn(box, "Retry twice")
    cache = tmp_path_factory.mktemp("hub")
    answer = recall(box, "retry", env=ON | {"HF_HUB_CACHE": str(cache)})
    assert texts(answer) == ["Retry twice"] and "--download" in answer.err and not list(cache.iterdir())


@needs_the_extra
def test_the_real_model_finds_paraphrases_among_the_lessons_that_hold(box):
    for text in ("客户愤怒", "Page the list by 50", "Vacuum db7 on Sundays", "The database db8 is slow"):
        learn(box, text)
    learn(box, "Use the blue form", "--situation", "An employee asks for a holiday")
    learn(box, "顾客非常生气", agent="b")
    box.succeed("improve", "lessons", "retire", learn(box, "用户发火了"))
    first = recall(box, "用户很生气")
    if "--download" in first.err:
        pytest.skip("needs the model: run `lessons recall --download` once")
    assert texts(first) == ["客户愤怒"] and first.err == ""
    assert texts(recall(box, "the user is annoyed by the delay")) == ["客户愤怒"]
    assert texts(recall(box, "the database db7 is slow"))[0] == "Vacuum db7 on Sundays"
    assert texts(recall(box, "员工想休假")) == ["Use the blue form"]
    assert texts(recall(box, "who painted the Mona Lisa")) == []
    with closing(sqlite3.connect(box / ".scorecard/meaning.db")) as store:
        assert store.execute("SELECT count(*) FROM vectors").fetchone() == (6,)
    box.succeed("ledger", "check")
