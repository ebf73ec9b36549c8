"""The variables that the model behind an estimate of precision learns from."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from simcore.features.from_counts import count_features
from simcore.features.providers import Provider, with_sources
from simcore.features.spaces import Spaces
from simcore.progress import Progress
from simcore.studies.draw_columns import RANK_IN
from simcore.studies.files import WORDS
from simcore.studies.population import common_spellings
from simcore.tables.table import Table, untagged_rows


def variables_of(
    pairs: pl.DataFrame,
    tables: Mapping[str, Table],
    main: str,
    spaces: Spaces | None,
    providers: Sequence[Provider],
    progress: Progress,
) -> pl.DataFrame:
    """Return each pair's variables, in order.

    The `main` table, whose counts gave the `spaces`, gives all that retraining would use. Every
    table gives its score and rank. Stored variables are not used, because the labelled pairs and
    the population must get theirs in the same way.
    """
    found = with_sources(pairs.select(WORDS), providers, progress).drop(WORDS).get_columns()
    spellings = common_spellings(list(tables.values()))
    for number, ((name, table), words) in enumerate(zip(tables.items(), spellings, strict=True)):
        row_of = untagged_rows(words) | {word: row for row, word in enumerate(words)}
        rows = pairs.select(pl.col(WORDS).replace_strict(row_of, default=-1, return_dtype=pl.Int64))
        known = (rows.to_numpy() >= 0).all(axis=1)
        heads, tails = (column.to_numpy()[known] for column in rows)
        columns = table.variable_columns(heads, tails)
        if name == main:
            columns |= count_features(table, spaces, heads, tails, progress)
        else:
            columns = {f"Sim{number}": columns["Sim"]}
        for variable, values in columns.items():
            column = np.full(len(pairs), np.nan)
            column[known] = values
            found.append(pl.Series(variable, column))
        found.append((1 / pairs[RANK_IN + name].sqrt()).fill_null(0).alias(f"Listed{number}"))
    return pl.DataFrame(found).fill_nan(None)
