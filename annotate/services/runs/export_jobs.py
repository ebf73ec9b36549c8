"""Exports that take a while: a job writes the file, and the export page then offers it."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

from annotate.models import Study
from annotate.services.jobs.attempts import Finished
from simcore.progress import Progress, silent
from simcore.results import Result

MOST_FILES = 5  # per study; older ones are deleted


def folder_of(study: Study) -> Path:
    """Return a folder among the uploads, which are cleared after a week.

    The study's time of creation keeps it apart from a study of the same id in another database.
    """
    return settings.HOME / "uploads" / f"study-{study.pk}-{study.created:%Y%m%d%H%M%S%f}"


class File(NamedTuple):
    made: datetime
    path: Path
    size: int


def files_of(study: Study) -> list[File]:
    """The newest first. One that is still being written has a name that starts with a dot."""
    found = ((path, path.stat()) for path in folder_of(study).glob("[!.]*"))
    files = (File(datetime.fromtimestamp(s.st_mtime, UTC), path, s.st_size) for path, s in found)
    return sorted(files, reverse=True)


def prepare(study: Study, name: str, save: Callable[[Path], Result]) -> Finished:
    folder_of(study).mkdir(parents=True, exist_ok=True)
    note = save(folder_of(study) / name)["note"]
    for file in files_of(study)[MOST_FILES:]:
        file.path.unlink(missing_ok=True)
    message = f"The file is ready to download. {note}".strip()
    return Finished(message, reverse("exports", args=[study.name]))


def predictions(
    *,
    study: Study,
    run: int | None,
    threshold: float,
    max_rank: int | None,
    ending: str,
    progress: Progress = silent,
) -> Finished:
    from annotate.services.runs.predictions import save
    from annotate.services.runs.training import run_of

    found = run_of(study, run)
    name = f"predictions-run{found.number}-top{max_rank or found.max_rank}-at{threshold:g}.{ending}"
    options = found.number, threshold, max_rank, progress
    return prepare(study, name, lambda path: save(study, path, *options))


def bundle(*, study: Study, real_names: bool = False, progress: Progress = silent) -> Finished:
    from annotate.services.runs.bundles import save

    name = "bundle-with-names.zip" if real_names else "bundle.zip"
    return prepare(study, name, lambda path: save(study, path, None, real_names, progress))
