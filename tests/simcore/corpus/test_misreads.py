"""Corpora as tools really write them give the right counts, or a refusal that names the cause."""

import gzip
import os

import pytest

from simcore import HeadtailError, count_corpus
from simcore.corpus import broken, reading


def conllu(*tokens):
    """A sentence from tokens written as "lemma TAG head relation"."""
    rows = (token.split() for token in tokens)
    lines = (
        f"{at}\t{lemma}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for at, (lemma, tag, head, relation) in enumerate(rows, 1)
    )
    return "".join(lines) + "\n"


def vertical(*tokens):
    return "<s>\n" + "".join(token.replace(" ", "\t") + "\n" for token in tokens) + "</s>\n"


SOUND = conllu("red ADJ 2 amod", "apple NOUN 0 root")
FIGS = conllu("odd ADJ 2 amod", "fig NOUN 3 nsubj", "hang VERB 0 root")
# Each broken sentence, with the line at fault.
BROKEN = {
    "head outside": (FIGS.replace("\t3\tnsubj", "\t17\tnsubj"), 2),
    "line break as a token": (FIGS[:-1] + "4\t\n\t\n\tSPACE\t_SP\t_\t3\tdep\t_\t_\n\n", 4),
    "empty line as a token": (FIGS.replace("fig\tfig", "\n\n\t\n\n"), 2),
    "tab in a token": (FIGS.replace("fig\tfig", "f\tg\tfig"), 2),
    "first line lost": (FIGS.split("\n", 1)[1], 1),
    "first ID damaged": ("x" + FIGS, 1),
    "no word": (FIGS.replace("fig\tfig", "\t"), 2),
}


@pytest.mark.parametrize("fault", BROKEN)
@pytest.mark.parametrize("block_bytes", [2**20, 9000])
def test_one_broken_sentence_in_a_thousand_is_skipped(tmp_path, monkeypatch, fault, block_bytes):
    monkeypatch.setattr(reading, "BLOCK_BYTES", block_bytes)
    sentence, line = BROKEN[fault]
    path = tmp_path / "a.conllu"
    path.write_text(SOUND * 500 + sentence + SOUND * 499)
    counts = count_corpus(path, min_frequency=1)
    assert (counts.words, counts.attributes) == (["apple"], ["-amod-red"])
    assert counts.matrix.sum() == counts.report["sentences"] == 999
    assert counts.report["sentences_skipped"] == 1
    assert [(s["file"], s["line"]) for s in counts.report["skipped"]] == [("a.conllu", 1500 + line)]

    path.write_text(SOUND * 500 + sentence + SOUND * 498)
    with pytest.raises(HeadtailError, match=f"line {1500 + line}: .* 1 of the 999 read"):
        count_corpus(path)


def test_the_allowance_is_the_whole_corpuss_and_namesakes_are_told_apart(tmp_path):
    for folder, text in (("a", BROKEN["head outside"][0]), ("b", SOUND * 999)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "part.conllu").write_text(text)
    assert count_corpus(tmp_path).report["skipped"][0]["file"] == "a/part.conllu"


def test_vertical_and_aligned_text_skip_broken_sentences_too(count):
    text = vertical("red JJ red", "apples NNS apple") * 999 + vertical("odd JJ odd", "figs")
    assert count("a.vrt", text, "window") == {("red", "apple"): 999, ("apple", "red"): 999}
    text = "apple\tappel\t0-0\n" * 999 + "odd fig\tvijg\t0-0 1-1\n"
    assert count("en-nl.tsv", text, "translation") == {("apple", "nl:appel"): 999}


