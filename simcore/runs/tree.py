"""Piitulainen's classifier: a tree grown by scikit-learn and pruned as R's rpart prunes."""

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
    """A scikit-learn classification tree with the defaults and the pruning of R's rpart.

    Parameters
    ----------
    cp : float, default 0.01
        The complexity parameter: the cost of a leaf, as a share of the errors at the root.
    min_split : int, default 20
        The fewest rows in a node that may be split.
    min_leaf : int, default 7
        The fewest rows in a leaf.
    max_depth : int, default 30
        The most splits on the way from the root to a leaf.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The classes, sorted.
    root_ : Node
        The fitted tree. ``root_.as_text(classes_)`` prints it as R does.

    Notes
    -----
    Splits are chosen by Gini impurity. Of all subtrees, the smallest is kept that minimises::

        errors + cp × root errors × leaves

    scikit-learn's own ``ccp_alpha`` prunes on impurity instead, and gives other trees.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984). Classification and Regression Trees, chapter 3.

    Examples
    --------
    >>> from simcore import PrunedTree
    >>> X, y = [[shared] for shared in range(40)], ["bad"] * 25 + ["good"] * 15
    >>> PrunedTree().fit(X, y).predict([[3], [30]]).tolist()
    ['bad', 'good']
    """

    def __init__(
        self, cp: float = 0.01, min_split: int = 20, min_leaf: int = 7, max_depth: int = 30
    ) -> None:
        self.cp, self.min_split, self.min_leaf, self.max_depth = cp, min_split, min_leaf, max_depth

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree and prune it.

        Parameters
        ----------
        X : array-like or data frame, rows × variables
            Finite numbers. A frame's column names become the names of the variables.
        y : array-like
            The class of each row.

        Returns
        -------
        PrunedTree
            This tree, fitted.

        Examples
        --------
        >>> from simcore import PrunedTree
        >>> PrunedTree().fit([[k] for k in range(40)], [0] * 25 + [1] * 15).root_.threshold
        24.5
        """
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.root_ = self.grow(X, classes, len(self.classes_), self._variables())
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the classes' shares among the training rows of the leaf that each row reaches.

        Parameters
        ----------
        X : array-like or data frame, rows × variables
            The same variables as in `fit`.

        Returns
        -------
        numpy.ndarray, rows × classes
            The shares, in the order of ``classes_``.

        Examples
        --------
        >>> from simcore import PrunedTree
        >>> tree = PrunedTree().fit([[0]] * 10 + [[1]] * 10, ["bad"] * 12 + ["good"] * 8)
        >>> tree.predict_proba([[1]]).tolist()
        [[0.2, 0.8]]
        """
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.root_.leaf_shares(X, self._variables())

    def predict(self, X: Any) -> np.ndarray:
        """Give the commonest class in the leaf that each row reaches.

        Parameters
        ----------
        X : array-like or data frame, rows × variables
            The same variables as in `fit`.

        Returns
        -------
        numpy.ndarray
            A class for each row. A tie goes to the first of ``classes_``.

        Examples
        --------
        >>> from simcore import PrunedTree
        >>> tree = PrunedTree().fit([[0]] * 10 + [[1]] * 10, ["bad"] * 12 + ["good"] * 8)
        >>> tree.predict([[0], [1]]).tolist()
        ['bad', 'good']
        """
        answers = self.predict_proba(X).argmax(axis=1)
        return self.classes_[answers]

    def _variables(self) -> list[str]:
        numbered = [f"x{k}" for k in range(self.n_features_in_)]
        return [str(name) for name in getattr(self, "feature_names_in_", numbered)]

    def grow(self, X: np.ndarray, y: np.ndarray, n_classes: int, variables: Sequence[str]) -> Node:
        """Grow and prune a tree, without checking the input or changing this object.

        Parameters
        ----------
        X : numpy.ndarray, rows × variables
            Finite numbers.
        y : numpy.ndarray
            The class of each row, numbered from 0.
        n_classes : int
            The number of classes, including any that `y` lacks.
        variables : sequence of str
            The names of the columns.

        Returns
        -------
        Node
            The root. A threshold lies midway between the nearest values on its two sides.

        Examples
        --------
        >>> from simcore import PrunedTree
        >>> import numpy as np
        >>> root = PrunedTree().grow(np.arange(20.0)[:, None], np.repeat([0, 1], 10), 2, ["Sim"])
        >>> root.variable, root.threshold
        ('Sim', 9.5)
        """
        # scikit-learn works in float32, which would merge close values. Their ranks stay apart.
        ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in X.T])
        grower = DecisionTreeClassifier(
            min_samples_split=self.min_split,
            min_samples_leaf=self.min_leaf,
            max_depth=self.max_depth,
            random_state=0,
        )
        grown = grower.fit(np.asfortranarray(ranks, np.float32), y, check_input=False).tree_
        split = _splits_to_keep(grown, self.cp)

        def node(at: int, rows: np.ndarray) -> Node:
            counts = np.bincount(y[rows], minlength=n_classes).tolist()
            if not split[at]:
                return Node(counts)
            column = grown.feature[at]
            under = ranks[rows, column] <= grown.threshold[at]
            below = node(grown.children_left[at], rows[under])
            above = node(grown.children_right[at], rows[~under])
            low, high = X[rows[under], column].max(), X[rows[~under], column].min()
            threshold = float(max(low / 2 + high / 2, np.nextafter(low, high)))
            return Node(counts, variables[column], threshold, below, above)

        return node(0, np.arange(len(y)))


def _splits_to_keep(grown: Any, cp: float) -> list[bool]:
    """Mark each node of a scikit-learn tree that costs less with its branches than as a leaf.

    The costs are multiplied up to whole numbers, so that ties are exact.
    """
    errors = np.rint(grown.n_node_samples * (1 - grown.value.max(axis=(1, 2)))).astype(int).tolist()
    per_leaf, per_error = (Fraction(str(cp)) * errors[0]).as_integer_ratio()
    costs, split = [per_leaf + per_error * n for n in errors], [False] * len(errors)
    lefts, rights = grown.children_left.tolist(), grown.children_right.tolist()
    for at in reversed(range(len(errors))):  # Children come after their parent.
        if lefts[at] >= 0 and (cost := costs[lefts[at]] + costs[rights[at]]) < costs[at]:
            costs[at], split[at] = cost, True
    return split
