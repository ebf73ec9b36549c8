"""Vector spaces made from counts: prepared once, so that any pair can be looked up quickly.

A space gives each word a vector of length 1, so the dot product of two words is their cosine.
Each space shows another side of similarity:

- Pmi: the word's attributes, weighted by positive pointwise mutual information (PMI).
- Topic: the same without the relations, so that "green" counts wherever it stands. It is
  reduced by singular value decomposition (SVD).
- Svd: Pmi, the topics and the coordinated words ("cats and dogs") side by side, reduced by SVD.
- Broad: the first dimensions of Svd, which tell only broad classes of words apart.
- Kin: Svd, stretched along the directions on which coordinated words agree.
- Peer: Pmi reduced by SVD, with each word moved towards the words that it is coordinated with.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from simcore.counts.matrix import Counts
from simcore.features import linear_algebra
from simcore.features.linear_algebra import centred, damped_ppmi, truncated_svd, unit_rows
from simcore.features.relations import mutual_attributes, parts_of, sum_columns
from simcore.files.store import Folder, save_folder
from simcore.progress import Progress, silent
from simcore.terms import SPACES

DIMENSIONS, BROAD_DIMENSIONS = 200, 30
MOST_LINKS = 400  # per word; in sentence and window contexts, nearly every two words are linked
_CSR = ("data", "indices", "indptr")


@dataclass(eq=False)
class Spaces:
    """The spaces and their supporting arrays, by name. What the counts cannot give is absent.

    Besides each space and its nearest neighbours, `arrays` holds:

    - Total, Peak: each word's sum of counts, and the share of it on its commonest attribute.
    - Spelling: each word's character n-grams.
    - Roles: how each word's counts are spread over the relations.
    - relation: the relation of each column of Pmi.
    - Mutual, OneWay: words × words, the PMI of two words in coordination and in other relations.
    - Links: the strongest cells of Mutual; see `_strongest_links`.
    """

    arrays: dict[str, Any]

    def nearest(self, space: str) -> tuple[np.ndarray, np.ndarray]:
        return self.arrays[f"{space}-words"], self.arrays[f"{space}-cosines"]

    def save(self, folder: Path) -> None:
        shapes = {name: a.shape for name, a in self.arrays.items() if sparse.issparse(a)}
        dense = {name: a for name, a in self.arrays.items() if name not in shapes}
        parts = {f"{n}-{part}": getattr(self.arrays[n], part) for n in shapes for part in _CSR}
        save_folder(folder, {"sparse": shapes, "dense": list(dense)}, dense | parts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = Folder(folder)
        arrays: dict[str, Any] = {name: stored.array(name) for name in stored.about["dense"]}
        for name, shape in stored.about["sparse"].items():
            parts = tuple(stored.array(f"{name}-{part}") for part in _CSR)
            arrays[name] = sparse.csr_array(parts, shape=tuple(shape))
            arrays[name].has_canonical_format = True
        return cls(arrays)


def prepare(counts: Counts, progress: Progress = silent) -> Spaces:
    """Make the spaces from the counts alone. No label and no knowledge of a language goes in."""
    report = partial(progress, "Preparing the additional features")
    report(0)
    if len(counts.words) < 2 or not (counts.attribute_words > 1).any():
        return Spaces({})
    # BLAS threads would change the order of sums. Our own threads work on fixed blocks instead.
    with threadpool_limits(1):
        arrays = _arrays_of(counts, report)
        spaces = [name for name in SPACES if name in arrays]
        for done, space in enumerate(spaces):
            report(0.5 + 0.5 * done / len(spaces))
            found = linear_algebra.nearest(arrays[space], counts.frequency)
            arrays[f"{space}-words"], arrays[f"{space}-cosines"] = found
    return Spaces(arrays)


def _arrays_of(counts: Counts, report: Callable[[float], None]) -> dict[str, Any]:
    """Compute the arrays of `Spaces`, apart from the nearest neighbours.

    `blend` collects the weighted matrices that are set side by side to make Svd. An attribute that
    only one word has cannot make two words similar, and is left out.
    """
    parts, n_words = parts_of(counts), len(counts.words)
    shared = np.flatnonzero(counts.attribute_words > 1)
    pmi = unit_rows(damped_ppmi(counts.matrix)[:, shared])
    pmi.sort_indices()
    totals = np.maximum(counts.matrix.sum(axis=1), 1e-9)
    arrays = {"Pmi": pmi, "Total": totals, "Peak": counts.matrix.max(axis=1).toarray() / totals}
    arrays["Spelling"], blend = _spellings(counts.words), [pmi]
    report(0.1)
    if parts.relation.any():
        ends = sum_columns(counts.matrix, parts.end, parts.end.max() + 1)
        topic = unit_rows(damped_ppmi(ends)[:, np.bincount(ends.indices, None, ends.shape[1]) > 1])
        roles = sum_columns(counts.matrix, parts.relation, parts.relation.max() + 1)
        arrays["Topic"] = centred(truncated_svd(topic, DIMENSIONS))
        arrays["Roles"], arrays["relation"] = unit_rows(roles.sqrt()), parts.relation[shared]
        blend.append(0.7 * topic)
    report(0.25)
    is_mutual = mutual_attributes(counts, parts)
    for name, kept in (("Mutual", is_mutual), ("OneWay", ~is_mutual)):
        links = sum_columns(counts.matrix, np.where(kept, parts.word, -1), n_words)
        if links.nnz:
            arrays[name] = damped_ppmi(links + links.T)
    if "Mutual" in arrays:
        itself = sparse.eye_array(n_words, dtype=np.float32, format="csr")
        blend.append(0.5 * unit_rows(arrays["Mutual"] + 5 * itself))
    vectors = truncated_svd(unit_rows(sparse.hstack(blend, format="csr")), DIMENSIONS)
    arrays["Svd"], arrays["Broad"] = centred(vectors), centred(vectors[:, :BROAD_DIMENSIONS])
    if "Mutual" in arrays:
        arrays["Links"] = _strongest_links(arrays["Mutual"])
        stretching = linear_algebra.stretching(arrays["Svd"], arrays["Mutual"])
        arrays["Kin"] = unit_rows(arrays["Svd"] @ stretching)
        reduced = centred(truncated_svd(pmi, DIMENSIONS))
        arrays["Peer"] = _moved_towards_partners(reduced, arrays["Mutual"])
    return arrays


def _spellings(words: list[str]) -> sparse.csr_array:
    """Describe each word by its character n-grams. TF-IDF favours stems over common endings."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    pieces = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), dtype=np.float32)
    return sparse.csr_array(pieces.fit_transform(f" {word} " for word in words)).sorted_indices()


