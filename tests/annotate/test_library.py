"""A notebook gets the application's numbers from the library alone."""

import pandas as pd
import polars as pl
import pytest

import simcore
from annotate.services.tables import save_table
from annotate.services.vectors import save_vectors
from simcore.progress import silent
from tests.support.work import topic_of


def judgments_of(pairs):
    """Three people who sometimes err or skip, one of them excluded, and a model."""
    rows = []
    for number, (head, tail) in enumerate(pairs.select("Head", "Tail").rows()):
        alike = topic_of(head) == topic_of(tail)
        for name, every in (("first", 11), ("second", 7), ("third", 2), ("helper", 5)):
            if number % 13 or name == "helper":
                sense = "good" if alike != (number % every == 0) else "bad"
                rows.append(
                    {
                        "Head": head,
                        "Tail": tail,
                        "Annotator": name,
                        "Sense": "skip" if number % (every + 20) == 1 else sense,
                        "Ease": "sure" if (number + every) % 4 else "unsure",
                        "Kind": "model" if name == "helper" else "person",
                        "Excluded": name == "third",
                    }
                )
    return pd.DataFrame(rows)


@pytest.mark.parametrize("is_comparison", [False, True])
def test_the_library_and_the_application_agree(
    table, toy_table, owner, command, tmp_path, is_comparison
):
    tables, vectors = {"toy": toy_table}, {}
    if is_comparison:
        vectors["dense"] = simcore.Vectors(toy_table.counts.matrix.toarray(), toy_table.words)
        tables["other"] = simcore.rank(vectors["dense"], top=30)
        row = save_vectors(owner, "dense", vectors["dense"], None, silent)
        save_table(owner, "other", None, tables["other"], silent, vectors=row)
    pairs = simcore.sample(tables, train=100, test=40, seed=2)
    judgments = judgments_of(pairs)
    judgments.to_csv(tmp_path / "judgments.csv", index=False)
    command("sample", "s", "--table", ",".join(tables), "--train", 100, "--test", 40, "--seed", 2)
    command("import_labels", "s", tmp_path / "judgments.csv")
    printed = command("retrain", "s", *(["--vectors", "dense"] if vectors else []))
    for what in ("labels", "thesaurus"):
        command("export", what, "s", "--out", tmp_path / f"{what}.parquet")

    study = simcore.read_judgments(judgments, pairs=pairs)
    labels = simcore.make_labels(study)
    run = simcore.train_model(study, tables, vectors=vectors)
    precision = simcore.table_precision(study, tables, vectors=vectors).as_dict()
    thesaurus = simcore.export_thesaurus(run, tmp_path / "own.tsv")

    agreement = simcore.measure_agreement(study).as_dict()
    assert "with_models" in agreement and agreement.items() <= command("agreement", "s").items()
    assert labels.equals(pl.read_parquet(tmp_path / "labels.parquet", columns=labels.columns))
    for key in ("recommended", "models", "about", "annotators", "notes", "sampled_rank", "trials"):
        assert run.result.as_dict()[key] == printed[key], key
    assert run.rates.as_dict() == printed["models"][printed["recommended"]]["test"]["all"]
    estimate = command("precision", "s")
    assert precision["scored"] and precision.pop("notes")[1:] == estimate["notes"]
    assert precision == {key: estimate[key] for key in precision}
    assert thesaurus.equals(pl.read_parquet(tmp_path / "thesaurus.parquet").drop("Run"))
