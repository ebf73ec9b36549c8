"""Predictions for a sample and its population, none by a model that saw the pair's label."""

import numpy as np
import polars as pl

from simcore.runs.classifiers import Learner
from simcore.runs.model import calibrated, matrix_of
from simcore.runs.validation import CrossValidation
from simcore.studies.files import unordered_pair


def cross_fitted(
    learner: Learner, labelled: pl.DataFrame, population: pl.DataFrame, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return the probability of good for the labelled pairs, and for the population's.

    Both frames have Head, Tail and the learner's variables, and the first has Sense and Ease too.
    Every pair belongs to one fold, and is predicted by the model that was fitted without that fold.
    A labelled pair and its reverse keep their fold in the population. The others get one by lot.
    """
    validation = CrossValidation(learner, labelled, seed)
    known = labelled.select(unordered_pair(), fold=validation.fold).unique("unordered_pair")
    lots = np.random.default_rng(seed).choice(validation.fold, len(population))
    keys = population.select(unordered_pair())
    found = keys.join(known, on="unordered_pair", how="left", maintain_order="left")
    folds = found["fold"].fill_null(pl.Series(lots)).to_numpy()
    X, scores = matrix_of(population, learner.variables), np.empty(len(population))
    for fold, model in validation.models.items():
        scores[folds == fold] = model.scores(X[folds == fold])
    return validation.held_out, calibrated(scores, validation.sigmoid)
