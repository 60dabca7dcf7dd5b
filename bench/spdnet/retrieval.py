"""The search pipeline in NumPy, in float64 and with LAPACK's eigensolver."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
LOCAL_SAMPLES = 50000


def pca(samples: Array, rank: int) -> tuple[Array, Array]:
    """With the signs of ro_pca, on which the distances between projected maps depend."""
    axes = np.linalg.eigh(np.cov(samples.T))[1][:, -rank:]
    return samples.mean(0), axes * np.sign(axes[np.abs(axes).argmax(0), np.arange(rank)])


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))


def spd_vector(maps: Array) -> Array:
    gram = maps @ maps.T
    squares = np.maximum(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram, 0)
    sigma = np.sqrt(squares).sum() / (len(maps) * (len(maps) - 1))
    values, axes = np.linalg.eigh(np.exp(-squares / (2 * sigma**2)))
    logarithm = (axes * np.log(np.maximum(values, 1e-4))) @ axes.T
    rows, columns = np.triu_indices(len(maps))
    v = logarithm[rows, columns] * np.where(rows == columns, 1, np.sqrt(2))
    return unit(np.sign(v) * np.sqrt(np.abs(v)))


def descriptors(maps: Array) -> Array:
    """From count x C x N maps. The first PCA sees the same evenly spread sample as in C."""
    count, _, cells = maps.shape
    taken = np.arange(count * cells + 1) * min(LOCAL_SAMPLES, count * cells) // (count * cells)
    chosen = np.flatnonzero(np.diff(taken))
    centre, basis = pca(maps[chosen // cells, :, chosen % cells], 64)
    vectors = np.stack([spd_vector(basis.T @ (m - centre[:, None])) for m in maps])
    centre, basis = pca(vectors, 256)
    return unit((vectors - centre) @ basis)


def distances(rows: Array) -> Array:
    return np.asarray(np.sqrt(np.maximum(2 - 2 * rows @ rows.T, 0)))


def recall_of_four(rows: Array, labels: Array) -> float:
    return float(4 * np.mean(labels[np.argsort(distances(rows))[:, :4]] == labels[:, None]))
