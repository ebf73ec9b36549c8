"""Storing and erasing much of a study in short transactions, and yet all or nothing.

SQLite has one writer at a time, so one long transaction would stop every annotator. Instead, each
step of an import records how to undo it, and one last step makes the import stand. Until then its
pairs are not dealt, and whoever reads the whole study waits. The importing process holds a lock
file, so an unfinished import with a free lock was interrupted, and whoever finds it undoes it.

A study that is not yet whole, or no longer whole, has a hidden name. Undoing erases such a study.
"""

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction
from django.db.models import Max
from django.db.models.functions import Cast

from annotate.models import Annotator, ImportStep, Judgment, Study, UnfinishedImport
from annotate.models.studies import HIDDEN
from annotate.services import sql
from annotate.services.studies.stepwise_totals import correct_totals
from simcore.progress import Progress, silent

if TYPE_CHECKING:
    import polars as pl
    from filelock import BaseFileLock

_REQUEST_PATIENCE_SECONDS = 2
_OBJECTS_PER_STEP = 500  # The ORM takes ten times as long over a row as plain SQL does.


def hidden_name() -> str:
    return f"{HIDDEN}{uuid.uuid4().hex}"


class Steps:
    """The writes of one import."""

    def __init__(self, study: Study, progress: Progress) -> None:
        self.study, self.progress = study, progress

    def add(self, own: models.QuerySet, frame: "pl.DataFrame") -> None:
        """Insert rows. `own` selects the study's rows of that model, which will include these."""
        model = own.model
        key = model._meta.pk.column
        for part in self._parts(model, frame):
            with sql.short_transaction(self.study.pk):
                last = model._base_manager.aggregate(last=Max("pk", default=0))["last"]
                sql.insert_frame(model, part)
                added = own.filter(pk__gt=last).order_by().values_list("pk", flat=True)
                self._record(model, part[key].to_list() if key in part else list(added), {})

    def create(self, rows: Sequence[models.Model]) -> None:
        """As `add`, for unsaved rows of one model."""
        for start in range(0, len(rows), _OBJECTS_PER_STEP):
            model = type(rows[0])
            with sql.short_transaction(self.study.pk):
                made = model._base_manager.bulk_create(rows[start : start + _OBJECTS_PER_STEP])
                self._record(model, [row.pk for row in made], {})

    def change(self, model: type[models.Model], frame: "pl.DataFrame") -> None:
        """Update rows. The frame has their `id`, and a column of new text for each field."""
        fields = frame.drop("id").columns
        texts = [Cast(field, models.TextField()) for field in fields]
        for part in self._parts(model, frame):
            with sql.short_transaction(self.study.pk):
                rows = model._base_manager.filter(pk__in=part["id"].to_list())
                ids, *before = zip(*rows.values_list("pk", *texts), strict=True)
                self._record(model, list(ids), dict(zip(fields, before, strict=True)))
                sql.update_rows(
                    model, part["id"].to_list(), part.drop("id").to_dict(as_series=False)
                )

    @contextmanager
    def last(self) -> Iterator[None]:
        """The transaction that makes the import stand. It is for changes of a few rows."""
        self.progress("Saving", 1)
        with sql.short_transaction(self.study.pk):
            yield
            UnfinishedImport.objects.filter(study=self.study).update(is_stored=True)

    def _parts(self, model: type[models.Model], frame: "pl.DataFrame") -> Iterator["pl.DataFrame"]:
        for start in range(0, len(frame), sql.STEP):
            self.progress(f"Saving the {model._meta.verbose_name_plural}", start / len(frame))
            yield frame.slice(start, sql.STEP)

    def _record(self, model: type[models.Model], ids: list[int], before: dict[str, Any]) -> None:
        ImportStep.objects.create(
            unfinished_id=self.study.pk, model=model._meta.label, ids=ids, before=before
        )


