"""Spreads our own reading over the machine's cores."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from scorecard.model.errors import Fault

Item = TypeVar("Item")
Answer = TypeVar("Answer")
_MOST_PROCESSES = 8
_BATCHES_FOR_EACH_PROCESS = 32


def on_every_core(function: Callable[[Item], Answer], items: Sequence[Item]) -> Iterator[Answer]:
    """Like `map`. It may fork, so it is only for a process of our own that has started no thread."""
    with begun_on_every_core(function, items) as answers:
        yield from answers


@contextmanager
def begun_on_every_core(function: Callable[[Item], Answer], items: Sequence[Item]) -> Iterator[Iterator[Answer]]:
    """The same, but the work begins at once, so the block can do its own before it reads the answers."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    count = min(_cores(), len(items), _MOST_PROCESSES)
    try:
        pool = ProcessPoolExecutor(count, initializer=_follow_parent) if count > 1 else None
    except (OSError, NotImplementedError):  # a container without shared memory has no semaphores
        pool = None
    if not pool:
        yield map(function, items)
        return
    try:
        yield pool.map(function, items, chunksize=1 + len(items) // (count * _BATCHES_FOR_EACH_PROCESS))
    except BrokenProcessPool:
        raise Fault("a process that read for this one was ended, perhaps for lack of memory. Run it again.") from None
    except BaseException:
        for child in multiprocessing.active_children():
            child.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """The parent answers a signal and ends its children. If it is killed outright, they end by themselves."""
    import multiprocessing

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    for name in ("SIGINT", "SIGHUP", "SIGQUIT"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()
