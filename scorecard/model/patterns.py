"""Regular expressions that cost nothing until they are used. There are hundreds, and one run needs few of them."""

import re
from typing import Any, AnyStr, cast


class _LazyRegex:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    @property  # type: ignore[misc]
    def __class__(self) -> type[re.Pattern[Any]]:  # type: ignore[override]
        """So that `isinstance`, and with it `re.search` and msgspec, take it for a compiled one."""
        return re.Pattern

    def __getattr__(self, name: str) -> Any:
        """Python asks here only once for each name, so later calls are as quick as a compiled pattern's."""
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """`re.compile`, put off until first use."""
    return cast("re.Pattern[AnyStr]", _LazyRegex(pattern, flags))
