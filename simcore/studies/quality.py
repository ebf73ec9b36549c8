"""How each annotator works: pace, doubt, agreement with the others, and signs of carelessness."""

import polars as pl

from simcore.studies.labels import Records, is_peer
from simcore.studies.validity import is_withdrawn

FEWEST_FOR_A_FLAG = 20
RUSHED_MS = 600  # a median under this leaves no time to read two words
ONE_KEY_SHARE = 0.9
ONE_KEY_RUN = 30  # the latest answers


def annotator_quality(records: Records) -> pl.DataFrame:
    """Return a row for each annotator with judgments.

    `agreement` is the share of comparisons, with another person's valid judgment of the same
    pair, in which the answer is the same. A model or an excluded annotator gets one too, but is in
    nobody else's. A run of one key is looked for only among judgments that have a Sequence.
    """
    good, counts = pl.col("Sense") == "good", pl.col("is_peer")
    others = counts.sum().over("pair") - counts
    key, ms = pl.col("key"), pl.col("Ms")
    in_order = key.sort_by("Sequence", nulls_last=True).head(pl.col("Sequence").count())
    answer = pl.col("Answer").cast(pl.Enum(records.question.values)).to_physical()
    commonest = key.unique_counts().max() / pl.len()
    return (
        records.judgments.lazy()
        .with_columns(is_peer=is_peer())
        .filter(
            ~is_withdrawn(skipped=pl.col("Skipped"), slip=pl.col("Slip"), revoked=pl.col("Revoked"))
        )
        .with_columns(
            key=2 * answer + pl.col("Ease").eq_missing("sure"),
            others=others,
            alike=counts.sum().over("pair", "Answer") - counts,
        )
        .group_by("Annotator")
        .agg(
            median_ms=ms.median(),
            good=good.mean(),
            unsure=(pl.col("Ease") == "unsure").mean(),
            compared=pl.col("others").sum(),
            agreement=(pl.col("alike").sum() / pl.col("others").sum()).fill_nan(None),
            rushing=(ms.count() >= FEWEST_FOR_A_FLAG) & (ms.median() < RUSHED_MS),
            one_key=((pl.len() >= FEWEST_FOR_A_FLAG) & (commonest >= ONE_KEY_SHARE))
            | ((in_order.len() >= ONE_KEY_RUN) & (in_order.tail(ONE_KEY_RUN).n_unique() == 1)),
        )
        .collect()
    )
