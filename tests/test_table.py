import os
import pty
import termios
from contextlib import suppress

import wcwidth
from box import criterion, fixed, prints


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
