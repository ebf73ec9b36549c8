"""The settings that a sweep tries: every mix of counts, cut-offs, measures and weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from simcore.errors import HeadtailError, require_choice
from simcore.results import Result

MOST_SETTINGS = 1000
DEFAULT_MEASURES = ("dice", "cosine")  # with the weights, van der Plas's table 5.4
DEFAULT_WEIGHTS = ("frequency", "pmi", "ttest")


@dataclass(frozen=True)
class Setting(Result):
    """One table of a sweep.

    Parameters
    ----------
    source : str
        The name of the counts to rank or, without a measure, of a table that exists.
    min_cell, min_row_sum : int, optional
        The smallest count of a cell, and the smallest sum of a row. By default as counted.
    measure, weight : str, optional
        As in `rank`.

    Examples
    --------
    >>> simcore.Setting("news", measure="dice", weight="pmi").weight
    'pmi'
    """

    source: str
    min_cell: int | None = None
    min_row_sum: int | None = None
    measure: str | None = None
    weight: str | None = None


def grid(
    recipes: Mapping[str, Mapping[str, Any]],
    measures: Sequence[str] = DEFAULT_MEASURES,
    weights: Sequence[str] = DEFAULT_WEIGHTS,
    min_cells: Sequence[int] = (),
    min_row_sums: Sequence[int] = (),
) -> list[Setting]:
    """List every combination of counts, cut-offs, measures and weights.

    Parameters
    ----------
    recipes : mapping of str to dict
        The `recipe` of each of the counts, by name.
    measures, weights : sequence of str
        As in `rank`. The defaults are those of van der Plas (2008), table 5.4.
    min_cells, min_row_sums : sequence of int
        The cut-offs to try. They cannot be lower than those of the counts.

    Returns
    -------
    list of Setting
        Each distinct setting once. A measure that has its own weights comes without a weight, and a
        row sum is raised to the smallest cell.

    Examples
    --------
    >>> [(s.measure, s.weight) for s in simcore.grid({"news": {}}, ["dice", "lin"], ["pmi"])]
    [('dice', 'pmi'), ('lin', None)]
    """
    # These load NumPy, which commands that only read the defaults should not wait for.
    from simcore.tables.measures import measure_named
    from simcore.tables.weights import WEIGHTS

    for weight in weights:
        require_choice("weight", weight, WEIGHTS)
    if min([*min_cells, *min_row_sums], default=1) < 1:
        raise HeadtailError("A cut-off must be at least 1.")
    ways = dict.fromkeys(
        (measure, None if measure_named(measure).own_weight else weight)
        for measure, weight in product(measures, weights)
    )
    settings: dict[Setting, None] = {}
    for name, recipe in recipes.items():
        for option, asked in (("min_cell", min_cells), ("min_row_sum", min_row_sums)):
            if asked and min(asked) < (least := recipe.get(option) or 1):
                raise HeadtailError(
                    f"{name} was counted with a {option.replace('_', ' ')} of {least}, and what "
                    f"was dropped cannot be put back. Sweep from {least} up."
                )
        cuts = product(dict.fromkeys(min_cells or [0]), dict.fromkeys(min_row_sums or [0]))
        for cell, row in cuts:
            least_cell = cell or recipe.get("min_cell") or 1
            least_row = max(row, least_cell, recipe.get("min_row_sum") or 1)
            cut = (least_cell, least_row) if cell or row else (None, None)
            settings |= dict.fromkeys(Setting(name, cut[0], cut[1], *way) for way in ways)
            if len(settings) > MOST_SETTINGS:
                raise HeadtailError(f"The grid is past the limit of {MOST_SETTINGS:,} tables.")
    return list(settings)
