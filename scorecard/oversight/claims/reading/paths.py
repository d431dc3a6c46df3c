"""Finds what looks like a path in a line of prose."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.model.wording import with_odd_bytes
from scorecard.oversight.claims.reading.links import path_in_link, path_in_url
from scorecard.oversight.claims.reading.model import Certainty
from scorecard.oversight.claims.reading.vocabulary import names, pattern

LONGEST_PATH = 400
_FIRST_CJK = "\u3400"

_PIECE = lazy_regex(
    r"""
      (?P<ticks>`{1,2}+)(?P<code>[^`]{1,2000}+)(?P=ticks)
    | !?\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,80}+\]){0,300}+)\]
      \((?P<target><[^<>]{1,400}+>|(?:[^()]|\([^()]{0,80}+\)){1,400}+)\)
    | <?(?P<file_url>file://[^\s<>"`*，。；、（）]{1,400}+)>?
    | (?P<url>(?<![a-zA-Z])(?:[a-z]{2,10}+://|www\.)[!-~]++)
    | (?:["“《「『]|\*\*)(?P<quoted>[^"“”《》「」『』*`,，:：]{1,150}?\.[a-zA-Z][a-zA-Z0-9]{0,9})(?:["”》」』]|\*\*)
    | (?<!\w)'(?P<apostrophed>\w[^'`,:]{1,150}?\.[a-zA-Z][a-zA-Z0-9]{0,9})'(?!\w)
    | (?P<run>(?:
          [A-Za-z]:\\++(?:[\w()-]++(?:\ [\w()-]++){0,2}\\++)++  # the folders of a drive often have spaces
        | [\w./\\@~+%:\#$>{}\])-]++
        | [<(](?!file://)
        | \[(?![^\[\]]{0,300}+\]\()  # unless it opens a link
        | (?<=\w)[\u0300-\u036f\u3099\u309a]++  # macOS spells é and が as a letter and a mark
        | (?<=[\w/])[\udc80-\udcff]++ | [\udc80-\udcff]++(?=[\w./])  # the odd bytes of a name that is not UTF-8
        | (?<=\w)（\w{1,20}+）(?=\.[a-zA-Z])
      )++)
    """,
    re.VERBOSE,
)
_UP_TO_EXTENSION = lazy_regex(r".*?\.[A-Za-z0-9]{1,12}+(?![A-Za-z0-9_/\\\]-]|\.[A-Za-z0-9])|.+")
_PLACE_IN_FILE = lazy_regex(
    r"(?:(?::L?[0-9]+(?:[-–,:] ?L?[0-9]+)*\+?)|#[\w-]*|::[\w:.]+(?:\(\))?|(?<=\.[a-z]{2}):\w+(?:\(\))?)$"
)
# Web frameworks do name files `routes/$id.tsx` and `[...slug].tsx`.
_CODE = lazy_regex(
    r"""[=;{}<>|*?"`\x00-\x1f…]|(?<!/)\$|\$(?![a-z])|\(\)|\(['"]|(?<!\[)\.\.\.|(?<!^[A-Za-z]):"""
    r"|^[@#-]|^(?:this|self)\.\w+\.|\s-{1,2}\w|\s[&+/]+\s"
)
_PLACEHOLDER = lazy_regex(
    r"(?i:path/to/|(?<![\w.-])(?:文件名|filename)\.|your[-_]|xxx|yyyy|\[(?:date|timestamp)\][._-]|[-_]\[\w+\]|\[[^\x00-\x7f]+\]\.)"
)
_DOMAIN = lazy_regex(r"(?:[\w-]+\.)+(?:com|org|net|io|dev|cn|ai|app|co|edu|gov)/|localhost\b")
_ALREADY_NORMAL = lazy_regex(r"(?!\./)[A-Za-z0-9_.\u4e00-\u9fff-]++(?:[ /][A-Za-z0-9_.\u4e00-\u9fff-]++)*+")
_SEPARATORS = lazy_regex(r"[\\/]+")
# What may be the start of an unquoted name: some words, and signs that stand right before it.
_WORDS_BEFORE = lazy_regex(r"(?:[^\s`*|\"]++ ){0,8}[^\s`*|\"]*+$")
_CUT = lazy_regex(r"^|(?<=[ (:\[])|(?<=[^\x00-\x7f])")
# A size, a count of lines such as +16/-2, and an abbreviation.
_NO_NAME = lazy_regex(r"[0-9.]+[KMGkmg]i?[Bb]|\+[0-9,]+/.*|e\.g|i\.e|[ap]\.m")
_BRANCH = lazy_regex(r"(?:docs|test|build)/\w+(?:-\w+)+")
_PERSONAL_SETTINGS = lazy_regex(r"\.env(?:\.(?!example|sample|template|dist)\w+)*")
_ASCII_END = lazy_regex(r"[!-~]*$")
_VARIANT = lazy_regex(r"^(?:\.env|Dockerfile)\.|.\.bak[-_.0-9]")
_BACKUP = lazy_regex(r"(?<=.)\.(?:bak|orig|backup)(?![a-z]|[-_][a-z]+\.\w+$)", re.IGNORECASE)
_PRODUCT = lazy_regex(r"(?!App|Index|Main)[A-Z][a-z]+\.js")
_LABEL = lazy_regex(r"[^/\\.:]{2,}:(?=.)|\w:(?=\w)")
_ROUTE_VERBS = ("GET ", "POST ", "PUT ", "PATCH ", "DELETE ")
_CUES_BEFORE_A_NAME = ("created", "changed", "moved", "copied", "removed", "bare", "consulted", "name_starts")


class Found(Struct, frozen=True):
    start: int
    end: int
    # Empty for a code sample or a URL, whose words are no cues.
    path: str
    # The most that its shape alone can justify.
    ceiling: Certainty = Certainty.NONE
    spellings: tuple[str, ...] = ()


def normalise(text: str) -> str:
    if _ALREADY_NORMAL.fullmatch(text):
        return text
    text = _PLACE_IN_FILE.sub("", unicodedata.normalize("NFC", text.strip()))
    if "\\" in text:
        # Markdown escapes `my\_file.md`, unless backslashes separate the folders of this path.
        text = text if re.search(r"\\[^_\[\]]", text) else text.replace("\\", "")
    text = _SEPARATORS.sub("/", text)
    while text.startswith("./"):
        text = text[2:]
    return text


def odd_spellings(text: str) -> tuple[str, ...]:
    r"""Both readings of `\x`: `caf\xe9.md` shows a name that is not UTF-8, but `bin\x86` is a folder."""
    odd = with_odd_bytes(text)
    return (normalise(text), normalise(odd)) if odd != text else ()


def extension_of(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return extension.lower() if stem else ""


def originals_of(name: str) -> tuple[str, ...]:
    """For a backup such as `x.md.bak`, `x.bak` or `x.md.bak-0102`, the name or stem that it copies."""
    return tuple(name[: mark.start()] for mark in _BACKUP.finditer(name))


@lru_cache(maxsize=1024)
def shape_of(path: str, marked: bool) -> Certainty:
    """How much this looks like a file or folder. `marked` text stands in backticks, a link or a tree."""
    if not path.strip("./~") or len(path) > LONGEST_PATH or _CODE.search(path) or _DOMAIN.match(path):
        return Certainty.NONE
    if _NO_NAME.fullmatch(path):
        return Certainty.NONE
    ceiling = _shape_of_name(path, marked)
    if " " in path:
        first, *others = path.split()
        if any(extension_of(word) in names("extensions") for word in [first, *others[:-1]]):
            return Certainty.NONE
        if first in names("commands") or ("/" not in first and "/" in path and first.islower()):
            ceiling = min(ceiling, Certainty.FAINT)  # more likely some program and its argument
    return min(ceiling, Certainty.FAINT) if _PLACEHOLDER.search(path) else ceiling


def _shape_of_name(path: str, marked: bool) -> Certainty:
    folder, _, name = path.rpartition("/")
    extension = extension_of(name)
    in_usual_folder = bool(folder) and path.partition("/")[0] in names("folders")
    if _PERSONAL_SETTINGS.fullmatch(name):
        return Certainty.UNSURE
    if extension in names("extensions") or name in names("whole_names") or _VARIANT.search(name):
        return Certainty.FAINT if not in_usual_folder and _is_product(folder, name, marked) else Certainty.SURE
    if marked and name in names("documents"):
        return Certainty.SURE
    if not name:
        is_route, is_alternative = path[0] in "/~", not marked and not path.isascii()
        return Certainty.FAINT if is_route or is_alternative else Certainty.SURE
    if in_usual_folder and (marked or extension) and not _BRANCH.fullmatch(path):
        return Certainty.SURE
    if folder and marked and extension.isalpha() and name.endswith(extension):
        return Certainty.UNSURE
    return Certainty.FAINT if (folder or marked or "." in name) and any(map(str.isalpha, path)) else Certainty.NONE


def _is_product(folder: str, name: str, marked: bool) -> bool:
    """Whether it only looks like a file, as Node.js, `res.json` and Vue.js/React.js do."""
    if folder:
        lists_products = any(extension_of(part) in names("extensions") for part in folder.split("/"))
        return lists_products or (not marked and not name.islower() and name.lower() in names("not_files"))
    if not name.isascii() and (end := _ASCII_END.search(name)):
        name = end[0]  # no space sets it apart from Chinese prose
    return name.lower() in names("not_files") or (not marked and bool(_PRODUCT.fullmatch(name)))


def find_paths(text: str) -> Iterator[Found]:
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        if run := piece["run"]:
            has_structure = "." in run[:-1] or "/" in run or "\\" in run or run.strip(".:()") in names("whole_names")
            if has_structure and len(run) <= LONGEST_PATH:
                yield from _bare_paths(text, start, run)
        elif piece["target"]:
            yield _linked(start, end, piece["label"], piece["target"])
        elif url := piece["file_url"]:
            url = url.rstrip(".,;:!?)")
            yield _marked(start, piece.start("file_url") + len(url), url)
        elif piece["quoted"] or piece["apostrophed"]:
            yield from _quoted(text, piece)
        else:
            yield _marked(start, end, piece["code"] or "")


def _marked(start: int, end: int, text: str) -> Found:
    text = (text.startswith("file://") and path_in_url(text)) or text
    path = normalise(text) if len(text) <= LONGEST_PATH else ""
    ceiling = shape_of(path, marked=True)
    # `pkg\_private.py` is either an escape or a folder.
    spellings = (_SEPARATORS.sub("/", text.strip()),) if "\\_" in text else ()
    return Found(
        start, end, path if ceiling else "", ceiling, spellings or odd_spellings(text) or _with_extensions(path)
    )


def _with_extensions(path: str) -> tuple[str, ...]:
    """The names that a well-known document may have: people say LICENSE of LICENSE.md."""
    is_document = path.rpartition("/")[2] in names("documents")
    return tuple(path + extension for extension in ("", ".md", ".txt", ".rst")) if is_document else ()


def _linked(start: int, end: int, label: str, target: str) -> Found:
    if not (path := path_in_link(target)):
        return Found(start, end, "")
    by_target, by_label = _marked(start, end, path), _marked(start, end, label.strip("`* "))
    if by_label.ceiling == Certainty.SURE and by_label.path.endswith("/" + by_target.path.lstrip("./")):
        return by_label
    return by_target


def _quoted(text: str, piece: re.Match[str]) -> Iterator[Found]:
    """The paths in quoted or bold text, which may be a name with spaces, or a sentence that ends in a name."""
    group = "quoted" if piece["quoted"] else "apostrophed"
    inner, offset = piece[group], piece.start(group)
    several_words = " " in inner and max(inner) < _FIRST_CJK
    is_sentence = piece[0][0] == "*" and (several_words or pattern("created", "changed", "removed").match(inner))
    whole = _marked(*piece.span(), inner)
    if whole.path and not is_sentence:
        spellings: tuple[str, ...] = (whole.path, normalise(inner.split()[-1])) if " " in inner else ()
        if piece[0][0] == "*" and not inner.isascii():  # bold Chinese may be a sentence, too
            spellings = _other_cuts(inner, 0, inner, whole.path)
        yield Found(whole.start, whole.end, whole.path, whole.ceiling, spellings)
    else:
        for run in re.finditer(r"\S+", inner):
            yield from _bare_paths(text, offset + run.start(), run[0])


def _bare_paths(text: str, offset: int, run: str) -> Iterator[Found]:
    for part in _UP_TO_EXTENSION.finditer(run):
        token, start = part[0].rstrip(".:)]>"), offset + part.start()
        before, cut = text[max(0, start - 7) : start], _prose_before(token)
        path = normalise(token[cut:])
        in_glob = before.endswith("*") and token.startswith((".", "_", "-", "/")) and not before.endswith(" **")
        is_alternative = token.endswith("/") and text.startswith("`", start + len(token))  # a ctor/`Dispose` pair
        if in_glob or is_alternative or (before.endswith(_ROUTE_VERBS) and path.startswith("/")):
            continue
        if ceiling := shape_of(path, marked=False):
            spellings = _other_cuts(text, start, token, path) if ceiling > Certainty.FAINT else ()
            spellings += odd_spellings(token[cut:])
            yield Found(start + cut, start + len(token), path, ceiling, _with_extensions(path) or spellings)


def _prose_before(token: str) -> int:
    """Where the name starts in a run such as `(see:a.md` or `已生成报告.md`."""
    cut = label.end() if (label := _LABEL.match(token)) else 0
    for opening, closing in ("()", "[]", "<>"):
        if token.count(opening, cut) > token.count(closing, cut):
            cut = token.index(opening, cut) + 1
    if token.isascii():
        return cut
    first_part, *deeper = _SEPARATORS.split(token[cut:], maxsplit=1)
    # A cue may use up a first folder, as before an absolute path, but never a file's whole stem.
    limit = len(first_part) + 1 if deeper else len(first_part.partition(".")[0])
    cues = [cue for cue in pattern(*_CUES_BEFORE_A_NAME).finditer(first_part) if not cue[0].isascii()]
    end = max((cue.end() for cue in cues if cue.end() < limit), default=0)
    # 分析报告.md is one name, and 分析a.md is a verb and a name.
    is_one_name = not first_part[end : end + 1].isascii() and all(pattern("name_words").fullmatch(c[0]) for c in cues)
    return cut if is_one_name else cut + end


def _other_cuts(text: str, start: int, token: str, path: str) -> tuple[str, ...]:
    """Other readings of an unquoted name, longest first. It may begin words earlier, or in Chinese anywhere."""
    before = _WORDS_BEFORE.search(text[max(0, start - 60) : start])
    whole = (before[0] if before else "") + token
    limit = len(whole) - len(token) + len(_SEPARATORS.split(token, maxsplit=1)[0].partition(".")[0])
    cuts = (cut.start() for cut in _CUT.finditer(whole, 0, max(limit - 2, len(whole) - len(token))))
    spellings = tuple(dict.fromkeys(normalise(whole[cut:]) for cut in cuts))
    return spellings if spellings != (path,) else ()
