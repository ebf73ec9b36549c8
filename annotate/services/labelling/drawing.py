"""Drawing free pairs at random.

An annotator draws from a window of the free pairs with the lowest ids. So each has an order of
their own, and yet a large study completes some pairs early instead of all at the end.
"""

import random

from annotate.services.labelling.statements import Row
from annotate.services.labelling.states import AnnotatorState, PairState
from annotate.services.labelling.working_copy import FreePairs, WorkingCopy

WINDOW = 512  # the number of pairs in it, roughly
CHOICE = 8  # free pairs that are looked at for each one that is drawn
_IDS_END = 2**53  # Pairs' ids are spread evenly below this.


def plan_draws(needs: list[tuple[AnnotatorState, int]]) -> tuple[list[Row], int]:
    """Say which free pairs to read ahead for annotators who are each expected to draw so many."""
    drawing = {who.id: who for who, number in needs if number and who.remaining}
    ranges: list[Row] = [(who.id, _random_start(who), _IDS_END) for who in drawing.values()]
    return ranges, CHOICE * max(number for _, number in needs)


class Drawing:
    """The draws of one batch of exchanges."""

    def __init__(self, copy: WorkingCopy, read_ahead: FreePairs) -> None:
        self._copy, self._read_ahead = copy, read_ahead

    def draw(self, who: AnnotatorState, number: int) -> list[PairState]:
        """Choose among the free pairs that follow a random place in the window."""
        self._copy.update(who, cursor=who.cursor)
        ahead = self._read_ahead.pop(who.id, {})
        waits_elsewhere = {
            pair: waits
            for pair, waits in ahead.items()
            if pair.is_free and self._copy.is_new_to(who, pair)
        }
        if len(ahead) < CHOICE * number or len(waits_elsewhere) < number:
            waits_elsewhere = self._read_now(who, CHOICE * number)
        offered = random.sample(list(waits_elsewhere), len(waits_elsewhere))
        # Someone who has stopped answering may only be offline, so their pairs are taken last.
        return sorted(offered, key=waits_elsewhere.__getitem__)[:number]

    def _read_now(self, who: AnnotatorState, most: int) -> dict[PairState, bool]:
        """At the end of the ids, go round to their beginning."""
        start = _random_start(who)
        found = self._copy.free_pairs([(who.id, start, _IDS_END)], most)[who.id]
        if len(found) < most:
            lowest = self._copy.free_pairs([(who.id, 0, start)], most - len(found))[who.id]
            self._copy.update(who, cursor=min((pair.id for pair in lowest), default=who.cursor))
            found |= lowest
        return found


def _random_start(who: AnnotatorState) -> int:
    """One start in five is the window's very beginning, so that no pair is left behind there."""
    width = (_IDS_END - who.cursor) * WINDOW // max(who.unjudged, WINDOW)
    return who.cursor + max(0, round(width * random.uniform(-0.25, 1)))
