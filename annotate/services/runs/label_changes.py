"""Whether a study's labels have changed since a run or an estimate of precision.

A run stores a digest of its labels, which is compared with that of the current ones. Working that
out takes long in a large study, so it is cached for as long as nothing is added to the study.
"""

from collections.abc import Collection
from typing import Any

from django.core.cache import cache
from django.db.models import Exists, OuterRef

from annotate.models import Exclusion, Judgment, Ruling, Run, Slip, Study, UnfinishedImport


def outdated_runs(study: Study, runs: Collection[Run]) -> set[int]:
    """Return the numbers of those runs whose labels are no longer the study's."""
    digest = current_digest(study) if runs else ""
    return {run.number for run in runs if run.labels_digest != digest}


def current_digest(study: Study) -> str:
    key = f"labels-{study.pk}-{study.created.timestamp()}"
    state = [study.question.good, *_count_changes(study)]
    cached_state, digest = cache.get(key, (None, ""))
    # The rows of an unfinished import do not count yet, and reading the study would wait for it.
    importing = UnfinishedImport.objects.filter(study=study, is_stored=False)
    if not digest or (state != cached_state and not importing.exists()):
        cache.set(key, (state, digest := _digest_of(study)))
    return digest


def labels_changed(run: Run) -> bool:
    return bool(outdated_runs(run.study, [run]))


def result_of(run: Run) -> dict[str, Any]:
    """Return a run's result as the command and the API give it in JSON."""
    return {**run.result, "labels_changed": labels_changed(run)}


def _digest_of(study: Study) -> str:
    from annotate.services.studies.records import votes_of
    from simcore.runs.digest import labels_digest
    from simcore.studies.labels import labelled

    return labels_digest(labelled(votes_of(study)))


def _count_changes(study: Study) -> list[int]:
    """Count everything that can change a label. These counts only ever grow."""
    # Slips and rulings are few. As a join, SQLite would look for one under every judgment or pair.
    judgments = Judgment.objects.filter(annotator__study=study)
    records = (
        judgments,
        Slip.objects.filter(Exists(judgments.filter(pk=OuterRef("judgment")))),
        Ruling.objects.filter(Exists(study.pairs.filter(pk=OuterRef("pair")))),
        Exclusion.objects.filter(annotator__study=study),
    )
    revision = Study.objects.filter(pk=study.pk).values_list("revision", flat=True)
    return [*revision, *(rows.count() for rows in records)]
