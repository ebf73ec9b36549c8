"""Examples of attributes, against a search through the sentences themselves."""

import pytest

from simcore import Counts, count_corpus
from simcore.corpus import reading
from simcore.counts import sentences
from tests.support.corpora import conllu, random_sentences

KEEP_ALL = {"min_frequency": 1, "stop_words": 0, "min_cell": 1, "keep_sentences": True}


def cells_of(counts):
    rows, columns = counts.matrix.nonzero()
    return {(counts.words[r], counts.attributes[c]) for r, c in zip(rows, columns, strict=True)}


def slow_cells(sentence, context):
    if context == "dependency":
        content, cells = ("NOUN", "PROPN", "ADJ", "VERB"), set()
        for token, head in ((t, sentence[t.head - 1]) for t in sentence if t.head):
            if head.tag in content[:2] and token.tag in content:
                cells.add((head.lemma, f"-{token.relation}-{token.lemma}"))
            if token.tag in content[:2] and head.tag in content:
                cells.add((token.lemma, f"{head.lemma}-{token.relation}-"))
        return {cell for cell in cells if any(map(str.isalpha, cell[0]))}
    words, reach = [t.lemma for t in sentence if t.tag != "PUNCT"], 5 if context == "window" else 99
    return {
        (a, b) for i, a in enumerate(words) for j, b in enumerate(words) if 0 < abs(i - j) <= reach
    }


@pytest.mark.parametrize("context", ["dependency", "sentence", "window"])
def test_every_cell_gives_the_sentences_that_it_was_counted_in(context, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 1500)
    corpus = random_sentences(1, 40)
    (tmp_path / "a.conllu").write_text(conllu(corpus), encoding="utf-8")
    count_corpus(tmp_path / "a.conllu", context, **KEEP_ALL).save(tmp_path / "counts")
    counts = Counts.load(tmp_path / "counts")
    in_each = [slow_cells(sentence, context) for sentence in corpus]

    assert cells_of(counts) == set.union(*in_each)
    for word, attribute in sorted(cells_of(counts))[::3]:
        found = counts.sentences.examples(word, attribute, counts.recipe.get("window"), most=99)
        assert [[form for form, _ in example.tokens] for example in found] == [
            [f"<{token.lemma}>" for token in sentence]
            for sentence, cells in zip(corpus, in_each, strict=True)
            if (word, attribute) in cells
        ]
        assert all((f"<{word}>", True) in example.tokens for example in found)


def test_plain_text_is_shown_as_it_was_written(tmp_path):
    (tmp_path / "a.txt").write_text("No pears.\nGreen Apples fall!\n\nApples rot. So green.\n")
    counts = count_corpus(tmp_path / "a.txt", "sentence", **KEEP_ALL)

    assert counts.sentences.examples("apples", "green") == [
        ("a.txt", [("Green", True), ("Apples", True), ("fall", False)])
    ]


def test_a_translation_marks_its_source_word(tmp_path):
    (tmp_path / "en-nl.tsv").write_text("an apple\teen appel\t0-0 1-1\napple pie\ttaart\t0-0\n")
    counts = count_corpus(tmp_path / "en-nl.tsv", "translation", **KEEP_ALL)

    (example,) = counts.sentences.examples("apple", "nl:appel")
    assert example.tokens == [("an", False), ("apple", True)]


def test_only_the_start_of_a_long_corpus_is_kept_and_all_of_it_is_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 1500)
    monkeypatch.setattr(sentences, "MOST_TOKENS", 200)
    (path := tmp_path / "a.conllu").write_text(conllu(random_sentences(2)), encoding="utf-8")
    kept, plain = count_corpus(path, keep_sentences=True), count_corpus(path)

    assert 200 <= kept.report["tokens_kept"] < 400 < kept.report["tokens"]
    assert plain.sentences is None
    assert (kept.matrix != plain.matrix).nnz == 0
