"""Trees as plain data: nodes to store and print, and arrays to follow many rows down at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simcore.results import Result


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
        # Flat arrays are quicker to index than tables.
        values, row_starts = X.ravel(), X.shape[1] * np.arange(len(X))[:, None]
        nodes = np.tile(self.roots, (len(X), 1))
        while True:
            is_above = values[row_starts + self.variable[nodes]] >= self.threshold[nodes]
            next_nodes = self.children.ravel()[2 * nodes + is_above]
            if np.array_equal(next_nodes, nodes):
                return nodes
            nodes = next_nodes


@dataclass(frozen=True)
class Node(Result):
    """`counts` holds the training pairs of each class. A leaf has no `variable`.

    Values under the threshold go `below`; the others, an equal one too, go `above`, as in rpart.
    """

    counts: list[int]
    variable: Any = None
    threshold: float = 0.0
    below: "Node | None" = None
    above: "Node | None" = None

    @property
    def answer(self) -> int:
        """The commonest class. A tie goes to the first class, which for Sense is bad."""
        return self.counts.index(max(self.counts))

    @property
    def errors(self) -> int:
        return sum(self.counts) - max(self.counts)

    @property
    def shares(self) -> list[float]:
        return [count / sum(self.counts) for count in self.counts]

    def branches(self) -> list[tuple[str, "Node"]]:
        """Return each child with its condition, by falling share of the first class."""
        if self.below is None or self.above is None:
            return []
        limit = f"{self.threshold:.7g}"
        both = [
            (f"{self.variable}< {limit}", self.below),
            (f"{self.variable}>={limit}", self.above),
        ]
        return sorted(both, key=lambda branch: -branch[1].shares[0])

    def walk(self, number: int = 1, condition: str = "root") -> Iterator[tuple[int, str, "Node"]]:
        """Yield the nodes depth first, numbered as in rpart: n has the children 2n and 2n + 1."""
        yield number, condition, self
        for side, (branch, child) in enumerate(self.branches()):
            yield from child.walk(2 * number + side, branch)

    def flattened(self, variables: Sequence[Any]) -> FlatTrees:
        """Return the tree as arrays, in the order of `walk`, for columns in this order."""
        nodes = [node for _, _, node in self.walk()]
        place = {id(node): at for at, node in enumerate(nodes)}
        children = [[place[id(child or n)] for child in (n.below, n.above)] for n in nodes]
        return FlatTrees(
            roots=np.zeros(1, np.int64),
            variable=np.array([variables.index(n.variable) if n.below else 0 for n in nodes]),
            threshold=np.array([node.threshold for node in nodes]),
            children=np.array(children),
        )

    def path(self, values: Mapping[Any, float]) -> list["Node"]:
        """Return the nodes that a pair passes. A variable that is not given counts as low."""
        if self.below is None or self.above is None:
            return [self]
        is_above = values.get(self.variable, -np.inf) >= self.threshold
        return [self, *(self.above if is_above else self.below).path(values)]

    def leaf_shares(self, X: np.ndarray, variables: Sequence[Any]) -> np.ndarray:
        """Return, for each row, the classes' shares in the leaf that it reaches."""
        shares = np.array([node.shares for _, _, node in self.walk()])
        return shares[self.flattened(variables).leaves(X)[:, 0]]

    def as_text(self, classes: tuple[str, ...]) -> str:
        """Print the tree as R prints an rpart object."""
        nodes = list(self.walk())
        width = len(str(max(number for number, _, _ in nodes)))
        lines = [f"n= {sum(self.counts)}", "", "node), split, n, loss, yval, (yprob)"]
        lines += ["      * denotes terminal node", ""]
        for number, condition, node in nodes:
            indent = "  " * (number.bit_length() - 1)
            shares = " ".join(f"{share:.7f}" for share in node.shares)
            lines.append(
                f"{indent}{number:>{width}}) {condition} {sum(node.counts)} {node.errors} "
                f"{classes[node.answer]} ({shares}){'' if node.below else ' *'}"
            )
        return "\n".join(lines)
