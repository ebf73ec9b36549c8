"""Making word vectors with a sentence-transformers model."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from simcore.errors import HeadtailError, quoted
from simcore.progress import Progress, silent
from simcore.vectors.matrix import Vectors
from simcore.words import compound_marks, compound_parts, split_tags

BATCH_WORDS = 256
MODULES_FILE = "modules.json"  # Every sentence-transformers model has this file.
NEEDS_EXTRA = "This needs sentence-transformers. Install Headtail with its `embeddings` extra."


def embed(
    words: Sequence[str], model: str | Path, *, download: bool = True, progress: Progress = silent
) -> Vectors:
    """Encode each word by itself with a sentence-transformers model, whose own code is never run.

    Parameters
    ----------
    words : sequence of str
        The vocabulary. The model sees each word without its tag and its compound marks.
    model : str or Path
        A name on the Hugging Face Hub, or a folder.
    download : bool
        Whether a model that is not on this machine may be fetched.
    progress : callable, optional
        Called with a stage's name and the share of it that is done.

    Returns
    -------
    Vectors
        The `recipe` has the model and its revision: the Hub's commit, or a folder's SHA-256.

    Examples
    --------
    >>> words = ["cat", "dog", "car"]
    >>> simcore.embed(words, "sentence-transformers/all-MiniLM-L6-v2")
    <Vectors: 3 words, 384 dimensions>
    """
    if not words:
        raise HeadtailError("There are no words to encode.")
    progress("Loading the model", 0)
    encoder = _load(str(model), download)
    texts = [_as_written(word) for word in split_tags(words).words]
    # A batch is padded to its longest word, so words of like length go together.
    order = np.argsort([len(text) for text in texts], kind="stable")
    batches = []
    for first in range(0, len(order), BATCH_WORDS):
        progress("Encoding", first / len(order))
        batch = [texts[row] for row in order[first : first + BATCH_WORDS]]
        batches.append(encoder.encode(batch, batch_size=BATCH_WORDS, show_progress_bar=False))
    recipe = _identity(str(model)) | {"sentence_transformers": version("sentence-transformers")}
    return Vectors(np.concatenate(batches)[np.argsort(order)], words, recipe=recipe)


def can_embed() -> bool:
    return find_spec("sentence_transformers") is not None


def installed_models() -> list[str]:
    """List the sentence-transformers models in this machine's Hugging Face cache."""
    if not can_embed():
        return []
    from huggingface_hub import CacheNotFound, scan_cache_dir

    try:
        repositories = scan_cache_dir().repos
    except CacheNotFound:
        return []
    names = [repository.repo_id for repository in repositories]
    return sorted(name for name in names if _cached_revision(name, MODULES_FILE))


def _as_written(word: str) -> str:
    """Join vero#uudistus as it stands in a text. An underscore stands for a space: ice_cream."""
    joints = [" " if mark == "_" else "" for mark in compound_marks(word)]
    parts = zip(compound_parts(word), [*joints, ""], strict=True)
    return "".join(part + joint for part, joint in parts)


def _load(model: str, download: bool) -> Any:
    if not can_embed():
        raise HeadtailError(NEEDS_EXTRA)
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        return SentenceTransformer(model, trust_remote_code=False, local_files_only=not download)
    except Exception as error:  # Each kind of damaged or missing model has an error of its own.
        if "trust_remote_code" in str(error):
            cause = "It needs to run code of its own, which Headtail never allows."
        else:
            cause = str(error).strip().partition("\n")[0]
        raise HeadtailError(f"The model {quoted(model)} cannot be loaded. {cause}") from error


def _identity(model: str) -> dict[str, str | None]:
    """Return the name and the revision of a model that has been loaded."""
    if (folder := Path(model)).is_dir():
        return {"model": folder.resolve().name, "revision": f"sha256:{_digest(folder)}"}
    # sentence-transformers also finds its own models by the last part of their names.
    for name in (f"sentence-transformers/{model}", model) if "/" not in model else (model,):
        if revision := _cached_revision(name, MODULES_FILE) or _cached_revision(
            name, "config.json"
        ):
            return {"model": name, "revision": revision}
    return {"model": model, "revision": None}


def _cached_revision(name: str, file: str) -> str | None:
    """Return the commit from which the cache has a model's file. It names the file's folder."""
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, file)
    return Path(path).parent.name if isinstance(path, str) else None


def _digest(folder: Path) -> str:
    """Hash the names and contents of a folder's files, other than hidden ones such as .git."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file()):
        if not any(part.startswith(".") for part in name.parts):
            with (folder / name).open("rb") as file:
                digest.update(
                    name.as_posix().encode() + hashlib.file_digest(file, "sha256").digest()
                )
    return digest.hexdigest()
