"""Weighting, reducing and searching word vectors. Results are float32, and reproducible."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from simcore.threads import default_threads, in_threads

NEAREST = 100
MOST_CANDIDATES = 20_000  # Only this many of the most frequent words can be neighbours.
_BLOCK = 16_384
_ITERATIONS = 3


def unit_rows(vectors: Any) -> Any:
    """Scale each row, sparse or dense, to length 1. An empty row stays empty."""
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    scale = (1 / np.where(lengths > 1e-12, lengths, np.inf)).astype(np.float32)
    if not sparse.issparse(vectors):
        return vectors.astype(np.float32) * scale[:, None]
    data = vectors.data.astype(np.float32) * np.repeat(scale, np.diff(vectors.indptr))
    return sparse.csr_array((data, vectors.indices, vectors.indptr), vectors.shape)


def damped_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Return the positive PMI of log(1 + count): max(0, log(observed / expected by chance)).

    Taking the logarithm of the counts first keeps one set phrase from outweighing all the rest.
    """
    weights = sparse.csr_array(counts, dtype=np.float32, copy=True)
    weights.data = np.log1p(weights.data)
    rows, columns = (weights.sum(axis=axis, dtype=np.float64) for axis in (1, 0))
    by_chance = np.repeat(rows, np.diff(weights.indptr)) * columns[weights.indices]
    weights.data = np.maximum(np.log(weights.data * rows.sum() / by_chance), 0).astype(np.float32)
    weights.eliminate_zeros()
    return weights


def truncated_svd(matrix: sparse.csr_array, dimensions: int) -> np.ndarray:
    """Reduce the rows of X to U S, where X ≈ U S Vᵀ, with the strongest dimension first.

    A random basis is multiplied by X Xᵀ a few times, which turns it towards the strongest
    directions (subspace iteration; Halko, Martinsson and Tropp 2011). The columns are taken in
    blocks and V is never formed, because there can be a million attributes.
    """
    columns = matrix.tocsc()
    blocks = [columns[:, at : at + _BLOCK] for at in range(0, matrix.shape[1], _BLOCK)]

    def times_gram(basis: np.ndarray) -> np.ndarray:
        basis = np.ascontiguousarray(basis)
        parts = in_threads(lambda block: block @ (block.T @ basis), blocks, default_threads())
        return sum(parts, np.zeros_like(basis))

    shape = (matrix.shape[0], min(dimensions + 10, matrix.shape[0]))
    image = times_gram(np.random.default_rng(0).standard_normal(shape, np.float32))
    for _ in range(_ITERATIONS - 1):
        basis = linalg.qr(image, mode="economic")[0]
        image = times_gram(basis)
    values, rotation = linalg.eigh((basis.T @ image).astype(np.float64))
    vectors = basis @ (rotation * np.sqrt(np.maximum(values, 0))).astype(np.float32)
    vectors[np.diff(matrix.indptr) == 0] = 0  # An empty row stays empty despite rounding.
    return np.ascontiguousarray(vectors[:, ::-1][:, :dimensions])


def centred(vectors: np.ndarray) -> np.ndarray:
    """Subtract the mean vector, which all words have in common. An empty row stays empty."""
    vectors = unit_rows(vectors)
    return unit_rows(np.where(vectors.any(axis=1)[:, None], vectors - vectors.mean(axis=0), 0))


def stretching(vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """Return the matrix that stretches each direction by how well linked words agree on it.

    As in canonical correlation analysis, a generalised eigenproblem finds the directions along
    which a word's vector best predicts the mean of its partners' vectors. The small addition to
    the diagonal keeps that problem solvable. The strongest direction comes last.
    """
    vectors = vectors.astype(np.float64)
    partners = links @ vectors / np.maximum(links.sum(axis=1), 1e-9)[:, None]
    covariance, variance = vectors.T @ partners, vectors.T @ vectors
    variance += np.eye(len(variance)) * (1e-3 * variance.trace() / len(variance) + 1e-9)
    agreement, directions = linalg.eigh((covariance + covariance.T) / 2, variance)
    return directions * np.maximum(agreement, 0)


def nearest(vectors: Any, frequency: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's `NEAREST` neighbours among the most frequent words, and their cosines.

    The best comes first. A short list is padded with -1 and a cosine of 0.
    """
    candidates = np.sort(np.argsort(-frequency, kind="stable")[:MOST_CANDIDATES])
    return nearest_among(vectors, candidates, len(frequency))


def nearest_among(vectors: Any, candidates: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """As `nearest`, for the first n rows, with the rows that may be neighbours given."""
    top, dense, rest = min(NEAREST, len(candidates) - 1), vectors, None
    if sparse.issparse(vectors):
        # The columns that many words have hold nearly all the work, and go faster as a dense block.
        sizes = np.bincount(vectors.indices, minlength=vectors.shape[1])
        full = np.argsort(-sizes, kind="stable")[: min(2000, np.sum(sizes > n / 30))]
        dense, rest = vectors[:, full].toarray(), vectors[:, np.setdiff1d(range(len(sizes)), full)]
        rest_of_others = rest[candidates].T.tocsr()
    others = dense[candidates].T

    def of_block(first: int) -> tuple[np.ndarray, np.ndarray]:
        cosines = dense[first : first + 256] @ others
        if rest is not None:
            cosines += (rest[first : first + 256] @ rest_of_others).toarray()
        own = np.flatnonzero((candidates >= first) & (candidates < first + 256))
        cosines[candidates[own] - first, own] = -2  # A word is not its own neighbour.
        best = np.argpartition(cosines, -top, axis=1)[:, -top:]
        values = np.take_along_axis(cosines, best, 1)
        order = np.lexsort((best, -values))
        return np.take_along_axis(best, order, 1), np.take_along_axis(values, order, 1)

    blocks = in_threads(of_block, range(0, n, 256), default_threads())
    places, cosines = (np.concatenate(parts)[:n] for parts in zip(*blocks, strict=True))
    words = np.where(cosines > 0, candidates[places], -1).astype(np.int32)
    return words, np.maximum(cosines, 0)
