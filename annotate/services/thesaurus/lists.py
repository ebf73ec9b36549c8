"""A run's thesaurus: building it once, and opening it quickly."""

from functools import lru_cache
from uuid import UUID

import polars as pl
from django.contrib.auth.models import User
from django.urls import reverse

from annotate.models import Job, Run, StoredThesaurus, Study
from annotate.services.jobs import queue
from annotate.services.jobs.attempts import Finished
from annotate.services.runs.predictions import predictor_of
from annotate.services.runs.training import run_of
from annotate.services.sql import locked_study
from annotate.services.studies.population import tables_of
from annotate.services.studies.stored_features import packed, unpacked
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent
from simcore.studies.population import spelt_as_first
from simcore.thesaurus.building import predicted_thesaurus
from simcore.thesaurus.lists import Thesaurus


def stored_thesaurus(run: Run) -> Thesaurus | None:
    """Return the run's thesaurus if it has been built. This is always quick."""
    key = StoredThesaurus.objects.filter(run=run).values_list("key", flat=True).first()
    return _opened(key) if key else None


@lru_cache(maxsize=2)
def _opened(key: UUID) -> Thesaurus:
    row = StoredThesaurus.objects.get(key=key)
    return Thesaurus(unpacked(row.heads), unpacked(row.pairs))


def latest_built(study: Study) -> Run | None:
    """Return the latest of the study's runs that has a thesaurus."""
    built = StoredThesaurus.objects.filter(run__study=study).values("run")
    return study.runs.light().filter(pk__in=built).first()


def thesaurus_of(run: Run, progress: Progress = silent) -> Thesaurus:
    """Return the run's thesaurus, after building it if need be. Only jobs and commands wait."""
    if stored := stored_thesaurus(run):
        return stored
    study = run.study
    thesaurus = predicted_thesaurus(
        predictor_of(run, progress),
        others=[one.table.open() for one in tables_of(study)[1:] if one.table],
        labels=unpacked(run.labels, ["Head", "Tail", "Sense", "Kind"]),
        sampled_rank=run.report.sampled_rank,
        names=study.recipe.get("names", "auto"),
        progress=progress,
    )
    progress("Saving", 0)
    frames = {"heads": packed(thesaurus.heads), "pairs": packed(thesaurus.pairs)}
    with locked_study(study.pk):
        if not Run.objects.filter(pk=run.pk).exists():
            raise HeadtailError(f"{study} was deleted while its thesaurus was being built.")
        row, _ = StoredThesaurus.objects.get_or_create(run=run, defaults=frames)
    return _opened(row.key)


def start(run: Run, by: User) -> Job:
    title = f"Build the thesaurus of {run.study}"
    return queue.start(title, Job.Task.THESAURUS, by, study=run.study, run=run.number)


def build(*, study: Study, run: int | None = None, progress: Progress = silent) -> Finished:
    found = run_of(study, run)
    heads = len(thesaurus_of(found, progress).heads)
    address = f"{reverse('thesaurus', args=[study.name])}?run={found.number}"
    return Finished(f"The thesaurus of run {found.number} has {heads:,} words.", address)


def spelt_as_table(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    """Spell a study's pairs as its first table does. With several tables they may differ."""
    tables = [one.table for one in tables_of(study) if one.table]
    if len(tables) < 2 or tables[0] != study.table:
        return pairs
    return spelt_as_first([table.open() for table in tables], pairs)
