import pytest

import simcore
from simcore.counts.files import counts_frame

SENTENCES = [
    "she/PRON/2/nsubj give/VERB/0/root old/ADJ/4/amod habit/NOUN/2/obj Up/ADP/2/compound:prt",
    "give/VERB/0/root gift/NOUN/1/obj gladly/ADV/1/advmod %/NOUN/1/obl 3.5/VERB/1/conj",
    "op_geven/VERB/0/root hoop/NOUN/1/obj op/ADP/1/compound:prt",
]


@pytest.fixture
def count(tmp_path):
    lines = []
    for sentence in SENTENCES:
        for n, (lemma, tag, head, relation) in enumerate(t.split("/") for t in sentence.split()):
            lines.append(f"{n + 1}\t{lemma}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
        lines.append("")
    (path := tmp_path / "c.conllu").write_text("\n".join(lines) + "\n")
    return lambda **options: simcore.count_corpus(path, min_frequency=1, **options)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ("noun", {"habit", "gift", "hoop"}),
        ("verb", {"give", "give up", "op_geven"}),
        ("adjective", {"old"}),
        ("adverb", {"gladly"}),
    ],
)
def test_a_part_of_speech_is_counted_by_name(count, part, words):
    assert set(count(part_of_speech=part).words) == words
    near = count(part_of_speech=part, context="window", stop_words=0, min_cell=1)
    assert set(near.words) == words


def test_a_phrasal_verb_takes_its_attributes_and_examples_from_the_plain_verb(count):
    counts = count(part_of_speech="verb", keep_sentences=True)

    cells = {(word, attribute) for word, attribute, _ in counts_frame(counts).rows()}
    assert {cell for cell in cells if "habit" in cell[1]} == {("give up", "-obj-habit")}
    assert ("give", "-advmod-gladly") in cells
    (example,) = counts.sentences.examples("give up", "-obj-habit")
    assert [token for token, marked in example.tokens if marked] == ["give", "habit"]
