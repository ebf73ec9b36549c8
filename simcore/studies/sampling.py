"""Drawing the pairs of a study from one table or several."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from simcore.defaults import MAX_RANK, TEST_PAIRS, TRAIN_PAIRS
from simcore.errors import HeadtailError
from simcore.studies.population import (
    Population,
    chances,
    common_spellings,
    name_marks,
    ordered,
    population_of,
    unordered,
)
from simcore.tables.table import Table
from simcore.terms import ABSENT, VARIABLES, WHOLE_VARIABLES

_TOO_LITTLE = "Ask for at least one pair and a rank of at least 1; nothing negative."


def eligible(
    table: Table, max_rank: int = MAX_RANK, names: str = "auto"
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of the heads and tails with Rank at most `max_rank` and no name in them."""
    is_name = name_marks(table, names)
    heads, tails, _ = table.lists.pairs(max_rank)
    kept = ~is_name[heads] & ~is_name[tails]
    return heads[kept], tails[kept]


def untaken(
    table: Table | Population,
    heads: np.ndarray,
    tails: np.ndarray,
    taken: Iterable[tuple[str, str]],
    directed: bool = False,
) -> np.ndarray:
    """Return the indices of the pairs that are new: not taken or listed before.

    Unless they are `directed`, a pair and its reverse count as the same.
    """
    rows, key_of = table.rows, ordered if directed else unordered
    known = np.array([(rows[h], rows[t]) for h, t in taken if h in rows and t in rows], np.int64)
    keys = key_of(table, heads, tails)
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    return firsts[~np.isin(keys[firsts], key_of(table, *known.reshape(-1, 2).T))]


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
    table: Table | Mapping[str, Table],
    train: int = TRAIN_PAIRS,
    test: int = TEST_PAIRS,
    max_rank: int = MAX_RANK,
    seed: int = 0,
    names: str = "auto",
    taken: Iterable[tuple[str, str]] = (),
    directed: bool = False,
) -> pl.DataFrame:
    """Draw a simple random sample of the pairs of one table or several, for annotators to label.

    A pair and its reverse are never in different splits, since one would give the other away.

    Parameters
    ----------
    table : Table or dict of str to Table
        The similarity table to draw from, or up to ten by name. Several are drawn from as one, on
        the heads that all of them have, and a pair counts once however many list it.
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
        Head, Tail, Split and the variables that the first table can give, in random order. Tables
        that were given by name add Rank:NAME for each, and the pair's Chance of being drawn.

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
    if max_rank < 1:
        raise HeadtailError(_TOO_LITTLE)
    tables = list(table.values()) if isinstance(table, Mapping) else [table]
    population = population_of(tables, max_rank, names)
    pairs = describe(draw(population, train, test, seed, taken, directed), population, tables)
    if not isinstance(table, Mapping):
        return pairs
    places, chance = population.places_of(pairs), chances(population, len(pairs), directed)
    return pairs.hstack(population.ranks_and_chances(list(table), places, chance))


def draw(
    population: Population,
    train: int,
    test: int,
    seed: int = 0,
    taken: Iterable[tuple[str, str]] = (),
    directed: bool = False,
) -> pl.DataFrame:
    """Shuffle the eligible pairs, and return Head, Tail and Split of the first that are new."""
    if min(train, test, seed) < 0 or train + test < 1:
        raise HeadtailError(_TOO_LITTLE)
    rng, heads, tails = np.random.default_rng(seed), population.heads, population.tails
    order = rng.permutation(len(heads))
    chosen = order[untaken(population, heads[order], tails[order], taken, directed)]
    if len(chosen) < train + test:
        have = "table has" if len(population.sizes) == 1 else "tables' common heads have"
        raise HeadtailError(
            f"The {have} only {len(chosen):,} eligible pairs, and {train + test:,} were asked "
            "for. Ask for fewer, allow a higher rank, or keep names."
        )
    heads, tails = heads[chosen[: train + test]], tails[chosen[: train + test]]
    is_test = _draw_test_set(unordered(population, heads, tails), test, rng)
    splits = pl.Series(["train", "test"]).gather(is_test.astype(int))
    words = pl.Series(population.words, dtype=pl.String)
    return pl.DataFrame({"Head": words.gather(heads), "Tail": words.gather(tails), "Split": splits})


def describe(pairs: pl.DataFrame, population: Population, tables: Sequence[Table]) -> pl.DataFrame:
    """Add the first table's variables to pairs that were drawn from the population.

    Training leaves out a pair that lacks a variable, which would drop the other tables' pairs. So
    in a comparison a word that the first table lacks counts as one without attributes or a list,
    and a pair that it cannot score gets its worst score.
    """
    table = tables[0]
    if len(tables) == 1:
        return with_variables(pairs, table)
    spelt = common_spellings(tables)[0]
    rows = {word: row for row, word in enumerate(spelt)}
    rows |= {word: row for row, word in enumerate(spelt) if word == table.words[row]}
    heads = np.array([rows[word] for word in pairs["Head"]])
    tails = np.array([rows.get(word, -1) for word in pairs["Tail"]])
    # Several words may share a spelling, so a listed tail is found by its rank.
    ranks = population.ranks[population.places_of(pairs), 0]
    tails[ranks > 0] = table.lists.tails[(table.lists.starts[heads] + ranks - 1)[ranks > 0]]
    found = pair_frame(table, heads, np.where(tails < 0, heads, tails)).drop("Head", "Tail")
    worst = np.nanmax if table.recipe["smaller_is_better"] else np.nanmin
    fills = {"Sim": float(worst(table.lists.scores)), "Rank": ABSENT, "Knar": ABSENT}
    variables = (
        pl.when(pl.Series(tails >= 0) | (name == "NHead"))
        .then(name)
        .fill_null(fills.get(name, 0))
        .cast(pl.Int64 if name in WHOLE_VARIABLES else pl.Float64)
        for name in found.columns
    )
    return pairs.hstack(found.select(variables))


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
