"""Copilot CLI sends no last message, and writes its transcript a moment after it starts the hook."""

import json
import os
import threading
import time
from datetime import UTC, datetime

import pytest

from scorecard.jobs.hook.clients.adapters import protocol_of
from scorecard.jobs.hook.exchange import read_exchange


def line(kind, **data):
    return json.dumps({"type": kind, "id": kind, "timestamp": "2026-01-01T00:00:00Z", "data": data}) + "\n"


ASKED = line("session.start", sessionId="s", copilotVersion="1") + line("user.message", content="Fix it.")
SAID = line("assistant.message", content="All tests pass.", toolRequests=[])


def stop(path, stamp):
    fields = {"sessionId": "s", "transcriptPath": str(path), "stopReason": "end_turn", "timestamp": stamp}
    return protocol_of(json.dumps(fields).encode()).event()[0]


@pytest.mark.parametrize("as_text", [False, True])
def test_the_last_message_is_awaited(tmp_path, as_text):
    path, now = tmp_path / "events.jsonl", time.time()
    path.write_text(ASKED)
    os.utime(path, (now - 5, now - 5))
    event = stop(path, datetime.fromtimestamp(now, UTC).isoformat() if as_text else int(now * 1000))
    (tmp_path / "whole").write_text(ASKED + SAID)
    os.utime(tmp_path / "whole", (now + 1, now + 1))
    threading.Timer(0.2, (tmp_path / "whole").replace, [path]).start()
    assert read_exchange(event, path).message == "All tests pass."


@pytest.mark.parametrize("stamp", [1, "soon", [], 10**400], ids=["old", "words", "list", "huge"])
def test_an_old_or_odd_time_leaves_the_transcript_as_it_is(tmp_path, stamp):
    (path := tmp_path / "events.jsonl").write_text(ASKED + SAID)
    assert read_exchange(stop(path, stamp), path).message == "All tests pass."
