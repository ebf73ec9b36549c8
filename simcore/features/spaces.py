"""Several views of the same counts, prepared once, in which any pair can be looked up quickly."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from simcore.counts.matrix import Counts
from simcore.features.linear_algebra import (
    Nearest,
    along_links,
    centred,
    compressed,
    damped_ppmi,
    nearest,
    unit,
)
from simcore.features.relations import merged, mutual, parts_of
from simcore.files.store import Folder, save_folder
from simcore.progress import Progress, silent
from simcore.terms import SPACES

DIMENSIONS, BROAD_DIMENSIONS = 200, 30
MOST_LINKS = 400  # of a word; in sentence and window contexts, nearly every two words are linked
_CSR = ("data", "indices", "indptr")


class Spaces:
    """Named arrays, dense or sparse. A view that the counts cannot give is absent."""

    def __init__(self, arrays: dict[str, Any]) -> None:
        self.arrays = arrays

    def nearest(self, space: str) -> Nearest:
        return Nearest(self.arrays[f"{space}-words"], self.arrays[f"{space}-cosines"])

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
    """Make the views from the counts alone. No label and no knowledge of a language goes in."""
    from threadpoolctl import threadpool_limits

    def report(share: float) -> None:
        progress("Preparing the additional features", share)

    report(0)
    if len(counts.words) < 2 or not (counts.attribute_words > 1).any():
        return Spaces({})
    # Our own threads work on blocks of a fixed size, so the result is the same with any number.
    with threadpool_limits(1):
        arrays = _views(counts, report)
        spaces = [name for name in SPACES if name in arrays]
        for done, space in enumerate(spaces):
            report(0.5 + 0.5 * done / len(spaces))
            found = nearest(arrays[space], counts.frequency)
            arrays[f"{space}-words"], arrays[f"{space}-cosines"] = found
    return Spaces(arrays)


def _views(counts: Counts, report: Callable[[float], None]) -> dict[str, Any]:
    parts, n_words = parts_of(counts), len(counts.words)
    shared = np.flatnonzero(counts.attribute_words > 1)
    pmi = unit(damped_ppmi(counts.matrix)[:, shared])
    pmi.sort_indices()
    totals = np.maximum(counts.matrix.sum(axis=1), 1e-9)
    arrays = {"Pmi": pmi, "Total": totals, "Peak": counts.matrix.max(axis=1).toarray() / totals}
    arrays["Spelling"], blend = _spellings(counts.words), [pmi]
    report(0.1)
    if parts.relation.any():
        ends = merged(counts.matrix, parts.end, parts.end.max() + 1)
        topic = unit(damped_ppmi(ends)[:, np.bincount(ends.indices, None, ends.shape[1]) > 1])
        roles = merged(counts.matrix, parts.relation, parts.relation.max() + 1)
        arrays["Topic"] = centred(compressed(topic, DIMENSIONS))
        arrays["Roles"], arrays["relation"] = unit(roles.sqrt()), parts.relation[shared]
        blend.append(0.7 * topic)
    report(0.25)
    is_mutual = mutual(counts, parts)
    for name, kept in (("Mutual", is_mutual), ("OneWay", ~is_mutual)):
        links = merged(counts.matrix, np.where(kept, parts.word, -1), n_words)
        if links.nnz:
            arrays[name] = damped_ppmi(links + links.T)
    if "Mutual" in arrays:
        itself = sparse.eye_array(n_words, dtype=np.float32, format="csr")
        blend.append(0.5 * unit(arrays["Mutual"] + 5 * itself))
    vectors = compressed(unit(sparse.hstack(blend, format="csr")), DIMENSIONS)
    arrays["Svd"], arrays["Broad"] = centred(vectors), centred(vectors[:, :BROAD_DIMENSIONS])
    if "Mutual" in arrays:
        arrays["Links"] = _evened(arrays["Mutual"])
        arrays["Kin"] = along_links(arrays["Svd"], arrays["Mutual"])
        arrays["Peer"] = _with_partners(centred(compressed(pmi, DIMENSIONS)), arrays["Mutual"])
    return arrays


def _spellings(words: list[str]) -> sparse.csr_array:
    """Describe each word by its character n-grams. TF-IDF favours stems over common endings."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    pieces = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), dtype=np.float32)
    return sparse.csr_array(pieces.fit_transform(f" {word} " for word in words)).sorted_indices()


def _evened(links: sparse.csr_array) -> sparse.csr_array:
    """Keep the links that are among both words' strongest. A word with many counts each less."""
    strong = links.copy()
    for row in np.flatnonzero(np.diff(links.indptr) > MOST_LINKS):
        own = strong.data[links.indptr[row] : links.indptr[row + 1]]
        own[np.argsort(-own, kind="stable")[MOST_LINKS:]] = 0
    links = sparse.csr_array(strong * strong.T)
    links.eliminate_zeros()
    damping = sparse.diags_array(1 / np.sqrt(np.diff(links.indptr) + 1), dtype=np.float32)
    return sparse.csr_array(damping @ links.sign() @ damping).sorted_indices()


def _with_partners(vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """Move each word's vector towards those of its linked words. Similar ones pull the most."""
    cells = links.tocoo()
    alike = np.concatenate(
        [
            np.einsum("ij,ij->i", *(vectors[side[at : at + 50_000]] for side in cells.coords))
            for at in range(0, cells.nnz + 1, 50_000)
        ]
    )
    pull = sparse.csr_array((cells.data * np.maximum(alike, 0), cells.coords), links.shape)
    trust = np.minimum(np.diff(links.indptr) / 5, 1)[:, None]
    return unit(vectors + trust * unit(pull @ vectors))
