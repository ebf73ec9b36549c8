"""Sweeps: planning a grid, and running it until it is done."""

import shutil
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

import simcore
from annotate.models import Counts, Gold, Job, Study, Sweep, Table
from annotate.services.background import jobs
from annotate.services.evaluation import golds
from annotate.services.keeping.leftovers import store_kept_whole, unsettled
from simcore.errors import HeadtailError
from simcore.evaluation.grid import DEFAULT_MEASURES, DEFAULT_WEIGHTS, Setting, grid
from simcore.progress import Progress, silent

Input = Counts | Table | Gold | Study
_INPUTS: dict[str, type[Input]] = {
    "counts": Counts,
    "tables": Table,
    "golds": Gold,
    "studies": Study,
}


def recipe_of(
    inputs: Sequence[Input],
    measures: Sequence[str] = (),
    weights: Sequence[str] = (),
    min_cells: Sequence[int] = (),
    min_row_sums: Sequence[int] = (),
) -> dict[str, Any]:
    """Check a grid, and return it as a sweep keeps it."""
    recipe: dict[str, Any] = {
        key: [row.name for row in dict.fromkeys(inputs) if isinstance(row, model)]
        for key, model in _INPUTS.items()
    }
    if not recipe["counts"] and not recipe["tables"]:
        raise HeadtailError("A sweep needs counts to rank, or tables to compare.")
    if recipe["counts"]:
        recipe["measures"] = list(measures or DEFAULT_MEASURES)
        recipe["weights"] = list(weights or DEFAULT_WEIGHTS)
        recipe |= {"min_cells": list(min_cells), "min_row_sums": list(min_row_sums)}
    _settings(recipe, inputs)
    return {key: listed for key, listed in recipe.items() if listed}


def _settings(recipe: dict[str, Any], inputs: Sequence[Input]) -> list[Setting]:
    counted = {row.name: row.recipe for row in inputs if isinstance(row, Counts)}
    options = {key: listed for key, listed in recipe.items() if key not in _INPUTS}
    return [*grid(counted, **options), *map(Setting, recipe.get("tables", ()))]


def plan(*, owner: User, name: str, inputs: Sequence[Input], **options: Any) -> Sweep:
    recipe = recipe_of(inputs, **options)
    if not golds.opened([row for row in inputs if isinstance(row, Gold | Study)]):
        raise HeadtailError("A sweep needs a gold standard, or a study's labels, to score on.")
    return Sweep.objects.create(owner=owner, name=Sweep.free_name(name), recipe=recipe)


def inputs_of(sweep: Sweep) -> list[Input]:
    inputs: list[Input] = []
    for key, model in _INPUTS.items():
        found = model.objects.in_bulk(names := sweep.recipe.get(key, []), field_name="name")
        if gone := [name for name in names if name not in found]:
            raise HeadtailError(f"{sweep} cannot go on, since {gone[0]} has been deleted.")
        inputs += [found[name] for name in names]
    return inputs


def start(*, owner: User, **planned: Any) -> Job:
    with transaction.atomic():  # Without its job, the sweep would only hold the name.
        return queue(plan(owner=owner, **planned))


def queue(sweep: Sweep) -> Job:
    """As the job's arguments, the inputs are safe from deletion, and checked for access."""
    return job_of(sweep) or jobs.start(
        f"Sweep {sweep}", "evaluation.sweeps.run", sweep.owner, sweep=sweep, inputs=inputs_of(sweep)
    )


def job_of(sweep: Sweep) -> Job | None:
    return next((job for job in jobs.using(sweep) if job.task == "evaluation.sweeps.run"), None)


def standing(sweep: Sweep) -> int:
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
            golds.opened([row for row in inputs if isinstance(row, Gold | Study)]),
            sweep.folder,
            progress=progress,
            **where,
        )
    finally:
        with unsettled(sweep):  # If the sweep was deleted meanwhile, this takes the steps away.
            pass
    sweep.finished = timezone.now()
    if not Sweep.objects.filter(pk=sweep.pk).update(report=sweep.report, finished=sweep.finished):
        raise HeadtailError(f"The sweep {sweep} was deleted while it ran.")
    with store_kept_whole():
        shutil.rmtree(sweep.folder, ignore_errors=True)
    return sweep
