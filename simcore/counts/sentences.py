"""The corpus's sentences, kept beside its counts so that an attribute can show examples.

Each block is stored as the reader left it, with its own numbering of strings. That costs the
counting next to nothing, and a search skips every block that lacks the word.
"""

from collections.abc import Iterator
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from simcore.corpus.tokens import Tokens
    from simcore.counts.linked_contexts import Links
    from simcore.counts.tags import Marks

MOST_TOKENS = 50_000_000  # Only this many tokens are kept, from the corpus's start.
AROUND = 25  # tokens shown on each side, in a very long sentence
START, WORD, ATTRIBUTE, PUNCTUATION = 1, 2, 4, 8


class Example(NamedTuple):
    file: str
    tokens: list[tuple[str, bool]]  # each with whether it is the word or its attribute


class PackedBlock(NamedTuple):
    """A block's arrays by name, ready to be written. Several names may have the same array."""

    file: str
    tokens: int
    arrays: dict[str, np.ndarray]


def packed(file: str, tokens: "Tokens", marks: "Marks", links: "Links | None") -> PackedBlock:
    flags = (tokens.starts, marks.word, marks.attribute, marks.punctuation)
    arrays = {"flags": _small(sum(flag.astype(np.uint8) << bit for bit, flag in enumerate(flags)))}
    columns = {"lemmas": tokens.lemmas, "forms": tokens.forms or tokens.lemmas}
    if links:
        arrays |= {"places": _small(links.places), "other_places": _small(links.other_places)}
        columns |= {"frames": links.frames, "others": links.others}
    spelt: dict[int, np.ndarray] = {}  # Columns often share their strings.
    for name, (ids, strings) in columns.items():
        if id(strings) not in spelt:
            spelt[id(strings)] = np.frombuffer("\n".join(["", *strings, ""]).encode(), np.uint8)
        arrays |= {f"{name}_text": spelt[id(strings)], name: _small(ids)}
    return PackedBlock(file, len(tokens), arrays)


def _small(array: Any) -> np.ndarray:
    """Return whole numbers in the smallest type that holds them."""
    kind = np.min_scalar_type(int(array.max(initial=0)))
    return array.astype(kind.newbyteorder("<"), copy=False)


class SentenceWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.blocks: list[dict[str, Any]] = []
        self.tokens = 0

    @property
    def has_room(self) -> bool:
        return self.tokens < MOST_TOKENS

    def add(self, block: PackedBlock) -> None:
        if not (self.has_room and block.tokens):
            return
        self.tokens += block.tokens
        distinct = {id(array): array for array in block.arrays.values()}
        written = {key: self._put(array) for key, array in distinct.items()}
        parts = {name: written[id(array)] for name, array in block.arrays.items()}
        self.blocks.append({"file": block.file, **parts})

    def _put(self, array: np.ndarray) -> list[Any]:
        """Write an array, and return its start, end and type."""
        self.file.write(bytes(-self.file.tell() % 8))
        start = self.file.tell()
        self.file.write(array.tobytes())
        return [start, self.file.tell(), array.dtype.str]

    def finished(self) -> "Sentences | None":
        """Map the file into memory, where it stays readable after the file is closed."""
        self.file.flush()
        return Sentences(np.memmap(self.file, np.uint8, "r"), self.blocks) if self.blocks else None


class Sentences(NamedTuple):
    data: np.ndarray
    blocks: list[dict[str, Any]]

    def opened_blocks(self) -> Iterator["_Block"]:
        return (_Block(self.data, block) for block in self.blocks)

    def examples(
        self, word: str, attribute: str, window: int | None = None, most: int = 20
    ) -> list[Example]:
        """The first sentences in which the word has the attribute."""
        blocks = self.opened_blocks()
        return list(
            islice((e for block in blocks for e in block.examples(word, attribute, window)), most)
        )


class _Block:
    def __init__(self, data: np.ndarray, parts: dict[str, Any]) -> None:
        self.data, self.parts = data, parts

    def __getitem__(self, name: str) -> np.ndarray:
        start, end, kind = self.parts[name]
        return np.asarray(self.data[start:end]).view(kind)

    def strings(self, column: str) -> list[str]:
        return self[f"{column}_text"].tobytes().decode().split("\n")[1:-1]

    def where(self, column: str, text: str) -> np.ndarray:
        """Mark the entries that are spelt so. Several numbers can have one spelling."""
        spelt, wanted = self[f"{column}_text"].tobytes(), f"\n{text}\n".encode()
        found, at = np.zeros(len(self[column]), bool), -1
        while (at := spelt.find(wanted, at + 1)) >= 0:
            found |= self[column] == spelt.count(b"\n", 0, at)
        return found

    def examples(self, word: str, attribute: str, window: int | None) -> Iterator[Example]:
        if not (is_word := self.where("lemmas", word)).any():
            return
        found = (
            self._linked(is_word, attribute)
            if "places" in self.parts
            else self._near(is_word, attribute, window)
        )
        if not (pairs := sorted(found)):
            return
        bounds = np.append(np.flatnonzero(self["flags"] & START), len(is_word))
        forms, shown = self.strings("forms"), None
        for pair in pairs:
            if (sentence := np.searchsorted(bounds, pair[0], "right")) != shown:
                shown = sentence
                places = range(
                    max(bounds[sentence - 1], min(pair) - AROUND),
                    min(bounds[sentence], max(pair) + AROUND + 1),
                )
                yield Example(
                    self.parts["file"], [(forms[self["forms"][k]], k in pair) for k in places]
                )

    def _linked(self, is_word: np.ndarray, attribute: str) -> Iterator[tuple[int, int]]:
        own = np.flatnonzero(is_word[self["places"]])
        for number, frame in enumerate(self.strings("frames")):
            before, after = frame.split("\t")
            if attribute.startswith(before) and attribute[len(before) :].endswith(after):
                is_other = self.where("others", attribute[len(before) :].removesuffix(after))
                links = own[(self["frames"][own] == number) & is_other[own]]
                yield from zip(
                    self["places"][links].tolist(),
                    self["other_places"][links].tolist(),
                    strict=True,
                )

    def _near(
        self, is_word: np.ndarray, attribute: str, window: int | None
    ) -> Iterator[tuple[int, int]]:
        flags = self["flags"]
        words = np.flatnonzero(is_word & (flags & WORD > 0))
        others = np.flatnonzero(self.where("lemmas", attribute) & (flags & ATTRIBUTE > 0))
        if not len(others):
            return
        sentence, step = (
            np.cumsum(flags & START, dtype=np.int32),
            np.cumsum(flags & PUNCTUATION == 0, dtype=np.int32),
        )
        for nearest in (
            np.searchsorted(others, words) - 1,
            np.searchsorted(others, words, "right"),
        ):
            other = others[nearest.clip(0, len(others) - 1)]
            near = (other != words) & (sentence[other] == sentence[words])
            near &= abs(step[other] - step[words]) <= (window or len(flags))
            yield from zip(words[near].tolist(), other[near].tolist(), strict=True)
