"""What annotators may see beside a word: its part of speech, and sentences from the corpus."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from simcore.counts.matrix import Counts
from simcore.counts.sentences import AROUND, START, WORD, Sentences
from simcore.parts_of_speech import PARTS_OF_SPEECH
from simcore.studies.example_columns import MOST_SENTENCE_LENGTH, WordExamples
from simcore.words import normal

READABLE_LENGTHS = 6, 25  # in tokens. Other sentences are shown only if these run out.
# A corpus may repeat a sentence, so more are drawn than are shown.
_SPARE_SENTENCES = 3
_NEEDLESS_SPACE = re.compile(r" (?=[.,;:!?)](?: |$))|(?<=\() ")


def corpus_examples(
    counts: Counts, words: Collection[str], most: int, seed: int
) -> dict[str, WordExamples]:
    """Draw up to `most` sentences for each word, at random.

    The draw depends on the word and the seed alone, so it gives no hint about any pair.
    """
    found = {word: WordExamples(tag="", sentences=[]) for word in words}
    tags = dict(enumerate(PARTS_OF_SPEECH))
    if counts.word_classes is not None:
        for word, word_class in zip(counts.words, counts.word_classes.tolist(), strict=True):
            if word in found:
                found[word]["tag"] = tags.get(word_class, "")
    if counts.sentences:
        drawn = _draw(counts.sentences, found.keys(), most + _SPARE_SENTENCES, seed)
        for _, word, sentence in sorted(_spelt(counts.sentences, drawn)):
            kept = found[word]["sentences"]
            if len(kept) < most and "".join(sentence) not in map("".join, kept):
                kept.append(sentence)
    return found


def _draw(sentences: Sentences, words: Collection[str], most: int, seed: int) -> pl.DataFrame:
    """Give every token a random lot, and return each word's tokens with the lowest lots."""
    drawn = pl.DataFrame()
    for number, block in enumerate(sentences.opened_blocks()):
        lemmas, flags = block.strings("lemmas"), block["flags"]
        is_wanted = np.array([lemma in words for lemma in lemmas])
        places = np.flatnonzero(is_wanted[block["lemmas"]] & (flags & WORD > 0))
        bounds = np.append(np.flatnonzero(flags & START), len(flags))
        following = np.searchsorted(bounds, places, "right")
        starts, ends = bounds[following - 1], bounds[following]
        lots = np.random.default_rng([seed, number]).random(len(flags))[places]
        is_readable = (ends - starts).clip(*READABLE_LENGTHS) == ends - starts
        tokens = pl.DataFrame(
            {
                "lot": np.where(is_readable, lots, lots + 1),
                "word": pl.Series(lemmas, dtype=pl.String).gather(block["lemmas"][places]),
                "start": starts,
                "place": places,
                "end": ends,
            }
        ).with_columns(block=number)
        drawn = pl.concat([drawn, tokens]).sort("lot").group_by("word").head(most)
        drawn = drawn.select(tokens.columns)
    return drawn


def _spelt(sentences: Sentences, drawn: pl.DataFrame) -> Iterator[tuple[float, str, list[str]]]:
    blocks = list(sentences.opened_blocks())
    for (number,), tokens in drawn.partition_by("block", as_dict=True, include_key=False).items():
        forms, ids = blocks[number].strings("forms"), blocks[number]["forms"]
        for lot, word, start, place, end in tokens.iter_rows():
            first, last = max(start, place - AROUND), min(end, place + AROUND + 1)
            before = [forms[k] for k in ids[first:place]]
            after = [forms[k] for k in ids[place + 1 : last]]
            sentence = [
                _joined(["…" if first > start else "", *before, ""]).lstrip(),
                normal(forms[ids[place]]),
                _joined(["", *after, "…" if last < end else ""]).rstrip(),
            ]
            # In a file, double square brackets mark the word.
            has_markup = re.search(r"[\[\]]", sentence[1]) or "[[" in "".join(sentence)
            if sum(map(len, sentence)) <= MOST_SENTENCE_LENGTH and not has_markup:
                yield lot, word, sentence


def _joined(tokens: list[str]) -> str:
    return _NEEDLESS_SPACE.sub("", " ".join(map(normal, tokens)))
