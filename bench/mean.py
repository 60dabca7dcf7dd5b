"""The Fréchet mean of SPD matrices, and all pairs of distances, beside the Python peers."""

import sys
import warnings
from functools import partial

import datasets
import numpy as np
import pymanopt
from harness import Table, Work, parse_flags, peak_memory
from library import Array, call, create, lib
from pyriemann.geometry.distance import pairwise_distance
from pyriemann.geometry.mean import mean_riemann

TOLERANCE = 1e-8  # the peers'; riemopt, on its defaults, goes on to rounding


class Spectra:
    """The samples, whitened at a point and diagonalized: the cost and its derivatives."""

    def __init__(self, samples: Array) -> None:
        self.samples = samples
        self.at = np.empty(0)

    def move(self, x: Array) -> None:
        if np.array_equal(x, self.at):
            return
        self.at = x.copy()
        self.factor = np.linalg.cholesky(x)
        self.whitener = np.linalg.inv(self.factor)
        values, self.vectors = np.linalg.eigh(self.whitener @ self.samples @ self.whitener.conj().T)
        self.logs = np.log(values)
        self.curvatures: Array | None = None

    def average(self, left: Array) -> Array:
        """The mean of left_i V_iᵀ."""
        total: Array = (left @ self.vectors.conj().mT).mean(axis=0)
        return (total + total.conj().T) / 2

    def cost(self, x: Array) -> float:
        self.move(x)
        return float(np.vdot(self.logs, self.logs)) / len(self.logs) / 2

    def mean_log(self, x: Array) -> Array:
        self.move(x)
        return self.average(self.vectors * self.logs[:, None])

    def gradient(self, x: Array) -> Array:
        whitened = self.mean_log(x)
        return np.asarray(-self.factor @ whitened @ self.factor.conj().T)

    def hessian(self, x: Array, u: Array) -> Array:
        self.move(x)
        if self.curvatures is None:
            half = np.abs(self.logs[:, None] - self.logs[:, :, None]) / 2 + 1e-30
            self.curvatures = half / np.tanh(half)
        turned = (
            self.vectors.conj().mT @ (self.whitener @ u @ self.whitener.conj().T) @ self.vectors
        )
        whitened = self.average(self.vectors @ (self.curvatures * turned))
        return np.asarray(self.factor @ whitened @ self.factor.conj().T)


def pymanopt_mean(samples: Array) -> Array:
    """Trust regions with the exact Hessian, and one eigendecomposition for each point."""
    kind = "Hermitian" if np.iscomplexobj(samples) else "Symmetric"
    manifold = getattr(pymanopt.manifolds, f"{kind}PositiveDefinite")(samples.shape[1])
    spectra, wrap = Spectra(samples), pymanopt.function.numpy(manifold)
    problem = pymanopt.Problem(
        manifold,
        wrap(lambda x: spectra.cost(x)),
        riemannian_gradient=wrap(lambda x: spectra.gradient(x)),
        riemannian_hessian=wrap(lambda x, u: spectra.hessian(x, u)),
    )
    solver = pymanopt.optimizers.TrustRegions(min_gradient_norm=TOLERANCE, verbosity=0)
    radius = manifold.typical_dist  # eight times its default, which costs it iterations
    start = samples.mean(axis=0)
    return np.asarray(
        solver.run(problem, initial_point=start, Delta0=radius, Delta_bar=10 * radius).point
    )


def our_mean(samples: Array, options: str = "") -> Array:
    count, n, _ = samples.shape
    mean: Array = np.empty_like(samples[0])
    manifold = create("hpd" if np.iscomplexobj(samples) else "spd", n, None)
    call("ro_frechet_mean", manifold, count, samples, None, options, mean, None)
    lib.ro_manifold_destroy(manifold)
    return mean


def hermitian_set(n: int, count: int) -> Array:
    """Complex matrices that are spread like the real ones."""
    rng = np.random.default_rng(n)
    gaussian = rng.normal(size=(count + 1, n, n)) + 1j * rng.normal(size=(count + 1, n, n))
    values, vectors = np.linalg.eigh(gaussian + gaussian.conj().mT)
    root = vectors[0] * np.geomspace(1, 10, n) @ vectors[0].conj().T
    factors = root @ vectors[1:] * np.exp(values[1:] * 0.7 / values.std() / 2)[:, None]
    return np.asarray(factors @ factors.conj().mT)


def mean_row(table: Table, name: str, samples: Array, target: float) -> float:
    def solves(mean: object) -> bool:
        return bool(np.linalg.norm(Spectra(samples).mean_log(np.asarray(mean))) <= TOLERANCE)

    peers: dict[str, Work] = {
        "Pymanopt": partial(pymanopt_mean, samples),
        "pyRiemann": partial(mean_riemann, samples, tol=TOLERANCE, maxiter=500),
    }
    assert solves(our_mean(samples))
    verified = {peer: work for peer, work in peers.items() if solves(work())}
    for peer in peers.keys() - verified.keys():
        print(f"{peer} did not reach the tolerance on: {name}", file=sys.stderr)
    return table.row(name, partial(our_mean, samples), verified, target)


def pairwise_row(table: Table, name: str, samples: Array, target: float) -> None:
    count, n, _ = samples.shape
    distances = np.empty((count, count))
    manifold = create("spd", n, None)
    ours = partial(call, "ro_pairwise_dist", manifold, count, samples, 0, None, distances)
    peer = partial(pairwise_distance, samples, metric="riemann")
    ours()
    np.testing.assert_allclose(distances, peer(), rtol=1e-10, atol=1e-12)
    table.row(name, ours, {"pyRiemann": peer}, target)


def main() -> None:
    warnings.simplefilter("ignore")
    flags = parse_flags(__doc__)
    table = Table("The mean and pairwise distances", flags)
    for n, count, spread, target in (
        (3, 100000, 0.7, 20),
        (5, 4480, 0.7, 60),
        (10, 1001, 0.7, 10),
        (22, 288, 0.7, 10),
        (22, 288, 2.5, 10),
        (64, 500, 0.7, 5),
        (256, 50, 0.7, 2),
    ):
        name = f"Mean, n = {n}, {count} matrices" + (", widely spread" if spread > 1 else "")
        if table.wants(name, large=count * n**2 > 5e5):
            mean_row(table, name, datasets.spd_cloud(n, count, spread), target)
    name = "Mean, n = 22, 288 EEG covariances"
    if table.wants(name) and (eeg := datasets.load(flags.data, datasets.EEG)) is not None:
        mean_row(table, name, eeg[:288], 25)
    for n, count, target in ((3, 5000, 20), (22, 288, 8), (64, 50, 4)):
        name = f"Complex mean, n = {n}, {count} matrices"
        if table.wants(name, large=n > 22):
            mean_row(table, name, hermitian_set(n, count), target)
    for n, count, target in ((5, 1000, 10), (22, 288, 20)):
        name = f"All pairs, n = {n}, {count} matrices"
        if table.wants(name, large=True):
            pairwise_row(table, name, datasets.spd_cloud(n, count), target)
    if table.wants("Memory", large=True):
        for n, count in ((3, 1000000), (5, 200000), (22, 10000)):
            samples = datasets.spd_cloud(n, count)
            ratio = 1 + peak_memory(partial(our_mean, samples)) / samples.nbytes
            print(f"\nMemory, n = {n}, {count} matrices: {ratio:.2f} times the input, with it")


if __name__ == "__main__":
    main()
