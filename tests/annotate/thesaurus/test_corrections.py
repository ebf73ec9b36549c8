"""Correcting a thesaurus, and taking it away."""

import json
import zipfile
from urllib.parse import urlencode

import polars as pl
import pytest
from django.core.management import CommandError

import simcore
from annotate.models import Study, Table
from annotate.options.thesaurus import Lists
from annotate.services import tables
from annotate.services.accounts import researcher_named
from annotate.services.counts import save_counts
from annotate.services.maintenance.deleting import loss_of
from annotate.services.runs import training
from annotate.services.runs.label_changes import labels_changed
from annotate.services.thesaurus import corrections
from annotate.services.thesaurus.entry import entry_of, queue
from annotate.services.thesaurus.lists import thesaurus_of
from simcore.errors import HeadtailError
from simcore.progress import silent
from simcore.thesaurus.lists import Thesaurus
from tests.support.work import text_of, topic_of


def correct(study, by, tail, action, head="w001", seen=0):
    return corrections.correct(study=study, head=head, tail=tail, action=action, by=by, seen=seen)


def states(study):
    return {one.tail: (one.verdict, one.relation) for one in corrections.standing(study)}


def test_undoing_goes_back_step_by_step_and_erases_nothing(study, owner):
    first = correct(study, owner, "a", "synonym")
    correct(study, owner, "b", "antonym")
    correct(study, owner, "a", "reject", seen=first.pk)
    assert states(study) == {"a": ("rejected", ""), "b": ("rejected", "antonym")}
    synonym = {"a": ("accepted", "synonym")}
    for expected in (synonym | {"b": ("rejected", "antonym")}, synonym, {}):
        corrections.undo(study=study, head="w001", by=owner)
        assert states(study) == expected
    with pytest.raises(HeadtailError, match="nothing to undo"):
        corrections.undo(study=study, head="w001", by=owner)
    assert study.corrections.count() == 6
    assert loss_of(study).labour == 6


def test_two_editors_never_overwrite_each_other_unseen(study, owner):
    other = researcher_named("other")[0]
    first = correct(study, owner, "a", "accept")
    assert correct(study, owner, "a", "accept") == first
    with pytest.raises(corrections.Conflict, match=owner.username):
        correct(study, other, "a", "reject")
    correct(study, other, "a", "reject", seen=first.pk)
    with pytest.raises(corrections.Conflict, match="other"):
        corrections.undo(study=study, head="w001", by=owner)
    assert states(study) == {"a": ("rejected", "")}


def test_a_bundle_carries_the_record_and_hides_its_authors(study, command, tmp_path):
    editor = researcher_named("lexicographer")[0]
    correct(study, editor, "a", "synonym")
    correct(study, editor, "b", "reject")
    corrections.undo(study=study, head="w001", by=editor)
    command("export", "bundle", study.name, "--out", path := tmp_path / "bundle.zip")
    with zipfile.ZipFile(path) as archive:
        assert not any(b"lexicographer" in archive.read(name) for name in archive.namelist())
        assert len(json.loads(archive.read("bundle.json"))["corrections"]) == 3
    command("import_labels", "moved", path)
    moved = Study.objects.get(name="moved")
    assert states(moved) == {"a": ("accepted", "synonym")}
    assert list(moved.corrections.values_list("author", "created")) == [
        ("editor-1", one.created) for one in study.corrections.all()
    ]


def test_corrections_reach_every_export_and_no_label(judged_study, owner, command, tmp_path):
    study, run = judged_study, training.retrain(study=judged_study)

    def export(name, *options):
        return command("export", "thesaurus", study.name, "--out", tmp_path / name, *options)

    with pytest.raises(CommandError, match="Mark some as Synonym"):
        export("none.txt")
    assert not (tmp_path / "none.txt").exists()
    good = thesaurus_of(run).pairs.filter(Label="good").row(0, named=True)
    head = good["Head"]
    correct(study, owner, good["Tail"], "reject", head)
    correct(study, owner, "new, word", "synonym", head)
    assert not labels_changed(run)
    assert training.retrain(study=study).result["models"] == run.result["models"]

    done = export("table.tsv", "--top", 3)
    rows = pl.read_csv(tmp_path / "table.tsv", separator="\t")
    tails = rows.filter(head=head)["tail"].to_list()
    assert tails[0] == "new, word" and good["Tail"] not in tails
    assert (done["run"], done["corrections"], done["rows"]) == (2, 2, len(rows))
    assert rows["rank"].max() == 3 and rows.select("Run", "ModelLabelled").row(0) == (2, False)
    command("import_table", "again", tmp_path / "table.tsv")
    assert Table.named("again").open().neighbours(head)[0].tail == "new, word"

    export("synonyms.txt")
    text = (tmp_path / "synonyms.txt").read_text()
    assert "run 2" in text and "None of the run's labels is marked" in text
    assert text.splitlines()[-2:] == [
        rf"new\, word => new\, word, {head}",
        rf"{head} => {head}, new\, word",
    ]

    assert "no language is on record" in export("a.ttl")["message"]
    assert '"new, word"@und' in (tmp_path / "a.ttl").read_text()
    study.recipe["counts"]["lemmatise"] = "fi"
    study.save()
    assert export("a.ttl")["language"] == "fi"
    assert export("a.ttl", "--language", "pt-BR")["language"] == "pt-BR"
    with pytest.raises(CommandError, match="not a language tag"):
        export("a.ttl", "--language", "in English")