def _strongest_links(links: sparse.csr_array) -> sparse.csr_array:
    """Keep the links that are among the `MOST_LINKS` strongest of both their words.

    A link weighs 1 / sqrt((m + 1)(n + 1)), where m and n are its words' numbers of links. Thus a
    word that is linked to everything says little.
    """
    strong = links.copy()
    for row in np.flatnonzero(np.diff(links.indptr) > MOST_LINKS):
        own = strong.data[links.indptr[row] : links.indptr[row + 1]]
        own[np.argsort(-own, kind="stable")[MOST_LINKS:]] = 0
    links = sparse.csr_array(strong * strong.T)
    links.eliminate_zeros()
    damping = sparse.diags_array(1 / np.sqrt(np.diff(links.indptr) + 1), dtype=np.float32)
    return sparse.csr_array(damping @ links.sign() @ damping).sorted_indices()


def _moved_towards_partners(vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """Add to each word's vector the weighted mean direction of the words that it is linked to.

    A partner weighs its link times its cosine with the word. A word with fewer than five partners
    moves less, since so few may be chance.
    """
    cells = links.tocoo()
    cuts = range(500, cells.nnz, 500)  # Small batches stay in the processor's cache.
    batches = zip(np.split(cells.row, cuts), np.split(cells.col, cuts), strict=True)
    cosines = np.concatenate([np.einsum("ij,ij->i", vectors[a], vectors[b]) for a, b in batches])
    pull = sparse.csr_array((cells.data * np.maximum(cosines, 0), cells.coords), links.shape)
    strength = np.minimum(np.diff(links.indptr) / 5, 1)[:, None]
    return unit_rows(vectors + strength * unit_rows(pull @ vectors))
