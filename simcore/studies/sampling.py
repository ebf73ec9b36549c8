"""Drawing the pairs of a study from a table."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from simcore.defaults import MAX_RANK, TEST_PAIRS, TRAIN_PAIRS
from simcore.errors import HeadtailError, require_choice
from simcore.tables.table import Table
from simcore.terms import NAME_RULES, VARIABLES
from simcore.words import capitalised


def eligible(
    table: Table, max_rank: int = MAX_RANK, names: str = "auto"
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of the heads and tails with Rank at most `max_rank` and no name in them."""
    require_choice("rule for names", names, NAME_RULES)
    is_name = np.zeros(len(table.words), bool) if names == "keep" else capitalised(table.words)
    if names == "auto" and table.counts and table.is_ranked:
        is_name = table.counts.is_name
    heads, tails, _ = table.lists.pairs(max_rank)
    kept = ~is_name[heads] & ~is_name[tails]
    return heads[kept], tails[kept]


def unordered(table: Table, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Return one number for each pair, which its reverse shares."""
    return np.minimum(heads, tails) * len(table.words) + np.maximum(heads, tails)


def untaken(
    table: Table,
    heads: np.ndarray,
    tails: np.ndarray,
    taken: Iterable[tuple[str, str]],
    directed: bool = False,
) -> np.ndarray:
    """Return the indices of the pairs that are new: not taken or listed before.

    Unless they are `directed`, a pair and its reverse count as the same.
    """
    rows, key_of = table.rows, _ordered if directed else unordered
    known = np.array([(rows[h], rows[t]) for h, t in taken if h in rows and t in rows], np.int64)
    keys = key_of(table, heads, tails)
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    return firsts[~np.isin(keys[firsts], key_of(table, *known.reshape(-1, 2).T))]


def _ordered(table: Table, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    return heads * len(table.words) + tails


def _draw_test_set(keys: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Mark `size` of the pairs at random. A pair and its reverse share a key, and go together."""
    lots = rng.permutation(len(keys))
    _, firsts, members = np.unique(keys, return_index=True, return_counts=True)
    order = np.argsort(lots[firsts])
    groups, is_couple = keys[firsts[order]], members[order] == 2
    singles, couples = groups[~is_couple], groups[is_couple]
    # Take as many couples as come first by lot, and fill up with single pairs.
    n_couples = int(is_couple[np.cumsum(members[order]) <= size].sum())
    if 2 * n_couples + len(singles) < size:
        n_couples += 1
    if 2 * n_couples > size:
        raise HeadtailError(
            "Every pair was drawn with its reverse, and the two must be in the same split. "
            "Ask for an even number of pairs in each."
        )
    return np.isin(keys, np.concatenate([couples[:n_couples], singles[: size - 2 * n_couples]]))


def sample(
    table: Table,
    train: int = TRAIN_PAIRS,
    test: int = TEST_PAIRS,
    max_rank: int = MAX_RANK,
    seed: int = 0,
    names: str = "auto",
    taken: Iterable[tuple[str, str]] = (),
    directed: bool = False,
) -> pl.DataFrame:
    """Draw a simple random sample of a table's pairs, for annotators to label.

    A pair and its reverse are never in different splits, since one would give the other away.

    Parameters
    ----------
    table : Table
        The similarity table to draw from.
    train, test : int
        The number of pairs in each split.
    max_rank : int
        Only this many of each head's nearest tails can be drawn.
    seed : int
        The same seed and table give the same sample.
    names : {"auto", "capitals", "keep"}
        Which words are left out as proper names: those that the counts mark as names (in an
        imported table, those with a capital letter), those with a capital letter, or none.
    taken : iterable of (str, str)
        Pairs that must not be drawn.
    directed : bool
        Whether a pair and its reverse are different items. If not, at most one of them is drawn,
        and neither if one is taken.

    Returns
    -------
    polars.DataFrame
        Head, Tail, Split and the variables that the table can give, in random order.

    References
    ----------
    Piitulainen, J. (2011). Explorations in the distributional and semantic similarity of words.
    University of Helsinki.

    Examples
    --------
    >>> import pathlib, simcore
    >>> path = pathlib.Path("table.csv")
    >>> _ = path.write_text("Head,Tail,Sim\\ncat,dog,0.9\\ncat,cow,0.5\\ntea,milk,0.7\\n")
    >>> pairs = simcore.sample(simcore.read_table(path), train=2, test=1)
    >>> sorted(pairs["Split"])
    ['test', 'train', 'train']
    """
    if min(train, test, seed) < 0 or max_rank < 1 or train + test < 1:
        raise HeadtailError("Ask for at least one pair and a rank of at least 1; nothing negative.")
    rng = np.random.default_rng(seed)
    heads, tails = eligible(table, max_rank, names)
    order = rng.permutation(len(heads))
    chosen = order[untaken(table, heads[order], tails[order], taken, directed)]
    if len(chosen) < train + test:
        raise HeadtailError(
            f"The table has only {len(chosen):,} eligible pairs, and {train + test:,} were asked "
            "for. Ask for fewer, allow a higher rank, or keep names."
        )
    chosen = chosen[: train + test]
    is_test = _draw_test_set(unordered(table, heads[chosen], tails[chosen]), test, rng)
    splits = pl.Series("Split", ["train", "test"]).gather(is_test.astype(int))
    return pair_frame(table, heads[chosen], tails[chosen]).insert_column(2, splits)


def pair_frame(table: Table, heads: np.ndarray, tails: np.ndarray) -> pl.DataFrame:
    """Return Head, Tail and the variables that the table can give; null where a pair lacks one."""
    words, columns = pl.Series(table.words, dtype=pl.String), table.variable_columns(heads, tails)
    variables = {name: columns[name] for name in VARIABLES if name in columns}
    return pl.DataFrame(
        {"Head": words.gather(heads), "Tail": words.gather(tails), **variables}
    ).fill_nan(None)


def known_pairs(table: Table, pairs: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """Return the distinct pairs whose words the table has, and their heads' and tails' rows."""
    rows = pl.col("Head", "Tail").replace_strict(table.rows, default=None, return_dtype=pl.Int64)
    known = pairs.select("Head", "Tail", rows.name.suffix("_row")).drop_nulls()
    known = known.unique(maintain_order=True)
    return known.select("Head", "Tail"), known["Head_row"].to_numpy(), known["Tail_row"].to_numpy()


def with_variables(pairs: pl.DataFrame, table: Table) -> pl.DataFrame:
    """Fill in the variables that the pairs lack, for the words that the table knows."""
    known, heads, tails = known_pairs(table, pairs)
    found = pair_frame(table, heads, tails).with_columns(known)
    own = [name for name in found.columns[2:] if name in pairs.columns]
    joined = pairs.join(
        found, on=["Head", "Tail"], how="left", suffix="_found", maintain_order="left"
    )
    return joined.with_columns(pl.coalesce(n, f"{n}_found") for n in own).drop(
        f"{n}_found" for n in own
    )
