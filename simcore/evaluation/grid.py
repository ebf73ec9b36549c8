"""The settings that a sweep tries: every combination of counts, cut-offs, measures and weights."""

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
    ways = dict.fromkeys(
        (measure, None if measure_named(measure).own_weight else weight)
        for measure, weight in product(measures, weights)
    )
    cells: list[int | None] = [*dict.fromkeys(min_cells)] or [None]
    row_sums: list[int | None] = [*dict.fromkeys(min_row_sums)] or [None]
    settings: dict[Setting, None] = {}
    for name, recipe in recipes.items():
        for cell, row_sum in product(cells, row_sums):
            cut = cutoffs_for(name, recipe, cell, row_sum)
            settings |= dict.fromkeys(Setting(name, *cut, *way) for way in ways)
            if len(settings) > MOST_SETTINGS:
                raise HeadtailError(
                    f"These choices make more tables than the limit of {MOST_SETTINGS:,}."
                )
    return list(settings)


def cutoffs_for(
    name: str, recipe: Mapping[str, Any], min_cell: int | None, min_row_sum: int | None
) -> tuple[int | None, int | None]:
    """Check cut-offs against the recipe of some counts. If only one is given, fill in the other."""
    if min_cell is None and min_row_sum is None:
        return None, None
    cell, row = recipe.get("min_cell") or 1, recipe.get("min_row_sum") or 1
    for what, asked, least in (("count", min_cell, cell), ("word total", min_row_sum, row)):
        if asked is not None and asked < 1:
            raise HeadtailError("A cut-off must be at least 1.")
        if asked is not None and asked < least:
            raise HeadtailError(
                f"The counts {name} have a minimum {what} of {least}, and what was dropped cannot "
                f"be put back. Choose {least} or more."
            )
    cell = min_cell or cell
    return cell, max(min_row_sum or row, cell)
