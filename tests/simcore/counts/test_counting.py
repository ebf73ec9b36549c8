"""Every context and cut-off against a slow, obvious counter."""

import random
from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from simcore import Counts, HeadtailError, count_corpus, read_counts
from simcore.corpus import reading
from simcore.counts import proximity_contexts, tally
from simcore.counts.files import counts_frame
from tests.support.corpora import LEMMAS, TAGS, Token, conllu, random_sentences


def ranked(frequency, least=1):
    return sorted((w for w in frequency if frequency[w] >= least), key=lambda w: (-frequency[w], w))


def has_letter(word):
    return any(letter.isalpha() for letter in word)


def slow_links(cells, frequency, o):
    words = set(ranked(frequency, o["min_frequency"])[o["stop_words"] :][: o["max_words"] or None])
    totals = Counter()
    for (word, attribute), count in cells.items():
        totals[attribute] += count * (word in words)
    attributes = set(ranked(totals)[: o["max_attributes"] or None])
    return {(w, a): n for (w, a), n in cells.items() if w in words and a in attributes}


def slow_dependencies(sentences, o):
    nouns = o.get("word_tags", ["NOUN", "PROPN"])
    content = o.get("attribute_tags", ["NOUN", "PROPN", "ADJ", "VERB"])
    cells = Counter()
    for sentence in sentences:
        for at, token in enumerate(sentence, 1):
            if token.head:
                head, relation = sentence[token.head - 1], token.relation
                cases = [t.lemma for t in sentence if t.head == at and t.relation == "case"]
                if cases and o.get("adpositions"):
                    relation += f":{cases[0].lower()}"
                if head.tag in nouns and token.tag in content:
                    cells[head.lemma, f"-{relation}-{token.lemma}"] += 1
                if token.tag in nouns and head.tag in content:
                    cells[token.lemma, f"{head.lemma}-{relation}-"] += 1
    words = (t.lemma for s in sentences for t in s if t.tag in nouns)
    return slow_links(cells, Counter(filter(has_letter, words)), o)


def slow_proximity(sentences, o):
    sentences = [[t for t in sentence if t.tag != "PUNCT"] for sentence in sentences]

    def frequent(tags):
        frequency = Counter(t.lemma for s in sentences for t in s if t.tag in tags)
        return ranked(frequency, o["min_frequency"])

    stop = frequent(TAGS)[: o["stop_words"]]
    word_tags, attribute_tags = o.get("word_tags", TAGS), o.get("attribute_tags", TAGS)
    words = [w for w in frequent(word_tags) if has_letter(w) or "word_tags" not in o]
    words = [w for w in words if w not in stop][: o["max_words"] or None]
    attributes = [w for w in frequent(attribute_tags) if w not in stop]
    attributes = attributes[: o["max_attributes"] or None]
    return Counter(
        (word.lemma, other.lemma)
        for sentence in sentences
        for i, word in enumerate(sentence)
        for j, other in enumerate(sentence)
        if 0 < abs(i - j) <= o.get("window", 99)
        and (word.lemma in words and word.tag in word_tags)
        and (other.lemma in attributes and other.tag in attribute_tags)
    )


def after_cell_cutoffs(cells, o):
    cells, sums = {key: n for key, n in cells.items() if n >= o["min_cell"]}, Counter()
    for (word, _), count in cells.items():
        sums[word] += count
    return {key: n for key, n in cells.items() if sums[key[0]] >= o["min_row_sum"]}


def cells_of(counts):
    return {(word, attribute): n for word, attribute, n in counts_frame(counts).rows()}