@contextmanager
def importing(study: Study, progress: Progress = silent) -> Iterator[Steps]:
    """Have the study's pairs to oneself. A study that has not been saved must have a hidden name.

    Unless the block gets through `Steps.last`, all that it wrote is undone.
    """
    with ExitStack() as held:
        if study.pk:
            held.enter_context(_lock(study.pk))
            _settle(study.pk)
            with sql.locked_study(study.pk):
                UnfinishedImport.objects.create(study=study)
        else:
            with transaction.atomic():
                study.save()
                held.enter_context(_lock(study.pk))
                UnfinishedImport.objects.create(study=study)
        try:
            with sql.larger_cache():
                yield Steps(study, progress)
        finally:
            _settle(study.pk)


def hide(study: Study) -> None:
    """Inside `sql.locked_study`, make a study vanish at once. `settle` then erases its rows."""
    UnfinishedImport.refuse_for(study)
    UnfinishedImport.objects.create(study=study)
    Study.objects.filter(pk=study.pk).update(name=hidden_name(), table=None, crowd_token="")
    study.annotators.update(revoked=True)


@contextmanager
def consistent_read(study: Study) -> Iterator[None]:
    """Read one state of the database, in which the study holds no part of an import."""
    while True:
        with sql.snapshot():
            is_partial = UnfinishedImport.objects.filter(study=study, is_stored=False).exists()
            if not is_partial or _lock(study.pk).is_locked:
                yield
                return
        settle(study)


def settle(study: Study) -> None:
    """Wait for the study's import to end, and clear it away if it was interrupted.

    A command or job waits as long as it takes. A request does not, since it has one of the few
    threads that also serve the annotators. Nor does a transaction, which the import may wait for.
    """
    from filelock import Timeout

    is_request = threading.current_thread() is not threading.main_thread()
    patience = _REQUEST_PATIENCE_SECONDS if is_request else -1
    try:
        with _lock(study.pk).acquire(timeout=0 if connection.in_atomic_block else patience):
            _settle(study.pk)
    except Timeout:
        raise UnfinishedImport.refusal(study) from None


def clear_interrupted() -> None:
    """Clear away every import and deletion whose process has gone."""
    from filelock import Timeout

    for study_id in list(UnfinishedImport.objects.values_list("study", flat=True)):
        with suppress(Timeout), _lock(study_id).acquire(timeout=0):
            _settle(study_id)


def _lock(study_id: int) -> "BaseFileLock":
    """`is_locked` says whether this very thread holds it."""
    from filelock import FileLock

    return FileLock(settings.HOME / "unsettled" / f"study-{study_id}.lock", is_singleton=True)


def _settle(study_id: int) -> None:
    """Finish or undo an import, with its lock held. This too can be interrupted and repeated."""
    unfinished = UnfinishedImport.objects.filter(study=study_id).select_related("study").first()
    if unfinished is None:
        return
    study = unfinished.study
    with sql.larger_cache():
        if study.name.startswith(HIDDEN):
            _erase_study(study)
            return
        if not unfinished.is_stored:
            for step in list(unfinished.steps.order_by("-id").values_list("id", flat=True)):
                with sql.short_transaction(study_id):
                    _undo(unfinished.steps.get(pk=step))
        correct_totals(study)
    with sql.short_transaction(study_id):
        sql.erase(UnfinishedImport.objects.filter(study=study))


def _undo(step: ImportStep) -> None:
    model = apps.get_model(step.model)
    rows = model._base_manager.filter(pk__in=step.ids)
    if step.before:
        sql.update_rows(model, step.ids, step.before)
    elif model is Annotator:
        # One of them may have been invited meanwhile, and have started to work.
        sql.erase(rows.filter(seen=None))
    else:
        sql.erase(rows)
    step.delete()


def _erase_study(study: Study) -> None:
    """Erase the many rows first, a few at a time, and then the study with whatever is left."""
    judgments = Judgment.objects.filter(annotator__study=study)
    many = (
        (judgments.order_by("pair"), sql.STEP),
        (study.pairs.order_by("pk"), sql.STEP),
        (study.annotators.all(), sql.STEP),
        (study.wider_variables.all(), 1),
        (study.runs.all(), 1),
    )
    for rows, size in many:
        ids = list(rows.values_list("pk", flat=True))
        for start in range(0, len(ids), size):
            with sql.short_transaction(study.pk):
                sql.erase(rows.model._base_manager.filter(pk__in=ids[start : start + size]))
    with sql.short_transaction(study.pk):
        sql.erase(Study.objects.filter(pk=study.pk))
