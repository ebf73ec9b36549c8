import io
import json
import zipfile

import polars as pl
import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from annotate.models import Study
from annotate.services import tables
from annotate.services.runs import predictions
from annotate.services.runs.training import retrain
from tests.support.work import Judge


@pytest.fixture
def run(new_study):
    study = new_study(max_rank=15, overlap=2)
    Judge(study, "Maija").answer_all()
    Judge(study, "crowd:5f3a").answer_all()
    return retrain(study=study, seed=5)


@pytest.fixture
def exported(command, tmp_path):
    def export(what, *options, study="pilot"):
        said = command("export", what, study, "--out", tmp_path / "out.parquet", *options)
        return pl.read_parquet(tmp_path / "out.parquet"), said

    return export


def members_of(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_predictions_cover_the_sampled_ranks_and_a_label_overrides_the_model(run, table, exported):
    frame, said = exported("predictions", "--threshold", 0.999)

    labels = exported("labels")[0].join(frame, on=["Head", "Tail"])
    assert len(frame) == 300 * 15 == said["kept"] + said["dropped"]
    assert frame["Validated"].all()
    assert len(labels) == said["labelled"] == 100
    assert ((labels["Decision"] == "keep") == (labels["Sense"] == "good")).all()
    assert (labels.filter(Decision="keep")["Probability"] < 0.999).any()
    others = frame.filter(Source="prediction")
    assert ((others["Decision"] == "keep") == (others["Probability"] >= 0.999)).all()
    some = frame[::500]
    on_pages = predictions.probabilities(run, table, some["Head", "Tail"].rows())
    assert some["Probability"].to_list() == pytest.approx(on_pages, abs=2e-6)


def test_the_estimated_precision_is_that_of_the_test_pairs(run, exported):
    precision = exported("predictions")[1]["precision"]

    rates = run.result["models"][run.result["recommended"]]["test"]["all"]
    assert precision["before"]["share"] == rates["among"]["expected_good"] / 20
    assert precision["after"]["share"] == rates["predicted_good"]


def test_the_export_page_estimates_precision_for_the_table_that_is_cleaned(
    owner, table, new_study, exported, signed_in
):
    other = tables.rank(owner=owner, name="other", counts=table.counts, measure="cosine")
    Judge(study := new_study(others=[other], max_rank=15, train=40, test=60), "a").answer_all()
    retrain(study=study)

    on_page = signed_in.get("/studies/pilot/export/").context["run"].insight["thresholds"][1]

    assert on_page == exported("predictions")[1]["precision"]
    assert on_page["before"]["n"] < 60


def test_pairs_past_the_sampled_ranks_are_not_validated(run, exported):
    frame, said = exported("predictions", "--max-rank", 25)

    assert (frame["Validated"] == (frame["Rank"] <= 15)).all()
    assert "3,000 pairs are not validated" in said["message"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["predictions", "p.tsv", "--threshold", "nan"], "at most 1"),
        (["predictions", "p.tsv"], "Retrain it first"),
        (["predictions", "p.tex"], "names no format"),
        (["rates", "r.tex", "--run", 0], "run must be at least 1"),
        (["labels", "l.tsv", "--real-names"], "does not apply to labels"),
        (["bundle", "b.tar"], "Name it b.zip"),
    ],
)
def test_a_refused_export_says_why_and_writes_nothing(command, study, tmp_path, arguments, cause):
    what, file, *options = arguments

    with pytest.raises(CommandError, match=cause):
        command("export", what, "pilot", "--out", tmp_path / file, *options)

    assert not list(tmp_path.iterdir())


def test_rates_come_flat_with_their_intervals_and_as_latex(run, exported, command, tmp_path):
    frame = exported("rates")[0]
    command("export", "rates", "pilot", "--out", tmp_path / "r.csv")
    command("export", "rates", "pilot", "--out", tmp_path / "r.tex")

    rates = run.result["models"]["ratio/sure"]["test"]["all"]
    row = frame.filter(model="ratio/sure", split="test", subset="all").row(0, named=True)
    assert len(frame) == len(pl.read_csv(tmp_path / "r.csv")) == 4 * 10
    assert [row["overall_low"], row["overall_high"]] == rates["intervals"]["overall"]
    assert (frame["optimistic"] == (frame["split"] == "train")).all()
    first_table = (tmp_path / "r.tex").read_text().partition(r"\end{table}")[0]
    assert f"{rates['overall']:.3f}" in first_table.partition("ratio/sure & ")[2].split("&")[0]


@pytest.mark.parametrize("what", ["labels", "judgments"])
def test_an_export_carries_the_variables_that_retrain_it(run, command, tmp_path, what):
    command("export", what, "pilot", "--out", tmp_path / "e.csv")
    command("import_labels", "copy", tmp_path / "e.csv")

    assert command("retrain", "copy", "--seed", 5)["models"] == run.result["models"]


