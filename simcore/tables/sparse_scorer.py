"""Scoring the words of a count matrix against each other, a tile at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simcore.counts.matrix import Counts
from simcore.tables.filling import BLOCK, Floors, Tile
from simcore.tables.heaps import ENTRY
from simcore.tables.lanes import STRIP
from simcore.tables.measures import Measure
from simcore.tables.scoring_loops import Side, compiled_loops, narrow_room
from simcore.tables.weighted_rows import Block, WeightedRows, aligned, weighted_rows

# Past this many terms, those with a logarithm are computed in float32, and still summed in float64.
# Smaller jobs keep float64: they are quick anyway, and rounding would break their many exact ties.
MOST_DOUBLE_LOGARITHMS = 5e8
# An attribute is wide if this share of the words have it. A dearer term needs a larger share.
WIDE_SHARE, WIDE_SHARE_IF_DEAR = 0.12, 0.4
# Heads in one call of a loop. The sums of a few stay in the cache. But each call reads all the
# tails' wide attributes, so where those are many, more heads share the reading.
FEW_HEADS, MANY_HEADS = 64, 256


class SparseScorer(NamedTuple):
    """A `filling.Scorer` for counts."""

    measure: Measure
    rows: WeightedRows
    has_negatives: bool

    @property
    def scores_both_ways(self) -> bool:
        return self.measure.swapped is not None

    @property
    def costs(self) -> np.ndarray:
        """A word takes time for each of its cells, and also some without any."""
        wide, narrow = self.rows.wide, self.rows.narrow
        cells = wide.ends - wide.starts + narrow.ends - narrow.starts
        return cells + cells.mean() / 2 + 1

    def entries(self, tile: Tile, floors: Floors) -> Iterator[np.ndarray]:
        loops, rows = compiled_loops(self.measure, self.has_negatives), self.rows
        block, first_tail = Block(rows, tile.tails), tile.tails.start
        step = FEW_HEADS if rows.n_wide < MANY_HEADS else MANY_HEADS
        cells = rows.narrow.ends - rows.narrow.starts
        most_cells = max(cells[heads.start : heads.stop].sum() for heads in tile.parts(step))
        room_for_terms = narrow_room(step, most_cells, len(tile.tails))
        room_for_sums = aligned((step * len(block.totals),), float, 0)
        entries = np.empty(2 * len(room_for_sums) + 1, ENTRY)
        tails = Side(first_tail, block.totals, np.full(len(block.totals), np.inf))
        room_for_strip = np.empty(STRIP)
        for heads in tile.parts(step):
            first, last = heads.start, heads.stop
            block.add(tile.last_tail(heads))
            width = -(-(block.end - first_tail) // STRIP) * STRIP
            sums = room_for_sums[: len(heads) * width].reshape(len(heads), width)
            loops.add_wide(rows.wide, first, last, block.x, block.g, sums)
            loops.add_narrow(rows.narrow, first, last, block.postings, room_for_terms, sums)
            own = Side(first, rows.totals[first:last], floors.values[first:last])
            loops.finish_sums(own.totals, tails.totals, sums)
            floors.meet(sums, heads, first_tail)
            if tile.both_ways:
                tails.floors[: len(tile.tails)] = floors.values[first_tail : tile.tails.stop]
            found = loops.gather(sums, own, tails, tile.both_ways, room_for_strip, entries)
            # NumPy copies plain numbers several times as fast as records.
            yield entries[:found].view(np.int64).copy().view(ENTRY)


def count_scorer(
    counts: Counts, measure: Measure, weight: str | None, threads: int
) -> tuple[np.ndarray, SparseScorer]:
    """Return the words in the order in which the scorer numbers them, and the scorer."""
    order = np.random.default_rng(0).permutation(len(counts.words))
    # The first block stays a random sample. A pair takes time for each cell of its head, which is
    # the later word, so the other words go from the longest row to the shortest.
    rest = order[BLOCK:]
    rest[:] = rest[np.argsort(-np.diff(counts.matrix.indptr)[rest], kind="stable")]
    terms = np.square(counts.attribute_words, dtype=float).sum() / 2
    is_single = measure.has_logarithm and terms > MOST_DOUBLE_LOGARITHMS
    share = WIDE_SHARE if measure.keeps_zero else WIDE_SHARE_IF_DEAR
    wide_from, precision = int(share * len(order)), np.float32 if is_single else np.float64
    rows = weighted_rows(counts, measure, weight, order, wide_from, precision, threads)
    return order, SparseScorer(measure, rows, bool(rows.wide.x.min(initial=0) < 0))
