"""Following rows down decision trees. A single tree and a forest both go through this."""

from typing import NamedTuple

import numpy as np


class FlatTrees(NamedTuple):
    """Trees as arrays with an entry for each node. `roots` says where each tree begins.

    A node asks whether column `variable` has reached `threshold`. Its row in `children` holds the
    next node for no, and that for yes. A leaf is both of its own children.
    """

    roots: np.ndarray
    variable: np.ndarray
    threshold: np.ndarray
    children: np.ndarray

    def leaves(self, X: np.ndarray) -> np.ndarray:
        """Return the leaf that each row of `X` reaches in each tree, as rows × trees."""
        rows, nodes = np.arange(len(X))[:, None], np.tile(self.roots, (len(X), 1))
        while True:
            is_above = X[rows, self.variable[nodes]] >= self.threshold[nodes]
            next_nodes = self.children.ravel()[2 * nodes + is_above]
            if np.array_equal(next_nodes, nodes):
                return nodes
            nodes = next_nodes
