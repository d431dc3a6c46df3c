"""Starts the command by forking a process that has already imported it.

The tests start it thousands of times, and to import it under coverage takes longer than most runs do. Each run is still
a real process with its own folder, pipes and exit code.
"""

import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

TIMEOUT = 120
_LONGEST_REQUEST = 2048  # of one datagram, on macOS
# With pandas and dask come threads, which a fork would lose.
_NOT_PRELOADED = {"scorecard.measures.table", "scorecard.runner.cluster"}


def take_coverage_settings():
    """Criteria's own scripts must not inherit them: in a sandbox they could not save their data."""
    return {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("COVERAGE_")}


class WarmStarter:
    def __init__(self, coverage_settings):
        self._connection, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        self._env = _lasting(os.environ)
        self._server = subprocess.Popen(
            [sys.executable, __file__, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            env=self._env | coverage_settings,
        )
        self._connection.settimeout(2 * TIMEOUT)
        theirs.close()

    def can_run(self, argv, folder, env):
        """Only a new interpreter heeds all of another environment, such as its locale and its secrets."""
        is_short = len(json.dumps([argv, str(folder), 0o777])) < _LONGEST_REQUEST
        return is_short and _lasting(env) == self._env and threading.current_thread() is threading.main_thread()

    def run(self, argv, folder, stdin):
        """Like `subprocess.run`, with the output captured as text."""
        (their_input, our_input), (our_output, their_output), (our_errors, their_errors) = (os.pipe() for _ in range(3))
        theirs = [their_input, their_output, their_errors]
        umask = os.umask(0o022)
        os.umask(umask)
        socket.send_fds(self._connection, [json.dumps([argv, str(folder), umask]).encode()], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        with ThreadPoolExecutor() as pool:
            pool.submit(_write, our_input, stdin)
            output, errors = pool.submit(_read, our_output), pool.submit(_read, our_errors)
        return subprocess.CompletedProcess(argv, int(self._connection.recv(20)), output.result(), errors.result())

    def close(self):
        self._connection.send(b"")
        self._server.wait()
        self._connection.close()


def _lasting(env):
    return {name: value for name, value in env.items() if name != "PYTEST_CURRENT_TEST"}


def _write(descriptor, text):
    with suppress(BrokenPipeError), open(descriptor, "w", encoding="utf-8") as pipe:
        pipe.write(text)


def _read(descriptor):
    with open(descriptor, encoding="utf-8") as pipe:
        return pipe.read()


def _preload():
    import coverage

    top = Path(importlib.import_module("scorecard").__file__).parents[1]
    for path in top.glob("scorecard/**/[a-z]*.py"):
        if (module := ".".join(path.relative_to(top).with_suffix("").parts)) not in _NOT_PRELOADED:
            importlib.import_module(module)
    # Otherwise every child would save the imports' lines again.
    if measuring := coverage.Coverage.current():
        measuring.save()
    take_coverage_settings()
    gc.freeze()


def _serve(connection):
    """Returns in each child, with what it is to run. The server itself exits here."""
    while True:
        request, streams, _, _ = socket.recv_fds(connection, _LONGEST_REQUEST, 3)
        if not request:
            sys.exit()
        if (child := os.fork()) == 0:
            connection.close()
            return streams, *json.loads(request)
        for descriptor in streams:
            os.close(descriptor)
        connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _become_the_command(streams, argv, folder, umask):
    for standard, descriptor in enumerate(streams):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    for name, like in (("stdin", sys.stdin), ("stdout", sys.stdout), ("stderr", sys.stderr)):
        setattr(sys, name, open(like.fileno(), like.mode, errors=like.errors, closefd=False))  # noqa: SIM115
    sys.stderr.reconfigure(line_buffering=True)
    os.chdir(folder)
    os.umask(umask)
    signal.alarm(TIMEOUT)
    sys.argv = argv
    importlib.import_module("scorecard.cli.main").main()


if __name__ == "__main__":
    _preload()
    _become_the_command(*_serve(socket.socket(fileno=int(sys.argv[1]))))
