"""Planning a sweep, running it, and resuming it after a stop."""

import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

import simcore
from annotate.models import Counts, Gold, Job, Study, Sweep, Table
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
        raise HeadtailError("A sweep needs counts to rank, or tables to compare.")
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
        raise HeadtailError("A sweep needs a gold standard, or a study's labels, to score on.")
    return Sweep.objects.create(owner=owner, name=Sweep.free_name(name, owner), recipe=recipe)


def inputs_of(sweep: Sweep) -> list[Input]:
    inputs: list[Input] = []
    for key, model in _INPUTS.items():
        names = sweep.recipe.get(key, [])
        rows = model.objects.filter(name__in=[name.rpartition("/")[2] for name in names])
        found = {_name_of(row, sweep.owner): row for row in rows}
        if gone := [name for name in names if name not in found]:
            raise HeadtailError(f"{sweep} cannot go on, since {gone[0]} has been deleted.")
        inputs += [found[name] for name in names]
    return inputs


def start(*, owner: User, **planned: Any) -> Job:
    with transaction.atomic():  # If the job cannot be queued, the name must stay free.
        return resume(plan(owner=owner, **planned))


def resume(sweep: Sweep) -> Job:
    """The inputs are passed to the job, which protects them from deletion and checks access."""
    return job_of(sweep) or queue.start(
        f"Sweep {sweep}", Job.Task.SWEEP, sweep.owner, sweep=sweep, inputs=inputs_of(sweep)
    )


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
