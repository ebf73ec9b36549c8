import sys

import pytest

from simcore import HeadtailError, count_corpus


def following(cells):
    return {"→".join(sorted(pair)) for pair in cells}


def test_text_is_lower_cased_and_split_at_sentence_ends(count):
    text = "Mr. Poe's well-known, ODD cat. It paid 3.50!\nNew line"
    assert following(count("a.txt", text, "window", window=1)) == {
        "mr.→poe's",
        "poe's→well-known",
        "odd→well-known",
        "cat→odd",
        "it→paid",
        "3.50→paid",
        "line→new",
    }


def test_a_short_word_before_a_full_stop_ends_its_sentence(count):
    assert following(count("a.txt", "Ask Tom. Go on.", "sentence")) == {"ask→tom", "go→on"}


def test_curly_and_straight_apostrophes_give_one_word(count):
    assert following(count("a.txt", "I don't. I don’t.", "sentence")) == {"don't→i"}


def test_wrapped_lines_join_up_to_an_empty_one(count):
    assert following(count("a.txt", "a\nb\n\nc d", "sentence", wrapped=True)) == {"a→b", "c→d"}


def test_a_name_is_capitalised_away_from_a_sentences_start(tmp_path):
    (tmp_path / "a.txt").write_text("Cats like Paris. Cats see Paris. Paris has cats.")
    counts = count_corpus(tmp_path, "sentence", 1, stop_words=0, min_cell=1)
    assert [w for w, name in zip(counts.words, counts.is_name, strict=True) if name] == ["paris"]


def test_simplemma_lemmatises(count):
    pytest.importorskip("simplemma")
    assert following(count("a.txt", "Mice ate.", "sentence", lemmatise="en")) == {"eat→mouse"}
    with pytest.raises(HeadtailError, match="no language “klingon”"):
        count("a.txt", "Mice ate.", "sentence", lemmatise="klingon")


def test_a_missing_extra_is_named(count, monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma", None)
    with pytest.raises(HeadtailError, match="`text` extra"):
        count("a.txt", "Mice ate.", "sentence", lemmatise="en")


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    """A saved spaCy pipeline whose parser is a rule: the second token governs its neighbours."""
    spacy = pytest.importorskip("spacy")

    @spacy.Language.component("second_governs")
    def second_governs(doc):
        parts = [("ADJ", "amod"), ("NOUN", "ROOT"), ("PUNCT", "punct")]
        for token, (tag, relation) in zip(doc, parts, strict=True):
            token.head, token.pos_, token.dep_ = doc[1], tag, relation
            token.lemma_ = token.lower_.removesuffix("s")
        return doc

    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("pipeline")
    nlp.to_disk(folder / "blank")
    nlp.add_pipe("second_governs")
    nlp.to_disk(folder / "parser")
    return folder


def test_spacy_gives_plain_text_dependencies(count, pipeline):
    text = "Green  apples.\n\nRed apple!\nGreen apples.\n"
    cells = count("a.txt", text, parse=str(pipeline / "parser"))
    assert cells == {("apple", "-amod-green"): 2, ("apple", "-amod-red"): 1}


def test_a_model_that_is_missing_or_cannot_parse_is_refused(count, pipeline):
    with pytest.raises(HeadtailError, match="no model “xx_none”"):
        count("a.txt", "Green apples.", parse="xx_none")
    with pytest.raises(HeadtailError, match="no dependency trees"):
        count("a.txt", "Green apples.", parse=str(pipeline / "blank"))
