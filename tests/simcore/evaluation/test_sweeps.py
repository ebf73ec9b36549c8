import json

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import simcore
from simcore import Counts, HeadtailError, Setting, compare, evaluate, grid, sweep
from simcore.evaluation import plots, sweeps
from simcore.evaluation.report import sweep_latex, sweep_notes, sweep_result_tables
from simcore.evaluation.results import GoldResults
from tests.support.gold import table_of, toy_files


@pytest.fixture
def golds(tmp_path):
    pytest.importorskip("wn")
    return {k: getattr(simcore, f"read_{k}")(path) for k, path in toy_files(tmp_path).items()}


@pytest.fixture
def ranked(monkeypatch):
    """The measure and weight of each table that is ranked."""
    calls, rank = [], simcore.rank

    def counted(counts, measure, weight, *rest, **how):
        calls.append((measure, weight))
        return rank(counts, measure, weight, *rest, **how)

    monkeypatch.setattr("simcore.tables.ranking.rank", counted)
    return calls


def test_a_grid_has_each_distinct_table_once():
    settings = grid({"c": {}}, ["dice", "lin"], ["pmi", "ttest"], [2, 4], [3, 4])
    assert [(s.min_cell, s.min_row_sum) for s in settings[::3]] == [(2, 3), (2, 4), (4, 4)]
    assert [(s.measure, s.weight) for s in settings[:3]] == [
        ("dice", "pmi"),
        ("dice", "ttest"),
        ("lin", None),
    ]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"min_cells": [1]}, "cannot be put back"),
        ({"min_row_sums": [0]}, "at least 1"),
        ({"measures": ["dyce"]}, "no measure “dyce”"),
        ({"min_cells": range(2, 400)}, "than the limit"),
    ],
)
def test_a_grid_that_cannot_be_run_is_refused(options, message):
    with pytest.raises(HeadtailError, match=message):
        grid({"c": {"min_cell": 2}}, **options)


def test_tables_are_compared_on_shared_words_with_their_own_scores_beside(toy_table, golds):
    counts, dense = toy_table.counts, toy_table.counts.matrix.toarray()
    report = sweep(grid({"c": {}}, ["dice"], ["pmi"], [1, 2], [1, 80]), {"c": counts}, golds)
    dense[dense < 2] = 0
    kept = np.flatnonzero(dense.sum(axis=1) >= 80)
    words, frequency = [counts.words[k] for k in kept], counts.frequency[kept]
    by_hand = Counts(sparse.csr_array(dense[kept]), words, counts.attributes, frequency=frequency)
    for name, gold in golds.items():
        whole, *_, cut = report["golds"][name]["results"]
        for result, source in ((whole, counts), (cut, by_hand)):
            alone = evaluate(simcore.rank(source, "dice", "pmi"), gold)
            assert {key: {**result, **result["own"]}[key] for key in alone} == alone
        assert whole["n"] == cut["n"] == cut["own"]["n"] < whole["own"]["n"]
    table, cues = simcore.rank(counts, "dice", "pmi"), [w for w in words if int(w[1:]) < 200]
    hits = [int(n.tail[1:]) % 30 == int(c[1:]) % 30 for c in cues for n in table.neighbours(c)[:20]]
    shared = report["golds"]["associations"]["results"][0]
    assert shared["precision"]["20"] == pytest.approx(np.mean(hits))


def test_a_table_in_another_language_takes_nothing_from_the_others(toy_table, golds):
    sources = {"toy": toy_table, "fi": table_of({"koira": ["kissa"]})}
    labels = {"Head": "w001", "Tail": ["w031", "w002"], "Sense": ["good", "bad"], "Kind": "model"}
    golds["labels"] = simcore.labels_as_gold(pl.DataFrame(labels))
    report = sweep([Setting("toy"), Setting("fi")], sources, golds)
    assert sweep_result_tables(report, "labels")[0].title == "AUC, model-labelled"
    for name, found in report["golds"].items():
        assert [r["n"] for r in found["results"]] == [evaluate(toy_table, golds[name])["n"], 0]
        assert any(note.startswith("fi: Only 0") for note in sweep_notes(report, name))
        loaded = GoldResults.load(json.loads(json.dumps(found.as_dict())))
        assert loaded == found and loaded.results[0].own.n == found["results"][0]["own"]["n"]
        assert b"<svg" in plots.result_plot(sweep_result_tables(report, name)[0])


def test_the_caption_names_the_tables_that_were_left_out(toy_table, golds):
    sources = {"toy": toy_table, "fi": table_of({"koira": ["kissa"]})}
    report = sweep([Setting("toy"), Setting("fi")], sources, {"r": golds["ratings"]})
    latex = sweep_latex(report)
    assert "and are left out: fi. The other tables are compared on the 120" in latex
    assert "all tables cover" not in latex
    alone = sweep([Setting("fi")], sources, {"r": golds["ratings"]})
    assert sweep_result_tables(alone, "r")[0].caption == "No table covers any of the pairs."


