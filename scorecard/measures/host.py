"""Measures of this machine and of the services that it reaches."""

import os
from urllib.parse import urlsplit

from scorecard.model.errors import UsageError

_HTTP_TIMEOUT = 30


def http_status(url: str) -> int:
    """The status of this very URL: a redirect to a login page must not pass for 200."""
    import http.client
    import urllib.request as request

    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler):
        opener.add_handler(handler())
    if not url.lower().startswith(("http://", "https://")):
        raise UsageError(f"`{url}` is no web address; start it with http:// or https://")
    try:
        _ = urlsplit(url).port  # refuses a port past 65535, which the system would wrap round
        with opener.open(url, timeout=_HTTP_TIMEOUT) as response:
            return int(response.status)
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ConnectionError):
            return 0
        raise UsageError(f"cannot ask {url} ({cause}); check the address and the network") from None


def disk_percent(path: str) -> float:
    import psutil

    return psutil.disk_usage(path).percent


def count_processes(name: str) -> int:
    """By the name of the program, or of the script that an interpreter runs. scorecard's own do not count."""
    import psutil

    from scorecard.text.shell.programs import is_interpreter

    count = 0
    for process in psutil.process_iter(["name", "cmdline", "status"]):
        words = [os.path.basename(word) for word in process.info["cmdline"] or [""] if not word.startswith("-")] or [""]
        names = {process.info["name"] or "", *words[: 2 if is_interpreter(words[0]) else 1]}
        is_ours = any(each.partition(".")[0] == "scorecard" for each in names)
        is_alive = process.info["status"] != psutil.STATUS_ZOMBIE
        if is_alive and not is_ours and (name in names or f"{name}.exe" in names):
            count += 1
    return count
