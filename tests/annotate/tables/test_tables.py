"""From a corpus to a table, and looking into it, by command and by page."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotate.models import Counts, Table
from tests.support.corpora import conllu, random_sentences
from tests.support.work import text_of, topic_of


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "corpus.conllu").write_text(conllu(random_sentences(0)), encoding="utf-8")
    return path


def upload(path):
    return SimpleUploadedFile(path.name, path.read_bytes())


def test_the_pages_and_the_commands_make_the_same_table(command, signed_in, finish, corpus):
    command("count", "typed", corpus, "--context", "window", "--window", 2, "--stop-words", 1)
    command("rank", "typed", "--counts", "typed", "--measure", "dice", "--weight", "log")
    recipe = {"context": "window", "window": 2, "stop_words": 1}
    finish(signed_in.post("/new/corpus/", {"name": "sent", "paths": upload(corpus), **recipe}))
    ranking = {"name": "sent", "measure": "dice", "weight": "log", "top": 100}
    overview = finish(signed_in.post("/counts/sent/rank/", ranking))

    tails = command("neighbours", "typed", "=1")["tails"]
    page = signed_in.get("/tables/sent/word/", {"word": "=1"})
    assert tails and [n._asdict() for n, _ in page.context["tails"]] == tails
    assert "Dropped 1 " in overview.text


def test_a_malformed_corpus_gets_file_line_and_cause_and_stores_nothing(
    command, signed_in, finish, corpus, settings
):
    corpus.write_text("1\ta\ta\tNOUN\t_\t_\t0\troot\t_\t_\n2 b b NOUN\n")
    before = set(settings.HOME.glob("store/*"))

    with pytest.raises(CommandError, match="corpus.conllu, line 2: expected 10 tab-separated"):
        command("count", "c", corpus)
    form = {"name": "c", "paths": upload(corpus), "context": "dependency"}
    assert "corpus.conllu, line 2: expected 10" in finish(signed_in.post("/new/corpus/", form)).text
    assert not Counts.objects.exists() and set(settings.HOME.glob("store/*")) <= before


def test_exported_counts_and_tables_import_unchanged(command, corpus, tmp_path):
    command("count", "a", corpus, "--context", "window", "--stop-words", 0)
    command("rank", "a", "--counts", "a")
    for kind in ("counts", "table"):
        command("export", kind, "a", "--out", tmp_path / f"{kind}.csv")
    command("import_counts", "b", tmp_path / "counts.csv")
    command("import_table", "b", tmp_path / "table.csv", "--counts", "b")

    first, second = (command("explain", name, "NA", "=1") for name in "ab")
    assert first["variables"] == second["variables"]
    assert command("neighbours", "a", "007") == command("neighbours", "b", "007")


def test_a_pair_that_one_attribute_carries_is_warned_of(command, signed_in, reference, table):
    command("import_counts", "fi", reference / "apple-tax-reform.counts.tsv")
    command("rank", "fi", "--counts", "fi")

    carried = signed_in.get("/tables/fi/pair/", {"head": "omena", "tail": "vero#uudistus"})
    assert "modified by <bdi>vihreä</bdi></em> gives 65% of it" in text_of(carried)
    assert "object of <small>obj" in text_of(carried) and "-obj-" not in carried.text
    assert "object of “ottaa”" in command("explain", "fi", "omena", "vero#uudistus", text=True)
    assert "0.8069" in carried.text
    assert "from one context" not in signed_in.get("/tables/toy/pair/?head=w000&tail=w030").text


def test_an_attribute_opens_its_sentences_unless_none_were_kept(command, signed_in, corpus):
    for name, options in {"kept": [], "bare": ["--no-sentences"]}.items():
        command("count", name, corpus, *options)
        command("rank", name, "--counts", name)
    word = signed_in.get("/tables/kept/word/?word=NA")
    link = html.unescape(re.search(r'href="(/tables/kept/examples/[^"]+)"', word.text)[1])

    assert "<mark>&lt;NA&gt;</mark>" in signed_in.get(link).text
    assert "/examples/" not in signed_in.get("/tables/bare/word/?word=NA").text
    assert "No sentences" in signed_in.get(link.replace("kept", "bare")).text


def test_after_a_run_a_word_and_a_pair_show_its_predictions(command, signed_in, judged_study):
    models = command("retrain", judged_study.name)["models"]

    tails = signed_in.get("/tables/toy/word/?word=w007").context["tails"][:20]
    assert sum((chance >= 0.5) == (topic_of(n.tail) == 7) for n, chance in tails) >= 16
    pair = signed_in.get("/tables/toy/pair/", {"head": "w007", "tail": tails[0][0].tail})
    assert pair.context["chance"] == pytest.approx(tails[0][1])
    assert all(name in pair.text for name in models if "/" in name)


def test_an_unknown_word_gets_near_spellings(signed_in, table):
    word = signed_in.get("/tables/toy/word/?word=W007")
    pair = signed_in.get("/tables/toy/pair/?head=W007&tail=w001")

    assert (word.status_code, word.context["near"]) == (404, ["w007"])
    assert pair.status_code == 400 and "Did you mean w007?" in pair.text


def test_the_audit_draws_thirty_words_of_a_decile(signed_in, table):
    rarest, commonest = (
        signed_in.get("/tables/toy/audit/", {"decile": decile}).context["rows"]
        for decile in (1, 10)
    )

    assert len(rarest) == len(commonest) == 30
    assert max(row.frequency for row in rarest) < min(row.frequency for row in commonest)
    assert "errorlist" in signed_in.get("/tables/toy/audit/?seed=x").text


def test_a_table_without_counts_has_pages_too(command, signed_in, tmp_path):
    (path := tmp_path / "t.tsv").write_text("a\tb\t0.9\na\tc\t0.5\nb\ta\t0.9\n")
    command("import_table", "t", path)

    assert Table.named("t").counts is None
    assert "only from Sim" in text_of(signed_in.get("/tables/t/"))
    assert "no counts for one or both" in signed_in.get("/tables/t/pair/?head=a&tail=c").text
    assert signed_in.get("/tables/t/word/?word=c").context["heads"] == [("a", 2)]
    assert len(signed_in.get("/tables/t/audit/").context["rows"]) == 3


def test_an_imported_table_is_not_said_to_come_from_its_counts(command, signed_in, table, tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "head,tail,similarity\nw000,new,0.1\nw000,other,0.5\nw000,w030,0.9\n"
    )
    assert "The first list is w000: w030 (0.9), other (0.5), new (0.1)." in command(
        "import_table", "t", path, "--counts", "toy", text=True
    )

    assert Table.named("t").report["warning"] is None
    assert "file has no list for this word" in signed_in.get("/tables/t/word/?word=w030").text
    pair = signed_in.get("/tables/t/pair/?head=w000&tail=w030").text
    explained = command("explain", "t", "w000", "w030", text=True)
    for shown in (pair, explained):
        assert "Shared context" in shown and "not listed" in shown
        assert "contribut" not in shown.lower()


def test_a_dropped_word_gets_its_cut_off_and_no_near_spellings(command, signed_in, tmp_path):
    (path := tmp_path / "text.txt").write_text("the cat sat\nthe hat sat\n" * 5 + "the cap\n")
    command("count", "c", path, "--context", "sentence", "--stop-words", 1)
    command("rank", "t", "--counts", "c")

    for word, cause in {"the": "too frequent", "cap": "too rare"}.items():
        with pytest.raises(CommandError, match=cause):
            command("neighbours", "t", word)
        for page in (f"word/?word={word}", f"pair/?head=cat&tail={word}"):
            shown = signed_in.get(f"/tables/t/{page}").text
            assert cause in shown and "Did you mean" not in shown
