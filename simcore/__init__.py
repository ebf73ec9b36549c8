"""Distributional similarity and its evaluation: files and arrays in, arrays and frames out.

Names load on first use, so that importing the package costs nothing. The examples in the
docstrings assume `import simcore`, `import numpy as np` and `from pathlib import Path`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simcore.counts.counting import count_corpus as count_corpus
    from simcore.counts.files import read_counts as read_counts
    from simcore.counts.matrix import Counts as Counts
    from simcore.errors import HeadtailError as HeadtailError
    from simcore.evaluation.associations import read_associations as read_associations
    from simcore.evaluation.comparison import compare as compare
    from simcore.evaluation.distributions import deciles as deciles
    from simcore.evaluation.distributions import zipf_plot as zipf_plot
    from simcore.evaluation.gold import evaluate as evaluate
    from simcore.evaluation.grid import Setting as Setting
    from simcore.evaluation.grid import grid as grid
    from simcore.evaluation.pairs import labels_as_gold as labels_as_gold
    from simcore.evaluation.ratings import read_ratings as read_ratings
    from simcore.evaluation.report import sweep_frame as sweep_frame
    from simcore.evaluation.sweeps import sweep as sweep
    from simcore.evaluation.taxonomy import read_wordnet as read_wordnet
    from simcore.loop.judgments import make_labels as make_labels
    from simcore.loop.judgments import measure_agreement as measure_agreement
    from simcore.loop.judgments import read_judgments as read_judgments
    from simcore.loop.results import export_thesaurus as export_thesaurus
    from simcore.loop.results import table_precision as table_precision
    from simcore.loop.results import thesaurus_of as thesaurus_of
    from simcore.loop.results import train_model as train_model
    from simcore.precision.estimator import estimate_precision as estimate_precision
    from simcore.runs.rates import success_rates as success_rates
    from simcore.runs.tree import PrunedTree as PrunedTree
    from simcore.studies.sampling import sample as sample
    from simcore.tables.files import read_table as read_table
    from simcore.tables.ranking import rank as rank
    from simcore.tables.table import Table as Table
    from simcore.thesaurus.building import build_thesaurus as build_thesaurus
    from simcore.thesaurus.lists import Thesaurus as Thesaurus
    from simcore.vectors.encoders import embed as embed
    from simcore.vectors.files import read_vectors as read_vectors
    from simcore.vectors.matrix import Vectors as Vectors

_MODULES = {
    "Counts": "counts.matrix",
    "HeadtailError": "errors",
    "PrunedTree": "runs.tree",
    "Setting": "evaluation.grid",
    "Table": "tables.table",
    "Thesaurus": "thesaurus.lists",
    "Vectors": "vectors.matrix",
    "build_thesaurus": "thesaurus.building",
    "compare": "evaluation.comparison",
    "count_corpus": "counts.counting",
    "deciles": "evaluation.distributions",
    "embed": "vectors.encoders",
    "estimate_precision": "precision.estimator",
    "evaluate": "evaluation.gold",
    "export_thesaurus": "loop.results",
    "grid": "evaluation.grid",
    "labels_as_gold": "evaluation.pairs",
    "make_labels": "loop.judgments",
    "measure_agreement": "loop.judgments",
    "rank": "tables.ranking",
    "read_associations": "evaluation.associations",
    "read_counts": "counts.files",
    "read_judgments": "loop.judgments",
    "read_ratings": "evaluation.ratings",
    "read_table": "tables.files",
    "read_vectors": "vectors.files",
    "read_wordnet": "evaluation.taxonomy",
    "sample": "studies.sampling",
    "success_rates": "runs.rates",
    "sweep": "evaluation.sweeps",
    "sweep_frame": "evaluation.report",
    "table_precision": "loop.results",
    "thesaurus_of": "loop.results",
    "train_model": "loop.results",
    "zipf_plot": "evaluation.distributions",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'simcore' has no attribute '{name}'")
    return getattr(import_module(f"simcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
