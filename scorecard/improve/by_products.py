"""The files that merely running a command leaves. They are no part of a change, and no sign of work in a round."""

import re

from scorecard.workspace.state import STATE

_BY_PRODUCT = re.compile(rf"(?:^|/)(?:{re.escape(STATE)}|\.git|__pycache__|\.\w+_cache)(?:/|$)")


def is_by_product(name: str) -> bool:
    return bool(_BY_PRODUCT.search(name))
