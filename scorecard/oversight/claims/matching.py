"""Which files on disk a claimed path names."""

import os
import posixpath
import unicodedata
from collections.abc import Iterator, Sequence

from scorecard.oversight.claims.evidence import Candidate
from scorecard.oversight.claims.listing import Listing, real
from scorecard.oversight.claims.reading.vocabulary import names
from scorecard.oversight.claims.reports import is_absolute
from scorecard.text.files import is_under


def places_of(path: str, bases: Sequence[str]) -> tuple[str, ...]:
    """Where exactly an absolute path points on this machine, or one with `..` that starts from one of `bases`."""
    if is_absolute(path):
        bases = [""]
    elif ".." not in path.split("/"):
        return ()
    joined = (os.path.normpath(os.path.join(base, os.path.expanduser(path))) for base in bases)
    return tuple(
        posixpath.join(real(os.path.dirname(each)), os.path.basename(each)) if os.path.isabs(each) else each
        for each in joined
    )


def may_match(listing: Listing, path: str) -> bool:
    """A cheap test, which most spellings of a missing file fail."""
    parts = path.split("/")
    return bool(listing.named(parts[-1])) or listing.has_unlisted(parts)


def matching(listing: Listing, path: str, places: Sequence[str], from_tree: bool) -> Iterator[Candidate]:
    parts, tail = path.split("/"), "/" + posixpath.normpath(path).lstrip("/").replace("../", "")
    ends = [tail, *places, *_whole_tails(listing, parts, is_absolute(path), from_tree)]
    was_walked = dict.fromkeys(listing.may_end_in(parts[-1], ends), True)
    for found in listing.through_unlisted(parts, ends) if ".." not in parts else ():
        was_walked.setdefault(found, False)
    for found, is_listed in was_walked.items():
        spelt = unicodedata.normalize("NFC", found)
        if spelt in places or spelt.endswith(tail) or _is_whole_tail(listing, path, spelt, places, from_tree):
            candidate = Candidate(found, listing, through_link=not is_listed)
            if is_listed or candidate.leaves_roots or os.path.lexists(found):
                yield candidate


def _whole_tails(listing: Listing, parts: list[str], is_from_the_top: bool, from_tree: bool) -> list[str]:
    """How a file can end that `_is_whole_tail` accepts."""
    if not is_from_the_top and from_tree and len(parts) > 2:
        return ["/".join(["", *parts[1:]])]
    starts = range(1, len(parts)) if is_from_the_top or from_tree else ()
    return ["/".join([root, *parts[start:]]) for start in starts for root in listing.roots]


def _is_whole_tail(listing: Listing, path: str, found: str, places: Sequence[str], from_tree: bool) -> bool:
    """Whether a path from another machine, or from a tree whose top is the project, ends with this file's."""
    top, _, below_top = path.partition("/")
    in_roots = (found[len(root) :] for root in listing.roots if found != root and is_under(found, root))
    if is_absolute(path):
        return not any(map(listing.holds, places)) and any(map(path.endswith, in_roots))
    if not from_tree:
        return False
    if "/" in below_top and found.endswith(f"/{below_top}"):
        return True
    # The tree's top may stand for the project, unless it is a usual folder that exists here, such as `out`.
    return f"/{below_top}" in in_roots and not (top in names("folders") and listing.named(top))
