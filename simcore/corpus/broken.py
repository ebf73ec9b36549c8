"""Broken sentences. A parser's output nearly always has a few, so a few may be skipped."""

from collections.abc import Callable, Sequence

import numpy as np

from simcore.corpus.tokens import Block, BrokenSentence
from simcore.errors import InputError

SENTENCES_PER_BROKEN = 1000  # At most one sentence in this many may be skipped.
MOST_LISTED = 1000
# Reading stops early once this many sentences are broken, if they outnumber the sound ones.
HOPELESS = 10_000


class Faults:
    """The faults found among a block's tokens. `lines` holds each token's line in the block."""

    def __init__(self, block: Block, lines: np.ndarray) -> None:
        self.block, self.lines = block, lines
        self._found: list[tuple[np.ndarray, Callable[[int], str]]] = []

    def note(self, wrong: np.ndarray, cause: Callable[[int], str]) -> None:
        """Note the tokens where `wrong` holds. `cause` puts one token's fault into words."""
        if wrong.any():
            self._found.append((np.flatnonzero(wrong), cause))

    def by_sentence(self, starts: np.ndarray) -> tuple[np.ndarray | slice, list[BrokenSentence]]:
        """Return an index of the tokens of sound sentences, and the broken sentences.

        One fault often leads to others, so a sentence is reported with the first that was noted.
        """
        if not self._found:
            return slice(None), []
        sentence = np.cumsum(starts)
        broken: dict[int, BrokenSentence] = {}
        for tokens, cause in self._found:
            numbers, firsts = np.unique(sentence[tokens], return_index=True)
            for number, token in zip(numbers.tolist(), tokens[firsts].tolist(), strict=True):
                if number not in broken:
                    line = self.block.first_line + int(self.lines[token])
                    broken[number] = BrokenSentence(self.block.file, line, cause(token))
        return ~np.isin(sentence, list(broken)), [broken[number] for number in sorted(broken)]


class Skipped:
    """The broken sentences of a whole corpus: their number, and the first of them."""

    def __init__(self) -> None:
        self.count = 0
        self.listed: list[BrokenSentence] = []

    def add(self, broken: Sequence[BrokenSentence], sound_so_far: int) -> None:
        self.count += len(broken)
        self.listed += broken[: MOST_LISTED - len(self.listed)]
        if self.count > max(HOPELESS, sound_so_far):
            self.refuse_if_many(sound_so_far)

    def refuse_if_many(self, sound: int) -> None:
        total = sound + self.count
        if self.count * SENTENCES_PER_BROKEN > total:
            file, line, cause = self.listed[0]
            raise InputError(
                file,
                line,
                f"{cause} Broken sentences: {self.count:,} of the {total:,} read. "
                f"At most 1 in {SENTENCES_PER_BROKEN:,} can be skipped.",
            )