def test_a_hopeless_corpus_is_refused_before_its_end(count, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(broken, "HOPELESS", 20)
    with pytest.raises(HeadtailError, match=r"Broken sentences: \d\d of"):
        count("a.conllu", BROKEN["head outside"][0] * 1000)


@pytest.mark.parametrize("lemma", ["|", "||", "__UNDEF__", "|__UNDEF__|", "<unknown>", "-", ""])
def test_a_placeholder_for_a_lemma_gives_way_to_the_form(count, lemma):
    text = vertical(f"blorg NOUN {lemma}", f"snurk NOUN {lemma}")
    assert count("a.vrt", text, "window") == {("blorg", "snurk"): 1, ("snurk", "blorg"): 1}


def test_placeholders_in_conllu_but_signs_stay_the_lemmas_of_signs(count):
    text = conllu("– NOUN 2 nmod", "figs NOUN 0 root")
    text = text.replace("–\t–", "–\t-").replace("figs\tfigs", "figs\t__UNDEF__")
    assert count("a.conllu", text) == {("figs", "-nmod--"): 1}


@pytest.mark.parametrize(
    ("tokens", "columns"),
    [
        (["1 Cats NNS cat", "2 sleep VBP sleep"], "ref,word,pos,lemma"),
        (["Cats 1 cat NNS", "sleep 2 sleep VBP"], "word,ref,lemma,pos"),
        (["cats cat NNS 1 2 SBJ", "sleep sleep VVP 2 0 ROOT"], "word,lemma,pos,ref,dephead,deprel"),
        (["cats cat noun", "sleep sleep verb"], "word,lemma,pos"),
        (["NNS cats cat", "VBP sleep sleep"], "pos,word,lemma"),
        (["cats cat", "sleep sleep"], "word,lemma"),
        (["cat NOUN Sing", "sleep VERB Pres"], "word,pos,other"),
    ],
)
def test_columns_in_another_order_are_refused_with_the_option_that_reads_them(
    count, tokens, columns
):
    first = tokens[0].split()[0]
    with pytest.raises(HeadtailError, match=f"line 2: .*“{first}”.*--columns {columns}[)]"):
        count("a.xml", vertical(*tokens), "window")
    cells = count("a.xml", vertical(*tokens), "window", columns=columns)
    assert cells == {("cat", "sleep"): 1, ("sleep", "cat"): 1}


def test_a_taggers_output_is_not_taken_for_plain_text(count):
    cells = count("a.txt", "Cats\tNNS\tcat\nsleep\tVBP\tsleep\n", "window")
    assert cells == {("cat", "sleep"): 1, ("sleep", "cat"): 1}
    with pytest.raises(HeadtailError, match="its words carry tags"):
        count("a.txt", "The/DT cats/NNS sleep/VBP ./.", "window")
    with pytest.raises(HeadtailError, match="is not one token"):
        count("a.vrt", "<s>\nCats NNS cat\nsleep VBP sleep\n</s>\n", "window")


@pytest.mark.parametrize(
    ("tokens", "attribute"),
    [
        (["box NOUN 1 obl", "In ADP 2 case:loc"], "sleep-obl:in-"),
        (["in ADP 1 prep", "box NOUN 2 pobj"], "sleep-prep:in-"),
        (["by ADP 1 agent", "box NOUN 2 pobj"], "sleep-agent:by-"),
        (["out ADP 1 prep", "of ADP 2 prep", "box NOUN 3 pobj"], "sleep-prep:of-"),
        (["in ADP 1 mo", "box NOUN 2 nk"], "sleep-mo:in-"),
        (["in IN 1 LOC", "box NOUN 2 PMOD"], "sleep-LOC:in-"),
        (["box NOUN 1 comp:obj"], "sleep-comp:obj-"),
    ],
)
def test_adpositions_join_the_relation_in_every_scheme(count, tokens, attribute):
    text = conllu("sleep VERB 0 root", *tokens)
    assert count("a.conllu", text, adpositions=True) == {("box", attribute): 1}


def test_a_noun_below_a_copula_is_linked_to_its_subject(count):
    text = conllu("book NOUN 2 nsubj", "be AUX 0 ROOT", "on ADP 2 prep", "table NOUN 3 pobj")
    cells = count("a.conllu", text, adpositions=True)
    assert cells == {("book", "-prep:on-table"): 1, ("table", "book-prep:on-"): 1}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("İnsan insan. Irmak ırmak.", {"insan", "ırmak"}),
        ("It is in İzmir, it is in izmir", {"it", "is", "in", "izmir"}),
    ],
)
def test_turkish_capitals_are_lowered_as_the_texts_language_does(count, text, words):
    assert {word for word, _ in count("a.txt", text, "sentence")} == words


def test_a_text_is_counted_once_however_it_is_given_again(tmp_path):
    first = tmp_path / "a.conllu"
    first.write_text(SOUND * 2000)
    (tmp_path / "copy.conllu").write_bytes(first.read_bytes())
    (tmp_path / "packed.conllu.gz").write_bytes(gzip.compress(first.read_bytes()))
    os.link(first, tmp_path / "link.conllu")
    (tmp_path / "longer.conllu").write_text(SOUND * 2001)
    counts = count_corpus([tmp_path, str(tmp_path / "a.*")])
    assert counts.matrix.sum() == 4001
    assert counts.recipe["files"] == ["a.conllu", "longer.conllu"]
    assert counts.report["files_repeated"] == [
        {"file": name, "same_as": "a.conllu"}
        for name in ("copy.conllu", "link.conllu", "packed.conllu.gz", "a.conllu")
    ]


def test_a_corpus_is_decoded_like_any_other_file(tmp_path):
    path, text = tmp_path / "a.txt", "яблоко груша слива\nкрасное яблоко растёт\n"
    path.write_bytes(text.encode("cp1251"))
    counts = count_corpus(path, "window", 1, stop_words=0, min_cell=1)
    assert counts.words == sorted(set(text.split()))
    assert counts.report["encodings"][0].startswith("cp1251 (“яблоко”")
    path.write_bytes(text.encode() + b"\xff\n")
    with pytest.raises(HeadtailError, match="^a.txt, line 3: byte 0xFF"):
        count_corpus(path, "window")


def test_a_cut_archive_is_named_without_its_folder(count):
    with pytest.raises(HeadtailError, match="^a.conllu.gz: .*cut short"):
        count("a.conllu.gz", gzip.compress(SOUND.encode())[:-12])
