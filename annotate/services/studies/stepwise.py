"""Large changes to a study, such as imports: in short transactions, and yet all or nothing.

SQLite has one writer at a time, so one long transaction would stop every annotator. Instead, each
step records how to undo it, and a last step makes the change final. Until then, new pairs go to no
annotator, and whoever reads the whole study waits. The running totals are recounted afterwards.

The process holds a lock file meanwhile. So an `UnfinishedImport` whose lock is free was
interrupted, and whoever finds it undoes it or, if it was final, finishes the recount.

A study has a hidden name while it is being created or deleted. Undoing erases such a study.
"""

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction
from django.db.models import F, Max
from django.db.models.functions import Cast
from filelock import BaseFileLock, FileLock, Timeout

from annotate.models import Annotator, ImportStep, Judgment, Study, UnfinishedImport
from annotate.models.studies import HIDDEN
from annotate.services import sql
from annotate.services.studies.running_totals import recount
from simcore.progress import Progress, silent

if TYPE_CHECKING:
    import polars as pl

_REQUEST_WAIT_SECONDS = 2
_OBJECTS_PER_STEP = 500  # The ORM takes ten times as long over a row as plain SQL does.


def _hidden_name() -> str:
    return f"{HIDDEN}{uuid.uuid4().hex}"


@dataclass
class Steps:
    """The writes of one change."""

    study: Study
    progress: Progress
    new_name: str | None  # the name that a new study gets when the change is final

    def add(self, own: models.QuerySet, frame: "pl.DataFrame") -> None:
        """Insert rows. `own` selects the study's rows of that model, which will include these."""
        model = own.model
        key = model._meta.pk.column
        for part in self._parts(model, frame):
            with sql.short_transaction(self.study.pk):
                last = model._base_manager.aggregate(last=Max("pk", default=0))["last"]
                sql.insert_rows(model, part.columns, part.rows())
                added = own.filter(pk__gt=last).order_by().values_list("pk", flat=True)
                self._record(model, part[key].to_list() if key in part else list(added), {})

    def create(self, rows: Sequence[models.Model]) -> None:
        """As `add`, for unsaved rows of one model."""
        for batch in sql.batches(rows, _OBJECTS_PER_STEP):
            model = type(batch[0])
            with sql.short_transaction(self.study.pk):
                self._record(model, [row.pk for row in model._base_manager.bulk_create(batch)], {})

    def change(self, model: type[models.Model], frame: "pl.DataFrame") -> None:
        """Update rows. The frame has their `id`, and a column of new text for each field."""
        fields = frame.drop("id").columns
        texts = [Cast(field, models.TextField()) for field in fields]
        for part in self._parts(model, frame):
            with sql.short_transaction(self.study.pk):
                rows = model._base_manager.filter(pk__in=part["id"].to_list())
                ids, *before = zip(*rows.values_list("pk", *texts), strict=True)
                self._record(model, list(ids), dict(zip(fields, before, strict=True)))
                new = part.drop("id").to_dict(as_series=False)
                sql.update_rows(model, part["id"].to_list(), new)

    @contextmanager
    def commit(self) -> Iterator[None]:
        """The last transaction, which makes the change final. It should write only a few rows."""
        self.progress("Saving", 1)
        with sql.short_transaction(self.study.pk):
            yield
            if self.new_name:
                Study.objects.filter(pk=self.study.pk).update(name=Study.free_name(self.new_name))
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
def changing(study: Study, progress: Progress = silent) -> Iterator[Steps]:
    """Make a large change, which is undone unless the block gets through `Steps.commit`.

    A new study is passed unsaved, and stays hidden until then.
    """
    new_name = None if study.pk else study.name
    with ExitStack() as held:
        if study.pk:
            held.enter_context(_exclusive(study))
            with sql.locked_study(study.pk):
                UnfinishedImport.objects.create(study=study)
            study.refresh_from_db()
        else:
            study.name = _hidden_name()
            with transaction.atomic():
                study.save()
                held.enter_context(_lock(study.pk))
                UnfinishedImport.objects.create(study=study)
        try:
            with sql.larger_cache():
                yield Steps(study, progress, new_name)
        finally:
            _finish_or_undo(study.pk)
    study.refresh_from_db()


def hide(study: Study) -> None:
    """Inside `sql.locked_study`, make a study vanish at once. `finish_pending` then erases it."""
    UnfinishedImport.refuse_for(study)
    UnfinishedImport.objects.create(study=study)
    Study.objects.filter(pk=study.pk).update(name=_hidden_name(), table=None, crowd_token="")
    study.annotators.update(revoked=True)


@contextmanager
def consistent_read(study: Study) -> Iterator[None]:
    """Read one state of the database, in which the study has no half-stored change."""
    while True:
        with sql.snapshot():
            is_partial = UnfinishedImport.objects.filter(study=study, is_stored=False).exists()
            if not is_partial or _lock(study.pk).is_locked:
                yield
                return
        finish_pending(study)


def finish_pending(study: Study) -> None:
    """Wait for a change that is under way, and finish or undo one that was interrupted."""
    with _exclusive(study):
        pass


def clear_interrupted() -> None:
    """Finish or undo every change whose process has gone."""
    for study_id in list(UnfinishedImport.objects.values_list("study", flat=True)):
        with suppress(Timeout), _lock(study_id).acquire(timeout=0):
            _finish_or_undo(study_id)


@contextmanager
def _exclusive(study: Study) -> Iterator[None]:
    """Hold the study's lock file, with no earlier change left unfinished.

    A command or job waits as long as it takes. A request waits briefly, since its thread is also
    needed for annotators. A transaction does not wait, since the lock's holder may wait for it.
    """
    is_request = threading.current_thread() is not threading.main_thread()
    seconds = _REQUEST_WAIT_SECONDS if is_request else -1
    try:
        held = _lock(study.pk).acquire(timeout=0 if connection.in_atomic_block else seconds)
    except Timeout:
        raise UnfinishedImport.refusal(study) from None
    with held:
        _finish_or_undo(study.pk)
        yield


def _lock(study_id: int) -> BaseFileLock:
    """Its `is_locked` says whether the current thread holds it."""
    return FileLock(settings.HOME / "unsettled" / f"study-{study_id}.lock", is_singleton=True)


def _finish_or_undo(study_id: int) -> None:
    """Call this with the lock held. If it is interrupted, it can safely run again."""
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
        recount(study)
    with sql.short_transaction(study_id):
        if unfinished.is_stored:
            Study.objects.filter(pk=study_id).update(revision=F("revision") + 1)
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
        for ids in sql.batches(list(rows.values_list("pk", flat=True)), size):
            with sql.short_transaction(study.pk):
                sql.erase(rows.model._base_manager.filter(pk__in=ids))
    with sql.short_transaction(study.pk):
        sql.erase(Study.objects.filter(pk=study.pk))
