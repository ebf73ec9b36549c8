"""The classifiers: Piitulainen's trees, and three stronger models beside them.

A learner fits a `Model`. `logistic`, `kernel_ridge` and `forest` each take standardised variables
and grades, and return the arrays that `Model` needs in order to score pairs. Their settings are
fixed, because a few hundred labels are too few to tune them on as well.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import ExtraTreeRegressor

from simcore.runs.model import Model, bumps, on_log_scale
from simcore.runs.nodes import Node
from simcore.runs.tree import PrunedTree
from simcore.terms import log_cap, source_of

MOST_CENTRES = 500
TREES = 60
MOST_ROWS_PER_TREE = 5000
# A source gives a few variables, which the dozens from counts would otherwise drown out.
EMPHASIS = 2.0


class TrainingSet(NamedTuple):
    """The labels of the training pairs, as arrays.

    `grade` runs from -1 (surely bad) to 1 (surely good). An unsure label lies nearer to 0, which
    teaches a model that the pair is borderline.
    """

    good: np.ndarray
    sure: np.ndarray
    grade: np.ndarray

    def at(self, rows: np.ndarray) -> "TrainingSet":
        return TrainingSet(*(column[rows] for column in self))


Arrays = dict[str, np.ndarray]


@dataclass
class Learner:
    """Standardises the variables, and has the function `fitting` fit the grades to them.

    A missing value becomes the median. A constant variable gets an infinite scale, making it 0.
    """

    variables: list[str]
    fitting: Callable[[np.ndarray, np.ndarray, int], Arrays]

    def fit(self, X: np.ndarray, labels: TrainingSet, seed: int) -> Model:
        logged, fill = np.array([log_cap(n) for n in self.variables]), _medians(X)
        scaled = on_log_scale(np.where(np.isnan(X), fill, X), logged)
        scale = np.where(np.ptp(scaled, axis=0) > 0, np.maximum(scaled.std(axis=0), 1e-30), np.inf)
        arrays = {"fill": fill, "logged": logged, "mean": scaled.mean(axis=0), "scale": scale}
        if any(sources := [source_of(name) for name in self.variables]):
            emphasis = np.array([EMPHASIS if source else 1 for source in sources])
            arrays["emphasis"] = emphasis / np.sqrt(np.mean(emphasis**2))
        model = Model(self.variables, arrays)
        # With a few hundred pairs, scikit-learn's checks would take as long as the fitting.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            arrays |= self.fitting(model.standardised(X), labels.grade, seed)
        return model


@dataclass
class TreeLearner:
    """Grows one tree on the unscaled variables, so that people can read its thresholds."""

    variables: list[str]
    tree: PrunedTree
    only_sure: bool = False

    def grow(self, X: np.ndarray, labels: TrainingSet) -> Node:
        used = labels.sure if self.only_sure and labels.sure.any() else slice(None)
        X = np.where(np.isnan(X), _medians(X), X)
        return self.tree.grow(X[used], labels.good[used].astype(int), 2, self.variables)

    def fit(self, X: np.ndarray, labels: TrainingSet, seed: int) -> Model:
        root = self.grow(X, labels)
        bad, good = np.array([node.counts for _, _, node in root.walk()]).T
        # A leaf's value is its smoothed log odds. The extra 0.01 makes a tied leaf say bad.
        arrays = {"fill": _medians(X), "value": np.log((good + 1) / (bad + 1.01))}
        arrays |= root.flattened(self.variables)._asdict()
        return Model(self.variables, arrays)


def _medians(X: np.ndarray) -> np.ndarray:
    """Return the median of each column's known values, or 0 if it has none."""
    ordered, columns = np.sort(X, axis=0), np.arange(X.shape[1])  # NaN comes last.
    known = np.sum(~np.isnan(X), axis=0)
    middle = ordered[(known - 1) // 2, columns] / 2 + ordered[known // 2, columns] / 2
    return np.where(known > 0, middle, 0)


def logistic(X: np.ndarray, grade: np.ndarray, seed: int) -> Arrays:
    """Fit a logistic regression to the grades.

    It needs classes, so each pair is entered twice, as good and as bad, weighted by its grade.
    """
    good = 0.5 + 0.49 * grade
    fitted = LogisticRegression(C=0.1, solver="newton-cholesky").fit(
        np.vstack([X, X]), np.repeat([1, 0], len(X)), np.concatenate([good, 1 - good])
    )
    return {"weights": fitted.coef_[0], "bias": fitted.intercept_}


def kernel_ridge(X: np.ndarray, grade: np.ndarray, seed: int) -> Arrays:
    """Fit a kernel ridge regression: a linear function plus a sum of broad Gaussian bumps.

    The kernel is the similarity of two pairs' variables x and y, in d dimensions:

        0.5 x·y / d + exp(-0.3 |x - y|² / d)

    The bumps are centred on at most `MOST_CENTRES` training pairs (the Nyström approximation).
    `pulls` holds the height of each bump.
    """
    gamma, linear = 0.3 / X.shape[1], np.sqrt(0.5 / X.shape[1])
    centres = X[np.random.RandomState(seed).permutation(len(X))[:MOST_CENTRES]]
    # The small addition keeps the matrix invertible when two pairs have the same variables.
    root = np.linalg.cholesky(bumps(centres, centres, gamma) + 1e-10 * np.eye(len(centres)))
    basis = linalg.solve_triangular(root, bumps(centres, X, gamma), lower=True).T
    fitted = Ridge(0.4).fit(np.hstack([linear * X, basis]), grade)
    return {
        "weights": linear * fitted.coef_[: X.shape[1]],
        "bias": np.array(fitted.intercept_),
        "centres": centres,
        "gamma": np.array(gamma),
        "pulls": linalg.solve_triangular(root.T, fitted.coef_[X.shape[1] :]),
    }


def forest(X: np.ndarray, grade: np.ndarray, seed: int) -> Arrays:
    """Fit extremely randomised trees (Geurts et al. 2006), for labels with no smooth trend.

    These are the trees of scikit-learn's `ExtraTreesRegressor`, which takes twice as long over
    small ones. Their nodes are numbered consecutively, and returned as the arrays of `FlatTrees`.
    """
    columns, trees = np.asfortranarray(X, np.float32), []
    rng = np.random.RandomState(seed)  # Seeding it again is far quicker than making a new one.
    for own_seed in rng.randint(2**31 - 1, size=TREES):
        times_drawn = None
        if len(X) > MOST_ROWS_PER_TREE:
            rng.seed(own_seed)
            drawn = rng.randint(len(X), size=MOST_ROWS_PER_TREE)
            times_drawn = np.bincount(drawn, minlength=len(X))
        rng.seed(own_seed)
        grower = ExtraTreeRegressor(
            max_depth=12, min_samples_leaf=3, max_features=0.5, random_state=rng
        )
        trees.append(grower.fit(columns, grade, times_drawn, check_input=False).tree_)
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for root, tree in zip(roots, trees, strict=True):
        sides = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(sides < 0, np.arange(len(sides))[:, None], sides))
    return {
        "roots": roots,
        "variable": np.concatenate([tree.feature for tree in trees]).clip(0),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "children": np.vstack(children),
        "value": np.concatenate([tree.value[:, 0, 0] for tree in trees]),
    }
