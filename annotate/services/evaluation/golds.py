"""Storing gold standards, and scoring a table on them."""

import hashlib
import os
import re
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.utils import timezone

import simcore
from annotate.models import Evaluation, Gold, Study, Table
from annotate.services.store import save_with_folder
from simcore.errors import HeadtailError
from simcore.evaluation.kinds import FILE_KINDS, FileKind
from simcore.evaluation.lexicons import installed_name
from simcore.evaluation.lmf import files_of
from simcore.progress import Progress, silent
from simcore.words import normal

if TYPE_CHECKING:
    from simcore.evaluation import gold

# Raise this when files come to be read differently, so that those stored before are read again.
READER_VERSION = 2

Standard = Gold | Study
Paths = Sequence[Path | str]  # for a wordnet, also names of installed lexicons
Files = tuple[FileKind, list[Path]]  # the files of one gold standard


def import_gold(
    *,
    owner: User,
    name: str,
    kind: str,
    paths: Paths,
    encoding: str | None = None,
    header: bool | None = None,
    progress: Progress = silent,
) -> Gold:
    of_kind, name = FILE_KINDS[kind], Gold.free_name(name, owner)
    sources = of_kind.sources(paths)
    digest = _digest(of_kind, sources, encoding, header)
    read = of_kind.read(sources, encoding, header, progress)
    row = Gold(owner=owner, name=name, kind=kind, digest=digest, report=read.about)
    return save_with_folder(row, read.save, progress)


def golds_from(
    *,
    owner: User,
    files: Sequence[Files],
    encoding: str | None = None,
    header: bool | None = None,
    progress: Progress = silent,
) -> list[Gold]:
    """Return the gold standard of each kind and its files. Those not seen before are stored.

    They get their names from the files. If one cannot be read, none is stored.
    """
    digests = [_digest(kind, paths, encoding, header) for kind, paths in files]
    known = {row.digest: row for row in Gold.objects.filter(owner=owner, digest__in=digests)}
    new = {
        digest: (kind, paths, kind.read(paths, encoding, header, progress))
        for digest, (kind, paths) in zip(digests, files, strict=True)
        if digest not in known
    }
    for digest, (kind, paths, read) in new.items():
        name = _name_for(owner, kind, paths)
        row = Gold(owner=owner, name=name, kind=kind.name, digest=digest, report=read.about)
        known[digest] = save_with_folder(row, read.save, progress)
    return [known[digest] for digest in dict.fromkeys(digests)]


def _digest(kind: FileKind, paths: list[Path], encoding: str | None, header: bool | None) -> str:
    """Identify the files' contents, and the way in which they are read."""

    def of(path: Path) -> str:
        if not kind.is_table and not path.exists():
            return installed_name(str(path))
        if not path.is_file():  # A pipe can be read only once, so it always counts as new.
            return uuid.uuid4().hex
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    files = sorted(of(file) for path in paths for file in files_of(path))
    options = [encoding, header] if kind.is_table else []
    return hashlib.sha256(repr([READER_VERSION, kind.name, options, files]).encode()).hexdigest()


def _name_for(owner: User, kind: FileKind, paths: list[Path]) -> str:
    """Name a gold standard by what its files' names share, or a wordnet by its first file."""
    names = [normal(path.name) for path in paths]
    stem = (os.path.commonprefix(names) if kind.is_table else names[0]).partition(".")[0]
    return Gold.unused_name(re.sub(r"[^\w-]+", "-", stem)[:56].strip("-_") or kind.name, owner)


def opened(standards: Sequence[Standard], owner: User) -> Mapping[str, "gold.Gold"]:
    """Return each one's data, under the title that it has in results."""
    return {
        (one.name_for(owner) if isinstance(one, Gold) else f"labels of {one}"): _data(one)
        for one in standards
    }


def _data(standard: Standard) -> "gold.Gold":
    if isinstance(standard, Gold):
        return standard.open()
    from annotate.services.studies.records import records_of
    from simcore.evaluation.pairs import labels_as_ratings
    from simcore.studies.labels import labels_frame

    labels = labels_frame(records_of(standard, variables=()))
    if labels.is_empty():
        raise HeadtailError(f"The study {standard} has no labels yet.")
    question = standard.question
    if not question.is_scale:
        return simcore.labels_as_gold(labels)
    numbers = question.numbers
    lowest, *_, highest = sorted(question.answers, key=lambda answer: numbers[answer.value])
    places = numbers if question.level == "ordinal" else None
    return labels_as_ratings(labels, places, is_reversed=lowest.good and not highest.good)


def evaluate(
    *,
    owner: User,
    table: Table,
    standards: Sequence[Standard],
    part_of_speech: str | None = None,
    progress: Progress = silent,
) -> list[Evaluation]:
    """Score the table on each standard, in place of any earlier scores on it."""
    results = []
    for done, (title, data) in enumerate(opened(standards, owner).items()):
        progress(f"Scoring on {title}", done / len(standards))
        results.append(simcore.evaluate(table.open(), data, part_of_speech))
    return [
        Evaluation.objects.update_or_create(
            {"result": result.as_dict(), "created": timezone.now()},
            owner=owner,
            table=table,
            gold=standard if isinstance(standard, Gold) else None,
            study=standard if isinstance(standard, Study) else None,
        )[0]
        for standard, result in zip(dict.fromkeys(standards), results, strict=True)
    ]


def evaluate_as_job(**arguments: Any) -> Evaluation:
    """Return the first evaluation, whose page shows all of the table's evaluations."""
    return evaluate(**arguments)[0]
