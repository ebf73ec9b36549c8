"""The pairs that a study can draw from its tables, and the chance that each has of being drawn."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from simcore.defaults import MAX_RANK
from simcore.errors import HeadtailError, require_choice
from simcore.studies.draw_columns import CHANCE, MOST_TABLES, RANK_IN
from simcore.tables.table import Table, untagged_rows
from simcore.terms import NAME_RULES
from simcore.words import capitalised, compound_marks, compound_parts, lower_case, split_tags


@dataclass(frozen=True, eq=False)
class Population:
    """Every eligible pair, once. Heads and tails are positions in `words`."""

    words: list[str]
    heads: np.ndarray
    tails: np.ndarray
    ranks: np.ndarray  # a column for each table, with 0 where the pair is not eligible in it

    @cached_property
    def rows(self) -> dict[str, int]:
        return untagged_rows(self.words) | {word: row for row, word in enumerate(self.words)}

    @property
    def sizes(self) -> list[int]:
        """The number of eligible pairs in each table."""
        return np.count_nonzero(self.ranks, axis=0).tolist()

    @cached_property
    def has_reverse(self) -> np.ndarray:
        """Whether each pair's reverse is eligible too."""
        keys = unordered(self, self.heads, self.tails)
        _, places, members = np.unique(keys, return_inverse=True, return_counts=True)
        return members[places] > 1

    def places_of(self, pairs: pl.DataFrame) -> np.ndarray:
        """Return the position of each Head and Tail among the eligible pairs, or -1."""
        rows = pl.col("Head", "Tail").replace_strict(self.rows, default=None, return_dtype=pl.Int64)
        wanted = pairs.select(rows).select(key=pl.col("Head") * len(self.words) + pl.col("Tail"))
        own = pl.DataFrame({"key": ordered(self, self.heads, self.tails)}).with_row_index("place")
        found = wanted.join(own, on="key", how="left", maintain_order="left")
        return found["place"].cast(pl.Int64).fill_null(-1).to_numpy()

    def frame(self, table_names: Sequence[str], places: np.ndarray | None = None) -> pl.DataFrame:
        """Return Head, Tail and the rank in each table, for all pairs or for those at `places`."""
        chosen = slice(None) if places is None else places
        words = pl.Series(self.words, dtype=pl.String)
        ranks = (
            pl.Series(RANK_IN + name, column, pl.Int64).replace(0, None)
            for name, column in zip(table_names, self.ranks[chosen].T, strict=True)
        )
        heads, tails = words.gather(self.heads[chosen]), words.gather(self.tails[chosen])
        return pl.DataFrame([heads.alias("Head"), tails.alias("Tail"), *ranks])

    def ranks_and_chances(
        self, table_names: Sequence[str], places: np.ndarray, chances: np.ndarray
    ) -> pl.DataFrame:
        """Return the rank in each table and the Chance of the pairs at `places`."""
        ranks = self.frame(table_names, places).drop("Head", "Tail")
        return ranks.with_columns(pl.Series(CHANCE, chances[places]))


