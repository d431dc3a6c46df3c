"""Tells a monitor how the audit ended, so that a dead audit is noticed."""

import http.client
import urllib.request
from urllib.parse import quote, urlsplit

_TIMEOUT = 10


def ping(url: str, exit_code: int) -> str | None:
    """Request `URL/<exit code>`, as healthchecks.io expects. Returns why it failed, if it did."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            return "it must start with http:// or https://"
        address = parts._replace(path=f"{quote(parts.path.rstrip('/'), safe='/%')}/{exit_code}").geturl()
        with urllib.request.urlopen(address, timeout=_TIMEOUT) as response:
            # healthchecks.io answers 200 even for a ping that it drops, and says so in the body.
            answer = response.read(100).decode(errors="replace")
            return f"the monitor answered `{answer}`" if answer.startswith("OK (") else None
    except (OSError, ValueError, http.client.HTTPException) as error:
        return str(error)
