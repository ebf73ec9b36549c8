"""Checking a thesaurus with a fresh blind sample, which is a study of its own."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import polars as pl
from django.contrib.auth.models import User

from annotate.models import Counts, Guidelines, Run, Study, Table
from annotate.options.thesaurus import Check, Lists
from annotate.services.runs.training import run_of
from annotate.services.studies import population, stepwise
from annotate.services.studies.examples import with_examples
from annotate.services.studies.pairs import pair_rows
from annotate.services.studies.records import records_of
from annotate.services.tables import save_table
from annotate.services.thesaurus.lists import spelt_as_table, thesaurus_of
from simcore import Table as OpenedTable
from simcore.errors import HeadtailError
from simcore.precision.estimator import estimate_precision
from simcore.progress import Progress, silent
from simcore.results import Result
from simcore.runs.rates import Share
from simcore.studies.draw_columns import CHANCE
from simcore.studies.files import WORDS
from simcore.studies.labels import labelled
from simcore.studies.population import population_of
from simcore.studies.sampling import draw, untaken, with_variables
from simcore.thesaurus.as_table import as_table
from simcore.thesaurus.lists import Thesaurus

# Annotators of a check get the same question, in the same words, as those of the study did.
_INHERITED = (
    "question_data",
    "language",
    "translations",
    "consent",
    "offers_skip",
    "overlap",
    "overlap_share",
)


def save_as_table(
    *, run: Run, lists: Lists, owner: User, name: str, progress: Progress = silent
) -> Table:
    """Store the lists that the model and the labels give. Corrections have no part in them."""
    name, counts = Table.free_name(name), _counts_of(run.study)
    return save_table(owner, name, counts, _table_of(run, lists, progress), progress)


def _counts_of(study: Study) -> Counts | None:
    return study.table.counts if study.table else None


def _table_of(run: Run, lists: Lists, progress: Progress) -> OpenedTable:
    counts = _counts_of(run.study)
    recipe = {"thesaurus_of": run.study.name, "run": run.number, "wordnets": run.report.wordnets}
    recipe["model_labelled"] = bool(run.model_labelled)
    thesaurus = thesaurus_of(run, progress)
    return as_table(
        thesaurus, lists.top, lists.threshold, counts.open() if counts else None, recipe
    )


def draw_check(*, study: Study, owner: User, progress: Progress = silent, **given: Any) -> Study:
    """Draw test pairs from the thesaurus, but none that the study has. `given` is a `Check`."""
    options, question = Check(**given), study.question
    run = run_of(study, options.run)
    opened, (number, name) = _table_of(run, options, progress), _free_name(study)
    progress("Sampling", 0)
    eligible = population_of([opened], options.top, "keep")
    own = spelt_as_table(
        study, pl.DataFrame(list(study.pairs.values_list("head", "tail")), WORDS, orient="row")
    )
    taken = [*own.rows(), *own.select("Tail", "Head").rows()]
    fresh = len(untaken(eligible, eligible.heads, eligible.tails, taken, question.directed))
    if not fresh:
        raise HeadtailError(f"{study} already has every pair that its thesaurus keeps.")
    size = min(options.pairs, fresh)
    pairs = with_variables(draw(eligible, 0, size, number, taken, question.directed), opened)

    table = save_table(owner, name, _counts_of(study), opened, progress)
    recipe = {"train": 0, "test": size, "max_rank": options.top, "seed": number, "names": "keep"}
    recipe |= {key: study.recipe[key] for key in ["sentences"] if key in study.recipe}
    recipe |= {"checks": _mark_of(run), **table.provenance}
    inherited = {field: getattr(study, field) for field in _INHERITED}
    check = Study(owner=owner, name=name, table=table, recipe=recipe, **inherited)
    guide = study.guidelines.first()
    check.guidelines_version = guide.version if guide else 1
    pairs = with_examples(check, pairs)
    drawn = population.describe_draw(check, [table], eligible, pairs)
    with stepwise.changing(check, progress) as steps:
        steps.add(check.pairs.all(), pair_rows(check, pairs))
        with steps.commit():
            population.store(check, drawn)
            check.colleagues.set({study.owner, *study.colleagues.all()} - {owner})
            if guide:
                Guidelines.objects.create(
                    study=check,
                    version=guide.version,
                    text=guide.text,
                    replaces_standard=guide.replaces_standard,
                )
    return check


def _free_name(study: Study) -> tuple[int, str]:
    """Return the first number, and its name, that neither a study nor a table has taken."""
    names = ((number, f"{study.name[:52]}-check-{number}") for number in count(1))
    return next(
        (number, name)
        for number, name in names
        if not any(kind.objects.filter(name=name).exists() for kind in (Study, Table))
    )


def _mark_of(run: Run) -> str:
    """Name a run in a way that no later run, of a study of the same name, can repeat."""
    return f"run {run.number} of {run.study}, {run.created:%Y-%m-%d %H:%M:%S.%f}"


@dataclass(frozen=True)
class Checked(Result):
    """What the labels of a check say so far, about the lists as they were cut when it was drawn."""

    study: str
    threshold: float
    top: int
    pairs: int
    precision: Share
    outside: Share  # the precision of the pairs outside the range of the first sample
    model_labelled: bool


def checks_of(run: Run, thesaurus: Thesaurus, user: User) -> list[Checked]:
    studies = Study.visible_to(user).filter(recipe__checks=_mark_of(run), drawn_from__position=0)
    return [_checked(check, thesaurus) for check in studies.order_by("created")]


def _checked(check: Study, thesaurus: Thesaurus) -> Checked:
    drawn = population.stored_pairs(check)
    assert drawn is not None  # It is stored together with `drawn_from`.
    labels = labelled(records_of(check, ())).drop_nulls("Sense").select(*WORDS, "Sense", "Kind")
    listed = thesaurus.pairs.filter(pl.col("Head").is_in(labels["Head"].implode()))
    pairs = drawn.join(labels, on=WORDS).join(listed, on=WORDS)
    lists = check.recipe["table"]
    return Checked(
        study=check.name,
        threshold=lists["threshold"],
        top=lists["top"],
        pairs=len(drawn),
        precision=_share_good(pairs),
        outside=_share_good(pairs.filter(~pl.col("Sampled"))),
        model_labelled=bool((pairs["Kind"] == "model").any()),
    )


def _share_good(pairs: pl.DataFrame) -> Share:
    """Weight each label by its pair's chance of being drawn. No model helps to check a model."""
    found = estimate_precision(pairs["Sense"] == "good", chances=pairs[CHANCE]).tables["all"]
    return Share(found.n, found.precision, found.interval)
