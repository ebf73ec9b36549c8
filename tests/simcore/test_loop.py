"""The steps from judgments to a thesaurus, without the application."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import simcore
from tests.support.processes import ROOT

ROWS = {
    "Head": ["NA", "km/h", "猫", "NA"],
    "Tail": ["007", "mph", "犬", "007"],
    "Annotator": ["first", "first", None, "second"],
    "Answer": [6, 2, 4.5, 5],
}
LOOP = """
import sys
import simcore
assert not {"numpy", "polars"} & sys.modules.keys()
import numpy as np

points = np.random.default_rng(0).normal(size=(30, 5))
table = simcore.rank(simcore.Vectors(points, [f"w{k}" for k in range(30)]))
pairs = simcore.sample(table, train=60, test=20)
is_near = pairs["Rank"] <= 8
judgments = pairs["Head", "Tail"].with_columns(first=is_near, second=is_near)
study = simcore.read_judgments(judgments, pairs=pairs, kind="model")
assert simcore.measure_agreement(study).sense.alpha == 1
assert len(simcore.make_labels(study)) == 80
assert simcore.table_precision(study, table).model_labelled
simcore.export_thesaurus(simcore.train_model(study, table), sys.argv[1], language="fi")
assert not {"django", "annotate"} & sys.modules.keys()
"""


def test_the_whole_loop_runs_without_django_and_marks_a_models_labels(tmp_path):
    subprocess.run([sys.executable, "-c", LOOP, tmp_path / "out.ttl"], check=True, cwd=ROOT)

    written = (tmp_path / "out.ttl").read_text()
    assert "model-labelled pairs (80 of its labels)" in written and '"w0"@fi' in written


def test_frames_and_files_give_the_same_labels(tmp_path):
    frame = pl.DataFrame(ROWS, strict=False)
    frame.write_csv(tmp_path / "rows.csv")
    sources = frame, pd.DataFrame(ROWS, index=[9, 7, 5, 3]), tmp_path / "rows.csv"

    for source in sources:
        labels = simcore.make_labels(simcore.read_judgments(source, "similarity"))
        assert labels["Head", "Tail", "Answer", "Sense"].rows() == [
            ("NA", "007", "5.5", "good"),
            ("km/h", "mph", "2", "bad"),
            ("猫", "犬", "4.5", "good"),
        ]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_wrong_row_of_a_frame_is_named(frame):
    rows = {"Head": ["a", "b"], "Tail": ["x", "x"], "Split": ["test", "test"]}

    with pytest.raises(simcore.HeadtailError, match=r"^judgments\[1\]: Sense is “fine”"):
        simcore.read_judgments(frame(rows | {"Sense": ["good", "fine"]}))
    with pytest.raises(simcore.HeadtailError, match=r"^judgments\[0\]: .* study's .test. split"):
        simcore.read_judgments(frame(rows | {"Split": ["train", "test"]}), pairs=frame(rows))


def test_a_pair_that_was_not_in_the_sample_stays_out_of_the_precision(toy_table):
    drawn = simcore.sample(toy_table, train=10, test=0)
    judged = drawn["Head", "Tail"].with_columns(Sense=pl.int_range(10) < 8)

    study = simcore.read_judgments(judged, pairs=drawn[:8])

    found = simcore.table_precision(study, toy_table, max_rank=20)
    assert (found.pairs.not_random, found.tables["table"].precision) == (2, 1)


def test_the_synonyms_for_solr_are_those_that_people_marked(tmp_path):
    points = np.random.default_rng(0).normal(size=(12, 3))
    table = simcore.rank(simcore.Vectors(points, [f"w{k}" for k in range(12)]))
    pairs = simcore.sample(table, train=40, test=0, directed=True)
    answer = pl.when(pl.col("Rank") <= 3).then(pl.lit("synonym")).otherwise(pl.lit("unrelated"))
    study = simcore.read_judgments(pairs.with_columns(Answer=answer), "relation")

    written = simcore.export_thesaurus(simcore.train_model(study, table), tmp_path / "solr.txt")

    marked = set(pairs.filter(pl.col("Rank") <= 3)["Head", "Tail"].rows())
    assert marked <= set(written.rows()) <= marked | {(tail, head) for head, tail in marked}
    assert "that people marked only" in (tmp_path / "solr.txt").read_text()


def test_a_run_without_a_table_has_rates_but_no_thesaurus():
    rows = pl.DataFrame({"Sim": range(50)}).with_columns(
        Head=pl.format("w{}", "Sim"), Tail=pl.lit("x"), Sense=pl.col("Sim") > 20
    )

    run = simcore.train_model(simcore.read_judgments(rows))

    assert run.rates.n == 10 and run.rates.overall >= 0.9
    with pytest.raises(simcore.HeadtailError, match="needs a table"):
        simcore.thesaurus_of(run)
