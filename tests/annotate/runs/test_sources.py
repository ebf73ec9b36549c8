import numpy as np
import polars as pl
import pytest
from django.core.management import CommandError
from django.urls import reverse

import simcore
from annotate.models import Study, Vectors
from annotate.services.runs import predictions
from annotate.services.store import save_with_folder
from simcore.progress import silent
from tests.support.gold import lmf
from tests.support.work import TOPICS, text_of, topic_of


def store_vectors(owner, words, seed=0):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(TOPICS, 16))
    matrix = centres[[topic_of(word) for word in words]] + rng.normal(0, 0.3, (len(words), 16))
    row = Vectors(owner=owner, name="v")
    return save_with_folder(row, simcore.Vectors(matrix, words).save, silent)


@pytest.fixture
def vectors(owner, toy_table):
    return store_vectors(owner, toy_table.words[:280])


@pytest.fixture
def wordnet(tmp_path, toy_table):
    """Has the first 240 words, each under its topic."""
    synsets = {f"t{k}": ([f"topic{k}"], []) for k in range(TOPICS)}
    synsets |= {word: ([word], [f"t{topic_of(word)}"]) for word in toy_table.words[:240]}
    (path := tmp_path / "net.xml").write_text(lmf(synsets))
    return path


def test_a_run_reports_its_sources_and_its_bundle_reproduces_it_without_them(
    command, judged_study, vectors, wordnet, tmp_path, signed_in
):
    run = command("retrain", "pilot", "--vectors", "v", "--wordnet", wordnet)

    pairs = list(judged_study.pairs.values_list("head", "tail", "split"))
    lacking = [split for *words, split in pairs if max(words) >= "w240"]
    words = {word for *words, _ in pairs for word in words if word >= "w240"}
    summary = {"source": "wordnet:net", "pairs_lacking": len(lacking), "words_lacking": len(words)}
    assert run["sources"][2] == summary
    assert run["not_in_wordnet"]["kernel"]["all"]["n"] == lacking.count("test") > 0
    tried = [trial["source"] for trial in run["trials"]]
    assert tried == ["none", "blend:net", "vectors:v", "wordnet:net", "all"]
    page = text_of(signed_in.get(judged_study.runs.get().get_absolute_url()))
    assert "With wordnet:net" in page
    assert "that the wordnet lacks" in page
    variable = reverse("run_figure", args=["pilot", 1, "density-vectors:v:RankLow", "svg"])
    assert signed_in.get(variable).status_code == 200
    assert "wordnet:net:Path" in text_of(signed_in.get(reverse("variables", args=["pilot"])))

    assert command("export", "bundle", "pilot", "--out", tmp_path / "b.zip")["run"] == 1
    command("import_labels", "copy", tmp_path / "b.zip")
    again = command("retrain", "copy")
    for part in ("models", "about", "trials", "not_in_wordnet"):
        assert again[part] == run[part]


def test_sources_are_repeated_until_others_are_chosen_and_leave_the_six_trees_alone(
    command, judged_study, vectors, tmp_path
):
    first = command("retrain", "pilot", "--vectors", "v")
    vectors.delete()
    assert command("retrain", "pilot")["about"] == first["about"]

    plain = command("retrain", "pilot", "--counts-only")

    assert not plain["sources"]
    assert plain["about"]["rank/all"] == first["about"]["rank/all"]
    assert plain["about"][first["trial_model"]]["cv"] == first["trials"][0]["cv"]
    command("export", "bundle", "pilot", "--out", tmp_path / "b.zip")
    command("import_labels", "copy", tmp_path / "b.zip")
    assert command("retrain", "copy")["about"] == plain["about"]


def test_new_vectors_under_an_old_name_replace_the_stored_values(
    command, owner, judged_study, vectors, toy_table, tmp_path
):
    def cosines():
        command("retrain", "pilot", "--vectors", "v")
        command("export", "labels", "pilot", "--out", tmp_path / "l.parquet")
        return pl.read_parquet(tmp_path / "l.parquet")["vectors:v:Cos"]

    old = cosines()
    vectors.delete()
    store_vectors(owner, toy_table.words, seed=1)

    assert (cosines() != old).mean() > 0.9


