"""Distributional similarity and its evaluation: files and arrays in, arrays and frames out.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simcore.counting.corpus import count_corpus as count_corpus
    from simcore.counting.counts import Counts as Counts
    from simcore.counting.files import read_counts as read_counts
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
    from simcore.evaluation.sheets import sweep_frame as sweep_frame
    from simcore.evaluation.sweeps import sweep as sweep
    from simcore.evaluation.taxonomy import read_wordnet as read_wordnet
    from simcore.learning.rates import success_rates as success_rates
    from simcore.learning.tree import PrunedTree as PrunedTree
    from simcore.similarity.files import read_table as read_table
    from simcore.similarity.ranking import rank as rank
    from simcore.similarity.sampling import sample as sample
    from simcore.similarity.table import Table as Table

_MODULES = {
    "Counts": "counting.counts",
    "HeadtailError": "errors",
    "PrunedTree": "learning.tree",
    "Setting": "evaluation.grid",
    "Table": "similarity.table",
    "compare": "evaluation.comparison",
    "count_corpus": "counting.corpus",
    "deciles": "evaluation.distributions",
    "evaluate": "evaluation.gold",
    "grid": "evaluation.grid",
    "labels_as_gold": "evaluation.pairs",
    "rank": "similarity.ranking",
    "read_associations": "evaluation.associations",
    "read_counts": "counting.files",
    "read_ratings": "evaluation.ratings",
    "read_table": "similarity.files",
    "read_wordnet": "evaluation.taxonomy",
    "sample": "similarity.sampling",
    "success_rates": "learning.rates",
    "sweep": "evaluation.sweeps",
    "sweep_frame": "evaluation.sheets",
    "zipf_plot": "evaluation.distributions",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'simcore' has no attribute '{name}'")
    return getattr(import_module(f"simcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
