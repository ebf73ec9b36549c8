"""Estimating the precision of a study's tables from its labels."""

import json

from django.utils import timezone

from annotate.models import PrecisionEstimate, Study
from annotate.services.runs.features import spaces_of
from annotate.services.runs.sources import Choice, choice_of, providers_of
from annotate.services.sql import locked_study
from annotate.services.studies.population import draw_of, population_frame, tables_of
from annotate.services.studies.records import records_of
from simcore.errors import HeadtailError
from simcore.features.providers import Provider
from simcore.features.spaces import Spaces
from simcore.precision.study import Source, study_precision
from simcore.progress import Progress, silent
from simcore.runs.digest import labels_digest
from simcore.studies.labels import labelled


def estimate(*, study: Study, progress: Progress = silent) -> PrecisionEstimate:
    """Estimate from today's labels, and store the result in place of the last."""
    progress("Reading labels", 0)
    records, draw, source = records_of(study, ()), draw_of(study), _source_of(study, progress)
    result = study_precision(records, draw.pairs, source, draw.is_assumed, progress)
    values = {
        "created": timezone.now(),
        "result": json.dumps(result.as_dict()),
        "labels_digest": labels_digest(labelled(records)),
    }
    progress("Saving", 0)
    with locked_study(study.pk):
        if not Study.objects.filter(pk=study.pk).exists():
            raise HeadtailError(f"{study} was deleted while its precision was being estimated.")
        return PrecisionEstimate.objects.update_or_create(study=study, defaults=values)[0]


def _source_of(study: Study, progress: Progress) -> Source | None:
    """The study's tables and the latest run's sources, or None if one of the tables is gone."""
    if (population := population_frame(study)) is None:
        return None
    tables = {one.name: one.table for one in tables_of(study) if one.table}

    def features_of(name: str) -> tuple[Spaces | None, list[Provider]]:
        spaces, run = spaces_of(tables[name], progress), study.runs.light().first()
        return spaces, providers_of(choice_of(run) if run else Choice(), tables[name], spaces)

    return Source({name: table.open() for name, table in tables.items()}, population, features_of)
