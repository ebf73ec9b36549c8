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
    "Table": "similarity.table",
    "count_corpus": "counting.corpus",
    "rank": "similarity.ranking",
    "read_counts": "counting.files",
    "read_table": "similarity.files",
    "sample": "similarity.sampling",
    "success_rates": "learning.rates",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'simcore' has no attribute '{name}'")
    return getattr(import_module(f"simcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
