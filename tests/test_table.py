import os
import pty
import subprocess
import sys
import termios
from contextlib import suppress

import msgspec
import pytest
import wcwidth
from box import criterion, fixed, prints

from scorecard.model.document import Document
from scorecard.views.formats.choice import Screen, render


def on_terminal(box, columns, **env):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    clean = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "NO_COLOR")}
    process = box.spawn("verify", stdout=theirs, stderr=theirs, env=clean | {"TERM": "xterm"} | env)
    os.close(theirs)
    screen = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    process.wait()
    os.close(ours)
    return screen.decode()


def test_the_table_fits_and_aligns_chinese(box):
    long = criterion("份数", prints("份数", 20), criterion="每天的心跳份数不得超过上限" * 4)
    box.card(long, fixed("latency", 1))
    screen = on_terminal(box, 60, NO_COLOR="1")
    lines = [line.rpartition("\r")[2] for line in screen.split("\r\n")]
    assert "\x1b" not in screen and max(map(wcwidth.wcswidth, lines)) <= 60
    assert len({wcwidth.wcswidth(line.partition("<= 10")[0]) for line in lines if " a/" in line}) == 1


def test_a_terminal_gets_colour_and_progress_and_a_pipe_neither(box):
    box.card(criterion("A", f"sleep 0.5; {prints('A', 1)}"))
    screen, piped = on_terminal(box, 80), box.succeed("verify")
    assert "\x1b[32mPASS" in screen and "] 0/1" in screen
    assert "\x1b" not in piped.out and piped.err == ""


def test_red_lines_stand_apart_and_reasons_follow_their_rows(box):
    box.card(fixed("M", 1), fixed("R", 20, kind="redline"))
    out = box.run("verify").out
    order = [out.index(words) for words in ("Red lines", "a/R", "20 misses the target", "Metrics", "a/M")]
    assert order == sorted(order) and out.endswith("PASS=1 FAIL=1 BROKEN=0 MANUAL=0 SKIP=0 findings=0\n")


class Item(msgspec.Struct):
    name: str
    amount: str
    reason: str = ""


def drawn(items, format="table", **screen):
    document = Document(command="history", shows_only=True, history=[Item(*item) for item in items])
    return render(document, format, Screen(**screen)).splitlines()[1:]


@pytest.mark.parametrize(
    ("items", "screen", "lines"),
    [
        ([("2.80", "010"), ("1e5", "1,000")], {}, ["name  amount", "2.80  010", "1e5   1,000"]),
        ([("份数份", "1"), (" a", "True")], {}, ["name    amount", "份数份  1", " a      True"]),
        ([("a", "1", "why"), ("b", "2")], {}, ["name  amount", "a     1", "    why", "b     2"]),
        ([("\x01", "\x1b[31m")], {}, ["name  amount", "\\x01  \\x1b[31m"]),
        ([("x" * 70, "1"), ("a", "2")], {}, [f"{'name':60}  amount", f"{'x' * 70}  1", f"{'a':60}  2"]),
        ([("one two three", "1")], {"width": 20}, ["name        amount", "one two     1", "three"]),
    ],
)
def test_cells_stay_as_they_are_and_line_up(items, screen, lines):
    assert drawn(items, **screen) == [f"  {line}" for line in lines]


def test_colour_takes_no_room():
    assert drawn([("ok", "1"), ("other", "2")], colour=True)[1:] == ["  \x1b[32mok\x1b[0m     1", "  other  2"]


def test_markdown_keeps_cells_and_gives_reasons_a_column():
    lines = drawn([("a|b", "2.80", "too low"), ("份数", "010")], "markdown")
    assert lines[1:] == ["| name | amount | why |", "|---|---|---|", "| a\\|b | 2.80 | too low |", "| 份数 | 010 |  |"]


def test_ascii_needs_no_wcwidth_and_wide_text_after_it_still_lines_up():
    script = """
import sys
from scorecard.views.formats.tabulating import draw_aligned
assert draw_aligned([["a", "b"]], [4], "", "|") == ["a   |b"] and "wcwidth" not in sys.modules
assert draw_aligned([["\\u4efd", "b"]], [4], "", "|") == ["\\u4efd  |b"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
