"""Whether a study's labels have changed since a run.

A run stores a digest of its labels, which is compared with that of today's. Working today's out
means reading the whole study, so it is cached for as long as nothing has been added to the study.
"""

from collections.abc import Collection
from dataclasses import dataclass

from django.core.cache import cache
from django.db.models import Exists, OuterRef

from annotate.models import Exclusion, Judgment, Ruling, Run, Slip, Study
from annotate.models.imports import UnfinishedImport
from simcore.learning.report import Result

CACHED_SECONDS = 300


@dataclass(frozen=True)
class _Reading:
    digest: str
    judgments: int  # how many the study had when it was read


def outdated_runs(study: Study, runs: Collection[Run]) -> set[int]:
    """Return the numbers of those runs whose labels are no longer the study's."""
    if not runs:
        return set()
    # The counts are taken before the study is read, so that nothing added meanwhile is missed.
    key, judgments = _cache_key(study), Judgment.objects.filter(annotator__study=study).count()
    reading: _Reading | None = cache.get(key)
    # New judgments can outdate a run. They are not expected to bring its labels back, so while
    # annotators work, a study whose runs are all outdated is not read again for every page.
    if reading is None or (
        reading.judgments != judgments and any(run.labels_digest == reading.digest for run in runs)
    ):
        reading = _Reading(_digest_of(study), judgments)
        cache.set(key, reading, CACHED_SECONDS)
    return {run.number for run in runs if run.labels_digest != reading.digest}


def labels_changed(run: Run) -> bool:
    return bool(outdated_runs(run.study, [run]))


def result_of(run: Run) -> Result:
    """Return a run's stored result, with `labels_changed`, for showing or exporting it."""
    return {**run.result, "labels_changed": labels_changed(run)}


def _digest_of(study: Study) -> str:
    from annotate.services.labelling.records import records_of
    from simcore.judging.labels import labelled
    from simcore.learning.digest import labels_digest

    return labels_digest(labelled(records_of(study, ())))


def _cache_key(study: Study) -> str:
    """Count the runs, and all that can change a label apart from new judgments."""
    # Slips and rulings are few. As a join, SQLite would look for one under every judgment or pair.
    judgment = Judgment.objects.filter(pk=OuterRef("judgment"), annotator__study=study)
    pair = study.pairs.filter(pk=OuterRef("pair"))
    records = (
        study.runs.all(),
        Slip.objects.filter(Exists(judgment)),
        Ruling.objects.filter(Exists(pair)),
        Exclusion.objects.filter(annotator__study=study),
        study.pairs.filter(given_kind__gt=""),
        UnfinishedImport.objects.filter(study=study),
    )
    counts = "-".join(str(rows.count()) for rows in records)
    return f"labels-{study.pk}-{study.created.timestamp()}-{counts}"
