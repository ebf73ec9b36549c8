"""Where an axis begins and ends, and which ticks it gets."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from simcore.figures import Axis, Band, Line, Panel

MARGIN = 0.04  # of the values' range, on each side


class Scale:
    """One axis of a panel, "x" or "y", fitted to the panel's lines and bands."""

    def __init__(self, panel: Panel, direction: str) -> None:
        self.axis: Axis = getattr(panel, direction)
        parts = [getattr(mark, direction) for mark in panel.marks if isinstance(mark, Line)]
        for band in (mark for mark in panel.marks if isinstance(mark, Band)):
            parts += [band.x] if direction == "x" else [band.low, band.high]
        given = self.axis.start, self.axis.end
        values = self._linear(np.hstack([*parts, given]))
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        margin = MARGIN * ((high - low) or max(1, abs(low)))
        self.start = float(low - margin if given[0] is None else self._linear(given[0]))
        self.end = float(high + margin if given[1] is None else self._linear(given[1]))

    def _linear(self, values: Any) -> np.ndarray:
        values = np.asarray(values, np.float64)
        return np.log10(values) if self.axis.log else values

    def shares(self, values: Any) -> np.ndarray:
        """Say how far along the axis the values lie, from 0 to 1."""
        return (self._linear(values) - self.start) / (self.end - self.start)

    def ticks(self, most: int) -> Mapping[float, str]:
        if self.axis.ticks is not None:
            return self.axis.ticks
        found = self._log_ticks(most) if self.axis.log else []
        if len(found) < 2:
            ends = np.power(10, [self.start, self.end]) if self.axis.log else (self.start, self.end)
            found = self._within(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(*ends))
        return {tick: self.axis.format(tick) for tick in found}

    def _log_ticks(self, most: int) -> list[float]:
        """Take 1, 2, 5, 10 and so on if there is room, or else ever fewer."""
        powers = 10.0 ** np.arange(np.floor(self.start), self.end + 1)
        for steps in ([1, 2, 5], [1, 3], [1]):
            if len(found := self._within(np.outer(powers, steps).ravel())) <= most:
                return found
        return found[:: len(found) // most + 1]

    def _within(self, ticks: Any) -> list[float]:
        positive = (tick for tick in ticks if tick > 0 or not self.axis.log)
        return [float(tick) for tick in positive if -1e-9 <= self.shares(tick) <= 1 + 1e-9]
