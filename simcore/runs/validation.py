"""Cross-validation on the training pairs: calibration, the learning curve and importance."""

import numpy as np
import polars as pl
from scipy import optimize

from simcore.defaults import THRESHOLD
from simcore.runs.classifiers import Learner, TrainingSet, TreeLearner
from simcore.runs.model import Model, calibrated, matrix_of
from simcore.runs.result import CurvePoint, Importance
from simcore.studies.files import unordered_pair
from simcore.terms import family_of
from simcore.threads import default_threads, in_threads

CURVE_SHARES = (0.125, 0.25, 0.5, 0.75)
FEWEST_ON_CURVE = 20
FOLDS = 10
MANY_LABELS = 5000  # From this many on, there are five folds.
_GRADES = {"sure": 1.0, "unsure": 0.4}


def labels_of(pairs: pl.DataFrame) -> TrainingSet:
    good = (pairs["Sense"] == "good").to_numpy()
    strength = pairs["Ease"].replace_strict(_GRADES, default=0.7, return_dtype=pl.Float64)
    sure = (pairs["Ease"] == "sure").fill_null(False).to_numpy()
    return TrainingSet(good, sure, np.where(good, 1, -1) * strength.to_numpy())


def folds_of(pairs: pl.DataFrame, seed: int) -> np.ndarray:
    """Number each pair's fold. A pair shares its reverse's fold, or it would give it away."""
    group = pairs.select(unordered_pair().rank("dense")).to_series().to_numpy() - 1
    order = np.random.default_rng(seed).permutation(int(group.max()) + 1)
    return order[group] % (FOLDS if len(pairs) < MANY_LABELS else 5)


class CrossValidation:
    """A learner, fitted once without each fold. `held_out` has the resulting probabilities."""

    def __init__(self, learner: Learner | TreeLearner, pairs: pl.DataFrame, seed: int) -> None:
        self.learner, self.seed, self.X = learner, seed, matrix_of(pairs, learner.variables)
        self.labels, self.fold = labels_of(pairs), folds_of(pairs, seed)
        self.models = self._fit_folds(self.fold)
        scores = _scores(self.models, self.fold, self.X)
        # A tree's answer is its leaf's majority, so its calibration must not move the boundary.
        self.sigmoid = platt(scores, self.labels.good, not isinstance(self.learner, TreeLearner))
        self.held_out = calibrated(scores, self.sigmoid)

    def final(self) -> Model:
        """Fit the learner on all the pairs, and give it the calibration from the folds."""
        model = self.learner.fit(self.X, self.labels, self.seed)
        model.arrays["sigmoid"] = self.sigmoid
        return model

    def brier(self, probabilities: np.ndarray) -> float:
        return float(np.mean((probabilities - self.labels.good) ** 2))

    def correct(self, probabilities: np.ndarray) -> int:
        return int(np.sum((probabilities >= THRESHOLD) == self.labels.good))

    def curve(self) -> list[CurvePoint]:
        """The learning curve: how many held-out pairs are right as the training set grows.

        A small training set leaves more pairs to hold out at a time, so folds are joined for it.
        """
        n, points = len(self.X), []
        whole = n * (1 - 1 / len(self.models))
        for share in CURVE_SHARES:
            if (size := round(share * whole)) >= FEWEST_ON_CURVE:
                fold = self.fold % (2 if share <= 0.5 else 5)
                scores = _scores(self._fit_folds(fold, size), fold, self.X)
                correct = self.correct(calibrated(scores, self.sigmoid))
                points.append(CurvePoint(share, size, correct, n))
        return [*points, CurvePoint(1, round(whole), self.correct(self.held_out), n)]

    def importance(self) -> list[Importance]:
        """How much the held-out Brier score rises when a family of variables is shuffled.

        Variables that say nearly the same are shuffled together: alone, each would look useless.
        """
        families = np.array([family_of(name) for name in self.learner.variables])
        rng, found = np.random.default_rng([self.seed, 2]), []
        repeats = 3 if len(self.X) < MANY_LABELS else 1
        shuffled = self.X[[rng.permutation(len(self.X)) for _ in range(repeats)]]
        for family in dict.fromkeys(families.tolist()):
            scores = _scores(self.models, self.fold, np.where(families == family, shuffled, self.X))
            after = self.brier(calibrated(scores, self.sigmoid))
            found.append(Importance(family, round(after - self.brier(self.held_out), 6)))
        return sorted(found, key=lambda entry: -entry.rise)

    def _fit_folds(self, fold: np.ndarray, size: int | None = None) -> dict[int, Model]:
        """Fit a model without each fold: on all the other pairs, or on `size` random ones."""
        order = np.random.default_rng([self.seed, 1]).permutation(len(fold))

        def without(number: int) -> Model:
            rows = np.sort(order[fold[order] != number][:size])
            return self.learner.fit(self.X[rows], self.labels.at(rows), self.seed)

        numbers = np.unique(fold).tolist()
        return dict(zip(numbers, in_threads(without, numbers, default_threads()), strict=True))


def _scores(models: dict[int, Model], fold: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Score each pair by its fold's model. `X` may be a stack of several versions."""
    scores = np.empty(X.shape[:-1])
    for number, model in models.items():
        own = X[..., fold == number, :]
        found = model.scores(own.reshape(-1, X.shape[-1]))
        scores[..., fold == number] = found.reshape(own.shape[:-1])
    return scores


def platt(scores: np.ndarray, good: np.ndarray, intercept: bool) -> np.ndarray:
    """Fit the slope and intercept of a rising sigmoid that turns scores into probabilities.

    The targets lie a little short of 0 and 1, which prevents overfitting (Platt 1999).
    """
    target = np.where(good, (good.sum() + 1) / (good.sum() + 2), 1 / ((~good).sum() + 2))

    def loss(sigmoid: np.ndarray) -> tuple[float, np.ndarray]:
        logits, off = sigmoid[0] * scores + sigmoid[1], calibrated(scores, sigmoid) - target
        gradient = np.array([np.mean(off * scores), np.mean(off)])
        return np.mean(np.logaddexp(0, logits) - target * logits), gradient

    bounds = [(0.01, 100), (None, None) if intercept else (0, 0)]
    return optimize.minimize(loss, [1, 0], jac=True, method="L-BFGS-B", bounds=bounds).x
