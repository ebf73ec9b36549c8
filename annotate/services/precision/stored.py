"""Asking for an estimate of precision, and reading the stored one. All of this is quick."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from annotate.models import Job, PrecisionEstimate, Study
from annotate.services.jobs import queue
from annotate.services.runs.label_changes import current_digest
from simcore.files.export import format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.precision import report


def start(study: Study, by: User) -> Job:
    return queue.start(f"Estimate precision in {study}", Job.Task.PRECISION, by, study=study)


def labels_changed(estimate: PrecisionEstimate) -> bool:
    return estimate.labels_digest != current_digest(estimate.study)


def result_of(estimate: PrecisionEstimate) -> dict[str, Any]:
    """Return an estimate as the command and the API give it in JSON."""
    return {
        "summary": report.headline(estimate.report),
        **estimate.report.as_dict(),
        "labels_changed": labels_changed(estimate),
    }


def check_format(path: Path) -> None:
    if ending(path) != ".tex":
        format_of(path)


def save(estimate: PrecisionEstimate, path: Path) -> None:
    changed = labels_changed(estimate)
    if ending(path) == ".tex":
        with writing(path) as stream:
            stream.write(report.latex_of(estimate.report, changed).encode())
    else:
        save_frame(report.frame_of(estimate.report, changed), path)
