"""Choosing the pairs that each kind of export holds. All take corrected candidates."""

import polars as pl

from simcore.runs.decisions import keeps
from simcore.studies.files import WORDS
from simcore.thesaurus.corrections import IS_ACCEPTED, is_in_entry

_RELATION = pl.col("Relation")


def table_rows(pairs: pl.DataFrame, top: int, threshold: float) -> pl.DataFrame:
    """The entries as a table. An accepted tail scores 1, and any other its probability."""
    kept = pairs.filter(is_in_entry(top, threshold)).with_columns(
        score=pl.when(IS_ACCEPTED).then(1.0).otherwise(pl.col("Probability").fill_null(0))
    )
    kept = kept.sort("Head", ~IS_ACCEPTED, -pl.col("score"), maintain_order=True)
    return kept.select(
        head="Head",
        tail="Tail",
        score="score",
        rank=pl.int_range(1, pl.len() + 1).over("Head"),
        better=pl.lit("larger"),
        Probability="Probability",
        Source=pl.when(IS_ACCEPTED).then(pl.lit("correction")).otherwise("Source"),
        Relation="Relation",
        Sampled=pl.col("Sampled").fill_null(False),
    )


def linked_pairs(pairs: pl.DataFrame, top: int, threshold: float) -> pl.DataFrame:
    """The entries, and every pair with a marked relation, such as the opposites left out of one."""
    is_marked = (_RELATION != "unrelated").fill_null(False)
    return pairs.filter(is_in_entry(top, threshold) | is_marked).select(*WORDS, "Relation")


def synonym_pairs(
    pairs: pl.DataFrame,
    labelled: pl.DataFrame,
    predicts_synonyms: bool,
    top: int,
    threshold: float,
) -> pl.DataFrame:
    """Each head's `top` synonyms, and the same pairs reversed. A correction can rule either out.

    `labelled` holds the Head and Tail of the pairs that people have labelled as synonyms.
    """
    pairs = pairs.join(
        labelled.with_columns(is_labelled=True),
        on=WORDS,
        how="full",
        coalesce=True,
        maintain_order="left_right",
    )
    is_ruled_out = (pl.col("Correction") == "rejected") | (_RELATION != "synonym")
    by_person = ((_RELATION == "synonym") | pl.col("is_labelled")).fill_null(False)
    found = pairs.filter(by_person | (keeps(threshold) & predicts_synonyms))
    found = found.filter(~is_ruled_out.fill_null(False)).sort(~by_person, maintain_order=True)
    found = found.filter(pl.int_range(pl.len()).over("Head") < top).select(WORDS)
    is_labelled_bad = (pl.col("Label") == "bad") & pl.col("Correction").is_null()
    reversed_pairs = found.select(Head="Tail", Tail="Head").join(
        pairs.filter(is_ruled_out | is_labelled_bad), on=WORDS, how="anti", maintain_order="left"
    )
    return pl.concat([found, reversed_pairs]).unique(maintain_order=True)
