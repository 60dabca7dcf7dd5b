"""The rest of the work on covariances: other means, the median, batches and matrix functions."""

import warnings
from functools import partial
from typing import Any

import datasets
import numpy as np
import torch
from harness import Table, Work, parse_flags
from library import Array, bind, call, create
from pyriemann.geometry import base, covariance, distance, geodesic, mean, median, tangentspace
from torch import Tensor

TOLERANCE = 1e-8  # the peers'
METRICS = {
    "log-euclidean": ("logeuclid", mean.mean_logeuclid),
    "log-cholesky": ("logchol", mean.mean_logchol),
    "bures-wasserstein": ("wasserstein", partial(mean.mean_wasserstein, tol=TOLERANCE)),
}


def row(table: Table, name: str, ours: tuple[Any, ...], out: Array, **peers: Work) -> None:
    """`ours` is a function's name and its arguments, and leaves in `out` what the peers return."""
    if not table.wants(name):
        return
    call(*ours)
    for peer, work in peers.items():
        error = np.linalg.norm(out - np.asarray(work())) / np.linalg.norm(out)
        assert error < 1e-6, f"{name}: {peer} differs by {error:.2g}"
    table.row(name, bind(*ours), peers, 2)


def centres(table: Table, size: str, samples: Array) -> None:
    count, n, _ = samples.shape
    out, few = np.empty((n, n)), samples[: int(3 * count**0.5)]
    distances = np.empty((len(few), len(few)))
    arguments = (count, samples, None, None, out, None)
    for metric, (theirs, their_mean) in METRICS.items():
        m = create("spd", n, f"metric={metric}")
        ours: tuple[Any, ...] = ("ro_frechet_mean", m, *arguments)
        row(table, f"Mean, {metric}, {size}", ours, out, pyRiemann=partial(their_mean, samples))
        ours = ("ro_pairwise_dist", m, len(few), few, 0, None, distances)
        peer = partial(distance.pairwise_distance, few, metric=theirs)
        row(table, f"All pairs, {metric}, {len(few)} × {n} × {n}", ours, distances, pyRiemann=peer)
    ours = ("ro_geometric_median", create("spd", n, None), *arguments)
    peer = partial(median.median_riemann, samples, tol=TOLERANCE, maxiter=500)
    row(table, f"Median, {size}", ours, out, pyRiemann=peer)


def recenter(samples: Array, reference: Array) -> Array:
    whitener = base.invsqrtm(reference)
    return np.asarray(whitener @ samples @ whitener)


def batches(table: Table, size: str, samples: Array) -> None:
    count, n, _ = samples.shape
    m, reference, others = create("spd", n, None), samples.mean(axis=0), samples[::-1].copy()
    flat, out = np.empty((count, n * (n + 1) // 2)), np.empty_like(samples)
    ours: tuple[Any, ...] = ("ro_spd_to_coordinates", m, reference, count, samples, flat)
    call(*ours)
    peer = partial(tangentspace.tangent_space, samples, reference)
    row(table, f"To coordinates, {size}", ours, flat, pyRiemann=peer)
    ours = ("ro_spd_from_coordinates", m, reference, count, flat, out)
    peer = partial(tangentspace.untangent_space, flat, reference)
    row(table, f"From coordinates, {size}", ours, out, pyRiemann=peer)
    ours = ("ro_covariance_recenter", n, 0, count, samples, reference, out)
    peer = partial(recenter, samples, reference)
    row(table, f"Recentring, {size}", ours, out, NumPy=peer)
    ours = ("ro_interpolate", m, count, samples, others, 0.3, out)
    peer = partial(geodesic.geodesic_riemann, samples, others, 0.3)
    row(table, f"Interpolation, {size}", ours, out, pyRiemann=peer)


def estimates(table: Table, count: int, n: int, times: int) -> None:
    rng = np.random.default_rng(n)
    series, out = (
        rng.normal(size=(n, n)) @ rng.normal(size=(count, n, times)),
        np.empty((count, n, n)),
    )
    for estimator, theirs in (("ledoit-wolf", "lwf"), ("oas", "oas"), ("sample", "scm")):
        options = f"estimator={estimator}"
        ours = ("ro_covariance_estimate", n, 0, count, times, series, options, out, None)
        peer = partial(covariance.covariances, series, theirs)
        row(table, f"Estimates, {estimator}, {count} × {n} × {times}", ours, out, pyRiemann=peer)


def logm_backward(x: Tensor, g: Tensor) -> Tensor:
    """The formula of Daleckii and Krein, which is faster than autograd."""
    values, vectors = torch.linalg.eigh(x)
    slopes = (values.log() - values.log()[:, None]) / (values - values[:, None])
    slopes.diagonal().copy_(1 / values)
    gradient: Tensor = vectors @ (slopes * (vectors.T @ g @ vectors)) @ vectors.T
    return gradient


def functions(table: Table, n: int) -> None:
    x, g = datasets.spd_cloud(n, 2)
    out, log = np.empty((n, n)), np.ascontiguousarray(base.logm(x))
    for name, given in (("logm", x), ("sqrtm", x), ("expm", log)):
        peers: dict[str, Work] = {"pyRiemann": partial(getattr(base, name), given)}
        if name == "expm":
            peers["PyTorch"] = partial(torch.linalg.matrix_exp, torch.from_numpy(given))
        row(table, f"{name}, n = {n}", (f"ro_spd_{name}", n, given, out), out, **peers)
    peer = partial(logm_backward, torch.from_numpy(x), torch.from_numpy(g))
    row(table, f"logm backward, n = {n}", ("ro_spd_logm_backward", n, x, g, out), out, PyTorch=peer)


def main() -> None:
    warnings.simplefilter("ignore")
    table = Table("Other work on covariances", parse_flags(__doc__))
    table.budget = min(table.budget, 0.3)
    for n, count in ((4, 1001),) if table.quick else ((4, 5001), (19, 301), (75, 41)):
        for part in (centres, batches):
            part(table, f"{count} × {n} × {n}", datasets.spd_cloud(n, count))
    estimates(table, 288, 22, 500)
    for n in (19,) if table.quick else (19, 75, 300):
        functions(table, n)


if __name__ == "__main__":
    main()
