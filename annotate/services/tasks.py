"""The function behind each kind of job. Only the process that runs jobs imports this module.

To add a kind, name it in `Job.Task` and list its function here. The function takes keyword
arguments and `progress`. It returns the row that it made, or a `Finished` with a message.
"""

import logging
from collections.abc import Callable
from typing import Any

from django.db import OperationalError, models

from annotate.failures import words_for
from annotate.models import Job
from annotate.services import counts, tables, vectors
from annotate.services.evaluation import golds, sweeps
from annotate.services.jobs.attempts import Cancelled, Outcome
from annotate.services.jobs.queue import arguments_of
from annotate.services.maintenance import deleting
from annotate.services.precision import estimating
from annotate.services.runs import export_jobs, predictions, training
from annotate.services.studies import control_pairs, importing, sampling
from annotate.services.thesaurus import checks, exports, lists
from simcore.errors import HeadtailError
from simcore.progress import Progress

log = logging.getLogger(__name__)

FUNCTIONS: dict[Job.Task, Callable[..., Any]] = {
    Job.Task.COUNT: counts.count,
    Job.Task.IMPORT_COUNTS: counts.import_counts,
    Job.Task.IMPORT_VECTORS: vectors.import_vectors,
    Job.Task.EMBED: vectors.embed,
    Job.Task.RANK: tables.rank,
    Job.Task.IMPORT_TABLE: tables.import_table,
    Job.Task.IMPORT_GOLD: golds.import_gold,
    Job.Task.EVALUATE: golds.evaluate_as_job,
    Job.Task.SWEEP: sweeps.run,
    Job.Task.SAMPLE: sampling.sample,
    Job.Task.EXTEND: sampling.extend,
    Job.Task.IMPORT_LABELS: importing.import_labels,
    Job.Task.IMPORT_CONTROL_PAIRS: control_pairs.import_control_pairs,
    Job.Task.RETRAIN: training.retrain,
    Job.Task.ADD_LEAST_SURE: predictions.add_least_sure,
    Job.Task.PRECISION: estimating.estimate,
    Job.Task.THESAURUS: lists.build,
    Job.Task.CHECK_THESAURUS: checks.draw_check,
    Job.Task.EXPORT_PREDICTIONS: export_jobs.predictions,
    Job.Task.EXPORT_THESAURUS: exports.save_as_job,
    Job.Task.EXPORT_BUNDLE: export_jobs.bundle,
    Job.Task.DELETE: deleting.delete,
}


def perform(job: Job, progress: Progress) -> Outcome:
    try:
        made = FUNCTIONS[Job.Task(job.task)](**arguments_of(job), progress=progress)
        message = "" if isinstance(made, models.Model) else str(made)
        return Outcome(Job.State.DONE, message, made.get_absolute_url())
    except Cancelled:
        return Outcome(Job.State.CANCELLED)
    except Exception as error:
        if not isinstance(error, HeadtailError):
            log.exception("Job %s met a fault", job.pk)
        fault = "The database failed" if isinstance(error, OperationalError) else "Headtail failed"
        cause = words_for(error) or f"{fault} unexpectedly. The server's log has the details."
        return Outcome(Job.State.FAILED, cause)
