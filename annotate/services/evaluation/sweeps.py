"""Planning a sweep, running it, and resuming it after a stop."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

import simcore
from annotate.models import Counts, Gold, Job, Study, Sweep, Table
from annotate.models.work import Work
from annotate.services.evaluation import golds
from annotate.services.jobs import queue
from annotate.services.store import backup_lock, changing_folder
from simcore.errors import HeadtailError
from simcore.evaluation.grid import DEFAULT_MEASURES, DEFAULT_WEIGHTS, Setting, grid
from simcore.progress import Progress, silent

Input = Counts | Table | Gold | Study
GRID_OPTIONS = ("measures", "weights", "min_cells", "min_row_sums")
_INPUTS: dict[str, type[Input]] = {
    "counts": Counts,
    "tables": Table,
    "golds": Gold,
    "studies": Study,
}


def recipe_of(
    owner: User,
    inputs: Sequence[Input],
    measures: Sequence[str] = (),
    weights: Sequence[str] = (),
    min_cells: Sequence[int] = (),
    min_row_sums: Sequence[int] = (),
    part_of_speech: str | None = None,
) -> dict[str, Any]:
    """Check a grid, and return it as a sweep's recipe."""
    recipe: dict[str, Any] = {
        key: [_name_of(row, owner) for row in dict.fromkeys(inputs) if isinstance(row, model)]
        for key, model in _INPUTS.items()
    }
    if not recipe["counts"] and not recipe["tables"]:
        raise HeadtailError("A sweep needs counts to rank, or existing tables to compare.")
    if recipe["counts"]:
        recipe["measures"] = list(measures or DEFAULT_MEASURES)
        recipe["weights"] = list(weights or DEFAULT_WEIGHTS)
        recipe |= {"min_cells": list(min_cells), "min_row_sums": list(min_row_sums)}
    recipe["part_of_speech"] = part_of_speech
    _settings(recipe, inputs)
    return {key: listed for key, listed in recipe.items() if listed}


def _name_of(row: Input, owner: User) -> str:
    return row.name_for(owner) if isinstance(row, Gold) else row.name


def _settings(recipe: dict[str, Any], inputs: Sequence[Input]) -> list[Setting]:
    counted = {row.name: row.recipe for row in inputs if isinstance(row, Counts)}
    options = {key: recipe[key] for key in GRID_OPTIONS if key in recipe}
    return [*grid(counted, **options), *map(Setting, recipe.get("tables", ()))]


def _standards(inputs: Sequence[Input], owner: User) -> Mapping[str, Any]:
    return golds.opened([row for row in inputs if isinstance(row, Gold | Study)], owner)


def plan(*, owner: User, name: str, inputs: Sequence[Input], **options: Any) -> Sweep:
    recipe = recipe_of(owner, inputs, **options)
    if not _standards(inputs, owner):
        raise HeadtailError(
            "A sweep needs a gold standard or a study's labels, so that it can score its tables."
        )
    return Sweep.objects.create(owner=owner, name=Sweep.free_name(name, owner), recipe=recipe)


def surviving_inputs(sweep: Sweep) -> dict[tuple[str, str], Input]:
    """Return the inputs that still exist, by their key in the recipe and their name.

    Work that was made after the sweep had finished only has the name of an input.
    """
    found: dict[tuple[str, str], Input] = {}
    for key, model in _INPUTS.items():
        names = sweep.recipe.get(key, [])
        rows = model.objects.filter(name__in=[name.rpartition("/")[2] for name in names])
        rows = rows.filter(created__lte=sweep.finished) if sweep.finished else rows
        by_name = {_name_of(row, sweep.owner): row for row in rows}
        found |= {(key, name): by_name[name] for name in names if name in by_name}
    return found


def inputs_of(sweep: Sweep) -> list[Input]:
    found = surviving_inputs(sweep)
    for key in _INPUTS:
        if gone := [name for name in sweep.recipe.get(key, []) if (key, name) not in found]:
            raise HeadtailError(
                f"The sweep {sweep} cannot be resumed, because {gone[0]} has been deleted."
            )
    return list(found.values())


def using(work: Work) -> list[Sweep]:
    """Return the sweeps, finished or not, that have this work among their inputs."""
    every = Sweep.objects.select_related("owner").defer("report")
    # Looking for the name first spares the queries for the inputs of unrelated sweeps.
    named = (sweep for sweep in every if work.name in str(sweep.recipe))
    return [sweep for sweep in named if work in surviving_inputs(sweep).values()]


def start(*, owner: User, name: str, stopped: Sweep | None = None, **planned: Any) -> Job:
    """If the new sweep has the name of the `stopped` one, it replaces that one."""
    replaced = stopped if stopped and stopped.name == name else None
    # If the job cannot be queued, the name must stay free, and the stopped sweep must stay.
    with changing_folder(replaced) if replaced else nullcontext(), transaction.atomic():
        if replaced:
            Sweep.objects.filter(pk=replaced.pk, finished=None).delete()
        return resume(plan(owner=owner, name=name, **planned))


def left_unfinished_by(job: Job) -> Sweep | None:
    return Sweep.objects.filter(pk=job.arguments["sweep"]["row"][1], finished=None).first()


def resume(sweep: Sweep) -> Job:
    """The inputs are passed to the job, which protects them from deletion and checks access."""
    job = job_of(sweep) or queue.start(
        f"Sweep {sweep}", Job.Task.SWEEP, sweep.owner, sweep=sweep, inputs=inputs_of(sweep)
    )
    discard_stopped_jobs(sweep)
    return job


def discard_stopped_jobs(sweep: Sweep) -> None:
    """Once a sweep is resumed, it must no longer be listed as cancelled or failed."""
    for job in queue.using(sweep, [Job.State.CANCELLED, Job.State.FAILED]):
        if job.task == Job.Task.SWEEP:
            queue.discard(job)


def job_of(sweep: Sweep) -> Job | None:
    return next((job for job in queue.using(sweep) if job.task == Job.Task.SWEEP), None)


def tables_scored(sweep: Sweep) -> int:
    """The number of tables that an unfinished sweep has scored."""
    return sum(not step.suffix for step in sweep.folder.glob("step-*"))


def run(
    *, sweep: Sweep, inputs: Sequence[Input], progress: Progress = silent, **where: Any
) -> Sweep:
    """Rank and score what is still missing. `where` gives the threads or a scheduler."""
    if sweep.finished:
        return sweep
    rows: dict[tuple[str, str], Any] = {(row.noun, row.name): row for row in inputs}
    try:
        sweep.report = simcore.sweep(
            _settings(sweep.recipe, inputs),
            lambda setting: rows["counts" if setting.measure else "table", setting.source].open(),
            _standards(inputs, sweep.owner),
            sweep.folder,
            part_of_speech=sweep.recipe.get("part_of_speech"),
            progress=progress,
            **where,
        ).as_dict()
    finally:
        with changing_folder(sweep):  # This removes the folder if the sweep was deleted meanwhile.
            pass
    sweep.finished = timezone.now()
    if not Sweep.objects.filter(pk=sweep.pk).update(report=sweep.report, finished=sweep.finished):
        raise HeadtailError(f"The sweep {sweep} was deleted while it ran.")
    with backup_lock():
        shutil.rmtree(sweep.folder, ignore_errors=True)
    return sweep
