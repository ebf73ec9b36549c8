import json
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

import simcore
from simcore.runs import classifiers
from simcore.runs.diagnostics import densities, diagnostics_of, groups_of
from simcore.runs.model import Model
from simcore.runs.plots import density_plots, summary_plots
from simcore.runs.report import as_latex, rate_table
from simcore.runs.training import train
from simcore.runs.validation import CrossValidation, folds_of
from simcore.terms import FORMULAS, MODELS, VARIABLES


def pairs_with(n_train, n_test, seed=0):
    """SvdCos tells Sense well, Sim a little, and the other variables not at all."""
    rng, n = np.random.default_rng(seed), n_train + n_test
    columns = {name: rng.uniform(1, 50, n).round() for name in VARIABLES}
    columns |= {"SvdCos": rng.normal(size=n), "Sim": rng.normal(size=n)}
    merit = 2.5 * columns["SvdCos"] - 0.8 * columns["Sim"] + rng.logistic(size=n)
    return pl.DataFrame(
        {
            "Head": [f"h{k % (n * 9 // 10)}" for k in range(n)],
            "Tail": [f"t{k}" for k in range(n)],
            "Split": ["train"] * n_train + ["test"] * n_test,
            "Sense": np.where(merit > 0, "good", "bad"),
            "Ease": np.where(abs(merit) > 1, "sure", "unsure"),
            "Random": True,
            **columns,
        }
    )


@pytest.fixture(scope="module")
def pairs():
    return pairs_with(300, 2000)


@pytest.fixture(scope="module")
def run(pairs):
    return train(pairs, seed=3)


def test_nothing_in_the_test_pairs_influences_fitting_or_choice(pairs, run):
    other = pairs_with(300, 40, seed=1).filter(Split="test").with_columns(pl.col("Sim") * 1000)
    flipped = pairs.filter(Split="test").with_columns(
        pl.col("Sense").replace({"good": "bad", "bad": "good"}), Ease=pl.lit("unsure")
    )

    for test in (flipped, other, other.clear()):
        again = train(pl.concat([pairs.filter(Split="train"), test]), seed=3)

        assert again.model.as_bytes() == run.model.as_bytes()
        for part in ("recommended", "best_tree", "about", "curve", "importance"):
            assert again.result[part] == run.result[part]
        for name in MODELS:
            assert again.result["models"][name]["train"] == run.result["models"][name]["train"]
            assert again.result["models"][name]["test"] != run.result["models"][name]["test"]
        assert diagnostics_of(again.pairs)["variables"] == diagnostics_of(run.pairs)["variables"]


def test_the_same_labels_in_any_order_and_the_same_seed_give_the_same_run(pairs, run):
    again = train(pairs.sample(fraction=1, shuffle=True, seed=1), seed=3)

    assert again.result == run.result
    assert again.pairs.equals(run.pairs)
    assert train(pairs, seed=4).result["about"] != run.result["about"]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("subset", ["all", "sure"])
def test_the_six_trees_are_plain_pruned_trees(pairs, run, formula, subset):
    training, test = pairs.filter(Split="train"), pairs.filter(Split="test")
    training = training.filter(Ease="sure") if subset == "sure" else training
    names = list(FORMULAS[formula])
    tree = simcore.PrunedTree().fit(training[names].to_numpy(), training["Sense"].to_numpy())

    rates = simcore.success_rates(test["Sense"], tree.predict(test[names].to_numpy()))

    assert run.result["models"][f"{formula}/{subset}"]["test"]["all"] == rates


def test_the_recommended_model_finds_the_telling_variable_and_is_calibrated(run):
    result, test = run.result, run.pairs.filter(Split="test")

    assert result["against"][result["best_tree"]]["all"]["p"] < 1e-6
    assert [entry["family"] for entry in result["importance"][:2]] == ["Svd", "Sim"]
    for _, part in test.group_by((4 * pl.col("Probability")).floor()):
        assert (part["Sense"] == "good").mean() == pytest.approx(
            part["Probability"].mean(), abs=0.1
        )


def test_training_pairs_keep_the_probability_that_they_got_when_held_out(run):
    training, result = run.pairs.filter(Split="train"), run.result
    right = (training["Probability"] >= 0.5) == (training["Sense"] == "good")

    assert right.mean() == result["about"][result["recommended"]]["cv"]
    assert right.sum() == result["curve"][result["recommended"]][-1]["correct"]
    assert not np.allclose(training["Probability"], run.model.probabilities(training))
    assert diagnostics_of(run.pairs)["mistakes"]["train"]["n"] == (~right).sum()


def test_unseen_pairs_and_the_baseline_are_counted_as_defined(pairs, run):
    training, test = pairs.filter(Split="train"), pairs.filter(Split="test")
    seen, usual = {*training["Head"], *training["Tail"]}, training["Sense"].mode().item()
    unseen = [sense for h, t, sense in test["Head", "Tail", "Sense"].rows() if not {h, t} & seen]

    assert 0 < len(unseen) < len(test)
    assert run.result["unseen"]["baseline"]["all"]["overall"] == unseen.count(usual) / len(unseen)
    assert run.result["baseline"]["test"]["all"]["overall"] == (test["Sense"] == usual).mean()


def test_the_best_of_each_rate_is_marked_among_the_models_and_not_the_baseline(run):
    *models, baseline = rate_table(run.result, "test", "all").rows

    for rates in zip(*(row.rates for row in models), strict=True):
        assert {rate.share for rate in rates if rate.best} == {max(r.share for r in rates)}
    assert 1 in [rate.share for rate in baseline.rates]
    assert not any(rate.best for rate in baseline.rates)