def test_the_pages_build_export_and_refuse_bad_corrections(judged_study, signed_in, finish):
    training.retrain(study=judged_study)
    assert signed_in.get("/studies/pilot/thesaurus/correct/").status_code == 302
    form = {"do": "thesaurus", "format": "skos", "ending": "tsv", "top": 5, "threshold": 0.5}
    page = finish(signed_in.post("/studies/pilot/export/", form))
    assert page.context["files"][0].path.name == "thesaurus-run1-top5-at0.5.ttl"

    def post(head="w001", **fields):
        address = f"/studies/pilot/thesaurus/entry/?{urlencode({'head': head})}"
        return signed_in.post(address, fields)

    assert post(action="add", tail="<b>new").status_code == 200
    assert post(action="reject", tail="<b>new").status_code == 409
    for action, tail in [("add", "w001"), ("add", " "), ("accept", "absent"), ("eat", "<b>new")]:
        assert post(action=action, tail=tail).status_code == 400
    assert post("unknown", action="add", tail="x").status_code == 404
    assert judged_study.corrections.count() == 1
    page = signed_in.get("/studies/pilot/thesaurus/correct/")
    assert page.context["entry"].head == "w001" and b"<b>new" not in page.content


def test_the_doubtful_queue_starts_where_the_model_is_least_sure():
    heads = ["sure", "labelled", "doubtful"]
    pairs = {"Head": heads, "Probability": [0.9, 0.5, 0.4], "Label": [None, "good", None]}
    thesaurus = Thesaurus(pl.DataFrame({"Head": ["empty", *heads]}), pl.DataFrame(pairs))
    assert list(queue(thesaurus, "doubt")) == ["doubtful", "sure", "labelled", "empty"]


def test_a_tail_comes_with_sentences_of_both_words(owner, signed_in, tmp_path):
    (corpus := tmp_path / "pets.txt").write_text("The cat sleeps.\nThe dog sleeps.\nA hen lays.\n")
    cutoffs = {"min_frequency": 1, "min_cell": 1, "stop_words": 0}
    counts = simcore.count_corpus([corpus], context="window", keep_sentences=True, **cutoffs)
    table = tables.rank(owner=owner, name="t", counts=save_counts(owner, "c", counts, silent))
    study = Study.objects.create(owner=owner, name="pets", table=table)
    opened = table.open()
    entry = entry_of(study, simcore.build_thesaurus(opened, opened.pair_scores), "cat", Lists())
    assert any("“sleeps”" in context for tail in entry.tails for context in tail.contexts)
    shown = text_of(signed_in.get("/studies/pets/thesaurus/examples/?head=cat&tail=dog"))
    assert "<mark>cat</mark> <mark>sleeps</mark>" in shown and "<mark>dog</mark>" in shown
    assert not text_of(signed_in.get("/studies/pets/thesaurus/examples/?head=cat&tail=added"))


def test_synonyms_come_from_labels_or_a_run_that_predicts_only_them(study, command, tmp_path):
    rows = [
        (
            pair.head,
            pair.tail,
            "synonym" if topic_of(pair.head) == topic_of(pair.tail) else "related",
        )
        for pair in study.pairs.all()
    ]
    labels, out = tmp_path / "labels.tsv", tmp_path / "synonyms.txt"
    labels.write_text("\n".join(map("\t".join, [("Head", "Tail", "Answer"), *rows])))
    command("import_labels", "rel", labels, "--table", "toy", "--question", "relation")
    command("retrain", "rel")
    marked = {pair for a, b, answer in rows if answer == "synonym" for pair in [(a, b), (b, a)]}
    assert command("export", "thesaurus", "rel", "--out", out)["rows"] == len(marked)
    command("study", "rel", "--good", "synonym")
    command("retrain", "rel")
    assert command("export", "thesaurus", "rel", "--out", out)["rows"] > len(marked)
    assert "that the run predicted" in out.read_text()
