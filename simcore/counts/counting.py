"""Counting a corpus: one streaming pass, then the cut-offs."""

import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from simcore.cluster import pool_of
from simcore.corpus.broken import Skipped
from simcore.corpus.finding import Paths, find_files
from simcore.corpus.reading import Corpus
from simcore.corpus.recipe import CountRecipe
from simcore.counts.blocks import LINKED_CONTEXTS, Findings, Task, findings
from simcore.counts.cutoffs import Cutoffs
from simcore.counts.dropped import DroppedWords
from simcore.counts.linked_contexts import LEMMA_BITS, LinkCounter
from simcore.counts.matrix import Counts
from simcore.counts.proximity_contexts import ProximityCounter
from simcore.counts.sentences import SentenceWriter
from simcore.counts.tally import Histogram, Vocabulary
from simcore.errors import HeadtailError, InputError
from simcore.ordering import code_point_order, places
from simcore.parts_of_speech import UNKNOWN
from simcore.progress import Progress, silent
from simcore.threads import thread_count

TOKENS_PER_OCCURRENCE = 400_000  # gives about the thesis's threshold of 100 at the thesis's size
# What to say of a file that has none of the links that a context counts.
_LACKS = {
    "dependency": "has no dependency trees. The sentence and window contexts would work",
    "translation": "has no word alignments. The translation context needs lines of source, target "
    "and i-j links; the sentence and window contexts would work",
}


@dataclass
class _Census:
    """What the pass has seen of the corpus."""

    lemmas: Vocabulary = field(default_factory=lambda: Vocabulary("distinct words", LEMMA_BITS))
    words: Histogram = field(default_factory=Histogram)
    names: Histogram = field(default_factory=Histogram)
    # The words' tokens by part of speech, as a position in WORD_CLASSES.
    classes: defaultdict[int, Histogram] = field(default_factory=lambda: defaultdict(Histogram))
    tags: Counter[str] = field(default_factory=Counter)
    formats: dict[str, str] = field(default_factory=dict)
    usable: set[str] = field(default_factory=set)  # the files that have what the context needs
    skipped: Skipped = field(default_factory=Skipped)
    tokens: int = 0
    sentences: int = 0

    def add(self, found: Findings) -> None:
        ids = self.lemmas.number(found.words)
        self.words.add(ids)
        self.names.add(ids[found.is_name])
        if found.classes is not None:
            for number in np.unique(found.classes).tolist():
                self.classes[number].add(ids[found.classes == number])
        self.tokens += found.tokens
        self.sentences += found.sentences
        self.skipped.add(found.broken, self.sentences)
        self.tags += found.tags
        if found.tokens:
            self.formats[found.file] = found.format
        if found.contexts:
            self.usable.add(found.file)

    def word_classes(self, words: np.ndarray) -> np.ndarray | None:
        """Return the commonest part of speech of each of these words, if there were tags."""
        if not self.classes:
            return None
        numbers = sorted({UNKNOWN, *self.classes})
        seen = [self.classes[number].upto(len(self.lemmas.ids))[words] for number in numbers]
        return np.array(numbers, np.int8)[np.argmax(seen, axis=0)]


