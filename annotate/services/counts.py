"""Making counts from a corpus, or importing them from a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

import simcore
from annotate.models import Counts
from annotate.services.store import save_with_folder
from simcore.progress import Progress, silent


def count(
    *, owner: User, name: str, paths: Sequence[Path], progress: Progress = silent, **options: Any
) -> Counts:
    name = Counts.free_name(name)
    options.setdefault("keep_sentences", True)
    counts = simcore.count_corpus(paths, progress=progress, **options)
    return save_counts(owner, name, counts, progress)


def import_counts(
    *, owner: User, name: str, path: Path, progress: Progress = silent, **options: Any
) -> Counts:
    name = Counts.free_name(name)
    progress("Reading", 0)
    return save_counts(owner, name, simcore.read_counts(path, **options), progress)


def save_counts(owner: User, name: str, counts: "simcore.Counts", progress: Progress) -> Counts:
    report = counts.sizes | counts.report
    row = Counts(owner=owner, name=name, recipe=counts.recipe, report=report)
    return save_with_folder(row, counts.save, progress)
