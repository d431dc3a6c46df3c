import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.text.decoding import decode, open_text

REPORT = "今天的工作已经完成，已生成 `报告.md`。\n"
LONG_ASCII = "ok line\n" * 40_000

UTF8 = {
    "empty": b"",
    "ticks": "✓ a\n✓ b\n✗ c\n".encode(),
    "cut in mid-character": REPORT.encode()[:-2],
    "cut in its only wide character": b"ERROR " + "错".encode()[:2],
    "a stray byte among ticks": "✓ a\n".encode() * 5 + b"\xe9\n",
    "a stray byte before Chinese": b"\xe9\n" + REPORT.encode(),
    "a stray byte after a BOM": b"\xef\xbb\xbfa\n\x81\n",
    "wide only late": (LONG_ASCII + REPORT).encode(),
    "wide across two blocks": b"x" * (2**16 - 1) + REPORT.encode(),
    "zeros from a crash": b"ok\n" + b"\0" * 100_000 + REPORT.encode(),
    "names that end in zeros": b"a.txt\0b.txt\0",
    "another encoding declared": '<meta charset="gbk">错误'.encode(),
}
OTHERS = [
    *((REPORT, name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk")),
    *(("ERROR a\nok\n", name) for name in ("utf-16", "utf-16-le", "utf-16-be")),
    ("今天完成", "utf-16"),
    ("\ufeff" + REPORT, "utf-16-be"),
    (LONG_ASCII + REPORT, "utf-16-le"),
    (LONG_ASCII + REPORT, "gbk"),
    ("品种,费用\n黄金,1.5\n", "gbk"),
    ("费用\n1\n", "gbk"),
    ("✅ 已完成，費用 €5\n", "gb18030"),
    ("".join(f"{n} 错误 timeout\n" for n in range(50)), "gbk"),
    ("id,ok\n" + "".join(f"{n},是\n{n},否\n" for n in range(50)), "gbk"),
    ("Größe;Gebühr\nMüller;1,5\n", "cp1252"),
    ("fee\n€5\n", "cp1252"),
    ("Wrote `résumé.md` – “done”.\n", "cp1252"),
]


@pytest.fixture
def both_readings(tmp_path):
    def read(content):
        (tmp_path / "file").write_bytes(content)
        with open_text(tmp_path / "file") as file:
            return {decode(content), file.read()}

    return read


@pytest.mark.parametrize("case", UTF8)
def test_utf8_is_read_as_nothing_else(both_readings, case):
    assert both_readings(UTF8[case]) == {UTF8[case].decode("utf-8-sig", errors="replace")}


@pytest.mark.parametrize(("text", "encoding"), OTHERS, ids=lambda value: value[:10])
def test_text_as_editors_and_spreadsheets_save_it(both_readings, text, encoding):
    assert both_readings(text.encode(encoding)) == {text.removeprefix("\ufeff")}


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_any_text_in_utf8_comes_back(text):
    assert decode(text.encode()) == text
