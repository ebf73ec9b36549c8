"""Deleting a piece of work, and saying beforehand what would go with it."""

import logging
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Q
from django.template.defaultfilters import filesizeformat
from django.urls import reverse

from annotate.models import Counts, Gold, Job, Judgment, Ruling, Study, Sweep, Table, Vectors
from annotate.models.stored import Stored
from annotate.models.studies import HIDDEN
from annotate.models.work import Work
from annotate.services.evaluation import sweeps
from annotate.services.jobs import queue
from annotate.services.runs import export_jobs
from annotate.services.sql import locked_study
from annotate.services.store import changing_folder
from annotate.services.studies import stepwise
from simcore.errors import HeadtailError, number_of
from simcore.progress import Progress, silent

log = logging.getLogger(__name__)
Deletable = Stored | Study
DELETABLE: dict[str, type[Deletable]] = {
    m.noun: m for m in (Counts, Vectors, Table, Study, Gold, Sweep)
}


@dataclass
class Loss:
    """What deleting something would mean."""

    goes: list[str] = field(default_factory=list)
    stays: str = ""  # what becomes of the work that depends on it
    obstacle: str = ""
    labour: int = 0  # judgments, imported labels, rulings and corrections: people's work


@dataclass
class Deleted:
    noun: str
    name: str

    def __str__(self) -> str:
        return f"Deleted the {self.noun} {self.name}."

    def get_absolute_url(self) -> str:
        return reverse("home")


def _counted(number: int, one: str, many: str = "") -> list[str]:
    return [number_of(number, one, many)] if number else []


def loss_of(work: Deletable) -> Loss:
    loss = _loss_of_study(work) if isinstance(work, Study) else _loss_of_stored(work)
    loss.goes += _evaluations_of(work)
    loss.stays = " ".join(
        filter(None, [loss.stays, *(_effect_on(s, work) for s in sweeps.using(work))])
    )
    if others := [job for job in queue.using(work) if job.task != Job.Task.DELETE]:
        loss.obstacle = (
            f"The job “{others[0].title}” is using {work}. Let it finish, or have its owner, "
            f"{others[0].owner}, cancel it."
        )
    return loss


def _effect_on(sweep: Sweep, work: Deletable) -> str:
    named = _listed([sweep])
    if not sweep.finished:
        return f"Without {work}, {named} can never be finished."
    kept = f"The results of {named} stay"
    return (
        f"{kept}, but its tables can no longer be built."
        if isinstance(work, Counts)
        else f"{kept}."
    )


def _listed(dependents: Iterable[Work]) -> str:
    return ", ".join(f"the {work.noun} {work} (owned by {work.owner})" for work in dependents)


def _evaluations_of(work: Deletable) -> list[str]:
    if not isinstance(work, Table | Gold | Study):
        return []
    rows = work.evaluations.select_related("owner", "table", "gold", "study").defer("result")
    return [f"{row.owner}'s evaluation of the table {row.table} on {row.standard}" for row in rows]


def _count_answers(study: Study) -> dict[str, int]:
    """Count what people have given. Annotators wait meanwhile, so no query scans the pairs."""
    return {
        "judgment": Judgment.objects.filter(annotator__study=study).count(),
        "imported label": study.pairs.filter(given_kind__gt="").count(),
        "ruling": Ruling.of_study(study).count(),
        "thesaurus correction": study.corrections.count(),
    }


def _loss_of_study(study: Study) -> Loss:
    answers = _count_answers(study)
    goes = [
        *(text for noun, number in answers.items() for text in _counted(number, noun)),
        *_counted(study.pairs.count(), "pair"),
        *_counted(
            study.annotators.count(), "annotator and their link", "annotators and their links"
        ),
        *_counted(
            study.runs.count(), "run with its models and rates", "runs with models and rates"
        ),
        *_counted(study.colleagues.count(), "colleague's access", "colleagues' access"),
    ]
    stays = f"The table {study.table} stays." if study.table else ""
    return Loss(goes, stays, labour=sum(answers.values()))


def _loss_of_stored(work: Stored) -> Loss:
    size = sum(path.stat().st_size for path in work.folder.rglob("*"))
    loss = Loss([f"{filesizeformat(size)} of files"] if size else [])
    if isinstance(work, Counts | Vectors) and (tables := work.tables.select_related("owner")):
        loss.obstacle = (
            f"“{work}” is still needed by {number_of(len(tables), 'table')}: {_listed(tables)}. "
            "Each table must be deleted first. Its owner can do that on its page, or with "
            "`headtail delete table NAME` on the server. This does not delete its studies."
        )
    if isinstance(work, Table) and (studies := _studies_of(work)):
        loss.stays = (
            f"All pairs, variables and judgments stay in {_listed(studies)}. You can still label "
            "and retrain there. Without the table, you cannot add pairs, predict the whole table "
            "or use a model in estimating precision."
        )
    return loss


def _studies_of(table: Table) -> list[Study]:
    """Those that take their variables from the table, and those that compare it with others."""
    uses = Q(table=table) | Q(pk__in=table.draws.values("study"))
    studies = Study.objects.filter(uses).exclude(name__startswith=HIDDEN)
    return list(studies.select_related("owner"))


def delete(*, work: Deletable, labour: int = 0, progress: Progress = silent) -> Deleted:
    """`labour` is how much of people's work, as `Loss` counts it, the researcher agrees to lose."""
    if obstacle := loss_of(work).obstacle:
        raise HeadtailError(obstacle)
    if isinstance(work, Study):
        progress("Deleting", 0)
        stepwise.finish_pending(work)  # This waits for any import into the study.
        with locked_study(work.pk):
            _refuse_new_answers(work, labour)
            stepwise.hide(work)
        stepwise.finish_pending(work)  # This erases its rows, in short transactions.
        shutil.rmtree(export_jobs.folder_of(work), ignore_errors=True)
    else:
        kept = _store_features_of_studies(work, progress)
        progress("Deleting", 0)
        with changing_folder(work), transaction.atomic():
            row = type(work)._default_manager.select_for_update().filter(pk=work.pk)
            if row and isinstance(work, Table) and set(work.studies.all()) - set(kept):
                raise HeadtailError(f"A study has just been made from {work}. Try again.")
            row.delete()
    log.info("Deleted the %s %s, with %d judgments, labels and rulings", work.noun, work, labour)
    return Deleted(str(work._meta.verbose_name), work.name)


def _refuse_new_answers(study: Study, agreed: int) -> None:
    if sum(_count_answers(study).values()) > agreed:
        raise HeadtailError(
            f"{study} has gained judgments or corrections since you were asked, so nothing was "
            "deleted. Close the study, look at them, and ask to delete it again."
        )


def _store_features_of_studies(work: Stored, progress: Progress) -> list[Study]:
    from annotate.services.runs.training import store_features  # It loads polars, which is slow.

    studies = list(work.studies.all()) if isinstance(work, Table) else []
    for study in studies:
        store_features(study=study, progress=progress)
    return studies
