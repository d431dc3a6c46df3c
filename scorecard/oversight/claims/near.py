"""Near names: the same file with a typo in its name, and never its neighbour in a series."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.listing import Listing
from scorecard.oversight.claims.reading import vocabulary
from scorecard.oversight.claims.reading.paths import extension_of
from scorecard.oversight.claims.reading.vocabulary import extension_families, pattern, words

_SIMILARITY, _WORD_SIMILARITY = 75, 60
_ALL_BUT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789/")
_WORDS = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]")
_SEPARATORS = lazy_regex(r"[\s_.()（）-]+")

# The length of the shared end, the digits, the family of the extension, and the first or last characters.
Key = tuple[int, bytes, str, str, str]


def near_names(listing: Listing, missing: Iterable[str]) -> dict[str, list[str]]:
    """For each missing name, the paths of the files with a near one."""
    keys = {name: _keys(name, _shared_end(name)) for name in missing}
    names = [name for _, in_folder in listing.folders for name in in_folder] if keys else []
    # Comparing every pair is far too slow. Near names have the same digits, and begin or end alike.
    buckets: dict[Key, list[int]] = {key: [] for pair in keys.values() for key in pair}
    for length in {_shared_end(name) for name in keys} if names else ():
        for position in _candidates(names, [key for key in buckets if key[0] == length], length):
            for key in _keys(names[position], length):
                if key in buckets:
                    buckets[key].append(position)
    with_extension = _with_extension(listing, {name for name in keys if "." not in name})
    ends = list(accumulate(len(in_folder) for _, in_folder in listing.folders))

    def path_at(position: int) -> str:
        folder, _ = listing.folders[bisect_right(ends, position)]
        return folder + names[position]

    near = {}
    for name, (head, tail) in keys.items():
        closest = _closest(name, {position: _stem(names[position]) for position in buckets[head] + buckets[tail]})
        typos = [position for position in closest if names[position] != name and _is_typo(name, names[position])]
        near[name] = [*map(path_at, typos), *with_extension.get(name, [])]
    return near


def may_be_meant(claimed: str, paths: list[str]) -> list[str]:
    """Of the files with the same or a near name, those that a slip in the claim would explain."""
    *folders, name = claimed.rstrip("/").split("/")
    namesakes = sum(path.endswith(f"/{name}") for path in paths)
    # Next to a project's other `index.ts`, a missing one is no misplaced file.
    is_telling = namesakes == 1 and _without_extension(name).lower() not in vocabulary.names("commonplace")

    def is_meant(path: str) -> bool:
        *its_folders, its_name = path.split("/")
        is_in_place = not folders or folders[-1] in its_folders[-2:]
        if its_name == name:
            return is_in_place or is_telling
        return is_in_place and not _has_a_further_word(name, its_name)

    return list(filter(is_meant, paths))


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


def _candidates(names: list[str], keys: list[Key], length: int) -> list[int]:
    """The positions of the names that may have one of these keys, found in one quick pass over all of them."""
    numbers, heads, tails = ({key[part] for key in keys} for part in (1, 3, 4))
    joined = "/".join(names).lower()
    return [
        position
        for position, (digits, name) in enumerate(zip(_digits(joined).split(b"/"), joined.split("/"), strict=True))
        if digits in numbers and (name[:length] in heads or (name.rpartition(".")[0] or name)[-length:] in tails)
    ]


def _digits(text: str) -> bytes:
    return text.encode(errors="replace").translate(None, _ALL_BUT_DIGITS)


def _keys(name: str, length: int) -> tuple[Key, Key]:
    extension, stem = extension_of(name), _without_extension(name).lower()
    kind = length, _digits(name), extension_families().get(extension, extension)
    return (*kind, stem[:length], ""), (*kind, "", stem[-length:])


def _without_extension(name: str) -> str:
    return name.rpartition(".")[0] or name


@cache
def _stem(name: str) -> str:
    return _SEPARATORS.sub("", _without_extension(name).lower())


def _closest(name: str, stems: dict[int, str]) -> list[int]:
    if not stems:
        return []
    from rapidfuzz import fuzz, process

    stem = _stem(name)
    similar = process.extract(stem, stems, scorer=fuzz.ratio, score_cutoff=_SIMILARITY, limit=None)
    is_mark = pattern("copy_marks").fullmatch
    copies = (
        position
        for position, other in stems.items()
        if (other.startswith(stem) and is_mark(other[len(stem) :]))
        or (stem.startswith(other) and is_mark(stem[len(other) :]))
    )
    return list(dict.fromkeys([*(position for _, _, position in similar), *copies]))


def _numbering(name: str) -> list[str]:
    stem = _without_extension(name).lower().replace("_", " ")
    return re.findall(f"[0-9]+|{words('numbering')}", stem)


def _own_words(name: str, other: str) -> str:
    """The words of a name that the other lacks, run together. A mark such as `final` is none."""
    ours, theirs = ([word.lower() for word in _WORDS.findall(_without_extension(each))] for each in (name, other))
    return "".join(word for word in ours if word not in theirs and not pattern("copy_marks").fullmatch(word))


def _has_a_further_word(name: str, other: str) -> bool:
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