def ordered(source: Table | Population, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Return one number for each pair."""
    return heads * len(source.words) + tails


def unordered(source: Table | Population, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Return one number for each pair, which its reverse shares."""
    return ordered(source, np.minimum(heads, tails), np.maximum(heads, tails))


def name_marks(table: Table, names: str) -> np.ndarray:
    """Mark the words of a table that a rule for names leaves out."""
    require_choice("rule for names", names, NAME_RULES)
    if names == "auto" and table.counts and table.is_ranked:
        return table.counts.is_name
    return np.zeros(len(table.words), bool) if names == "keep" else capitalised(table.words)


def population_of(
    tables: Sequence[Table], max_rank: int = MAX_RANK, names: str = "auto"
) -> Population:
    """Gather the tables' pairs up to a rank, on the heads that have a list in all of them.

    A word that is a name in one table is left out of all. The pairs stand in the order of the
    first table that lists them, on which a seeded sample depends.
    """
    if not 1 <= len(tables) <= MOST_TABLES:
        raise HeadtailError(f"A study draws from 1 to {MOST_TABLES} tables, not {len(tables)}.")
    spellings = common_spellings(tables)
    words = list(dict.fromkeys(word for spelt in spellings for word in spelt))
    row_of = {word: row for row, word in enumerate(words)}
    rows = [np.array([row_of[word] for word in spelt], np.int64) for spelt in spellings]
    stands = [_stands_for_spelling(t.words, s) for t, s in zip(tables, spellings, strict=True)]
    is_name, lists = np.zeros(len(words), bool), np.zeros(len(words), int)
    for table, own_rows, own in zip(tables, rows, stands, strict=True):
        is_name[own_rows[own & name_marks(table, names)]] = True
        lists[own_rows[own & (table.lists.lengths > 0)]] += 1
    is_head = (lists == len(tables)) & ~is_name
    if len(tables) > 1 and not (lists == len(tables)).any():
        raise HeadtailError("The tables have no head in common. Are they of the same language?")

    keys, ranks = [], []
    for table, own_rows, own in zip(tables, rows, stands, strict=True):
        heads, tails, own_ranks = table.lists.pairs(max_rank)
        is_tail = ~is_name[own_rows] & ~name_marks(table, names)
        kept = (own & is_head[own_rows])[heads] & is_tail[tails]
        kept &= own_rows[heads] != own_rows[tails]
        keys.append(own_rows[heads[kept]] * len(words) + own_rows[tails[kept]])
        ranks.append(own_ranks[kept].astype(np.int32))
    return Population(words, *_merged(keys, ranks, len(words)))


def _merged(
    keys: list[np.ndarray], ranks: list[np.ndarray], n_words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct pairs' heads and tails, and the best rank that each table gives them."""
    distinct, firsts = np.unique(np.concatenate(keys), return_index=True)
    merged = np.zeros((len(distinct), len(keys)), np.int32)
    for column, (own_keys, own_ranks) in enumerate(zip(keys, ranks, strict=True)):
        listed, best = np.unique(own_keys, return_index=True)
        merged[np.searchsorted(distinct, listed), column] = own_ranks[best]
    order = np.argsort(firsts)
    heads, tails = np.divmod(distinct[order], n_words)
    return heads, tails, merged[order]


def common_spellings(tables: Sequence[Table]) -> list[list[str]]:
    """Spell each table's words so that the spelling does not show which table a word is from.

    Tags, compound marks and capitals stay only if all the tables use them alike.
    """
    spellings = [table.words for table in tables]
    if len(tables) == 1:
        return spellings
    bare = [split_tags(words).words for words in spellings]
    tags = [
        {word.removeprefix(stem) for word, stem in zip(words, stems, strict=True)}
        for words, stems in zip(spellings, bare, strict=True)
    ]
    if any(own != tags[0] for own in tags) or tags[0] == {""}:
        spellings = bare
        marks = [{mark for word in words for mark in compound_marks(word)} for words in bare]
        if any(own != marks[0] for own in marks):
            spellings = [["".join(compound_parts(word)) for word in words] for words in bare]
        if any(all(word == word.lower() for word in words) for words in bare):
            spellings = [[lower_case(word) for word in words] for words in spellings]
    return spellings


def with_frequencies(pairs: pl.DataFrame, tables: Sequence[Table]) -> pl.DataFrame:
    """Add the sum of each word's counts, from the first table that has counts. Else it is null."""
    totals: dict[str, float] = {}
    for table, words in zip(tables, common_spellings(tables) if tables else [], strict=True):
        if table.counts and not totals:
            totals = dict(zip(words, table.counts.matrix.sum(axis=1).tolist(), strict=False))
    frequencies = pl.col("Head", "Tail").replace_strict(
        totals, default=None, return_dtype=pl.Float64
    )
    return pairs.with_columns(frequencies.cast(pl.Float64).name.suffix("Frequency"))


def spelt_as_first(tables: Sequence[Table], pairs: pl.DataFrame) -> pl.DataFrame:
    """Take pairs from the tables' common spelling back to that of the first table."""
    if len(tables) < 2:
        return pairs
    own, shown = tables[0].words, common_spellings(tables)[0]
    spellings = dict(zip(shown, own, strict=True)) | dict(zip(own, own, strict=True))
    return pairs.with_columns(pl.col("Head", "Tail").replace(spellings))


def _stands_for_spelling(words: list[str], spellings: list[str]) -> np.ndarray:
    """Where several words come out alike, only one that was already spelt so can be a head."""
    uses = Counter(spellings)
    return np.array([w == s or uses[s] == 1 for w, s in zip(words, spellings, strict=True)], bool)


def chances(
    population: Population, drawn: int, directed: bool = False, added: int = 0, test: int = 0
) -> np.ndarray:
    """Return each eligible pair's chance of being among `drawn` pairs, or `added` later ones.

    Unless the pairs are `directed`, the shuffle skips a pair whose reverse came first. Such a
    couple is then twice as likely to come next as a single pair is, so the number of couples
    drawn follows Wallenius's distribution with odds of 2.

    Directed pairs have equal chances, but the reverse of one of the `test` pairs cannot be added
    later. That small correction uses the expected number of such pairs.
    """
    has_reverse = population.has_reverse
    size, in_couples = len(has_reverse), int(has_reverse.sum())
    if directed:
        first = min(drawn / max(size, 1), 1)
        barred = test * (1 - first) / max(size - 1, 1)
        later = min(added / max(size - drawn - in_couples * barred, 1), 1)
        return first + (1 - first - np.where(has_reverse, barred, 0)) * later
    singles, couples = size - in_couples, in_couples // 2
    taken = min(drawn + added, singles + couples)
    if not taken or not singles or not couples or taken == singles + couples:
        return np.where(has_reverse, 0.5, 1) * taken / max(singles + couples, 1)
    from scipy.stats import nchypergeom_wallenius  # It takes most of a second to load.

    expected = float(nchypergeom_wallenius.mean(singles + couples, couples, taken, 2))
    return np.where(has_reverse, expected / in_couples, (taken - expected) / singles)
