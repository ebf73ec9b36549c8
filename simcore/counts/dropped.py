"""The words that the cut-offs dropped, kept so that a look-up can say why a word is missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simcore.errors import quoted
from simcore.files.store import Folder
from simcore.words import normal


@dataclass(frozen=True)
class DroppedWords:
    """There can be millions, so they are arrays that stay on disk until one is looked up."""

    text: np.ndarray  # the words in UTF-8, with a line feed before and after each
    frequency: np.ndarray
    reasons: list[tuple[str, int]]  # each reason, with how many words in turn were dropped for it

    @classmethod
    def of(
        cls, by_reason: Mapping[str, np.ndarray], words: Sequence[str], frequency: np.ndarray
    ) -> Self:
        """`by_reason` holds positions in `words` and `frequency`."""
        positions = np.concatenate([np.zeros(0, np.int64), *by_reason.values()])
        text = "\n".join(["", *map(words.__getitem__, positions.tolist()), ""])
        reasons = [(reason, len(dropped)) for reason, dropped in by_reason.items()]
        return cls(np.frombuffer(text.encode(), np.uint8), frequency[positions], reasons)

    def why(self, word: str) -> str | None:
        text = self.text.tobytes()
        if "\n" in word or (at := text.find(f"\n{normal(word)}\n".encode(errors="replace"))) < 0:
            return None
        position = text.count(b"\n", 0, at)
        ends = np.cumsum([size for _, size in self.reasons])
        reason, _ = self.reasons[np.searchsorted(ends, position, "right")]
        frequency = int(self.frequency[position])
        times = "once" if frequency == 1 else f"{frequency:,} times"
        return f"{quoted(word)} was counted {times}, and dropped {reason}."

    def parts(self) -> dict[str, Any]:
        return {"dropped_words": self.text, "dropped_frequency": self.frequency}

    @classmethod
    def load(cls, stored: Folder) -> Self | None:
        """Counts that were stored by release 0.1 have no such record."""
        if not (reasons := stored.about.get("dropped_for")):
            return None
        return cls(stored.array("dropped_words"), stored.array("dropped_frequency"), reasons)