def test_no_table_is_best_on_pairs_that_one_of_them_chose(toy_table, golds):
    tails = {"w001": ["w031", "w002", "w061", "w008"], "w002": ["w009", "w032"]}
    pairs = [(head, tail) for head in tails for tail in tails[head]] * 5
    senses = ["good" if (int(a[1:]) - int(b[1:])) % 30 == 0 else "bad" for a, b in pairs]
    labels = pl.DataFrame(pairs, ["Head", "Tail"], orient="row").with_columns(
        Sense=pl.Series(senses)
    )
    golds = {"labels": simcore.labels_as_gold(labels), "ratings": golds["ratings"]}
    report = sweep([Setting("a"), Setting("b")], {"a": toy_table, "b": table_of(tails)}, golds)
    for name in golds:
        (results,) = sweep_result_tables(report, name)
        assert not results.marks_best and "No table is marked as best" in results.caption
    latex = sweep_latex(report)
    low, high = report["golds"]["labels"]["results"][1]["all"]["interval"]
    assert f"[{low:.3f}, {high:.3f}]" in latex and r"\textbf" not in latex


def test_a_tagged_table_scores_and_compares_as_a_plain_one(golds):
    plain = table_of({"w001": ["w031", "w008"], "w002": ["w032"]})
    tagged = table_of({"w001#NN": ["w031#NN", "w008#NN"], "w002#NN": ["w032#NN"]})
    for gold in golds.values():
        assert dict(evaluate(tagged, gold), notes=[]) == dict(evaluate(plain, gold), notes=[])
    (overlap,) = compare({"a": plain, "b": tagged}, "w001")["overlaps"]
    assert (overlap["common"], overlap["mean"]) == (2, 1)


def test_a_stopped_sweep_goes_on_where_it_was(toy_table, golds, tmp_path, ranked):
    settings, sources = grid({"c": {}}, ["dice"]), {"c": toy_table.counts}

    def stop(stage, share):
        if stage == "Table 3 of 3":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(settings, sources, golds, tmp_path / "s", progress=stop)
    resumed = sweep(settings, sources, golds, tmp_path / "s")
    assert ranked == [("dice", "frequency"), ("dice", "pmi"), ("dice", "ttest")]
    assert resumed == sweep(settings, sources, golds)


def test_other_data_under_the_same_name_is_ranked_anew(toy_table, golds, tmp_path):
    settings, counts = grid({"c": {}}, ["dice"], ["pmi"]), toy_table.counts
    other = {"c": Counts(counts.matrix[:, :50], counts.words, counts.attributes[:50])}
    first = sweep(settings, {"c": counts}, golds, tmp_path / "s")
    assert first != sweep(settings, other, golds, tmp_path / "s") == sweep(settings, other, golds)


def test_ratings_alone_need_no_ranking(toy_table, golds, ranked):
    settings = grid({"c": {}}, ["radius"], ["frequency"])
    report = sweep(settings, {"c": toy_table.counts}, {"r": golds["ratings"]})
    (result,) = report["golds"]["r"]["results"]
    assert result["spearman"] == evaluate(toy_table, golds["ratings"])["spearman"] > 0.5
    assert not ranked


def test_a_running_sweep_keeps_others_out(toy_table, golds, tmp_path):
    with sweeps.claimed(tmp_path), pytest.raises(HeadtailError, match="is running"):
        sweep([Setting("toy")], {"toy": toy_table}, golds, tmp_path)


def test_latex_and_the_frame_hold_the_reports_figures(toy_table, golds):
    settings = grid({"a_b": {}}, ["dice"], ["frequency", "ppmi"])
    report = sweep(settings, {"a_b": toy_table.counts}, golds)
    first = [result["precision"]["1"] for result in report["golds"]["associations"]["results"]]
    frame = simcore.sweep_frame(report).filter(Figure="Precision", K=1, Items="shared")
    assert frame["Value"].to_list() == first
    assert "assumed to be nouns" in sweep_latex(report)
    assert (
        rf"\textbf{{{max(first):.3f}}}"
        in sweep_latex(report).partition(r"a\_b & dice & ppmi")[2].split("&")[1]
    )


def test_lists_are_compared_whatever_their_spelling():
    a = table_of({"dog": ["cat", "hot#dog", "wolf"], "cat": ["dog"], "yak": ["cat"]})
    b = table_of({"Dog": ["hotdog", "Cat"], "Cat": ["yak"]})
    found = compare({"a": a, "b": b}, "dog", 5)
    marks = [(e["also_in"], e["unknown_to"]) for e in found["lists"]["a"]["tails"]]
    assert marks == [(["b"], []), (["b"], []), ([], ["b"])]
    assert found["overlaps"] == [
        {"tables": ["a", "b"], "common": 2, "of": 3, "heads": 2, "mean": (2 / 3 + 0) / 2}
    ]


def test_mean_overlap_is_that_of_sets(toy_table):
    tables = {"a": toy_table, "b": simcore.rank(toy_table.counts, "cosine")}
    a, b = ([{n.tail for n in t.neighbours(w)[:15]} for w in t.words] for t in tables.values())
    mean = np.mean([len(one & other) / 15 for one, other in zip(a, b, strict=True)])
    assert compare(tables, k=15)["overlaps"][0]["mean"] == pytest.approx(mean)


def test_deciles_are_rs_quantiles():
    counts = Counts(sparse.csr_array([[1, 0], [2, 2], [10, 0]]), "abc", "xy")
    found = simcore.deciles(counts)
    assert found["frequency"]["deciles"] == [1, 1.6, 2.2, 2.8, 3.4, 4, 5.2, 6.4, 7.6, 8.8, 10]
    assert found["attributes"]["deciles"][::5] == [1, 1, 2]
    assert found["words"]["deciles"][::5] == [1, 2, 3]
    assert simcore.zipf_plot(counts, "words", "pdf").startswith(b"%PDF")
