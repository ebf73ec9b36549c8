"""The sentence and window contexts: a word's attributes are the tokens near it.

Words and attributes are chosen by frequency, which is known only at the corpus's end. So the
tokens wait in a temporary file, as numbers, and are paired in a second pass.
"""

from collections.abc import Iterator
from typing import IO

import numpy as np
from numba import njit
from scipy import sparse

from simcore.corpus.recipe import CountRecipe
from simcore.corpus.tokens import Column, Tokens
from simcore.counts.cutoffs import Cutoffs
from simcore.counts.tags import Marks
from simcore.counts.tally import Histogram, Vocabulary
from simcore.errors import HeadtailError
from simcore.progress import Progress
from simcore.threads import in_threads

BATCH_TOKENS = 2**24
MOST_SENTENCE_TOKENS = 10_000
# A token waits as one integer: its lemma's number, then three bits that say whether it starts a
# sentence, may be a word and may be an attribute.
START, WORD, ATTRIBUTE, FLAG_BITS = 1, 2, 4, 3


class ProximityCounter:
    def __init__(
        self,
        recipe: CountRecipe,
        lemmas: Vocabulary,
        spool: IO[bytes],
        threads: int,
        progress: Progress,
    ) -> None:
        self.recipe, self.lemmas, self.spool = recipe, lemmas, spool
        self.threads, self.progress = threads, progress
        self.everything, self.as_attribute = Histogram(), Histogram()
        self.batches = [0]  # the number of tokens in each batch of whole sentences

    @staticmethod
    def extract(tokens: Tokens, marks: Marks, recipe: CountRecipe) -> tuple[Column, np.ndarray]:
        """Return the lemmas and the flags of a block's tokens, without its punctuation."""
        kept = ~marks.punctuation
        sentence = np.cumsum(tokens.starts)[kept]
        if not recipe.window and np.bincount(sentence, minlength=1).max() > MOST_SENTENCE_TOKENS:
            raise HeadtailError(
                f"A sentence is past the limit of {MOST_SENTENCE_TOKENS:,} tokens. Mark the "
                "sentences, or use the window context."
            )
        flags = np.zeros(len(sentence), np.int32)
        flags[np.diff(sentence, prepend=-1) > 0] = START
        flags |= np.where(marks.word[kept], WORD, 0) | np.where(marks.attribute[kept], ATTRIBUTE, 0)
        return tokens.lemmas.at(kept), flags.astype(np.uint8)

    def add(self, lemmas: Column, flags: np.ndarray) -> None:
        ids = self.lemmas.number(lemmas)
        self.everything.add(ids)
        self.as_attribute.add(ids[flags & ATTRIBUTE > 0])
        self.spool.write((ids << FLAG_BITS | flags).tobytes())
        if self.batches[-1] >= BATCH_TOKENS:
            self.batches.append(0)
        self.batches[-1] += len(ids)

    def matrix(
        self, frequency: np.ndarray, spelling: np.ndarray, cutoffs: Cutoffs
    ) -> tuple[sparse.csr_array, np.ndarray, list[str]]:
        """Return the counts of the chosen words, those words' numbers, and the attributes."""
        size = len(frequency)
        stop_words = cutoffs.stop_words(self.everything.upto(size), spelling)
        words = cutoffs.frequent("words", frequency, spelling, stop_words)
        attributes = cutoffs.frequent(
            "attributes", self.as_attribute.upto(size), spelling, stop_words
        )
        row_of, column_of = np.full((2, size), -1, np.int32)
        row_of[words], column_of[attributes] = np.arange(len(words)), np.arange(len(attributes))
        matrix = sparse.csr_array((len(words), len(attributes)), dtype=np.int64)
        for done, codes in enumerate(self._read_back()):
            self.progress("Counting", done / len(self.batches))
            matrix += self._pair(codes, row_of, column_of, matrix.shape)
        lemmas = list(self.lemmas.ids)
        return matrix, words, [lemmas[i] for i in attributes]

    def _read_back(self) -> Iterator[np.ndarray]:
        self.spool.seek(0)
        for size in self.batches:
            yield np.frombuffer(self.spool.read(4 * size), np.int32)

    def _pair(
        self, codes: np.ndarray, row_of: np.ndarray, column_of: np.ndarray, shape: tuple[int, int]
    ) -> sparse.csr_array:
        reach = self.recipe.window or MOST_SENTENCE_TOKENS
        starts, spans, columns = _occurrences(codes, row_of, column_of, shape[0], reach)

        def count(rows: np.ndarray) -> sparse.csr_array:
            cells = _count_rows(starts[rows[0] : rows[1] + 1], spans, columns, shape[1])
            return sparse.csr_array(cells, (rows[1] - rows[0], shape[1]))

        bounds = np.linspace(0, shape[0], 8 * self.threads + 1).astype(int)
        parts = in_threads(count, np.column_stack([bounds[:-1], bounds[1:]]), self.threads)
        return sparse.vstack(list(parts), format="csr")


