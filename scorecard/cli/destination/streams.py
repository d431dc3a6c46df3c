"""Names such as /dev/stderr, which lead to a file that a process holds open. A log behind one must not be replaced."""

import os
import re
from pathlib import Path

from scorecard.model.errors import Fault
from scorecard.model.patterns import lazy_regex

_DESCRIPTOR = lazy_regex(r"(?:/dev|/proc/(?P<process>[0-9]+)(?:/task/[0-9]+)?)/fd/(?P<number>[0-9]{1,9})")
_STANDARD = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
_MOST_LINKS = 40


def own_descriptor(output: Path) -> int | None:
    """The descriptor of this process that the name leads to, if any."""
    if (name := output.as_posix()) in _STANDARD:
        return _STANDARD[name]
    found = _descriptor_behind(output)
    is_own = found and (not found["process"] or f"/proc/{found['process']}" == os.path.realpath("/proc/self"))
    return int(found["number"]) if found and is_own else None


def is_stream(output: Path) -> bool:
    return own_descriptor(output) is not None or bool(_descriptor_behind(output))


def add_to(output: Path, content: bytes) -> None:
    descriptor = own_descriptor(output)
    try:
        # One that the caller did not hand down is the tool's own, and may be the ledger's.
        if descriptor is not None and not os.get_inheritable(descriptor):
            raise Fault(f"cannot write {output} (it was not open when the command started). Name another file.")
        with open(output if descriptor is None else os.dup(descriptor), "ab") as stream:
            stream.write(content)
    except OSError as error:
        raise Fault(f"cannot write {output} ({error.strerror}). Open it for writing, or name another file.") from None


def _descriptor_behind(output: Path) -> re.Match[str] | None:
    """Link by link, since the real path is that of the open file and no longer shows how it was reached."""
    for _ in range(_MOST_LINKS):
        output = Path(os.path.realpath(output.parent), output.name)
        if found := _DESCRIPTOR.fullmatch(str(output)):
            return found
        if not os.path.islink(output):
            break
        output = output.parent / os.readlink(output)
    return None
