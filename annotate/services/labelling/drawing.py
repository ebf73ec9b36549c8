"""Drawing free pairs at random.

An annotator draws from a window of the free pairs with the lowest ids. So each has an order of
their own, and yet a large study completes some pairs early instead of all at the end.
"""

import random
from collections.abc import Iterator, Mapping

from annotate.services.labelling.states import AnnotatorState, FreePair, PairState, Request
from annotate.services.labelling.working_copy import WorkingCopy

WINDOW = 512  # the number of pairs in it, roughly
CHOICE = 8  # free pairs that are looked at for each one that is drawn


class Drawing:
    """The draws of one batch of exchanges."""

    def __init__(self, copy: WorkingCopy, requests: list[Request]) -> None:
        """Ask ahead for those who send answers, since they will most likely need as many pairs."""
        needs = {r.annotator: min(len(r.judgments), r.want or 0) for r in requests}
        places = {annotator: _random_place() for annotator, number in needs.items() if number}
        self._copy = copy
        self._asked_ahead = self._free_pairs(places, CHOICE * max(needs.values()))
        self._read_ahead: list[FreePair] = []

    def load(self) -> None:
        """Read what was asked ahead. This must come before the copy is changed."""
        self._read_ahead = list(self._asked_ahead)

    def draw(self, who: AnnotatorState, number: int) -> list[PairState]:
        """Choose among the free pairs that follow a random place in the window."""
        self._copy.update(who, cursor=who.cursor)
        ahead = [found for found in self._read_ahead if found.annotator == who.id]
        offered = [f for f in ahead if f.pair.is_free and self._copy.is_new_to(who, f.pair)]
        if len(ahead) < CHOICE * number or len(offered) < number:
            offered = self._read_now(who, CHOICE * number)
        random.shuffle(offered)
        # Someone who has stopped answering may only be offline, so their pairs are taken last.
        offered.sort(key=lambda found: found.waits_elsewhere)
        return [found.pair for found in offered[:number]]

    def _read_now(self, who: AnnotatorState, most: int) -> list[FreePair]:
        """At the end of the ids, go round to their beginning."""
        found = list(self._free_pairs({who.id: _random_place()}, most))
        if len(found) < most:
            lowest = list(self._free_pairs({who.id: None}, most))
            self._copy.update(who, cursor=min((f.pair.id for f in lowest), default=who.cursor))
            found = list(dict.fromkeys(found + lowest))
        return found

    def _free_pairs(self, places: Mapping[int, float | None], most: int) -> Iterator[FreePair]:
        return self._copy.free_pairs(list(places.items()), most, WINDOW)


def _random_place() -> float:
    """One place in five is the window's very beginning, so that no pair is left behind there."""
    return max(0.0, WINDOW * random.uniform(-0.25, 1))
