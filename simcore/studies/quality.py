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
    withdrawn = is_withdrawn(
        skipped=pl.col("Skipped"), slip=pl.col("Slip"), revoked=pl.col("Revoked")
    )
    # Texts become numbers and flags first, since those are much quicker to group.
    answers = records.judgments.select(
        "pair",
        "Annotator",
        "Ms",
        "Sequence",
        answer=pl.col("Answer").cast(pl.Enum(records.question.values)).to_physical(),
        good=pl.col("Sense") == "good",
        sure=pl.col("Ease") == "sure",
        is_peer=is_peer(),
        withdrawn=withdrawn,
    ).filter(~pl.col("withdrawn"))
    peer, key = pl.col("is_peer"), pl.col("key")
    answers = answers.with_columns(
        key=2 * pl.col("answer") + pl.col("sure").fill_null(False),
        others=peer.sum().over("pair") - peer,
        alike=peer.sum().over("pair", "answer") - peer,
    )
    figures = answers.group_by("Annotator").agg(
        median_ms=pl.col("Ms").median(),
        good=pl.col("good").mean(),
        unsure=(~pl.col("sure")).mean(),
        compared=pl.col("others").sum(),
        alike=pl.col("alike").sum(),
        timed=pl.col("Ms").count(),
        answers=pl.len(),
        commonest=key.unique_counts().max(),
        latest=key.top_k_by("Sequence", ONE_KEY_RUN),
        in_sequence=pl.col("Sequence").count(),
    )
    mostly_one_key = (pl.col("answers") >= FEWEST_FOR_A_FLAG) & (
        pl.col("commonest") / pl.col("answers") >= ONE_KEY_SHARE
    )
    lately_one_key = (pl.col("in_sequence") >= ONE_KEY_RUN) & (
        pl.col("latest").list.n_unique() == 1
    )
    return figures.select(
        "Annotator",
        "median_ms",
        "good",
        "unsure",
        "compared",
        agreement=(pl.col("alike") / pl.col("compared")).fill_nan(None),
        rushing=(pl.col("timed") >= FEWEST_FOR_A_FLAG) & (pl.col("median_ms") < RUSHED_MS),
        one_key=mostly_one_key | lately_one_key,
    )
