"""Recall with the model of the extra `meaning`. Its libraries take seconds to load, so they load only when needed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scorecard.improve.lessons.ranking import ranked
from scorecard.improve.lessons.recalling import Memory
from scorecard.ledger.records import digest_of
from scorecard.ledger.vectors import vectors_of
from scorecard.model.errors import Fault, UsageError
from scorecard.model.improve_rows import LessonRow
from scorecard.text.masking.texts import mask

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A variable, and no key of scorecard.yaml: a cloned workspace must not choose what is loaded.
SETTING = "SCORECARD_MEANING"
_WEIGHTS = "model.safetensors"
# Its repository also has the same weights in several other formats.
_FILES = ["*.json", "*.model", _WEIGHTS]
_QUIET = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TRANSFORMERS_VERBOSITY": "error"}
_NUMBER = "<f2"
_DOWNLOAD = "Add --download once to fetch it (0.5 GB)"


class NoModel(Fault):
    """Why the model cannot be had, and what to do about it."""


def is_wanted() -> bool:
    setting = os.environ.get(SETTING)
    return setting != "off" and bool(setting or find_spec("sentence_transformers"))


def download() -> None:
    """Fetch the model into the hub's cache. Nothing else here uses the network."""
    if not find_spec("sentence_transformers"):
        raise UsageError("--download needs the extra `meaning`: pip install '.[meaning]'")
    with _explaining(f"cannot download {MODEL}", f"Try again, or set {SETTING} to a folder with a copy"):
        from huggingface_hub import snapshot_download

        snapshot_download(MODEL, allow_patterns=_FILES)


class Meaning:
    def __init__(self, root: Path) -> None:
        self._root, self._chosen = root, os.environ.get(SETTING, "")

    def recall(self, memory: Memory, agent: str, query: str, top: int) -> list[LessonRow]:
        """The lessons that still hold, by meaning and words together. Raises NoModel."""
        lessons = [lesson for lesson in memory.every(agent) if not memory.why_not_recalled(lesson)]
        if not lessons or not any(map(str.isalnum, query)):
            return []
        # A situation is embedded apart, since a query resembles either it or the advice, and seldom both.
        parts = [part for lesson in lessons for part in (lesson.text, lesson.situation) if part]
        near = dict(zip(parts, self.nearness(query, parts), strict=True))
        nearness = [max(near[lesson.text], near.get(lesson.situation, 0.0)) for lesson in lessons]
        order = ranked(query, [f"{lesson.text}\n{lesson.situation}" for lesson in lessons], nearness)
        return [memory.row(lessons[position]) for position in order[:top]]

    def nearness(self, query: str, texts: Sequence[str]) -> list[float]:
        """The cosine of the query with each text. The texts are masked already. Raises NoModel."""
        if not find_spec("sentence_transformers"):
            raise NoModel(f"{SETTING} is set, but the extra `meaning` is not installed: pip install '.[meaning]'")
        fix = f"Check {SETTING}" if self._chosen else f"{_DOWNLOAD}, or reinstall the extra `meaning`"
        with _explaining("the model could not be used", fix):
            vectors = vectors_of(self._root, self.version, texts, self.embed)
            return cosines(self.embed([mask(query)])[0], vectors)

    @cached_property
    def version(self) -> str:
        """Changes with the model's files, so that no vector of one model is compared with another's."""
        files = (each for each in sorted(self._folder.iterdir()) if each.is_file())
        return digest_of([(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in files])

    @cached_property
    def _folder(self) -> Path:
        """Always absolute: given a name, the library would prefer a folder of that name in the workspace."""
        if self._chosen:
            folder = Path(self._chosen).expanduser()
            if not folder.is_absolute() or not (folder / "modules.json").is_file():
                raise NoModel(f"{SETTING} is neither `off` nor the absolute path of a sentence-transformers model")
            return folder
        from huggingface_hub import try_to_load_from_cache

        weights = try_to_load_from_cache(MODEL, _WEIGHTS)
        if not isinstance(weights, str):
            raise NoModel(f"the model for recall by meaning is not here. {_DOWNLOAD}, or set {SETTING}=off")
        return Path(weights).parent.absolute()

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        # A few short texts take less time than to start a GPU.
        return SentenceTransformer(str(self._folder), device="cpu", local_files_only=True, trust_remote_code=False)

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        vectors = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return [vector.astype(_NUMBER).tobytes() for vector in vectors]


def cosines(query: bytes, vectors: Sequence[bytes]) -> list[float]:
    """Of vectors whose length is 1."""
    import numpy

    matrix = numpy.frombuffer(b"".join(vectors), _NUMBER).reshape(len(vectors), -1)
    return list(map(float, numpy.einsum("ij,j->i", matrix, numpy.frombuffer(query, _NUMBER), dtype=numpy.float32)))


@contextmanager
def _explaining(what: str, fix: str) -> Iterator[None]:
    """Keep the libraries quiet, and turn their errors, which have no common type, into one line."""
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    try:
        yield
    except NoModel:
        raise
    except Exception as error:
        cause = mask(str(error).strip().partition("\n")[0])[:200]
        raise NoModel(f"{what} ({type(error).__name__}: {cause}). {fix}") from None
