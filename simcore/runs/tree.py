"""The thesis's classifier: a tree grown by scikit-learn and pruned as R's rpart prunes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from simcore.runs.nodes import Node


class PrunedTree(ClassifierMixin, BaseEstimator):
    """A classification tree with rpart's defaults.

    Splits are by Gini, with at least `min_split` rows in a node that is split and `min_leaf` in a
    leaf. Of all subtrees, the one kept is the smallest that minimises

        errors + cp × root errors × leaves

    scikit-learn's own `ccp_alpha` prunes on impurity instead, and gives other trees.
    """

    def __init__(
        self, cp: float = 0.01, min_split: int = 20, min_leaf: int = 7, max_depth: int = 30
    ) -> None:
        self.cp, self.min_split, self.min_leaf, self.max_depth = cp, min_split, min_leaf, max_depth

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.root_ = self.grow(X, classes, len(self.classes_), self._variables())
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.root_.leaf_shares(dict(zip(self._variables(), X.T, strict=True)), len(X))

    def predict(self, X: Any) -> np.ndarray:
        answers = self.predict_proba(X).argmax(axis=1)
        return self.classes_[answers]

    def _variables(self) -> list[str]:
        numbered = [f"x{k}" for k in range(self.n_features_in_)]
        return [str(name) for name in getattr(self, "feature_names_in_", numbered)]

    def grow(self, X: np.ndarray, y: np.ndarray, n_classes: int, variables: Sequence[str]) -> Node:
        """Return the pruned tree for checked input, with classes numbered from 0."""
        # scikit-learn works in float32, which would merge close values. Their ranks stay apart.
        ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in X.T])
        grower = DecisionTreeClassifier(
            min_samples_split=self.min_split,
            min_samples_leaf=self.min_leaf,
            max_depth=self.max_depth,
            random_state=0,
        )
        grown = grower.fit(ranks, y).tree_
        leaf_cost = Fraction(str(self.cp)) * int(len(y) - np.bincount(y).max())

        def pruned(at: int, rows: np.ndarray) -> tuple[Node, Fraction]:
            leaf = Node(np.bincount(y[rows], minlength=n_classes).tolist())
            if grown.children_left[at] < 0 or leaf.errors <= leaf_cost:
                return leaf, leaf.errors + leaf_cost
            column = grown.feature[at]
            under = ranks[rows, column] <= grown.threshold[at]
            below, below_cost = pruned(grown.children_left[at], rows[under])
            above, above_cost = pruned(grown.children_right[at], rows[~under])
            if leaf.errors + leaf_cost <= below_cost + above_cost:
                return leaf, leaf.errors + leaf_cost
            low, high = X[rows[under], column].max(), X[rows[~under], column].min()
            threshold = float(max(low / 2 + high / 2, np.nextafter(low, high)))
            return Node(
                leaf.counts, variables[column], threshold, below, above
            ), below_cost + above_cost

        return pruned(0, np.arange(len(y)))[0]
