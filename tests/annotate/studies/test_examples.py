"""Example sentences, from the corpus or from a file."""

import pytest
from django.core.management import CommandError

import simcore
from annotate.models import Pair, Study
from annotate.services import tables
from annotate.services.counts import save_counts
from annotate.services.studies import control_pairs, sampling
from simcore.errors import HeadtailError
from simcore.progress import silent

NOUNS = ["cat", "dog", "cow", "hen", "owl", "fox", "bee"]
ADJECTIVES = ["old", "red", "big", "shy", "wet"]


@pytest.fixture
def animals(owner, tmp_path):
    sentences = (
        f'1\t"\t"\tPUNCT\t_\t_\t3\tpunct\t_\t_\n2\t{adjective}\t{adjective}\tADJ\t_\t_\t3\tamod\t_\t_\n'
        f"3\t{noun}s\t{noun}\tNOUN\t_\t_\t0\troot\t_\t_\n4\t.\t.\tPUNCT\t_\t_\t3\tpunct\t_\t_\n\n"
        for number, noun in enumerate(NOUNS)
        for adjective in ADJECTIVES + ADJECTIVES[: number % 3]
    )
    (corpus := tmp_path / "corpus.conllu").write_text("".join(sentences))
    cutoffs = {"min_frequency": 1, "min_cell": 1, "stop_words": 0}
    counts = simcore.count_corpus([corpus], keep_sentences=True, word_tags=["NOUN"], **cutoffs)
    table = tables.rank(owner=owner, name="t", counts=save_counts(owner, "c", counts, silent))
    return sampling.sample(owner=owner, name="s", table=table, train=6, test=2, sentences=2)


def examples_in(name):
    return list(Study.named(name).pairs.order_by("role", "serial").values_list("examples"))


def test_a_word_has_the_same_sentences_whatever_its_pair(animals):
    sampling.extend(study=animals, train=13)
    seen = {}

    for pair in animals.pairs.all():
        for word, shown in ((pair.head, pair.examples["head"]), (pair.tail, pair.examples["tail"])):
            assert seen.setdefault(word, shown) == shown

    assert sorted(seen) == sorted(NOUNS)
    for word, shown in seen.items():
        first, second = shown["sentences"]
        assert shown["tag"] == "noun" and first != second
        assert first in [[f'" {adjective} ', f"{word}s", "."] for adjective in ADJECTIVES]


def test_a_check_pair_looks_like_the_others_and_all_travel(animals, command, tmp_path):
    check = {"study": animals, "head": "cat", "answer": "good"}
    control_pairs.add_control_pair(role="check", tail="cat", **check)
    with pytest.raises(HeadtailError, match="“yak” lacks example sentences"):
        control_pairs.add_control_pair(role="check", tail="yak", **check)
    control_pairs.add_control_pair(role="practice", tail="yak", **check)

    for what, file in (("bundle", "b.zip"), ("pairs", "p.tsv"), ("pairs", "p.csv")):
        command("export", what, "s", "--out", tmp_path / file)
        command("import_labels", file, tmp_path / file)

    assert len(animals.pairs.get(role="check").examples["tail"]["sentences"]) == 2
    assert examples_in("b.zip") == examples_in("s")
    assert examples_in("p.tsv") == examples_in("p.csv") == examples_in("s")[2:]


def test_a_file_brings_its_own_sentences(command, tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("Head,Tail\nmouse,rat\n")
    command("import_labels", "s", path)
    control_pairs.add_control_pair(
        study=Study.named("s"), role="check", head="a", tail="b", answer="bad"
    )
    path.write_text(
        "Head,Tail,Head POS,Head sentence,TailSentence1,TailSentence2\n"
        "mouse,rat,noun,Two [[mice]] ran.,A rather big Rat!,Rats swim.\n"
    )

    assert "would stand out" in command("import_labels", "s", path)["message"]
    assert Pair.objects.get(head="mouse").examples == {
        "head": {"tag": "noun", "sentences": [["Two ", "mice", " ran."]]},
        "tail": {"tag": "", "sentences": [["A rather big ", "Rat", "!"], ["Rats swim.", "", ""]]},
    }


def test_sentences_need_a_corpus(table, command):
    with pytest.raises(CommandError, match="no corpus sentences"):
        command("sample", "s", "--table", "toy", "--sentences", 1)


def test_a_comparison_shows_no_sentences_for_tails_if_some_would_lack_them(animals, tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "head,tail,score\n" + "".join(f"{noun},quagga,1\n" for noun in NOUNS)
    )
    other = tables.import_table(owner=animals.owner, name="other", path=path, better="larger")
    given = {"table": animals.table, "others": [other], "sentences": 1}
    study = sampling.sample(owner=animals.owner, name="both", train=8, test=2, **given)
    sampling.extend(study=study, train=2)

    for pair in study.pairs.all():
        assert pair.examples["head"]["sentences"]
        assert pair.examples["tail"] == {"tag": "", "sentences": []}