def test_a_bundle_reproduces_its_rates_on_a_clean_installation(
    full_training, run, command, installation, tmp_path
):
    command("extend", "pilot", "--least-sure", "--train", 10)
    judge = Judge(run.study, "Maija")
    judge.answer_all()
    judge.send(slips=[run.study.pairs.get(serial=1).pk])

    said = command("export", "bundle", "pilot", "--out", tmp_path / "b.zip")
    installation.run("import_labels", "copy", tmp_path / "b.zip")
    again = installation.run("retrain", "copy")

    bundled = json.loads(members_of(tmp_path / "b.zip")["run.json"])
    assert said["run"] == 2
    assert bundled["models"] == run.study.runs.first().result["models"] != run.result["models"]
    for part in ("recommended", "models", "about", "unseen", "annotators", "sampled_rank"):
        assert again[part] == bundled[part]
    assert (again["settings"]["seed"], again["pairs"]["train"]["not_random"]) == (5, 10)
    with pytest.raises(CommandError, match="labels have changed since run 1"):
        command("export", "bundle", "pilot", "--run", 1, "--out", tmp_path / "old.zip")


def test_a_bundle_names_nobody_unless_asked(run, command, tmp_path):
    command("export", "bundle", "pilot", "--out", tmp_path / "b.zip")
    command("export", "bundle", "pilot", "--out", tmp_path / "named.zip", "--real-names")

    members = members_of(tmp_path / "b.zip")
    assert run.study.runs.count() == 1
    assert {"README.md", "rates.tex", "trees/rank-all.txt", "figures/curve.pdf"} <= members.keys()
    assert not [name for name, data in members.items() if b"Maija" in data or b"crowd:" in data]
    assert members["judgments.tsv"].count(b"\tannotator-2\t") == 100
    assert members_of(tmp_path / "named.zip")["judgments.tsv"].count(b"\tMaija\t") == 100
    with pytest.raises(CommandError, match="as a new study"):
        command("import_labels", "pilot", tmp_path / "b.zip")


def test_labels_without_variables_are_bundled_without_a_run(command, reference, tmp_path, exported):
    command("import_labels", "thesis", reference / "thesis-labels.tsv", "--kind", "model")

    said = command("export", "bundle", "thesis", "--out", tmp_path / "b.zip")
    command("import_labels", "copy", tmp_path / "b.zip")

    assert "have no variables" in said["message"]
    assert b"**Model-labelled.** 500" in members_of(tmp_path / "b.zip")["README.md"]
    assert exported("labels", study="copy")[0].equals(exported("labels", study="thesis")[0])


ABOUT = {"format": 1, "recipe": {}, "run": {"seed": 1}}


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"bundle.json": ABOUT}, "without its judgments.tsv"),
        ({"bundle.json": [], "judgments.tsv": ""}, "damaged bundle.json"),
        ({"bundle.json": ABOUT | {"run": {"seed": "x"}}, "judgments.tsv": ""}, "damaged bundle"),
        ({"bundle.json": ABOUT | {"settings": {"overlap": 0}}, "judgments.tsv": ""}, "damaged"),
        ({"bundle.json": ABOUT | {"annotators": [{"kind": 1}]}, "judgments.tsv": ""}, "damaged"),
        ({"bundle.json": ABOUT | {"format": 2}, "judgments.tsv": ""}, "without its pairs.tsv"),
        ({"in/bundle.json": ABOUT | {"format": 3}, "in/judgments.tsv": ""}, "newer format"),
    ],
)
def test_a_damaged_bundle_is_refused(command, tmp_path, members, cause):
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))

    with pytest.raises(CommandError, match=cause):
        command("import_labels", "copy", tmp_path / "b.zip")

    assert not Study.objects.exists()


def test_the_export_page_prepares_files_for_those_who_see_the_study(run, signed_in, finish):
    wanted = {"do": "predictions", "threshold": 0.7, "max_rank": 15, "ending": "parquet"}
    finish(signed_in.post("/studies/pilot/export/", wanted))
    page = finish(signed_in.post("/studies/pilot/export/", {"do": "bundle"}))

    bundle, cleaned = (f"/studies/pilot/export/ready/{f.path.name}" for f in page.context["files"])
    assert bundle in page.content.decode()
    assert "README.md" in members_of(io.BytesIO(signed_in.get(bundle).getvalue()))
    assert len(pl.read_parquet(signed_in.get(cleaned).getvalue())) == 300 * 15
    assert b"\\toprule" in signed_in.get("/studies/pilot/runs/1/rates.tex").getvalue()
    signed_in.force_login(
        User.objects.create(username="other"), "django.contrib.auth.backends.ModelBackend"
    )
    assert signed_in.get(bundle).status_code == 404