def test_a_model_predicts_for_the_table_what_it_did_for_its_test_pairs(
    command, judged_study, table, vectors, wordnet, tmp_path, monkeypatch
):
    monkeypatch.setattr("simcore.runs.training._formulas", lambda *_: {"rank": ["NHead"]})
    command("retrain", "pilot", "--vectors", "v", "--wordnet", wordnet)
    run = judged_study.runs.get()
    test = predictions.held_out_of(run).filter(Split="test")

    found = predictions.probabilities(run, table, test.select("Head", "Tail").rows())

    assert found == pytest.approx(test["Probability"].to_list(), abs=1e-3)
    out = tmp_path / "p.tsv"
    assert "not independent" in command("export", "predictions", "pilot", "--out", out)["note"]
    vectors.delete()
    with pytest.raises(CommandError, match="learnt from blend:net and vectors:v"):
        command("export", "predictions", "pilot", "--out", out)


def test_only_declared_columns_are_trained_on_and_labels_need_no_ease(
    command, judged_study, tmp_path
):
    command("export", "labels", "pilot", "--out", tmp_path / "l.parquet")
    labels = pl.read_parquet(tmp_path / "l.parquet").select("Head", "Tail", "Split", "Sense")
    good = (labels["Sense"] == "good").cast(pl.Float64)
    labels = labels.with_columns(good.alias("Mean"), (good / 2).alias("Imported: log.odds"))
    labels.write_csv(tmp_path / "own.csv")
    command("import_labels", "own", tmp_path / "own.csv", "--table", "toy")

    run = command("retrain", "own")

    variables = run["about"]["kernel"]["variables"]
    assert [name for name in variables if ":" in name or name == "Mean"] == ["imported:log.odds"]
    assert run["models"]["kernel"]["test"]["sure"]["n"] == 0
    command("export", "bundle", "own", "--out", tmp_path / "b.zip")
    command("import_labels", "copy", tmp_path / "b.zip")
    assert command("retrain", "copy")["models"] == run["models"]
    assert not command("retrain", "own", "--no-imported")["sources"]


def test_a_directed_question_trains_on_pairs_and_their_reverses(command, study, vectors, tmp_path):
    lines = ["Head,Tail,Answer"]
    for head, tail in {tuple(sorted(pair)) for pair in study.pairs.values_list("head", "tail")}:
        answers = ("broader", "narrower") if topic_of(head) == topic_of(tail) else ["unrelated"] * 2
        lines += [f"{head},{tail},{answers[0]}", f"{tail},{head},{answers[1]}"]
    (path := tmp_path / "l.csv").write_text("\n".join(lines))
    command("import_labels", "own", path, "--table", "toy", "--question", "relation")

    run = command("retrain", "own", "--vectors", "v")

    assert run["trials"][-1]["test"]["all"]["overall"] > 0.8
    assert "broader" in run["settings"]["good"]


@pytest.mark.parametrize(
    ("header", "value", "cause"),
    [("imported:a.b", "high", "line 2.*not a number"), ("imported:a(b)", "1", "imported:NAME")],
)
def test_a_wrong_feature_column_is_refused(command, tmp_path, header, value, cause):
    (tmp_path / "l.csv").write_text(f"Head,Tail,Sense,{header}\ncat,dog,good,{value}\n")

    with pytest.raises(CommandError, match=cause):
        command("import_labels", "own", tmp_path / "l.csv")

    assert not Study.objects.exists()


def test_the_form_chooses_sources_and_the_button_repeats_them(
    signed_in, finish, judged_study, vectors
):
    form = reverse("retrain_sources", args=["pilot"])

    finish(signed_in.post(form, {"vectors": ["v"]}))
    assert "With vectors:v" in text_of(finish(signed_in.post(reverse("retrain", args=["pilot"]))))
    assert " checked" in str(signed_in.get(form).context["form"]["vectors"])
    assert "from the table alone" in text_of(finish(signed_in.post(form, {})))
