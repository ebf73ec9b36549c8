"""Keeping gold standards, and scoring a table on them."""

import hashlib
import os
import re
import uuid
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.utils import timezone

import simcore
from annotate.models import Evaluation, Gold, Study, Table
from annotate.services.building.storing import keep
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent
from simcore.words import normal

if TYPE_CHECKING:
    from simcore.evaluation import gold

Standard = Gold | Study
Paths = Sequence[Path | str]  # for a wordnet, also names of installed lexicons


def import_gold(
    *,
    owner: User,
    name: str,
    kind: str,
    paths: Paths,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Gold:
    row = Gold(owner=owner, name=Gold.free_name(name, owner), kind=kind)
    row.digest, read = _digest(kind, paths, encoding), _read(kind, paths, encoding, progress)
    row.report = read.about
    return keep(row, read.save, progress)


def golds_from(
    *,
    owner: User,
    files: Sequence[tuple[str, Paths]],
    encoding: str | None = None,
    progress: Progress = silent,
) -> list[Gold]:
    """Return the gold standard of each kind and its files. Those not seen before are stored.

    They get their names from the files. If one cannot be read, none is stored.
    """
    digests = [_digest(kind, paths, encoding) for kind, paths in files]
    known = {row.digest: row for row in Gold.objects.filter(owner=owner, digest__in=digests)}
    new = {
        digest: (kind, paths, _read(kind, paths, encoding, progress))
        for digest, (kind, paths) in zip(digests, files, strict=True)
        if digest not in known
    }
    for digest, (kind, paths, read) in new.items():
        row = Gold(owner=owner, name=_name_for(owner, kind, paths), kind=kind, digest=digest)
        row.report = read.about
        known[digest] = keep(row, read.save, progress)
    return [known[digest] for digest in dict.fromkeys(digests)]


def _read(kind: str, paths: Paths, encoding: str | None, progress: Progress) -> Any:
    if kind == "wordnet":
        return simcore.read_wordnet(paths, progress)
    progress(f"Reading the {kind}", 0)
    if kind == "associations":
        return simcore.read_associations(paths, encoding)
    (path,) = paths
    return simcore.read_ratings(path, encoding)


def _digest(kind: str, paths: Paths, encoding: str | None) -> str:
    from simcore.evaluation.lexicons import installed_name

    def of(path: Path) -> str:
        if kind == "wordnet" and not path.exists():
            return installed_name(str(path))
        if not path.is_file():  # A pipe can be read only once.
            return uuid.uuid4().hex
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    files = sorted(of(file) for path in paths for file in _files_of(kind, Path(path)))
    return hashlib.sha256(repr([kind, kind != "wordnet" and encoding, files]).encode()).hexdigest()


def _files_of(kind: str, path: Path) -> list[Path]:
    from simcore.evaluation.lmf import files_of

    return files_of(path) if kind == "wordnet" else [path]


def _name_for(owner: User, kind: str, paths: Paths) -> str:
    names = [normal(Path(path).name) for path in paths]
    stem = (names[0] if kind == "wordnet" else os.path.commonprefix(names)).partition(".")[0]
    stem = re.sub(r"[^\w-]+", "-", stem)[:56].strip("-_") or kind
    taken = set(Gold.objects.filter(owner=owner).values_list("name", flat=True))
    tried = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
    return next(name for name in tried if name not in taken)


def opened(standards: Sequence[Standard], owner: User) -> Mapping[str, "gold.Gold"]:
    """Return each one's data, under the title that it has in results."""
    return {
        (one.name_for(owner) if isinstance(one, Gold) else f"labels of {one}"): _data(one)
        for one in standards
    }


def _data(standard: Standard) -> "gold.Gold":
    if isinstance(standard, Gold):
        return standard.open()
    from annotate.services.labelling.records import records_of
    from simcore.judging.labels import labels_frame

    labels = labels_frame(records_of(standard, variables=()))
    if labels.is_empty():
        raise HeadtailError(f"The study {standard} has no labels yet.")
    return simcore.labels_as_gold(labels)


def evaluate(
    *, owner: User, table: Table, standards: Sequence[Standard], progress: Progress = silent
) -> list[Evaluation]:
    """Score the table on each standard, in place of any earlier scores on it."""
    results = []
    for done, (title, data) in enumerate(opened(standards, owner).items()):
        progress(f"Scoring on {title}", done / len(standards))
        results.append(simcore.evaluate(table.open(), data))
    return [
        Evaluation.objects.update_or_create(
            {"result": result, "created": timezone.now()},
            owner=owner,
            table=table,
            gold=standard if isinstance(standard, Gold) else None,
            study=standard if isinstance(standard, Study) else None,
        )[0]
        for standard, result in zip(dict.fromkeys(standards), results, strict=True)
    ]


def evaluate_as_job(
    *, owner: User, table: Table, standards: Sequence[Standard], progress: Progress
) -> Evaluation:
    return evaluate(owner=owner, table=table, standards=standards, progress=progress)[0]
