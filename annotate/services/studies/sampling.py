"""Drawing a study from one table or several."""

from typing import Any

import polars as pl
from django.contrib.auth.models import User

from annotate.models import Study
from annotate.options.studies import Sample
from annotate.services.studies import population, stepwise
from annotate.services.studies.examples import require_sentences, with_examples
from annotate.services.studies.pairs import check_pair_count, pair_rows
from annotate.services.studies.study_settings import change_study
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent
from simcore.studies.draw_columns import CHANCE
from simcore.studies.population import population_of
from simcore.studies.question_files import question_from
from simcore.studies.questions import SENSE
from simcore.studies.sampling import describe, draw


def sample(*, owner: User, name: str, progress: Progress = silent, **given: Any) -> Study:
    """Make a study. `given` holds the fields of `Sample`."""
    name, options = Study.free_name(name), Sample(**given)
    table, tables = options.table, [options.table, *options.others]
    if len(set(tables)) < len(tables):
        raise HeadtailError("A table is named twice. Name each one once.")
    check_pair_count(options.train + options.test)
    recipe = {key: getattr(options, key) for key in ("train", "test", "max_rank", "seed", "names")}
    question = question_from(options.question or SENSE.name)
    progress("Sampling", 0)
    opened = [one.open() for one in tables]
    eligible = population_of(opened, options.max_rank, options.names)
    for one, size in zip(tables, eligible.sizes, strict=True):
        if options.others and not size:
            raise HeadtailError(
                f"The table {one} has no pairs to draw among the heads that all the tables have. "
                "Try keeping proper names (--names keep)."
            )
    pairs = draw(eligible, options.train, options.test, options.seed, directed=question.directed)
    pairs = describe(pairs, eligible, opened)
    if options.sentences:
        require_sentences(table)
        recipe["sentences"] = options.sentences
        if any(other.words != opened[0].words for other in opened[1:]):
            # A tail without sentences would show that it came from another table.
            recipe["sentences_for"] = "heads"
    if options.others:
        recipe["compared_with"] = [other.name for other in options.others]
        recipe["other_tables"] = {other.name: other.provenance for other in options.others}
    study = Study(owner=owner, name=name, table=table, recipe=recipe | table.provenance)
    study.overlap, study.overlap_share = options.overlap, options.overlap_share
    study.question = question
    pairs = with_examples(study, pairs)
    drawn = population.describe_draw(study, tables, eligible, pairs)
    progress("Saving", 0.5)
    with stepwise.changing(study, progress) as steps:
        steps.add(study.pairs.all(), pair_rows(study, pairs))
        with steps.commit():
            population.store(study, drawn)
    return study


def extend(*, study: Study, train: int, progress: Progress = silent) -> Study:
    """Draw more training pairs by the study's own recipe. The test set stays as it is."""
    progress("Sampling", 0)
    if study.table is None:
        raise HeadtailError(f"{study} has no table to draw from.")
    tables = [one.table for one in population.tables_of(study) if one.table]
    if (eligible := population.eligible_pairs(study)) is None:
        raise HeadtailError(f"{study} no longer has all the tables that it was drawn from.")
    taken = list(study.pairs.values_list("head", "tail"))
    # In a directed study, the reverse of a training pair may be drawn, but not that of a test pair.
    barred = [*taken, *study.pairs.filter(split="test").values_list("tail", "head")]
    pairs = draw(eligible, train, 0, study.recipe.get("seed", 0), barred, study.question.directed)
    before, drawn = population.draw_of(study), None
    if not before.is_assumed:
        earlier = before.pairs.drop_nulls(CHANCE).select("Head", "Tail")
        both = pl.concat([earlier, pairs.select("Head", "Tail")])
        drawn = population.describe_draw(study, tables, eligible, both)
    pairs = describe(pairs, eligible, [table.open() for table in tables])
    progress("Saving", 0.5)
    add_more(study, pairs, len(taken), "random", drawn)
    return study


def add_more(
    study: Study, pairs: pl.DataFrame, known: int, how: str, drawn: population.Draw | None = None
) -> None:
    """Add pairs that were chosen while the study had `known` ones, and note it in the recipe."""
    if not drawn and study.drawn_from.count() > 1:
        raise HeadtailError(f"{study} compares tables, so its pairs must be drawn at random.")
    pairs = with_examples(study, pairs)
    with stepwise.changing(study) as steps:
        if study.pairs.count() != known:
            raise HeadtailError("The study gained pairs meanwhile. Try again.")
        steps.add(study.pairs.all(), pair_rows(study, pairs))
        with steps.commit():
            extended = [*study.recipe.get("extended", []), f"{len(pairs)} {how}"]
            change_study(study, recipe=study.recipe | {"extended": extended})
            if drawn:
                population.store(study, drawn)
