"""A table: each head's ranked tails."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from simcore.counts.matrix import Counts
from simcore.defaults import MEASURE
from simcore.errors import HeadtailError, quoted
from simcore.files.store import Folder, save_folder
from simcore.tables.measures import DECIMALS, MEASURES, Measure, measure_named
from simcore.tables.tail_lists import TailLists
from simcore.tables.variables import Shared, as_records, overlaps, score, shared_attributes
from simcore.terms import ABSENT
from simcore.vectors.matrix import Vectors
from simcore.words import compound_parts, normal, split_tags

if TYPE_CHECKING:
    import pandas as pd


class Neighbour(NamedTuple):
    tail: str
    rank: int
    score: float


class Explanation(NamedTuple):
    variables: dict[str, float]
    shared: list[Shared]  # largest contribution first


class Table:
    """Each word's list of tails with their scores, best first. `rank` and `read_table` make one.

    Parameters
    ----------
    words : list of str
        The heads and the tails. If there are counts, their words come first, in the same order.
    tails, scores : ndarray
        Matrices with a row for each word. Tails are positions in `words`, and -1 past a list's end.
    recipe : dict
        How the table was made, including "smaller_is_better".
    counts : Counts, optional
        The counts of the words.
    lengths : ndarray, optional
        The length of each list, if `tails` and `scores` are flat and hold the lists end to end.
    vectors : Vectors, optional
        The vectors that were ranked.

    Examples
    --------
    >>> tails, scores = np.array([[1], [-1]]), np.array([[0.9], [np.nan]])
    >>> simcore.Table(["cat", "dog"], tails, scores, {"smaller_is_better": False})
    <Table: 2 words, 1 pairs>
    """

    def __init__(
        self,
        words: list[str],
        tails: np.ndarray,
        scores: np.ndarray,
        recipe: dict[str, Any],
        counts: Counts | None = None,
        lengths: np.ndarray | None = None,
        vectors: Vectors | None = None,
    ) -> None:
        self.words, self.recipe, self.counts, self.vectors = words, recipe, counts, vectors
        self.report: dict[str, Any] = {}  # notes on how it was made, which are not saved
        if lengths is None:
            self.lists = TailLists.from_matrices(tails, scores)
        else:
            self.lists = TailLists.end_to_end(tails, scores, lengths)

    def __repr__(self) -> str:
        return "<Table: {words:,} words, {pairs:,} pairs>".format(**self.sizes)

    @property
    def top(self) -> int:
        """The most tails that a list may have."""
        return self.recipe.get("top") or max(self.lists.longest, 1)

    @property
    def measure(self) -> Measure | None:
        """The measure that ranked the counts, or None if the table is of vectors or imported."""
        return None if self.is_of_vectors else MEASURES.get(self.recipe.get("measure", ""))

    @property
    def is_of_vectors(self) -> bool:
        return self.recipe.get("source") == "vectors"

    @property
    def is_ranked(self) -> bool:
        """Whether `rank` made the table, from counts or vectors. Otherwise it was imported."""
        return self.is_of_vectors or self.measure is not None

    @property
    def scores_any_pair(self) -> bool:
        """Whether the table has what it takes to score a pair that is on no list."""
        return bool(self.vectors or (self.measure and self.counts))

    @cached_property
    def vector_rows(self) -> np.ndarray:
        """Each word's row in `vectors`, or -1 if it has no vector."""
        return self.vectors.rows_of(self.words) if self.vectors else np.full(len(self.words), -1)

    @property
    def absent_text(self) -> str:
        """How to show the rank of an unlisted word. An imported list may end for any reason."""
        return f">{self.top}" if self.is_ranked else "not listed"

    @cached_property
    def tails(self) -> np.ndarray:
        """A matrix of words × top, with -1 past a list's end. It can be far larger than `lists`."""
        return self.lists.first_tails(np.arange(len(self.words)), self.top)

    @cached_property
    def scores(self) -> np.ndarray:
        """The scores of `tails`, with NaN past a list's end."""
        return self.lists.first_scores(np.arange(len(self.words)), self.top)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row. A word such as mouse#NN is also found without its tag."""
        return untagged_rows(self.words) | {word: row for row, word in enumerate(self.words)}

    @property
    def sizes(self) -> dict[str, int]:
        lengths = self.lists.lengths
        return {
            "words": len(self.words),
            "pairs": int(lengths.sum()),
            "short_lists": int((lengths < self.top).sum()),
            "empty_lists": int((lengths == 0).sum()),
        }

    def row(self, word: str) -> int:
        r"""Find a word, or raise `HeadtailError` with the reason or the nearest spellings.

        Parameters
        ----------
        word : str
            A word, with or without a tag such as #NN.

        Returns
        -------
        int
            Its position in `words`.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> table = simcore.read_table("pets.csv")
        >>> table.row("dog")
        2
        """
        if (row := self.rows.get(normal(word))) is not None:
            return row
        hint = self.why_dropped(word)
        if not hint and (near := self.spelt_like(word)):
            hint = f"Did you mean {', '.join(near)}?"
        raise HeadtailError(f"The table has no word {quoted(word)}. {hint or ''}".strip())

    def why_dropped(self, word: str) -> str | None:
        r"""Say which cut-off kept a word out of the table.

        Parameters
        ----------
        word : str
            A word of the corpus.

        Returns
        -------
        str or None
            As `Counts.why_dropped`. It is None for an imported table, whose cut-offs are unknown.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> table = simcore.read_table("pets.csv")
        >>> print(table.why_dropped("yak"))
        None
        """
        return self.counts.why_dropped(word) if self.counts and self.is_ranked else None

    def spelt_like(self, word: str, most: int = 5) -> list[str]:
        r"""Find the words that differ only in case, compound marks or tag, or else by a typo.

        Parameters
        ----------
        word : str
            The word that was looked for.
        most : int
            The most words to return.

        Returns
        -------
        list of str
            Words of the table.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> table = simcore.read_table("pets.csv")
        >>> table.spelt_like("Dog")
        ['dog']
        """

        def plain(text: str) -> str:
            return "".join(compound_parts(text)).casefold()

        wanted = plain(normal(word))
        spellings = zip(self.words, split_tags(self.words).words, strict=True)
        alike = {known: bare for known, bare in spellings if plain(known[:1]) == wanted[:1]}
        same = [known for known, bare in alike.items() if wanted in (plain(known), plain(bare))]
        return same[:most] or get_close_matches(wanted[:100], alike, most, cutoff=0.75)

    def neighbours(self, word: str) -> list[Neighbour]:
        r"""Return a word's list.

        Parameters
        ----------
        word : str
            The head.

        Returns
        -------
        list of Neighbour
            Each tail with its rank, from 1, and its score, best first.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> table = simcore.read_table("pets.csv")
        >>> table.neighbours("cat")[0]
        Neighbour(tail='dog', rank=1, score=0.9)
        """
        tails, scores = self.lists.of_head(self.row(word))
        listed = enumerate(zip(tails.tolist(), scores.tolist(), strict=True), 1)
        return [Neighbour(self.words[tail], rank, score) for rank, (tail, score) in listed]

    def variables(self, pairs: Iterable[tuple[str, str]]) -> "pd.DataFrame":
        r"""Describe pairs of words by the variables of Piitulainen (2011).

        Parameters
        ----------
        pairs : iterable of (str, str)
            Heads and tails. They must be words of the table, but need not be on a list.

        Returns
        -------
        pandas.DataFrame
            A row for each pair, with Head, Tail, Sim, Rank and Knar (the head's rank in the tail's
            list). An unlisted word has rank 1,000,000. Counts add the other variables of
            `simcore.terms.VARIABLES`, such as NShared.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> table = simcore.read_table("pets.csv")
        >>> table.variables([("cat", "car")])
          Head Tail  Sim  Rank     Knar
        0  cat  car  0.2     2  1000000
        """
        import pandas as pd

        rows = np.array([(self.row(h), self.row(t)) for h, t in pairs], np.int64).reshape(-1, 2)
        heads, tails = ([self.words[row] for row in side] for side in rows.T)
        return pd.DataFrame({"Head": heads, "Tail": tails, **self.variable_columns(*rows.T)})

    def variable_columns(self, heads: np.ndarray, tails: np.ndarray) -> dict[str, np.ndarray]:
        r"""Compute `variables` for pairs that are given by their rows.

        Parameters
        ----------
        heads, tails : ndarray of int
            Positions in `words`.

        Returns
        -------
        dict of str to ndarray
            Each variable that the table can give, with NaN where a pair lacks it.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> table = simcore.read_table("pets.csv")
        >>> table.variable_columns(np.array([1]), np.array([2]))["Sim"]
        array([0.9])
        """
        rank, knar = self.lists.ranks(heads, tails), self.lists.ranks(tails, heads)
        sim, unlisted = self.lists.scores_at(heads, rank), rank == ABSENT
        sim[unlisted] = self.pair_scores(heads[unlisted], tails[unlisted])
        columns = {"Sim": sim, "Rank": rank, "Knar": knar}
        if self.counts is None:
            return columns
        counted = np.maximum(heads, tails) < len(self.counts.words)
        for name, values in overlaps(self.counts, heads[counted], tails[counted]).items():
            columns[name] = values if counted.all() else np.full(len(heads), np.nan)
            columns[name][counted] = values
        return columns

    def pair_scores(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Score pairs that are given by their rows, whether they are on a list or not.

        Parameters
        ----------
        heads, tails : ndarray of int
            Positions in `words`.

        Returns
        -------
        ndarray
            Each pair's score. It is NaN if a word lacks a vector, or an imported table the pair.

        Examples
        --------
        >>> vectors = simcore.Vectors(np.array([[1, 0], [3, 4], [0, 1]]), ["cat", "dog", "car"])
        >>> simcore.rank(vectors, top=1).pair_scores(np.array([0, 0]), np.array([1, 2])).tolist()
        [0.6, 0.0]
        """
        if self.vectors:
            cosines = self.vectors.cosines(self.vector_rows[heads], self.vector_rows[tails])
            return cosines.round(DECIMALS) + 0.0
        if self.measure and self.counts and len(heads):
            return score(self.counts, self.measure, self.recipe["weight"], heads, tails)
        return self.lists.scores_of(heads, tails)

    def explain(self, head: str, tail: str) -> Explanation:
        """Show what makes two words similar.

        Parameters
        ----------
        head, tail : str
            Words of the table.

        Returns
        -------
        Explanation
            The pair's `variables`, and its `shared` attributes with each one's term in the
            measure's sum, largest first. Without counts there are no attributes.

        Examples
        --------
        >>> matrix = np.array([[2, 1], [2, 1], [0, 3]])
        >>> counts = simcore.Counts(matrix, ["cat", "dog", "car"], ["pet", "old"])
        >>> table = simcore.rank(counts)
        >>> [shared.attribute for shared in table.explain("cat", "dog").shared]
        ['pet', 'old']
        """
        heads, tails = np.array([self.row(head)]), np.array([self.row(tail)])
        (values,) = as_records(self.variable_columns(heads, tails))
        if self.counts is None or "NShared" not in values:
            return Explanation(values, [])
        weight = self.recipe.get("weight")
        shared = shared_attributes(self.counts, self.measure, weight, heads[0], tails[0])
        return Explanation(values, shared)

    def save(self, folder: Path | str) -> None:
        r"""Save the lists as NumPy arrays and JSON. Counts and vectors are saved separately.

        Parameters
        ----------
        folder : str or Path
            A folder that is new or empty. It appears whole or not at all.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> table = simcore.read_table("pets.csv")
        >>> table.save("pets")
        """
        lists = self.lists.without_gaps()
        parts = {"tails": lists.tails, "scores": lists.scores, "lengths": lists.lengths}
        save_folder(folder, {"recipe": self.recipe}, {"words": self.words, **parts})

    @classmethod
    def load(
        cls, folder: Path | str, counts: Counts | None = None, vectors: Vectors | None = None
    ) -> Self:
        r"""Open a saved table.

        Parameters
        ----------
        folder : str or Path
            A folder that `save` wrote.
        counts : Counts, optional
            The counts that the table had.
        vectors : Vectors, optional
            The vectors that it was ranked from. They score the pairs that are on no list.

        Returns
        -------
        Table
            The table, with read-only, memory-mapped arrays.

        Examples
        --------
        >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
        >>> simcore.read_table("pets.csv").save("pets")
        >>> simcore.Table.load("pets")
        <Table: 3 words, 2 pairs>
        """
        stored = Folder(folder)
        tails, scores = stored.array("tails"), stored.array("scores")
        # Release 0.1 stored two matrices, and no lengths.
        lengths = stored.array("lengths") if tails.ndim == 1 else None
        words, recipe = stored.json("words"), stored.about["recipe"]
        return cls(words, tails, scores, recipe, counts, lengths, vectors)


def unranked(
    source: Counts | Vectors | None,
    measure: str | None = None,
    weight: str | None = None,
    counts: Counts | None = None,
) -> Table:
    """Return a table with empty lists, which can still score any pair. The options are `rank`'s."""
    if source is None:
        raise HeadtailError("There is nothing to rank. Give counts, vectors or both.")
    if isinstance(source, Vectors):
        if measure not in (None, "cosine") or weight:
            raise HeadtailError("Vectors are ranked by cosine. Leave the measure and weight out.")
        vectors, recipe = source, MEASURES["cosine"].recipe(None)
        recipe |= {"weight": None, "source": "vectors"}
    else:
        vectors, counts, recipe = None, source, measure_named(measure or MEASURE).recipe(weight)
    words = (counts or source).words
    tails, scores = np.full((len(words), 1), -1, np.int32), np.full((len(words), 1), np.nan)
    table = Table(words, tails, scores, recipe, counts, vectors=vectors)
    if vectors and counts and not (table.vector_rows >= 0).any():
        raise HeadtailError("No word of the counts has a vector. Are they of the same language?")
    return table


def untagged_rows(words: Sequence[str]) -> dict[str, int]:
    """Return the row of each tagged word by its bare form, unless that form has several tags."""
    split = split_tags(words)
    if not any(split.tags):
        return {}
    uses = Counter(split.words)
    return {bare: row for row, bare in enumerate(split.words) if uses[bare] == 1}
