"""What each source of features adds to a run, and which words it lacks."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from simcore.runs.assessment import Assessment
from simcore.runs.result import Trial
from simcore.runs.validation import CrossValidation
from simcore.terms import IMPORTED, KNOWN, kind_of, source_of

NO_SOURCE, EVERY_SOURCE = "none", "all"


def sources_in(columns: Iterable[str]) -> list[str]:
    return sorted({source_of(name) for name in columns} - {""})


def lacked_by(source: str, pairs: pl.DataFrame) -> np.ndarray:
    """Mark the pairs that a source has no values for, as when it lacks one of the words."""
    own = [name for name in pairs.columns if source_of(name) == source]
    lacks = pl.any_horizontal(pl.col(own).is_null())
    if kind_of(source) != IMPORTED and (known := f"{source}:{KNOWN}") in pairs:
        lacks |= pl.col(known) == 0
    return pairs.select(lacks).to_series().to_numpy()


def trials(whole: CrossValidation, pairs: pl.DataFrame) -> list[Trial]:
    """Fit a learner again without any source, and with each alone, and rate it on the test pairs.

    Adding one source at a time shows the worth of two that say the same. Leaving one out at a time
    would make both look useless.
    """
    variables, training = whole.learner.variables, pairs.filter(Split="train")
    sources = sources_in(variables)

    def with_only(source: str) -> CrossValidation:
        kept = [name for name in variables if source_of(name) in ("", source)]
        if kept == variables:
            return whole
        return CrossValidation(replace(whole.learner, variables=kept), training, whole.seed)

    validated = {source: with_only(source) for source in (NO_SOURCE, *sources)}
    if len(sources) > 1:
        validated[EVERY_SOURCE] = whole
    rated = Assessment(pairs, {n: one.final().probabilities(pairs) for n, one in validated.items()})
    return [
        Trial(
            source=name,
            cv=one.correct(one.held_out) / len(training),
            test=rated.models[name].test,
            against_none=rated.against(name).get(NO_SOURCE),
        )
        for name, one in validated.items()
    ]
