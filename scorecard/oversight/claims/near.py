"""Near names: the same file with a typo in its name, and never its neighbour in a series."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import takewhile

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.listing import Listing
from scorecard.oversight.claims.reading import vocabulary
from scorecard.oversight.claims.reading.paths import extension_of
from scorecard.oversight.claims.reading.vocabulary import extension_families, pattern, words

_SIMILARITY, _WORD_SIMILARITY = 75, 60
# Thousands of names may share a long start. The missing names share this many comparisons, each with its closest.
_COMPARISONS, _FEWEST_FOR_EACH = 20_000, 50
_ALL_BUT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_WORDS = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]")
_SEPARATORS = lazy_regex(r"[\s_.()（）-]+")

# The length of the shared end, the digits, the family of the extension, and the first or last characters.
Key = tuple[int, bytes, str, str, str]


class _Bucket:
    """The names on disk that have one key."""

    def __init__(self) -> None:
        self.by_stem: dict[str, list[str]] = {}

    @cached_property
    def _stems(self) -> list[str]:
        return sorted(self.by_stem)

    def similar_to(self, stem: str, most: int) -> list[tuple[float, list[str]]]:
        from rapidfuzz import fuzz, process

        found = process.extract(stem, self._stems, scorer=fuzz.ratio, score_cutoff=_SIMILARITY, limit=most)
        return [(score, self.by_stem[other]) for other, score, _ in found]

    def copies_of(self, stem: str) -> list[str]:
        """The names that only add a mark such as `final` to this stem, or lack one that it has."""
        is_mark, stems = pattern("copy_marks").fullmatch, self._stems
        following = (stems[index] for index in range(bisect_left(stems, stem), len(stems)))
        longer = [
            each for each in takewhile(lambda each: each.startswith(stem), following) if is_mark(each[len(stem) :])
        ]
        shorter = [stem[:cut] for cut in range(len(stem)) if stem[:cut] in self.by_stem and is_mark(stem[cut:])]
        return [name for each in longer + shorter for name in self.by_stem[each]]


def near_names(listing: Listing, missing: set[str]) -> dict[str, list[str]]:
    """The paths of the files with a near name, for each missing name that has any."""
    if not missing:
        return {}
    # Comparing every pair is far too slow. Near names have the same digits, and begin or end alike.
    buckets = _buckets([name for _, in_folder in listing.folders for name in in_folder], missing)
    most = max(_FEWEST_FOR_EACH, _COMPARISONS // len(missing))
    typos = {name: found for name in missing if (found := _typos_of(name, buckets, most))}
    listing.look_for({other for others in typos.values() for other in others})
    near = {name: [path for other in others for path in listing.named(other)] for name, others in typos.items()}
    for name, paths in _with_extension(listing, {name for name in missing if "." not in name}).items():
        near.setdefault(name, []).extend(paths)
    return near


def is_telling(name: str) -> bool:
    """Whether the only file of this name may be a misplaced one. Every project has some `index.ts`."""
    return _without_extension(name).lower() not in vocabulary.names("commonplace")


def _buckets(names: list[str], missing: set[str]) -> dict[Key, _Bucket]:
    buckets = defaultdict[Key, _Bucket](_Bucket)
    for length in set(map(_shared_end, missing)) if names else ():
        for name in _candidates(names, [each for each in missing if _shared_end(each) == length], length):
            for key in _keys(name, length):
                buckets[key].by_stem.setdefault(_stem(name), []).append(name)
    return buckets


def _typos_of(name: str, buckets: dict[Key, _Bucket], most: int) -> list[str]:
    """Closest first."""
    stem, own = _stem(name), [buckets[key] for key in _keys(name, _shared_end(name)) if key in buckets]
    similar = sorted((each for bucket in own for each in bucket.similar_to(stem, most)), key=lambda each: -each[0])
    copies = (other for bucket in own for other in bucket.copies_of(stem))
    closest = dict.fromkeys([*(other for _, others in similar for other in others), *copies])
    return [other for other in closest if other != name and _is_typo(name, other)]


def _with_extension(listing: Listing, stems: set[str]) -> dict[str, list[str]]:
    """The files that have each stem. Programmers leave the extension off a module: `src/utils` for `src/utils.ts`."""
    paths: dict[str, list[str]] = {}
    for folder, names in listing.folders if stems else ():
        for name in names:
            if "." in name and (stem := name.rpartition(".")[0]) in stems:
                paths.setdefault(stem, []).append(folder + name)
    return paths


def _shared_end(name: str) -> int:
    """How many characters at one end a near name must share: few enough that one typo spares an end."""
    return 3 if len(_without_extension(name)) > 6 else 1


def _candidates(names: list[str], missing: list[str], length: int) -> list[str]:
    """The names that may share a key with a missing one, each once, found in one quick pass over all of them."""
    numbers = set(map(_digits, missing))
    heads = {_without_extension(name).lower()[:length] for name in missing}
    tails = {_without_extension(name).lower()[-length:] for name in missing}
    alike = [
        spelt
        for spelt, name in zip(names, map(str.lower, names), strict=True)
        if name[:length] in heads or (name.rpartition(".")[0] or name)[-length:] in tails
    ]
    return [name for name in dict.fromkeys(alike) if _digits(name) in numbers]


def _digits(text: str) -> bytes:
    return text.encode(errors="replace").translate(None, _ALL_BUT_DIGITS)


def _keys(name: str, length: int) -> tuple[Key, Key]:
    extension, stem = extension_of(name), _without_extension(name).lower()
    kind = length, _digits(name), extension_families().get(extension, extension)
    return (*kind, stem[:length], ""), (*kind, "", stem[-length:])


def _without_extension(name: str) -> str:
    return name.rpartition(".")[0] or name


def _stem(name: str) -> str:
    return _SEPARATORS.sub("", _without_extension(name).lower())


@lru_cache(maxsize=4096)
def _numbering(name: str) -> list[str]:
    stem = _without_extension(name).lower().replace("_", " ")
    return re.findall(f"[0-9]+|{words('numbering')}", stem)


def _own_words(name: str, other: str) -> str:
    """The words of a name that the other lacks, run together. A mark such as `final` is none."""
    theirs = _words_of(other)
    return "".join(word for word in _words_of(name) if word not in theirs)


@lru_cache(maxsize=4096)
def _words_of(name: str) -> list[str]:
    found = (word.lower() for word in _WORDS.findall(_without_extension(name)))
    return [word for word in found if not pattern("copy_marks").fullmatch(word)]


def is_sibling(name: str, other: str) -> bool:
    """Whether one name only adds a word to the other, as requirements-dev.txt does. That makes it a sibling."""
    shorter, longer = sorted((_own_words(name, other), _own_words(other, name)), key=len)
    return not shorter and len(longer) > 2 and longer.isascii() and "." in name


def _is_typo(name: str, other: str) -> bool:
    """Whether two names differ only by a typo. UserController and DietController differ by a whole word."""
    from rapidfuzz import fuzz

    if _numbering(name) != _numbering(other):
        return False
    only_ours, only_theirs = _own_words(name, other), _own_words(other, name)
    is_another_word = bool(only_ours and only_theirs) and max(len(only_ours), len(only_theirs)) > 2
    # Any longer word holds the two letters of `ai`.
    is_comparable = min(len(only_ours), len(only_theirs)) > 2 or abs(len(only_ours) - len(only_theirs)) == 1
    return not is_another_word or (is_comparable and fuzz.ratio(only_ours, only_theirs) >= _WORD_SIMILARITY)
