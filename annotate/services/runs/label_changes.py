"""Whether a study's labels have changed since a run or an estimate of precision.

A run stores a digest of its labels, which is compared with that of today's. Working today's out
means reading the whole study, so it is cached for as long as nothing has been added to the study.
"""

import hashlib
from collections.abc import Collection
from typing import Any, NamedTuple

from django.core.cache import cache
from django.db.models import Exists, OuterRef

from annotate.models import Exclusion, Judgment, Ruling, Run, Slip, Study
from annotate.models.imports import UnfinishedImport

CACHED_SECONDS = 300


class _Reading(NamedTuple):
    """The digest of a study's labels, and what the study had just before they were read."""

    digest: str
    judgments: int
    decisions: list[int]


def outdated_runs(study: Study, runs: Collection[Run]) -> set[int]:
    """Return the numbers of those runs whose labels are no longer the study's."""
    if not runs:
        return set()
    digests = {run.labels_digest for run in runs}
    outdated = outdated_digests(study, digests, version=str(study.runs.count()))
    return {run.number for run in runs if run.labels_digest in outdated}


def outdated_digests(study: Study, digests: set[str], version: str) -> set[str]:
    """Return those that are not today's. `version` must change whenever a new digest is stored."""
    good = hashlib.sha256(repr(study.question.good).encode()).hexdigest()[:16]
    key = f"labels-{study.pk}-{study.created.timestamp()}-{version}-{good}"
    reading: _Reading | None = cache.get(key)
    judgments = Judgment.objects.filter(annotator__study=study).count()
    decisions = _count_decisions(study)
    if reading is None or _needs_renewal(reading, study, digests, judgments, decisions):
        reading = _Reading(_digest_of(study), judgments, decisions)
        cache.set(key, reading, CACHED_SECONDS)
    return digests - {reading.digest}


def _needs_renewal(
    reading: _Reading, study: Study, digests: set[str], judgments: int, decisions: list[int]
) -> bool:
    if UnfinishedImport.objects.filter(study=study, is_stored=False).exists():
        return False  # Its rows do not count yet, and reading the study would wait for it.
    if decisions != reading.decisions:
        return True
    # New judgments can outdate a run, but hardly ever bring its labels back. So while annotators
    # work, a study whose runs are all outdated is not read again for every page.
    return reading.digest in digests and judgments != reading.judgments


def labels_changed(run: Run) -> bool:
    return bool(outdated_runs(run.study, [run]))


def result_of(run: Run) -> dict[str, Any]:
    """Return a run's result as the command and the API give it in JSON."""
    return {**run.result, "labels_changed": labels_changed(run)}


def _digest_of(study: Study) -> str:
    from annotate.services.studies.records import records_of
    from simcore.runs.digest import labels_digest
    from simcore.studies.labels import labelled

    return labels_digest(labelled(records_of(study, ())))


def _count_decisions(study: Study) -> list[int]:
    """Count the slips, rulings, exclusions and ready-made labels. These are only ever added."""
    # Slips and rulings are few. As a join, SQLite would look for one under every judgment or pair.
    judgment = Judgment.objects.filter(pk=OuterRef("judgment"), annotator__study=study)
    pair = study.pairs.filter(pk=OuterRef("pair"))
    records = (
        Slip.objects.filter(Exists(judgment)),
        Ruling.objects.filter(Exists(pair)),
        Exclusion.objects.filter(annotator__study=study),
        study.pairs.filter(given_kind__gt=""),
    )
    return [rows.count() for rows in records]
