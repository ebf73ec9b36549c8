"""Which of a study's labels may enter an estimate of precision."""

from dataclasses import fields

import polars as pl

from simcore.precision.result import PairsUsed
from simcore.studies.draw_columns import CHANCE
from simcore.studies.labels import BY_MODEL, Records, labelled


def usable_labels(records: Records, drawn: pl.DataFrame) -> tuple[pl.DataFrame, PairsUsed]:
    """Return the labelled random pairs with the columns of `drawn`, and account for the others.

    `drawn` has `pair` and its Chance. A model's labels count only until a person has given any.
    """
    pairs = labelled(records).select("pair", "Sense", "Ease", "Kind", "Random", "Judgments")
    has_label = pl.col("Sense").is_not_null()
    has_people = pairs.select((has_label & ~BY_MODEL).any()).item()
    is_set_aside = BY_MODEL & has_people
    skips = records.judgments.filter("Skipped", ~pl.col("Slip"), ~pl.col("Excluded"))
    standing = (
        pl.when(~pl.col("Random")).then(pl.lit("not_random"))
        .when(pl.col(CHANCE).is_null()).then(pl.lit("outside"))
        .when(has_label & ~is_set_aside).then(pl.lit("used"))
        .when((pl.col("Judgments") > 0) & ~is_set_aside).then(pl.lit("tied"))
        .when(pl.col("pair").is_in(skips["pair"].implode())).then(pl.lit("skipped"))
        .when(has_label).then(pl.lit("model_labelled"))
        .otherwise(pl.lit("unjudged"))
    )  # fmt: skip
    pairs = pairs.join(drawn, on="pair", maintain_order="left").with_columns(standing=standing)
    counts = {
        field.name: int((pairs["standing"] == field.name).sum()) for field in fields(PairsUsed)
    }
    return pairs.filter(standing="used"), PairsUsed(**counts)
