"""The command line: a file for each command. It parses, calls and prints."""

import sys

# msgspec does not need typing_extensions, but imports it if it is installed. That takes as long as Python's own start.
if "typing_extensions" not in sys.modules:
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]
    try:
        import msgspec  # noqa: F401
    finally:
        del sys.modules["typing_extensions"]
