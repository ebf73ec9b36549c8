"""Drawing a study from a table."""

import polars as pl
from django.contrib.auth.models import User

import simcore
from annotate.models import Study, Table
from annotate.services.sql import locked_study
from annotate.services.studies import stepwise
from annotate.services.studies.pairs import add_pairs, check_pair_count, pair_rows
from annotate.services.studies.study_settings import check_overlap
from simcore.defaults import MAX_RANK
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent
from simcore.terms import VARIABLES


def sample(
    *,
    owner: User,
    name: str,
    table: Table,
    train: int = 400,
    test: int = 100,
    max_rank: int = MAX_RANK,
    seed: int = 0,
    names: str = "auto",
    overlap: int = 1,
    overlap_share: float = 1,
    progress: Progress = silent,
) -> Study:
    name = Study.free_name(name)
    check_overlap(overlap, overlap_share)
    check_pair_count(train + test)
    progress("Sampling", 0)
    pairs = simcore.sample(table.open(), train, test, max_rank, seed, names)
    recipe = {"train": train, "test": test, "max_rank": max_rank, "seed": seed, "names": names}
    progress("Saving", 0.5)
    study = Study(
        owner=owner,
        name=stepwise.hidden_name(),
        table=table,
        overlap=overlap,
        overlap_share=overlap_share,
        recipe=recipe | table.provenance,
    )
    with stepwise.importing(study, progress) as steps:
        rows = pair_rows(study, pairs, list(VARIABLES)).with_columns(missing=0)
        steps.add(study.pairs.all(), rows.sort("id"))
        with steps.last():
            Study.objects.filter(pk=study.pk).update(name=Study.free_name(name))
    study.refresh_from_db()
    return study


def extend(*, study: Study, train: int, progress: Progress = silent) -> Study:
    """Draw more training pairs by the study's own recipe. The test set stays as it is."""
    if study.table is None:
        raise HeadtailError(f"{study} has no table to draw from.")
    recipe = {
        name: study.recipe[name] for name in ("max_rank", "seed", "names") if name in study.recipe
    }
    progress("Sampling", 0)
    taken = list(study.pairs.values_list("head", "tail"))
    pairs = simcore.sample(study.table.open(), train, 0, taken=taken, **recipe)
    progress("Saving", 0.5)
    add_more(study, pairs, len(taken), "random")
    return study


def add_more(study: Study, pairs: pl.DataFrame, known: int, how: str) -> None:
    """Add pairs that were chosen while the study had `known` ones, and note it in the recipe."""
    with locked_study(study.pk):
        if study.pairs.count() != known:
            raise HeadtailError("The study gained pairs meanwhile. Try again.")
        add_pairs(study, pairs, list(VARIABLES))
        study.refresh_from_db(fields=["recipe"])
        study.recipe["extended"] = [*study.recipe.get("extended", []), f"{len(pairs)} {how}"]
        study.save(update_fields=["recipe"])
