"""Weighing, compressing and searching word vectors. All is float32, and the same on every run."""

from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from simcore.progress import default_threads, in_threads

NEAREST = 100
MOST_CANDIDATES = 20_000  # Neighbours are sought among so many frequent words, to stay linear.
_BLOCK = 16_384
_ITERATIONS = 3


def unit(vectors: Any) -> Any:
    """Scale each row, sparse or dense, to length 1. An empty row stays empty."""
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    scale = (1 / np.where(lengths > 1e-12, lengths, np.inf)).astype(np.float32)
    if not sparse.issparse(vectors):
        return vectors.astype(np.float32) * scale[:, None]
    data = vectors.data.astype(np.float32) * np.repeat(scale, np.diff(vectors.indptr))
    return sparse.csr_array((data, vectors.indices, vectors.indptr), vectors.shape)


def damped_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Positive PMI of log(1 + count), in which a set phrase cannot outweigh all else."""
    weights = sparse.csr_array(counts, dtype=np.float32, copy=True)
    weights.data = np.log1p(weights.data)
    rows, columns = (weights.sum(axis=axis, dtype=np.float64) for axis in (1, 0))
    by_chance = np.repeat(rows, np.diff(weights.indptr)) * columns[weights.indices]
    weights.data = np.maximum(np.log(weights.data * rows.sum() / by_chance), 0).astype(np.float32)
    weights.eliminate_zeros()
    return weights


def compressed(matrix: sparse.csr_array, dimensions: int) -> np.ndarray:
    """Return U S of a truncated SVD, strongest dimension first, by subspace iteration on X Xᵀ.

    Only the words' side is ever held whole: there can be a million attributes.
    """
    columns = matrix.tocsc()
    blocks = [columns[:, at : at + _BLOCK].tocsr() for at in range(0, matrix.shape[1], _BLOCK)]

    def gram(basis: np.ndarray) -> np.ndarray:
        basis = np.ascontiguousarray(basis)
        parts = in_threads(lambda block: block @ (block.T @ basis), blocks, default_threads())
        return sum(parts, np.zeros_like(basis))

    shape = (matrix.shape[0], min(dimensions + 10, matrix.shape[0]))
    image = gram(np.random.default_rng(0).standard_normal(shape, np.float32))
    for _ in range(_ITERATIONS - 1):
        basis = linalg.qr(image, mode="economic")[0]
        image = gram(basis)
    values, turn = linalg.eigh((basis.T @ image).astype(np.float64))
    vectors = basis @ (turn * np.sqrt(np.maximum(values, 0))).astype(np.float32)
    return vectors[:, ::-1][:, :dimensions] * (np.diff(matrix.indptr) > 0)[:, None]


def centred(vectors: np.ndarray) -> np.ndarray:
    """Subtract the mean vector, which is what all words have in common."""
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0) * vectors.any(axis=1, keepdims=True))


def along_links(vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """Stretch each direction by how well linked words agree on it: a canonical correlation."""
    vectors = vectors.astype(np.float64)
    partners = links @ vectors / np.maximum(links.sum(axis=1), 1e-9)[:, None]
    together, spread = vectors.T @ partners, vectors.T @ vectors
    spread += np.eye(len(spread)) * (1e-3 * spread.trace() / len(spread) + 1e-9)
    agreement, directions = linalg.eigh((together + together.T) / 2, spread)
    return unit(vectors @ (directions * np.maximum(agreement, 0)))


class Nearest(NamedTuple):
    """Each word's nearest others, best first. Past the end of a list stand -1 and a cosine of 0."""

    words: np.ndarray
    cosines: np.ndarray


def nearest(vectors: Any, frequency: np.ndarray) -> Nearest:
    candidates = np.sort(np.argsort(-frequency, kind="stable")[:MOST_CANDIDATES])
    top, dense, rest = min(NEAREST, len(candidates) - 1), vectors, None
    if sparse.issparse(vectors):
        # The columns that many words have hold nearly all the work, and go faster as a dense block.
        reach = np.bincount(vectors.indices, minlength=vectors.shape[1])
        wide = np.argsort(-reach, kind="stable")[: min(2000, np.sum(reach > len(frequency) / 30))]
        dense, rest = vectors[:, wide].toarray(), vectors[:, np.setdiff1d(range(len(reach)), wide)]
        rest_of_others = rest[candidates].T.tocsr()
    others = dense[candidates].T

    def of_block(first: int) -> tuple[np.ndarray, np.ndarray]:
        cosines = dense[first : first + 256] @ others
        if rest is not None:
            cosines += (rest[first : first + 256] @ rest_of_others).toarray()
        own = np.flatnonzero((candidates >= first) & (candidates < first + 256))
        cosines[candidates[own] - first, own] = -2
        best = np.argpartition(cosines, -top, axis=1)[:, -top:]
        values = np.take_along_axis(cosines, best, 1)
        order = np.lexsort((best, -values))
        return np.take_along_axis(best, order, 1), np.take_along_axis(values, order, 1)

    blocks = in_threads(of_block, range(0, len(frequency), 256), default_threads())
    places, cosines = map(np.concatenate, zip(*blocks, strict=True))
    words = np.where(cosines > 0, candidates[places], -1).astype(np.int32)
    return Nearest(words, np.maximum(cosines, 0))
