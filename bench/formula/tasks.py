"""Twelve problems as formulas, each small and large, with a start and the least cost if known."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bridge import Unknown
from datasets import load
from library import Array

G14_BOUND = 3191.5668  # of the relaxation, from Helmberg and Rendl's Gset


@dataclass(frozen=True)
class Task:
    """`sizes` and the order of `data` are as callbacks.c reads them."""

    text: str
    unknowns: dict[str, Unknown]
    data: dict[str, Any]
    sizes: tuple[int, ...]
    least: float | None = None


rng = np.random.default_rng(0)


Maker = Callable[[bool, Path | None], Task]


def make_task(make: Maker, large: bool, folder: Path | None) -> Task:
    """A problem is the same whichever came before it."""
    rng.bit_generator.state = np.random.default_rng(0).bit_generator.state
    return make(large, folder)


def frame(*shape: int) -> Array:
    """Orthonormal columns; a square one is a rotation."""
    q: Array = np.linalg.qr(rng.normal(size=shape))[0]
    if shape[-1] == shape[-2]:
        q[..., 0] *= np.linalg.det(q)[..., None]
    return q


def symmetric(n: int) -> Array:
    a = rng.normal(size=(n, n))
    return (a + a.T) / 2


def pairs(nodes: int, count: int) -> dict[str, Any]:
    i = rng.integers(nodes, size=count)
    return {"i": i, "j": (i + rng.integers(1, nodes, size=count)) % nodes}


def subspace(large: bool, _: Path | None) -> Task:
    n, p = (1000, 10) if large else (50, 3)
    a, x = symmetric(n), Unknown(("grassmann", n, p), frame(n, p))
    least = -np.linalg.eigvalsh(a)[-p:].sum()
    return Task("-trace(X.T @ A @ X)", {"X": x}, {"A": a}, (n, p), least)


def brockett(large: bool, _: Path | None) -> Task:
    n, p = (1000, 10) if large else (50, 3)
    a, w, x = symmetric(n), np.arange(p, 0.0, -1), Unknown(("stiefel", n, p), frame(n, p))
    least = float(np.linalg.eigvalsh(a)[:p] @ w)
    return Task("trace(X.T @ A @ X @ diag(w))", {"X": x}, {"A": a, "w": w}, (n, p), least)


def procrustes(large: bool, _: Path | None) -> Task:
    count, n = (20000, 30) if large else (200, 10)
    a = rng.normal(size=(count, n))
    b = a @ frame(n, n) + 0.1 * rng.normal(size=a.shape)
    least = np.sum(a**2 + b**2) - 2 * np.linalg.svd(a.T @ b)[1].sum()
    x = Unknown(("rotations", n), frame(n, n))
    return Task("sum((A @ X - B)**2)", {"X": x}, {"A": a, "B": b}, (count, n), least)


def max_cut(large: bool, folder: Path | None) -> Task:
    nodes, count, p = (800, 4694, 40) if large else (100, 400, 12)
    edges, least = {**pairs(nodes, count), "w": np.ones(count)}, None
    if large and folder and (found := list(folder.glob("gset/G14*"))):
        i, j, w = np.loadtxt(found[0], skiprows=1).T
        edges, least = {"i": i.astype(int) - 1, "j": j.astype(int) - 1, "w": w}, -G14_BOUND
    y = rng.normal(size=(nodes, p))
    unknown = Unknown(("oblique", nodes, p), y / np.linalg.norm(y, axis=1, keepdims=True))
    text = "sum(w * (sum(Y[i] * Y[j], axis=1) - 1)) / 2"
    return Task(text, {"Y": unknown}, edges, (count, p), least)


def completion(large: bool, _: Path | None) -> Task:
    n, rank, count = (20000, 10, 1_000_000) if large else (60, 3, 1500)
    left, right = n * frame(n, rank), frame(n, rank)
    at = {"i": rng.integers(n, size=count), "j": rng.integers(n, size=count)}
    data = {**at, "a": np.sum(left[at["i"]] * right[at["j"]], axis=1)}
    near = np.linalg.qr(right + frame(n, rank))[0]
    x = Unknown(("fixed_rank", n, n, rank), np.stack([left @ (right.T @ near), near]))
    text = "sum((sum(X.L[i] * X.V[j], axis=1) - a)**2)"
    return Task(text, {"X": x}, data, (count, rank, n), 0)


def joint_diagonalization(large: bool, folder: Path | None) -> Task:
    count, n = (576, 22) if large else (30, 6)
    axes, variances = frame(n, n), rng.uniform(1, 4, size=(count, 1, n))
    c = (axes * variances) @ axes.T
    least: float | None = -np.sum(variances**2)
    if large and (eeg := load(folder, "eeg_motor_imagery/cov.npy")) is not None:
        c, least = eeg / np.abs(eeg).mean(), None
    x = Unknown(("rotations", n), frame(n, n))
    return Task("-sum(diag(X.T @ C @ X)**2)", {"X": x}, {"C": (c + c.mT) / 2}, (count, n), least)


def ica(large: bool, _: Path | None) -> Task:
    count, n = (50000, 16) if large else (500, 4)
    a = rng.laplace(size=(count, n)) @ frame(n, n)
    x = Unknown(("rotations", n), frame(n, n))
    return Task("sum(log(cosh(A @ X))) / A.shape[0]", {"X": x}, {"A": a}, (count, n))


def tyler(large: bool, _: Path | None) -> Task:
    count, n = (20000, 20) if large else (300, 5)
    a = rng.standard_t(3, size=(count, 1)) * rng.normal(size=(count, n)) @ symmetric(n)
    text = "A.shape[1] * mean(log(sum((A @ inv(S)) * A, axis=1))) + logdet(S)"
    return Task(text, {"S": Unknown(("spd", n), np.eye(n))}, {"A": a}, (count, n))


def mixture(large: bool, _: Path | None) -> Task:
    count, n, k = (20000, 8, 5) if large else (500, 2, 3)
    means = 6 * frame(max(n, k), max(n, k))[:k, :n]
    a = means[rng.integers(k, size=count)] + rng.normal(size=(count, n))
    unknowns = {
        "w": Unknown(("sphere", k), np.full(k, k**-0.5)),
        "M": Unknown(("euclidean", n), means + rng.normal(size=means.shape) / 2, k),
        "P": Unknown(("spd", n), np.tile(np.eye(n), (k, 1, 1)), k),
    }
    text = (
        "D = A - M[:, None]; c = log(w**2) + logdet(P) / 2;"
        "-mean(logsumexp(c[:, None] - sum((D @ P) * D, axis=2) / 2, axis=0))"
    )
    return Task(text, unknowns, {"A": a}, (count, n, k))


def phase_retrieval(large: bool, _: Path | None) -> Task:
    count, n = (4000, 256) if large else (160, 16)
    a, z, noise = (rng.normal(size=(*s, 2)) @ (1, 1j) for s in ((count, n), (n,), (n,)))
    unknown = Unknown(("complex_euclidean", n), z + noise / 2)
    data = {"A": a, "b": np.abs(a @ z) ** 2}
    return Task("mean((abs(A @ z)**2 - b)**2)", {"z": unknown}, data, (count, n), 0)


def rotation_averaging(large: bool, _: Path | None) -> Task:
    nodes, count = (20000, 100_000) if large else (50, 200)
    truth, at = frame(nodes, 3, 3), pairs(nodes, count)
    u, _s, vt = np.linalg.svd(truth + 0.2 * rng.normal(size=truth.shape))
    data = {**at, "M": truth[at["i"]].mT @ truth[at["j"]]}
    r = Unknown(("rotations", 3), u @ vt, nodes)
    return Task("sum((R[j] - R[i] @ M)**2)", {"R": r}, data, (count,), 0)


def hyperbolic_embedding(large: bool, _: Path | None) -> Task:
    nodes, n, count = (5000, 5, 200_000) if large else (40, 2, 600)
    truth, at = rng.uniform(-0.8, 0.8, size=(nodes, n)) / n**0.5, pairs(nodes, count)
    s, gaps = 1 - np.sum(truth**2, axis=1), np.sum((truth[at["i"]] - truth[at["j"]]) ** 2, axis=1)
    data = {**at, "d": np.arccosh(1 + 2 * gaps / (s[at["i"]] * s[at["j"]]))}
    x = Unknown(("poincare", n), truth + rng.uniform(-0.1, 0.1, truth.shape) / n**0.5, nodes)
    text = (
        "s = 1 - sum(X**2, axis=1);"
        "sum((arccosh(1 + 2 * sum((X[i] - X[j])**2, axis=1) / (s[i] * s[j])) - d)**2)"
    )
    return Task(text, {"X": x}, data, (count, n, nodes), 0)


PROBLEMS: tuple[Maker, ...] = (
    *(subspace, brockett, procrustes, max_cut, completion, joint_diagonalization),
    *(ica, tyler, mixture, phase_retrieval, rotation_averaging, hyperbolic_embedding),
)