def test_a_pair_and_its_reverse_are_held_out_together(pairs):
    both = pl.concat([pairs["Head", "Tail"], pairs.select(Head="Tail", Tail="Head")])

    there, back = folds_of(both, 0).reshape(2, -1)

    assert (there == back).all()
    assert len(set(there)) == 10


def test_stored_models_predict_as_scikit_learn_does():
    X, new = np.random.default_rng(0).normal(size=(2, 200, 5)).astype(np.float32).astype(float)
    grade = np.sign(X[:, 0] * X[:, 1] + X[:, 2])
    grade -= grade.mean()

    def stored(fitting):
        model = Model(list("abcde"), {"fill": np.zeros(5), **fitting(X, grade, 7)})
        return Model.from_bytes(model.as_bytes()).scores(new)

    def similarity(a, b):
        return 0.5 / 5 * a @ b + np.exp(-0.3 / 5 * ((a - b) ** 2).sum()) + 1e6  # a free intercept

    trees = ExtraTreesRegressor(60, max_depth=12, min_samples_leaf=3, max_features=0.5)
    trees.set_params(random_state=7)
    assert stored(classifiers.forest) == pytest.approx(trees.fit(X, grade).predict(new))
    ridge = KernelRidge(0.4, kernel=similarity).fit(X, grade)
    assert stored(classifiers.kernel_ridge) == pytest.approx(ridge.predict(new), abs=1e-3)


def test_density_curves_have_an_area_of_one_and_the_auc_is_scikit_learns(pairs):
    found = densities("Rank", pairs["Rank"].to_numpy(), groups_of(pairs))

    assert found["auc"] == pytest.approx(roc_auc_score(pairs["Sense"] == "good", pairs["Rank"]))
    assert len(found["curves"]) == 6
    for curve in found["curves"].values():
        area = np.mean(curve["density"]) * (found["high"] - found["low"])
        assert area == pytest.approx(1, abs=0.01)


ODD = {
    "one good pair": {"Sense": pl.Series(["good"] + ["bad"] * 19)},
    "constant variables": dict.fromkeys([*VARIABLES, "SvdCos"], 0.0),
    "huge values, no Ease": {"Sim": pl.col("Sim") * 1e300, "Ease": pl.lit(None, pl.String)},
    "one variable": {name: pl.lit(None, pl.Float64) for name in VARIABLES if name != "NShared"},
}


@pytest.mark.parametrize("case", ODD)
def test_the_fewest_and_oddest_labels_still_give_a_whole_run(case):
    result, _, used = train(pairs_with(20, 0).with_columns(**ODD[case]))
    variables = (diagnostics := diagnostics_of(used)).variables

    for stored in (result, diagnostics):
        assert stored.from_dict(json.loads(json.dumps(stored.as_dict(), allow_nan=False))) == stored
    assert result["models"][result["recommended"]]["test"]["all"]["overall"] is None
    assert "Test, all" not in as_latex(result)
    assert summary_plots(result, variables)["curve"]().file("svg").count(b"<svg") == 1
    first = next(iter(density_plots(variables).values()))
    assert first().file("pdf").startswith(b"%PDF")


def test_a_forest_on_many_pairs_draws_its_samples_as_scikit_learn_does(monkeypatch):
    monkeypatch.setattr(classifiers, "MOST_ROWS_PER_TREE", 50)
    X = np.random.default_rng(0).normal(size=(120, 4)).astype(np.float32).astype(float)
    trees = ExtraTreesRegressor(60, max_depth=12, min_samples_leaf=3, max_features=0.5)
    trees.set_params(bootstrap=True, max_samples=50, random_state=7).fit(X, X[:, 0])

    model = Model(list("abcd"), {"fill": np.zeros(4), **classifiers.forest(X, X[:, 0], 7)})

    assert model.scores(X) == pytest.approx(trees.predict(X))


@pytest.mark.parametrize("distinct_values", [1, 3, 600])
def test_the_kernel_model_copes_with_many_equal_pairs(distinct_values):
    X = np.linspace(-3, 3, distinct_values).repeat(600 // distinct_values)[:, None]
    grade = np.sign(X[:, 0]) * np.random.default_rng(0).uniform(size=600)
    similarities = 0.5 * X @ X.T + np.exp(-0.3 * (X - X.T) ** 2) + 1e6  # a free intercept
    exact = KernelRidge(0.4, kernel="precomputed").fit(similarities, grade).predict(similarities)

    model = Model(["a"], {"fill": np.zeros(1), **classifiers.kernel_ridge(X, grade, 0)})

    assert model.scores(X) == pytest.approx(exact, abs=1e-4)


def test_the_curve_trains_on_as_many_pairs_as_it_says_and_never_on_those_it_rates():
    sizes = []

    class Memoriser:
        """Gets wrong each pair that it was not trained on, and right each that it was."""

        variables = ["Sim", "Truth"]

        def fit(self, X, labels, seed):
            sizes.append(len(X))
            return SimpleNamespace(
                scores=lambda new: np.where(np.isin(new[:, 0], X[:, 0]), 1, -1) * new[:, 1]
            )

    truth = (pl.col("Sense") == "good").replace_strict({True: 9, False: -9})
    validated = CrossValidation(Memoriser(), pairs_with(400, 0).with_columns(Truth=truth), 0)
    validated.sigmoid = np.array([1, 0])

    points = validated.curve()

    assert [point.pairs for point in points] == sorted(set(sizes)) == [45, 90, 180, 270, 360]
    assert [point.correct for point in points[:-1]] == [0] * 4
