"""Importing word vectors, making them with an encoder, and exporting them."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

import simcore
from annotate.models import Counts, Vectors
from annotate.services.store import save_with_folder
from simcore.errors import HeadtailError
from simcore.files.streams import ending, writing
from simcore.progress import Progress, silent


def import_vectors(
    *,
    owner: User,
    name: str,
    path: Path,
    words: Counts | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Vectors:
    name = Vectors.free_name(name)
    wanted = words.open().words if words else None
    vectors = simcore.read_vectors(path, wanted, progress=progress, **options)
    return save_vectors(owner, name, vectors, words, progress)


def embed(
    *,
    owner: User,
    name: str,
    model: str,
    words: Counts,
    download: bool = True,
    progress: Progress = silent,
) -> Vectors:
    name = Vectors.free_name(name)
    vectors = simcore.embed(words.open().words, model, download=download, progress=progress)
    return save_vectors(owner, name, vectors, words, progress)


def save_vectors(
    owner: User, name: str, vectors: "simcore.Vectors", words: Counts | None, progress: Progress
) -> Vectors:
    """`words` are the counts to whose words the vectors were limited."""
    recipe, report = dict(vectors.recipe), {**vectors.sizes, **vectors.report}
    if words:
        recipe["words_of"] = words.name
        report["missing"] = int((vectors.rows_of(words.open().words) < 0).sum())
    row = Vectors(owner=owner, name=name, recipe=recipe, report=report)
    return save_with_folder(row, vectors.save, progress)


def export(vectors: Vectors, path: Path) -> dict[str, Any]:
    from simcore.vectors.files import TEXT_ENDINGS, write_vectors  # loads polars

    if ending(path) not in TEXT_ENDINGS:
        raise HeadtailError("Vectors are written as text. End the name in .vec, .txt or .vec.gz.")
    opened = vectors.open()
    with writing(path) as stream:
        write_vectors(opened, stream)
    return {"rows": len(opened.words), "message": f"Wrote {len(opened.words):,} vectors to {path}."}