def count_corpus(
    paths: Paths,
    context: str = "dependency",
    min_frequency: int | None = None,
    *,
    keep_sentences: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Counts:
    """Count how often each word of a corpus has each attribute.

    Parameters
    ----------
    paths : str, Path or an iterable of them
        Files, folders or patterns, in the formats of docs/corpora.md.
    context : {"dependency", "sentence", "window", "translation"}
        What a word's attributes are: the words linked to it in a parse, the words of its sentence,
        the words near it, or the words aligned to it.
    min_frequency : int, optional
        The fewest tokens that a word must have. The default depends on the context.
    keep_sentences : bool
        Keep the start of the corpus with the counts, to give examples of attributes.
    threads : int, optional
        By default the number of cores, up to 8.
    scheduler : str, optional
        The address of a Dask cluster, which gives the same result.
    progress : callable, optional
        Called with a stage's name and the share of it that is done.
    **options
        The other fields of `CountRecipe`, such as `part_of_speech` and `window`.

    Returns
    -------
    Counts
        The counts that are left after the cut-offs.

    Notes
    -----
    The dependency context is that of Piitulainen (2011). The others follow van der Plas (2008).

    Examples
    --------
    >>> _ = Path("corpus.txt").write_text("Cats purr. Cats purr. Dogs bark.")
    >>> simcore.count_corpus("corpus.txt", "sentence", min_frequency=2, stop_words=0).words
    ['cats', 'purr']
    """
    recipe = CountRecipe(context, min_frequency=min_frequency, **options).completed()
    files = find_files(paths, recipe.exclude or ())
    corpus, census, threads = Corpus(files.names, recipe), _Census(), thread_count(threads)
    with (
        tempfile.TemporaryFile() as spool,
        tempfile.TemporaryFile() as text,
        pool_of(partial(findings, recipe), threads, scheduler, Task.by_reference) as pool,
    ):
        writer = SentenceWriter(text)
        counter: Any = (
            LinkCounter(recipe, census.lemmas)
            if context in LINKED_CONTEXTS
            else ProximityCounter(recipe, census.lemmas, spool, threads, progress)
        )
        tasks = (
            Task(reader, block, keep_sentences and writer.has_room)
            for reader, block in corpus.blocks(progress)
        )
        for found in pool.map(tasks):
            census.add(found)
            if found.contexts:
                counter.add(*found.contexts)
            if found.kept:
                writer.add(found.kept)
        sentences = writer.finished()
        census.skipped.refuse_if_many(census.sentences)

        lemmas = list(census.lemmas.ids)
        frequency = census.words.upto(len(lemmas))
        _require_words(census, recipe, frequency)
        if recipe.min_frequency is None:
            least = max(5, round(census.tokens / TOKENS_PER_OCCURRENCE))
            recipe = replace(recipe, min_frequency=least)
        progress("Counting", 0)
        cutoffs = Cutoffs(recipe)
        matrix, words, attributes = counter.matrix(
            frequency, places(code_point_order(lemmas)), cutoffs
        )
    matrix, words, columns = cutoffs.cells(matrix, words)
    if not matrix.nnz:
        dropped = "; ".join("{count:,} {what} {why}".format(**step) for step in cutoffs.dropped)
        raise HeadtailError(
            f"Nothing is left of {census.tokens:,} tokens after the cut-offs ({dropped}). "
            "Lower them (--min-frequency 1, --stop-words 0, --min-cell 1), or add more text."
        )
    if len(columns) < len(attributes):
        attributes = [attributes[i] for i in columns.tolist()]
    return Counts(
        matrix,
        [lemmas[i] for i in words.tolist()],
        attributes,
        frequency=frequency[words],
        is_name=2 * census.names.upto(len(lemmas))[words] > frequency[words],
        word_classes=census.word_classes(words),
        sentences=sentences,
        dropped_words=DroppedWords.of(cutoffs.words_by_reason, lemmas, frequency),
        recipe={**recipe.as_dict(), "files": [file.name for file in files.names]},
        report={
            "tokens": census.tokens,
            "sentences": census.sentences,
            "tokens_kept": writer.tokens,
            "formats": sorted(set(census.formats.values())),
            "encodings": list(corpus.encodings.values()),
            "files_left_out": [file.name for file in files.left_out],
            "files_repeated": [
                {"file": repeat.name, "same_as": files.names[first]}
                for repeat, first in files.repeated
            ],
            "sentences_skipped": census.skipped.count,
            "skipped": [sentence._asdict() for sentence in census.skipped.listed],
            "dropped": cutoffs.dropped,
        },
    )


def _require_words(census: _Census, recipe: CountRecipe, frequency: np.ndarray) -> None:
    """Say what a corpus lacks for this context, and what would work."""
    if not census.tokens:
        raise HeadtailError("The corpus has no tokens: its files are empty.")
    for file, format_name in census.formats.items():
        if file not in census.usable:
            parsing = ", and so would a parse (--parse en_core_web_sm)"
            hint = parsing if (format_name, recipe.context) == ("plain text", "dependency") else ""
            raise InputError(
                file, None, f"read as {format_name}, it {_LACKS[recipe.context]}{hint}."
            )
    if not frequency.any():
        wanted = " or ".join(recipe.word_tags or ["anything but punctuation"])
        tags = ", ".join(tag for tag, _ in census.tags.most_common(12) if tag not in ("", "_"))
        raise HeadtailError(
            f"No token is tagged {wanted}. "
            + (
                f"The commonest tags are {tags}: name the tags to count "
                "(--word-tags, --attribute-tags)."
                if tags
                else "The corpus has no tags: use the sentence or window context, without tags."
            )
        )
