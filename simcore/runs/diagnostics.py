"""What a run's pairs show about the variables and the mistakes, summed up once for the pages."""

import numpy as np
import polars as pl
from scipy.ndimage import gaussian_filter1d

from simcore.defaults import THRESHOLD
from simcore.evaluation.bootstrap import auc
from simcore.runs.assessment import precision_at
from simcore.runs.model import on_log_scale
from simcore.runs.result import Curve, Diagnostics, Distribution, Mistakes
from simcore.terms import EASES, SENSES, SPLITS, log_cap, variables_in

POINTS = 80
MOST_MISTAKES = 100  # of each split
THRESHOLDS = (0.3, THRESHOLD, 0.7, 0.9)


def diagnostics_of(pairs: pl.DataFrame, of_table: pl.DataFrame | None = None) -> Diagnostics:
    """Sum up a run's pairs. Densities use only training pairs, so that they spoil no test.

    If only some of the pairs come from the table that the model will clean, `of_table` has those.
    """
    training = pairs.filter(Split="train")
    wrong = pairs.filter((pl.col("Probability") >= THRESHOLD) != (pl.col("Sense") == "good"))
    confidence = (pl.col("Probability") - THRESHOLD).abs()
    wrong = wrong.sort(confidence, descending=True, maintain_order=True)
    shown = wrong.select("Head", "Tail", "Split", "Sense", "Ease", "Probability")
    groups = groups_of(training)
    variables = {
        name: densities(name, training[name].to_numpy(), groups)
        for name in variables_in(training.columns)
        if training[name].count()
    }
    parts = {split: shown.filter(Split=split) for split in SPLITS}
    mistakes = {s: Mistakes(len(p), p.head(MOST_MISTAKES).to_dicts()) for s, p in parts.items()}
    thresholds = [precision_at(pairs if of_table is None else of_table, t) for t in THRESHOLDS]
    return Diagnostics(variables, mistakes, thresholds)


def groups_of(pairs: pl.DataFrame) -> dict[str, np.ndarray]:
    """Mark the pairs of each Sense, and of each "Sense, Ease"."""
    groups = {sense: pairs["Sense"] == sense for sense in SENSES}
    groups |= {f"{s}, {e}": groups[s] & (pairs["Ease"] == e) for s in SENSES for e in EASES}
    return {group: rows.fill_null(False).to_numpy() for group, rows in groups.items()}


def densities(name: str, column: np.ndarray, groups: dict[str, np.ndarray]) -> Distribution:
    """Estimate a variable's density curves on an even grid, and the area under its ROC curve.

    Each curve is a histogram with Gaussian smoothing. The curves share one bandwidth (Silverman's),
    and are reflected at the ends so that none leaves the range of the values.
    """
    known = ~np.isnan(column)
    values = on_log_scale(column[known], np.array(log_cap(name)))
    low, high = float(values.min()), float(values.max())
    high = high if high > low else low + max(1, abs(low))
    step = (high - low) / POINTS
    places = np.minimum((values - low) / step, POINTS - 1).astype(np.int64)
    width = max(0.9 * places.std() * len(values) ** -0.2, 1)
    curves = {}
    for group, rows in groups.items():
        if len(own := places[rows[known]]):
            smooth = gaussian_filter1d(np.bincount(own, minlength=POINTS) / len(own), width)
            curves[group] = Curve(len(own), [float(f"{d:.3g}") for d in (smooth / step).tolist()])
    return Distribution(low, high, auc(column[known], groups["good"][known]), curves)
