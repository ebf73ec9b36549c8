import re

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import simcore
from simcore.runs.drawing import drawings, step_in_words
from simcore.runs.nodes import Node
from simcore.terms import SENSES

FORMULAS = {
    "rank": ["Sim", "Rank", "Knar", "NShared", "NHead", "NTail", "PHead", "PTail"],
    "count": ["NShared", "NHead", "NTail", "PHead", "PTail"],
    "ratio": ["NShared", "HShared", "TShared", "PHead", "PTail"],
}


@pytest.fixture(scope="module")
def cases(reference):
    return [case for _, case in pd.read_csv(reference / "rpart-cases.csv.gz").groupby("set")]


def fitted(case):
    variables, training = FORMULAS[case.formula.iloc[0]], case[case.Split == "train"]
    return simcore.PrunedTree().fit(training[variables], training.Sense), case[variables]


def test_predictions_agree_with_rpart(cases):
    same = [tree.predict(X) == case.rpart for case in cases for tree, X in [fitted(case)]]

    assert len(cases) == 30
    assert np.concatenate(same).mean() >= 0.985


def test_a_tree_prints_as_rpart_prints_it(cases, reference):
    printed = fitted(cases[0])[0].root_.as_text(SENSES)

    assert printed.split() == (reference / "rpart-set-0.txt").read_text().split()


def published_node(rows, number=1):
    row = rows.loc[number]
    counts = [row.n - row.loss, row.loss][:: 1 if row.label == "bad" else -1]
    if row.leaf:
        return Node(counts)
    variable, sign, threshold = re.fullmatch(
        r"(\w+)(<|>=) ?(.*)", rows.loc[2 * number].split
    ).groups()
    children = [published_node(rows, 2 * number + side) for side in (0, 1)]
    return Node(counts, variable, float(threshold), *children[:: 1 if sign == "<" else -1])


def test_the_six_published_trees_say_what_the_thesis_says_of_omena(reference):
    trees = pd.read_csv(reference / "thesis-trees.tsv", sep="\t", index_col="node").groupby("model")
    tails = pd.read_csv(reference / "thesis-apple-tails.tsv", sep="\t")
    tails = tails.assign(HShared=tails.NShared / tails.NHead, TShared=tails.NShared / tails.NTail)
    assert len(trees) == 6
    for model, rows in trees:
        names = [*FORMULAS["rank"], "HShared", "TShared"]
        shares = published_node(rows).leaf_shares(tails[names].to_numpy(), names)

        assert [SENSES[k] for k in shares.argmax(axis=1)] == list(tails[model])


@pytest.mark.parametrize(("variable", "whose"), [("Knar", "tail's"), ("Rank", "head's")])
def test_a_split_on_absence_from_a_list_is_drawn_in_words(variable, whose):
    listed = Node([1, 9], variable, 12.5, Node([0, 7]), Node([1, 2]))
    root = Node([10, 10], variable, 500_036, listed, Node([9, 1]))
    (drawing,) = drawings({"rank/all": root})

    conditions = {box.condition for box in drawing.boxes}
    assert conditions == {
        "",
        f"on the {whose} list",
        f"not on the {whose} list",
        "< 12.5",
        "≥ 12.5",
    }
    assert f"{variable}>=500036" in drawing.text
    assert root.path({variable: 12.5}) == [root, listed, listed.above]
    assert step_in_words(*root.path({variable: 10**6})) == f"{variable}: not on the {whose} list"


def test_a_tied_leaf_says_bad():
    assert simcore.PrunedTree().fit([[0], [0]], ["good", "bad"]).predict([[0]])[0] == "bad"


def test_values_that_float32_would_merge_stay_apart():
    X = [[1 + 1e-12 * (k >= 10)] for k in range(20)]
    y = ["bad"] * 10 + ["good"] * 10

    assert list(simcore.PrunedTree().fit(X, y).predict(X)) == y


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(simcore.PrunedTree(), on_skip=None, on_fail=None)

    assert [r["check_name"] for r in results if r["status"] == "failed"] == []
