"""A wordnet: how are a word's first tails related to it?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcore.evaluation.bootstrap import ratios
from simcore.evaluation.gold import Gold, Seen
from simcore.evaluation.matching import WordMatcher, frequencies
from simcore.evaluation.scores import RELATIONS, WORDNET_KS, Band, Relations, WordnetScores
from simcore.evaluation.word_classes import WordClass, word_classes
from simcore.parts_of_speech import PARTS_OF_SPEECH
from simcore.tables.table import Table
from simcore.words import split_tags

KS = WORDNET_KS
BAND = 1000  # heads in each frequency band


@dataclass(eq=False, repr=False)
class Wordnet(Gold):
    """`words` lists the nouns, then the verbs, adjectives and adverbs; `about` says how many.

    So a word has one number for each of its parts of speech. Its senses are in the wordnet's
    order if `about` has "senses_in_order". Release 0.1 stored only nouns, with their senses in
    no such order. `relations.Hierarchy` describes the arrays.
    """

    kind = "wordnet"

    sense_starts: np.ndarray
    senses: np.ndarray
    depths: np.ndarray
    ancestor_starts: np.ndarray
    ancestors: np.ndarray
    steps: np.ndarray

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Where in `words` each part of speech lies, for those that the wordnet has."""
        spans, start = {}, 0
        for part in PARTS_OF_SPEECH:
            if size := self.about.get(f"{part}s"):
                spans[part] = slice(start, start + size)
                start += size
        return spans

    @cached_property
    def _vocabularies(self) -> dict[str, WordMatcher]:
        return {part: WordMatcher(self.words[span]) for part, span in self.spans.items()}

    def numbers(self, words: Sequence[str], part_of_speech: str) -> np.ndarray:
        """Return each word's number under one part of speech, or -1."""
        if part_of_speech not in self.spans:
            return np.full(len(words), -1)
        found = self._vocabularies[part_of_speech].numbers(words)
        return np.where(found >= 0, found + self.spans[part_of_speech].start, -1)

    def match(self, words: Sequence[str], classes: Sequence[WordClass]) -> np.ndarray:
        """Return each word's number under its own part of speech, or -1.

        A word that may have several takes the one with the most senses. If the wordnet lacks one
        of them altogether, that choice cannot be made, and the word is left out.
        """
        numbers = np.full(len(words), -1)
        n_senses = np.append(np.diff(self.sense_starts), 0)  # Number -1 has no senses.
        for one in set(classes):
            if not self._lacking(one):
                rows = [row for row, other in enumerate(classes) if other == one]
                chosen = [words[row] for row in rows]
                found = np.array([self.numbers(chosen, part) for part in one.candidates])
                numbers[rows] = found[n_senses[found].argmax(axis=0), np.arange(len(rows))]
        return numbers

    def parts_of(self, numbers: np.ndarray) -> np.ndarray:
        """Return the part of speech of each word number, as a position in `spans`."""
        return np.searchsorted([span.stop for span in self.spans.values()], numbers, side="right")

    def _lacking(self, one: WordClass) -> list[str]:
        return [p for p in PARTS_OF_SPEECH if p in one.candidates and p not in self.spans]

    def related(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Return the `RELATIONS` of each pair of word numbers."""
        from simcore.evaluation.relations import Hierarchy, related

        # numba would compile `related` twice if stored arrays were read-only and new ones not.
        arrays = [getattr(self, name).view() for name in Hierarchy._fields]
        for array in arrays:
            array.flags.writeable = False
        return related(Hierarchy(*arrays), heads, tails)

    def observe(self, table: Table, part_of_speech: str | None = None) -> Seen:
        """A head's values are its frequency, then for each k its pairs and their summed figures.

        A pair is discarded if the wordnet lacks the tail, if the tail has another part of speech,
        or if it is the head in another spelling.
        """
        classes = word_classes(table, part_of_speech)
        numbers = np.append(self.match(split_tags(table.words).words, classes), -1)
        has_list, frequency = table.lists.lengths > 0, frequencies(table)
        rows = np.flatnonzero(has_list & (numbers[:-1] >= 0))
        # Several heads may spell one word (apple, Apple). They are numbered by frequency, so that
        # one table's commonest spelling is the same item as another table's commonest.
        rows = rows[np.lexsort((-np.nan_to_num(frequency[rows]), numbers[rows]))]
        spelling = np.arange(len(rows)) - np.searchsorted(numbers[rows], numbers[rows])
        items, order = np.unique(spelling * len(self.words) + numbers[rows], return_index=True)
        rows = rows[order]
        heads, tails = numbers[rows], numbers[table.lists.first_tails(rows, max(KS))]
        kept = (tails >= 0) & (tails != heads[:, None])
        kept &= self.parts_of(tails) == self.parts_of(heads)[:, None]
        found = np.zeros((*tails.shape, 1 + len(RELATIONS)))
        found[kept, 0] = 1
        found[kept, 1:] = self.related(heads[np.nonzero(kept)[0]], tails[kept])
        sums = (found[:, :k].sum(axis=1) for k in KS)
        values = np.column_stack([frequency[rows], *sums])
        notes = self._notes([classes[row] for row in np.flatnonzero(has_list)])
        if table.counts is None:
            notes.append("The table has no counts, so it has no frequency bands of its own.")
        if learnt_from := table.recipe.get("wordnets"):
            names = ", ".join(learnt_from)
            notes.append(
                f"These lists come from a model that learnt from the wordnet {names}. Scores on "
                "that wordnet, or on one derived from it, are not independent."
            )
        sizes = np.bincount(self.parts_of(heads), minlength=len(self.spans)).tolist()
        parts = {p: n for p, n in zip(self.spans, sizes, strict=True) if n}
        match = self.coverage(len(rows), int(has_list.sum()), notes, parts_of_speech=parts)
        return Seen(items, values, match)

    def _notes(self, head_classes: Sequence[WordClass]) -> list[str]:
        """Say which parts of speech were assumed, and which the wordnet could not score."""
        notes = []
        for one, n in Counter(head_classes).items():
            names = " or ".join(f"{part}s" for part in PARTS_OF_SPEECH if part in one.candidates)
            if one.is_assumed and names:
                choice = (
                    " Each word got the part of speech in which it has the most word senses."
                    if len(one.candidates) > 1
                    else ""
                )
                notes.append(
                    f"The part of speech of {n:,} heads is unknown, so they were assumed to be "
                    f"{names}.{choice} If that is wrong, set the part of speech (--part-of-speech)."
                )
            if lacking := " or ".join(f"{part}s" for part in self._lacking(one)):
                notes.append(
                    f"{n:,} heads are {names}, and were left out because the wordnet has no "
                    f"{lacking}."
                    if self.about.get("senses_in_order")
                    else f"{n:,} heads are {names}, and were left out because this wordnet was "
                    "stored with its nouns only. Add it again from its file."
                )
        return notes

    def aligned(self, values: list[np.ndarray]) -> list[np.ndarray]:
        """Give all tables the same bands, by the first one that knows the frequencies."""
        known = [one[:, 0] for one in values if np.isfinite(one[:, 0]).any()]
        return [
            np.column_stack([known[0], one[:, 1:]]) if known and len(one) else one for one in values
        ]

    def summarise(self, values: np.ndarray) -> WordnetScores:
        counted = values[np.isfinite(values[:, 0])]
        by_frequency = counted[np.argsort(-counted[:, 0], kind="stable")]
        n, size = len(counted), min(BAND, len(counted) // 3)
        starts = {"high": 0, "middle": (n - size) // 2, "low": n - size}
        bands = {"all": values} | {name: by_frequency[s : s + size] for name, s in starts.items()}
        return WordnetScores(len(values), {name: _pooled(band) for name, band in bands.items()})


def _pooled(values: np.ndarray) -> Band:
    """Pool the heads' pairs. Whole heads are resampled, as one head's pairs are not independent."""
    sums = values[:, 1:].reshape(len(values), len(KS), 1 + len(RELATIONS))
    parts = sums[:, :, 1:].reshape(len(values), len(KS) * len(RELATIONS))
    found = iter(ratios(parts, np.repeat(sums[:, :, 0], len(RELATIONS), axis=1)))
    by_k = {}
    for k, pairs in zip(KS, sums[:, :, 0].sum(axis=0), strict=True):
        own = {name: next(found) for name in RELATIONS}
        means = {name: one.value for name, one in own.items()}
        intervals = {name: one.interval for name, one in own.items()}
        by_k[k] = Relations(int(pairs), intervals=intervals, **means)
    return Band(len(values), by_k)
