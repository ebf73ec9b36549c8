"""A fitted model as plain arrays: it is stored without pickles and applied without scikit-learn."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simcore.runs.nodes import FlatTrees

_BATCH = 2000


@dataclass
class Model:
    """A score is the sum of the parts that `arrays` has, and a sigmoid makes it a probability.

    - `fill` stands in for missing values. `logged`, `mean` and `scale` standardise the variables.
    - `emphasis` then stretches the few variables of other sources, if there are any.
    - `weights` and `bias` are the linear part.
    - `centres`, `gamma` and `pulls` give the places, narrowness and heights of Gaussian bumps.
    - The fields of `FlatTrees` are trees. The `value`s of the leaves reached are averaged.
    - `sigmoid` holds the slope and the intercept of the calibration.
    """

    variables: list[str]
    arrays: dict[str, np.ndarray]

    def probabilities(self, columns: Any) -> np.ndarray:
        """The probability of good for each pair. `columns` is a frame, or arrays by name."""
        return calibrated(self.scores(matrix_of(columns, self.variables)), self.arrays["sigmoid"])

    def scores(self, X: np.ndarray) -> np.ndarray:
        batches = (X[at : at + _BATCH] for at in range(0, max(len(X), 1), _BATCH))
        return np.concatenate([self._scores(self.standardised(batch)) for batch in batches])

    def standardised(self, X: np.ndarray) -> np.ndarray:
        arrays = self.arrays
        X = np.where(np.isnan(X), arrays["fill"], X)
        if "mean" not in arrays:
            return X
        X = ((on_log_scale(X, arrays["logged"]) - arrays["mean"]) / arrays["scale"]).clip(-3, 3)
        return X * arrays.get("emphasis", 1)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        arrays, scores = self.arrays, np.zeros(len(X))
        if "weights" in arrays:
            scores += X @ arrays["weights"] + arrays["bias"]
        if "centres" in arrays:
            scores += bumps(X, arrays["centres"], arrays["gamma"]) @ arrays["pulls"]
        if "roots" in arrays:
            trees = FlatTrees(*(arrays[name] for name in FlatTrees._fields))
            scores += arrays["value"][trees.leaves(X)].mean(axis=1)
        return scores

    def as_bytes(self) -> bytes:
        parts: dict[str, Any] = {"variables": np.array(self.variables), **self.arrays}
        np.savez_compressed(file := io.BytesIO(), **parts)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        return cls(arrays.pop("variables").tolist(), arrays)


def matrix_of(columns: Any, variables: Sequence[str]) -> np.ndarray:
    return np.column_stack([np.asarray(columns[name], np.float64) for name in variables])


def bumps(X: np.ndarray, centres: np.ndarray, gamma: float | np.ndarray) -> np.ndarray:
    """Return exp(-gamma |x - centre|²), as rows × centres."""
    squared = (X * X).sum(axis=1)[:, None] - 2 * X @ centres.T + (centres**2).sum(axis=1)
    return np.exp(-gamma * squared)


def on_log_scale(X: np.ndarray, logged: np.ndarray) -> np.ndarray:
    """Take the logarithm of the variables that need it.

    `logged` has an entry for each variable: 0 to leave it as it is, or the value to cap it at.
    """
    return np.where(logged > 0, np.log(np.clip(X, 1, np.maximum(logged, 1))), X.clip(-1e30, 1e30))


def calibrated(scores: np.ndarray, sigmoid: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + exp(-(slope × score + intercept))), written so that it cannot overflow."""
    return 0.5 + 0.5 * np.tanh((sigmoid[0] * scores + sigmoid[1]) / 2)