NO_CUTOFFS = {"min_frequency": 1, "stop_words": 0, "max_words": 0, "max_attributes": 0}
NO_CUTOFFS |= {"min_cell": 1, "min_row_sum": 1}
CUTOFFS = [
    {},
    {"min_frequency": 6},
    {"stop_words": 4},
    {"max_words": 21},
    {"max_attributes": 25},
    {"min_cell": 2},
    {"min_row_sum": 12},
    dict(zip(NO_CUTOFFS, (3, 1, 30, 40, 2, 4), strict=True)),
]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    """Make a small corpus cross every boundary that a large one does."""
    monkeypatch.setattr(reading, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(proximity_contexts, "BATCH_TOKENS", 300)
    monkeypatch.setattr(tally.Tally, "LEAST_PENDING", 100)


@pytest.mark.parametrize(
    ("context", "options"),
    [
        ("dependency", {}),
        ("dependency", {"adpositions": True}),
        ("dependency", {"word_tags": ["VERB", "ADJ"], "attribute_tags": ["NOUN", "ADP"]}),
        ("sentence", {}),
        ("sentence", {"word_tags": ["NOUN"], "attribute_tags": ["VERB", "ADJ"]}),
        ("window", {"window": 1}),
        ("window", {"window": 4, "attribute_tags": ["NOUN"]}),
    ],
)
def test_counts_match_the_slow_counter(tmp_path, context, options):
    slow = slow_dependencies if context == "dependency" else slow_proximity
    for seed, cutoffs in enumerate(CUTOFFS):
        sentences, o = random_sentences(seed, 200), NO_CUTOFFS | cutoffs | options
        (tmp_path / "a.conllu").write_text(conllu(sentences[:50]), encoding="utf-8")
        (tmp_path / "b.conllu").write_text(conllu(sentences[50:]), encoding="utf-8")
        counts = count_corpus(tmp_path, context, threads=1 + seed % 3, **o)

        expected = after_cell_cutoffs(slow(sentences, o), o)
        assert cells_of(counts) == expected, cutoffs
        assert counts.words == sorted({word for word, _ in expected})
        assert counts.attributes == sorted({attribute for _, attribute in expected})
        assert counts.report["tokens"] == sum(map(len, sentences))
        assert counts.report["sentences"] == 200


@pytest.mark.parametrize("cutoffs", CUTOFFS)
def test_translation_counts_match_the_slow_counter(tmp_path, cutoffs):
    rng, lines, cells, frequency = random.Random(0), [], Counter(), Counter()
    for sentence in random_sentences(0, 300):
        source = [token.lemma.replace(" ", "_") for token in sentence]
        target = rng.choices(LEMMAS[:8], k=5)
        links = {(rng.randrange(len(source)), rng.randrange(5)) for _ in source}
        lines.append("\t".join(map(" ".join, (source, target, (f"{i}-{j}" for i, j in links)))))
        cells.update((source[i], f"nl:{target[j]}") for i, j in links)
        frequency.update(source)
    (tmp_path / "en-nl.tsv").write_text("\n".join(lines), encoding="utf-8")
    o = NO_CUTOFFS | cutoffs
    counts = count_corpus(tmp_path, "translation", **o)
    assert cells_of(counts) == after_cell_cutoffs(slow_links(cells, frequency, o), o)


@pytest.mark.parametrize("context", ["dependency", "sentence", "window"])
def test_the_defaults_are_the_published_cutoffs(tmp_path, context):
    sentences = random_sentences(0, 600)
    (tmp_path / "a.conllu").write_text(conllu(sentences), encoding="utf-8")
    o, slow = NO_CUTOFFS | {"min_frequency": 5}, slow_dependencies
    if context != "dependency":
        o, slow = o | {"stop_words": 50, "min_cell": 2}, slow_proximity
        o["window"] = 5 if context == "window" else 99
    assert cells_of(count_corpus(tmp_path, context)) == after_cell_cutoffs(slow(sentences, o), o)


def test_frequency_names_and_what_was_dropped_are_recorded(tmp_path):
    def described(lemma, tag):
        return [Token(lemma, tag, 0, "root"), Token("big", "ADJ", 1, "amod")]

    sentences = [described("half", tag) for tag in ("NOUN", "PROPN", "VERB")]
    sentences += [described("most", tag) for tag in ("NOUN", "PROPN", "PROPN")]
    sentences += [described("rare", "NOUN"), *[[Token("alone", "NOUN", 0, "root")]] * 2]
    (tmp_path / "a.conllu").write_text(conllu(sentences))
    counts = count_corpus(tmp_path, min_frequency=2)

    assert counts.words == ["half", "most"]
    assert (counts.frequency.tolist(), counts.is_name.tolist()) == ([2, 3], [False, True])
    assert counts.report["dropped"] == [
        {"count": 1, "what": "words", "why": "seen fewer than 2 times"},
        {"count": 1, "what": "words", "why": "left without attributes"},
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"context": "nearby"}, "no context “nearby”"),
        ({"window": 3}, "only to the window context"),
        ({"context": "window", "window": 0}, "at least 1 and at most 100"),
        ({"min_cell": -1}, "at least 0"),
        ({"threads": -1}, "at least 1"),
        ({"min_frequency": 10**6}, "Nothing is left"),
        ({"context": "window", "min_frequency": 10**6}, "Nothing is left"),
        ({"word_tags": "NN*"}, "No token is tagged NN.*commonest tags are NOUN"),
        ({"context": "translation"}, "no word alignments"),
    ],
)
def test_a_wrong_request_is_refused(tmp_path, options, message):
    (tmp_path / "a.conllu").write_text(conllu(random_sentences(0, 20)), encoding="utf-8")
    with pytest.raises(HeadtailError, match=message):
        count_corpus(tmp_path, **options)


def test_imported_rows_add_up_and_wrong_ones_are_named(tmp_path):
    path = tmp_path / "counts.tsv"
    path.write_text("NA\tx\t2\n007\tx\t1\nNA\tx\t3\nnone\ty\t0\n")
    assert cells_of(read_counts(path)) == {("NA", "x"): 5, ("007", "x"): 1}
    path.write_text("a\tx\t2\nb\tx\t-1\n")
    with pytest.raises(HeadtailError, match="counts.tsv, line 2: .*negative"):
        read_counts(path)


@pytest.mark.parametrize(
    ("rows", "words", "message"),
    [([[1]], "ab", "shape"), ([[1], [2]], "aa", "twice"), ([[-1], [np.nan]], "ab", "finite")],
)
def test_a_wrong_matrix_is_refused(rows, words, message):
    with pytest.raises(HeadtailError, match=message):
        Counts(sparse.csr_array(np.array(rows)), list(words), ["x"])


def test_saved_counts_say_which_cutoff_dropped_a_word(tmp_path):
    lines = ["the"] * 20 + ["cat dog"] * 5 + ["ant bee"] * 3 + ["alone"] * 4 + ["past"] * 2
    lines += ["shy"] * 3 + ["shy cat", "rare"]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    cutoffs = {"stop_words": 1, "max_words": 6, "min_row_sum": 4}
    count_corpus(tmp_path / "a.txt", "sentence", 2, **cutoffs).save(str(tmp_path / "saved"))
    counts = Counts.load(str(tmp_path / "saved"))

    assert counts.words == ["cat", "dog"]
    for word, cause in {
        "the": "20 times, and dropped as too frequent",
        "rare": "once, and dropped as too rare",
        "past": "--max-words",
        "ant": "--min-row-sum",
        "shy": "--min-cell",
        "alone": "left without attributes",
    }.items():
        assert cause in counts.why_dropped(word)
    assert [counts.why_dropped(word) for word in ("cat", "th", "", "ant\nbee")] == [None] * 4
