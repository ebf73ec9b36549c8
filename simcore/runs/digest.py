"""A fingerprint of a study's labels, which tells whether a run was trained on just these."""

import hashlib

import polars as pl

# Runs store their digests, so a change to these columns or their spelling needs a migration.
DIGESTED = ["Head", "Tail", "Split", "Sense", "Ease", "Kind"]


def labels_digest(pairs: pl.DataFrame) -> str:
    """Pairs without a label do not count, and neither does the order of the pairs."""
    labels = pairs.filter(pl.col("Sense").is_not_null())
    lines = pl.concat_str(pl.col(DIGESTED).cast(pl.String).fill_null(""), separator="\t")
    return hashlib.sha256(labels.select(lines.sort().str.join("\n")).item().encode()).hexdigest()