@njit(nogil=True, cache=True)
def _occurrences(
    codes: np.ndarray, row_of: np.ndarray, column_of: np.ndarray, n_rows: int, reach: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Group the words' tokens by word, each with the span of attributes in its reach.

    Return where each word's spans start, the spans, and the attributes in corpus order. A span is
    its first attribute, its end, and the token's own column (or -1), which it must not count.
    """
    # First pass: list the attributes, and count each word's tokens to make room for its spans.
    # before[at] is the number of attributes before a token.
    columns, before = np.empty(len(codes), np.int32), np.zeros(len(codes) + 1, np.int32)
    starts = np.zeros(n_rows + 2, np.int64)
    for at, code in enumerate(codes):
        columns[before[at]] = column_of[code >> FLAG_BITS] if code & ATTRIBUTE else -1
        before[at + 1] = before[at] + (columns[before[at]] >= 0)
        if code & WORD and row_of[code >> FLAG_BITS] >= 0:
            starts[row_of[code >> FLAG_BITS] + 2] += 1
    starts = np.cumsum(starts)
    # Second pass: give each token its span, within the sentence from `first` to `end`.
    # starts[row + 1] is the word's next free span, and so ends up where the next word's start.
    spans, first, end = np.empty((starts[-1], 3), np.int32), 0, 0
    for at, code in enumerate(codes):
        if at == end:
            first, end = at, at + 1
            while end < len(codes) and not codes[end] & START:
                end += 1
        row = row_of[code >> FLAG_BITS]
        if code & WORD and row >= 0:
            k = starts[row + 1]
            starts[row + 1] += 1
            spans[k, 0], spans[k, 1] = (
                before[max(first, at - reach)],
                before[min(end, at + reach + 1)],
            )
            spans[k, 2] = columns[before[at]] if before[at + 1] > before[at] else -1
    return starts[:-1], spans, columns


@njit(nogil=True, cache=True)
def _count_rows(
    starts: np.ndarray, spans: np.ndarray, columns: np.ndarray, n_columns: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the counts of some words as compressed rows, with sorted columns."""
    n_rows, room = len(starts) - 1, 1
    for row in range(n_rows):
        own = spans[starts[row] : starts[row + 1]]
        room += min(n_columns, (own[:, 1] - own[:, 0]).sum())
    counts, ids = np.empty(room, np.int64), np.empty(room, np.int32)
    ends, sums = np.zeros(n_rows + 1, np.int64), np.zeros(n_columns + 1, np.int64)
    for row in range(n_rows):
        # Add up the word's attributes in `sums`, and list each in `ids` when it is first met.
        first = found = ends[row]
        for span in range(starts[row], starts[row + 1]):
            for at in range(spans[span, 0], spans[span, 1]):
                ids[found] = column = columns[at]
                found += sums[column] == 0
                sums[column] += 1
        # A token is not its own attribute. If it is no attribute, -1 points to a spare last sum.
        for span in range(starts[row], starts[row + 1]):
            sums[spans[span, 2]] -= 1
        # Write the sums out in order and clear them. Scanning a full row is quicker than sorting.
        is_full = 32 * (found - first) > n_columns
        met = np.arange(n_columns, dtype=np.int32) if is_full else np.sort(ids[first:found])
        for column in met:
            ids[first], counts[first] = column, sums[column]
            first += sums[column] > 0
            sums[column] = 0
        ends[row + 1] = first
    return counts[: ends[-1]], ids[: ends[-1]], ends
