"""The compiled loop that finds how pairs of words are related in a wordnet."""

from typing import NamedTuple

import numpy as np
from numba import njit

SYNONYM, HYPERNYM, HYPONYM, COHYPONYM, WU_PALMER = range(5)
FAR = 10_000  # the distance to a synset that is not an ancestor


class Hierarchy(NamedTuple):
    """A wordnet as flat arrays. Synset 0 is a simulated root above all others.

    Word w has the synsets `senses[sense_starts[w]:sense_starts[w + 1]]`. In the same way
    `ancestor_starts` gives each synset's part of `ancestors`, which includes itself and the root,
    and of `steps`, the length of the shortest path up to each. `depths` holds each synset's
    longest path to the root.
    """

    sense_starts: np.ndarray
    senses: np.ndarray
    depths: np.ndarray
    ancestor_starts: np.ndarray
    ancestors: np.ndarray
    steps: np.ndarray


@njit(nogil=True, cache=True)
def related(tree: Hierarchy, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Return a row for each pair: the four relations, 1 if in any senses, and the best Wu–Palmer.

        wup(a, b) = 2k / (i + j + 2k)

    k is the depth of a deepest common ancestor (1 for the simulated root), and i and j are the
    shortest paths to it from a and b. Of several deepest, the one with the best score counts.
    """
    sense_starts, senses, depths, starts, ancestors, steps = tree
    found = np.zeros((len(heads), 5))
    from_a, from_b = np.full((2, len(depths)), FAR, np.int32)
    for pair in range(len(heads)):
        row = found[pair]
        for a in senses[sense_starts[heads[pair]] : sense_starts[heads[pair] + 1]]:
            for at in range(starts[a], starts[a + 1]):
                from_a[ancestors[at]] = steps[at]
            for b in senses[sense_starts[tails[pair]] : sense_starts[tails[pair] + 1]]:
                deepest = 0
                for at in range(starts[b], starts[b + 1]):
                    c = ancestors[at]
                    from_b[c] = steps[at]
                    if from_a[c] < FAR:
                        deepest = max(deepest, depths[c])
                    if from_a[c] == 1 and from_b[c] == 1 and c != 0 and a != b:
                        row[COHYPONYM] = 1
                row[SYNONYM] = max(row[SYNONYM], a == b)
                row[HYPERNYM] = max(row[HYPERNYM], from_a[b] == 1)
                row[HYPONYM] = max(row[HYPONYM], from_b[a] == 1)
                for c in ancestors[starts[b] : starts[b + 1]]:
                    if depths[c] == deepest and from_a[c] < FAR:
                        # As in wn, the shortest path may go up past c and come down to it.
                        i = j = FAR
                        for at in range(starts[c], starts[c + 1]):
                            i = min(i, from_a[ancestors[at]] + steps[at])
                            j = min(j, from_b[ancestors[at]] + steps[at])
                        k = max(deepest, 1)
                        row[WU_PALMER] = max(row[WU_PALMER], 2 * k / (i + j + 2 * k))
                for at in range(starts[b], starts[b + 1]):
                    from_b[ancestors[at]] = FAR
            for at in range(starts[a], starts[a + 1]):
                from_a[ancestors[at]] = FAR
    return found
