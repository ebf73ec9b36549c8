"""Drawing a study from a table."""

from typing import Any

import polars as pl
from django.contrib.auth.models import User

import simcore
from annotate.models import Study
from annotate.options.studies import Sample
from annotate.services.studies import stepwise
from annotate.services.studies.examples import require_sentences, with_examples
from annotate.services.studies.pairs import check_pair_count, pair_rows
from annotate.services.studies.study_settings import change_study
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent
from simcore.studies.question_files import question_from
from simcore.studies.questions import SENSE


def sample(*, owner: User, name: str, progress: Progress = silent, **given: Any) -> Study:
    """Make a study. `given` holds the fields of `Sample`."""
    name, options = Study.free_name(name), Sample(**given)
    table = options.table
    check_pair_count(options.train + options.test)
    recipe = {key: getattr(options, key) for key in ("train", "test", "max_rank", "seed", "names")}
    question = question_from(options.question or SENSE.name)
    progress("Sampling", 0)
    pairs = simcore.sample(table.open(), directed=question.directed, **recipe)
    if options.sentences:
        require_sentences(table)
        recipe["sentences"] = options.sentences
    study = Study(owner=owner, name=name, table=table, recipe=recipe | table.provenance)
    study.overlap, study.overlap_share = options.overlap, options.overlap_share
    study.question = question
    pairs = with_examples(study, pairs)
    progress("Saving", 0.5)
    with stepwise.changing(study, progress) as steps:
        steps.add(study.pairs.all(), pair_rows(study, pairs))
        with steps.commit():
            pass  # The pairs are all there is to store.
    return study


def extend(*, study: Study, train: int, progress: Progress = silent) -> Study:
    """Draw more training pairs by the study's own recipe. The test set stays as it is."""
    if study.table is None:
        raise HeadtailError(f"{study} has no table to draw from.")
    recipe = {k: v for k, v in study.recipe.items() if k in ("max_rank", "seed", "names")}
    progress("Sampling", 0)
    taken = list(study.pairs.values_list("head", "tail"))
    # In a directed study, the reverse of a training pair may be drawn, but not that of a test pair.
    barred = [*taken, *study.pairs.filter(split="test").values_list("tail", "head")]
    directed = study.question.directed
    pairs = simcore.sample(study.table.open(), train, 0, taken=barred, directed=directed, **recipe)
    progress("Saving", 0.5)
    add_more(study, pairs, len(taken), "random")
    return study


def add_more(study: Study, pairs: pl.DataFrame, known: int, how: str) -> None:
    """Add pairs that were chosen while the study had `known` ones, and note it in the recipe."""
    pairs = with_examples(study, pairs)
    with stepwise.changing(study) as steps:
        if study.pairs.count() != known:
            raise HeadtailError("The study gained pairs meanwhile. Try again.")
        steps.add(study.pairs.all(), pair_rows(study, pairs))
        with steps.commit():
            extended = [*study.recipe.get("extended", []), f"{len(pairs)} {how}"]
            change_study(study, recipe=study.recipe | {"extended": extended})
