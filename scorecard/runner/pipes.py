"""Reads a process's pipes until it ends, even if a child that it left behind keeps them open."""

import os
import queue
import select
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from scorecard.runner.handle import Waitable

TICK = 0.05
CHUNK = 1 << 16
# Once the process has ended, what it wrote is already in the pipes: far less than this.
_CHUNKS_AFTER_EXIT = 64

Sinks = dict[int, Callable[[bytes], None]]
# Each step is a pipe with its next bytes, or None after a quiet tick. It ends when all pipes have closed.
Chunks = Iterator[tuple[int, bytes] | None]


def drain(process: Waitable, sinks: Sinks, must_end: Callable[[], bool]) -> bool:
    """Feed each pipe to its sink. Returns False if `must_end` said so while the process was still running."""
    for pipe, data in read(process, list(sinks), must_end):
        sinks[pipe](data)
    return process.returncode is not None


def read(process: Waitable, pipes: list[int], must_end: Callable[[], bool]) -> Iterator[tuple[int, bytes]]:
    """Each pipe with its next bytes, until the process has ended or `must_end` says so."""
    chunks = _polled(pipes) if hasattr(select, "poll") else _threaded(pipes)
    next_look, left = time.monotonic() + TICK, _CHUNKS_AFTER_EXIT
    for chunk in chunks:
        if chunk:
            yield chunk
        if process.returncode is not None:
            left -= 1
            if not chunk or not left:
                break
        elif time.monotonic() >= next_look:
            next_look = time.monotonic() + TICK
            if process.poll() is None and must_end():
                return
    while process.poll() is None:
        if must_end():
            return
        with suppress(subprocess.TimeoutExpired):
            process.wait(TICK)


def _polled(pipes: list[int]) -> Chunks:
    poller, still_open = select.poll(), len(pipes)
    for pipe in pipes:
        poller.register(pipe, select.POLLIN)
    while still_open:
        ready = poller.poll(TICK * 1000)
        if not ready:
            yield None
        for pipe, event in ready:
            if event != select.POLLHUP and (data := os.read(pipe, CHUNK)):
                yield pipe, data
            else:
                poller.unregister(pipe)
                still_open -= 1


def _threaded(pipes: list[int]) -> Chunks:
    """Windows cannot poll a pipe."""
    arrived: queue.Queue[tuple[int, bytes]] = queue.Queue(maxsize=4)

    def pass_on(pipe: int, own: int) -> None:
        with open(own, "rb", buffering=0) as file:
            while data := file.read(CHUNK):
                arrived.put((pipe, data))
        arrived.put((pipe, b""))

    for pipe in pipes:
        threading.Thread(target=pass_on, args=(pipe, os.dup(pipe)), daemon=True).start()
    still_open = len(pipes)
    while still_open:
        try:
            chunk = arrived.get(timeout=TICK)
        except queue.Empty:
            yield None
            continue
        still_open -= not chunk[1]
        yield chunk
