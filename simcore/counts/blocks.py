"""The part of counting that any thread or worker can do for any block of a corpus.

What it returns may have to cross a network, so it holds only what the totals need.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simcore.corpus.on_disk import BlockOnDisk, on_disk
from simcore.corpus.recipe import CountRecipe
from simcore.corpus.tokens import Block, BrokenSentence, Column, Reader
from simcore.counts.linked_contexts import links_of
from simcore.counts.proximity_contexts import ProximityCounter
from simcore.counts.sentences import PackedBlock, packed
from simcore.counts.tags import prepared
from simcore.parts_of_speech import word_class

LINKED_CONTEXTS = ("dependency", "translation")


class Task(NamedTuple):
    reader: Reader
    block: Block | BlockOnDisk
    keep_sentences: bool

    def by_reference(self) -> "Task":
        assert isinstance(self.block, Block)
        return self._replace(block=on_disk(self.block))


class Findings(NamedTuple):
    """What one block adds to the counts."""

    file: str
    format: str
    tokens: int
    sentences: int
    broken: Sequence[BrokenSentence]
    words: Column  # the tokens that may be words
    is_name: np.ndarray  # for each of them
    classes: np.ndarray | None  # their parts of speech, as positions in WORD_CLASSES
    tags: Counter[str]  # only if there is no word, for the message that says so
    contexts: tuple[Any, ...] | None  # for the counter's `add`; None if the context is lacking
    kept: PackedBlock | None  # the sentences


def findings(recipe: CountRecipe, task: Task) -> Findings:
    block = task.block.read() if isinstance(task.block, BlockOnDisk) else task.block
    tokens, marks = prepared(task.reader.parse(block), recipe)
    contexts: tuple[Any, ...] | None
    if recipe.context in LINKED_CONTEXTS:
        links = links_of(tokens, marks, recipe)
        contexts = (links.words, links.frames, links.others) if links else None
    else:
        links, contexts = None, ProximityCounter.extract(tokens, marks, recipe)
    words, tags = np.flatnonzero(marks.word), Counter[str]()
    if tokens.tags and not len(words):
        tags.update(map(tokens.tags.strings.__getitem__, tokens.tags.ids.tolist()))
    return Findings(
        block.file,
        task.reader.name,
        len(tokens),
        int(tokens.starts.sum()),
        tokens.broken,
        tokens.lemmas.at(words),
        marks.name[words],
        tokens.tags.at(words).numbers(word_class, np.int8) if tokens.tags else None,
        tags,
        contexts,
        packed(block.file, tokens, marks, links) if task.keep_sentences and contexts else None,
    )
