"""PCA to a gap of 1e-6, and single epochs of the stochastic solvers, beside the Python peers."""

from functools import partial

import datasets
import geoopt
import numpy as np
import pymanopt
import scipy.linalg
import scipy.sparse
import torch
from harness import Table, Work, parse_flags
from library import Array, call, create, lib
from scipy.sparse.linalg import LinearOperator, svds
from sklearn.decomposition import PCA

GAP = 1e-6
BATCH = 128


def covariance_of(samples: Array) -> Array:
    centred = samples - samples.mean(axis=0)
    return np.asarray(centred.T @ centred / len(samples))


class Judge:
    """The gap of a basis, by LAPACK."""

    def __init__(self, covariance: Array, p: int) -> None:
        self.covariance = covariance
        self.least = float(np.linalg.eigvalsh(covariance)[:-p].sum())

    def gap(self, basis: object) -> float:
        u = np.asarray(basis)
        np.testing.assert_allclose(u.T @ u, np.eye(u.shape[1]), atol=1e-10)
        return float(np.trace(self.covariance) - np.vdot(u, self.covariance @ u)) / self.least - 1


def random_basis(n: int, p: int) -> Array:
    return np.ascontiguousarray(np.linalg.qr(np.random.default_rng(0).normal(size=(n, p)))[0])


def pymanopt_pca(covariance: Array, p: int, iterations: int, costs: list[float]) -> Array:
    """Conjugate gradients, preconditioned by (UᵀCU)⁻¹, with one product by C for each point."""
    manifold = pymanopt.manifolds.Grassmann(len(covariance), p)
    # Its own retraction takes an SVD, and is several times slower.
    manifold.retraction = lambda u, v: cholesky_qr(u + v)
    wrap, total = pymanopt.function.numpy(manifold), np.trace(covariance)
    last: dict[str, Array] = {}

    def image(u: Array) -> Array:
        if last.get("u") is not u:
            last.update(u=u, image=covariance @ u)
        return last["image"]

    def gradient(u: Array) -> Array:
        last["moments"] = u.T @ image(u)
        costs.append(total - np.trace(last["moments"]))
        return 2 * (u @ last["moments"] - image(u))

    problem = pymanopt.Problem(
        manifold,
        wrap(lambda u: total - np.vdot(u, image(u))),
        riemannian_gradient=wrap(gradient),
        preconditioner=lambda u, v: v @ np.linalg.inv(last["moments"]),
    )
    solver = pymanopt.optimizers.ConjugateGradient(
        max_iterations=iterations, min_gradient_norm=0, verbosity=0
    )
    return np.asarray(solver.run(problem, initial_point=random_basis(len(covariance), p)).point)


def cholesky_qr(a: Array) -> Array:
    return np.asarray(a @ np.linalg.inv(np.linalg.cholesky(a.T @ a)).T)


def pymanopt_iterations(judge: Judge, p: int) -> int:
    """The peer is told when it has reached the gap; riemopt has to find that out itself."""
    for limit in (64, 256, 1024):
        costs: list[float] = []
        pymanopt_pca(judge.covariance, p, limit, costs)
        for iteration, cost in enumerate(costs):
            if cost / judge.least - 1 <= GAP:
                return iteration + 1
    raise RuntimeError("Pymanopt did not reach the gap")


def lapack_pca(covariance: Array, p: int) -> Array:
    n = len(covariance)
    return np.asarray(scipy.linalg.eigh(covariance, subset_by_index=(n - p, n - 1))[1])


def our_pca(samples: Array, p: int) -> Array:
    basis = np.empty((samples.shape[1], p))
    call("ro_pca", *samples.shape, samples, p, None, basis, None, None, None)
    return basis


def our_pca_of_covariance(covariance: Array, p: int) -> Array:
    basis = np.empty((len(covariance), p))
    call("ro_pca_of_covariance", len(covariance), covariance, p, None, basis, None, None)
    return basis


def solve_rows(table: Table, name: str, samples: Array, p: int, formed: bool, goal: float) -> None:
    """`formed`: every contender is handed the covariance."""
    judge = Judge(covariance_of(samples), p)

    def covariance() -> Array:
        return judge.covariance if formed else covariance_of(samples)

    ours = partial(our_pca, samples, p)
    if formed:
        ours = partial(our_pca_of_covariance, judge.covariance, p)
    iterations = pymanopt_iterations(judge, p)
    riemannian: dict[str, Work] = {
        "Pymanopt": lambda: pymanopt_pca(covariance(), p, iterations, [])
    }
    direct: dict[str, Work] = {
        "LAPACK syevr": lambda: lapack_pca(covariance(), p),
        "LAPACK syevd": lambda: np.linalg.eigh(covariance())[1][:, -p:],
    }
    contenders: list[Work] = [ours, *riemannian.values(), *direct.values()]
    for work in contenders:
        assert judge.gap(work()) <= GAP
    table.row(name, ours, direct | riemannian, goal)


def check_variances(scores: Array, variances: Array) -> None:
    """Each variance along the axes is within the tolerance of the true one."""
    found = np.sort(scores.var(axis=0))
    np.testing.assert_allclose(found, np.sort(variances)[-len(found) :], rtol=GAP)


def direct_row(table: Table, name: str, samples: Array, p: int) -> None:
    """Beside LAPACK on the smaller of the Gram matrix and the covariance."""
    wide = len(samples) < samples.shape[1]

    def lapack(whole: bool) -> Array:
        centred = samples - samples.mean(axis=0)
        square = centred @ centred.T if wide else centred.T @ centred
        order = len(square)
        values, vectors = (
            np.linalg.eigh(square)
            if whole
            else scipy.linalg.eigh(square, subset_by_index=(order - p, order - 1))
        )
        leading = vectors[:, -p:]
        return np.asarray(centred.T @ (leading / np.sqrt(values[-p:])) if wide else leading)

    check_variances(samples @ our_pca(samples, p), (samples @ lapack(True)).var(axis=0))
    peers: dict[str, Work] = {
        "LAPACK syevd": partial(lapack, True),
        "LAPACK syevr": partial(lapack, False),
    }
    table.row(name, partial(our_pca, samples, p), peers, 1.2)


def sparse_row(table: Table, name: str, columns: np.ndarray, p: int) -> None:
    """8000 × 10000, with entries in the given columns of random rows."""
    rng = np.random.default_rng(1)
    places = rng.integers(8000, size=len(columns)), columns
    samples = scipy.sparse.coo_array((rng.random(len(columns)), places), (8000, 10000)).tocsr()
    indices = [array.astype(np.uint64) for array in (samples.indptr, samples.indices)]
    pointers = [array.ctypes.data for array in (*indices, samples.data)]
    sparse = np.array([*samples.shape, *pointers, 0, 0, 0], np.uint64)  # an ro_sparse

    def ours() -> Array:
        basis = np.empty((samples.shape[1], p))
        call("ro_sparse_pca", sparse, p, None, basis, None, None, None)
        return basis

    def arpack(tol: float) -> Array:
        centre, transposed = samples.mean(axis=0), samples.T
        centred = LinearOperator(
            samples.shape,
            lambda v: samples @ v.ravel() - centre @ v.ravel(),
            lambda u: transposed @ u.ravel() - centre * u.sum(),
            dtype=float,
        )
        return np.asarray(svds(centred, p, tol=tol, rng=0)[2].T)

    loosest = 0.1  # then tightened until its variances are as good as ours must be
    variances = (samples @ arpack(0)).var(axis=0)
    while not np.allclose(
        np.sort((samples @ arpack(loosest)).var(axis=0)), np.sort(variances), GAP, 0
    ):
        loosest /= 3
    check_variances(samples @ ours(), variances)
    table.row(name, ours, {"ARPACK": partial(arpack, loosest)}, 2)


def wide_row(table: Table, name: str, samples: Array, p: int) -> None:
    def scikit_learn(**options: object) -> Array:
        return np.asarray(PCA(p, random_state=0, **options).fit(samples).components_.T)

    def kept(basis: object) -> float:
        return float((samples @ np.asarray(basis)).var(axis=0).sum())

    total = float(samples.var(axis=0).sum())
    least = total - kept(scikit_learn(svd_solver="arpack"))
    for power in range(1, 20):  # the fewest that reach the gap
        randomized = partial(scikit_learn, svd_solver="randomized", iterated_power=power)
        if (total - kept(randomized())) / least - 1 <= GAP:
            break
    assert (total - kept(our_pca(samples, p))) / least - 1 <= GAP
    peers: dict[str, Work] = {
        "scikit-learn randomized": randomized,
        "scikit-learn ARPACK": partial(scikit_learn, svd_solver="arpack"),
    }
    table.row(name, partial(our_pca, samples, p), peers, 2)


def batches(count: int) -> list[np.ndarray]:
    return np.array_split(np.random.default_rng(0).permutation(count), -(-count // BATCH))


def geoopt_epoch(centred: Array, start: Array, step: float) -> Array:
    samples = torch.from_numpy(centred)
    u = geoopt.ManifoldParameter(torch.tensor(start), manifold=geoopt.EuclideanStiefel())
    optimizer = geoopt.optim.RiemannianSGD([u], lr=step)
    with torch.no_grad():
        for batch in batches(len(centred)):
            rows = samples[batch]
            u.grad = rows.T @ (rows @ u * (-2 / len(batch)))
            optimizer.step()
    return np.asarray(u.detach().numpy())


def numpy_svrg_epoch(centred: Array, start: Array, step: float) -> Array:
    def euclidean(rows: Array, u: Array) -> Array:
        return rows.T @ (rows @ u * (-2 / len(rows)))

    def tangent(u: Array, z: Array) -> Array:
        return z - u @ (u.T @ z)

    u, full = start, euclidean(centred, start)
    for batch in batches(len(centred)):
        rows = centred[batch]
        correction = tangent(start, euclidean(rows, start) - full)
        q, r = np.linalg.qr(u - step * tangent(u, euclidean(rows, u) - correction))
        u = q * np.sign(np.diag(r))
    return u


def epoch_rows(table: Table, name: str, samples: Array, p: int) -> None:
    """Ours are iterations of a running solver, each with its full cost and gradient at the end."""
    centred, start = samples - samples.mean(axis=0), random_basis(samples.shape[1], p)
    judge = Judge(covariance_of(samples), p)
    step = 0.2 / float(np.linalg.eigvalsh(judge.covariance)[-1])
    problem = create("pca_problem", *samples.shape, samples, p, None)

    def ours(method: str, rate: float) -> tuple[Work, float]:
        """The next epoch, and the gap after the first."""
        solver = create("solver", problem, method, f"step={rate} batch={BATCH} tol=1e-300")
        call("ro_solver_set", solver, start)
        call("ro_solver_iterate", solver)
        cost: float = lib.ro_solver_result(solver).contents.cost
        return partial(call, "ro_solver_iterate", solver), cost / judge.least - 1

    peers = {"sgd": ("Geoopt", geoopt_epoch), "svrg": ("NumPy", numpy_svrg_epoch)}
    for method, (peer, epoch) in peers.items():
        work, gap = ours(method, step)
        theirs = partial(epoch, centred, start, step)
        assert gap <= 1.5 * judge.gap(theirs())  # the shuffles differ
        table.row(f"r{method.upper()} {name}", work, {peer: theirs}, 3)
    table.row(f"rNAG {name}", ours("nag", step / 10)[0], {"our rSGD": ours("sgd", step)[0]}, 0.67)


def main() -> None:
    flags = parse_flags(__doc__)
    table = Table("PCA", flags)
    yale, fashion = datasets.yale_b(flags.data), datasets.fashion_mnist()
    if table.wants(name := "PCA, generated, 2000 × 300, p = 10"):
        solve_rows(table, name, datasets.decaying(2000, 300), 10, False, 2)
    if yale is not None and table.wants(name := "PCA, Yale B, G(256, 2016)", large=True):
        solve_rows(table, name, yale[0], 256, False, 1.6)
    if fashion is not None and table.wants(name := "PCA, Fashion-MNIST's covariance, p = 32"):
        solve_rows(table, name, fashion, 32, True, 3)
    if table.wants(name := "PCA, generated, 400 × 20000, p = 50"):
        direct_row(table, name, datasets.decaying(400, 20000), 50)
    textures = datasets.load(flags.data, "kylberg6/grey128.npy")
    if textures is not None and table.wants(name := "PCA, Kylberg, 240 × 16384, p = 20"):
        direct_row(table, name, textures.reshape(240, -1), 20)
    if table.wants(name := "PCA, generated, 3000 × 1000, p = 500", large=True):
        direct_row(table, name, datasets.decaying(3000, 1000), 500)
    rng = np.random.default_rng(0)
    if table.wants(name := "PCA, sparse, Zipf's columns, 8000 × 10000, p = 20"):
        sparse_row(table, name, rng.zipf(1.2, 400000) % 10000, 20)
    if table.wants(name := "PCA, sparse noise, 8000 × 10000, p = 20", large=True):
        sparse_row(table, name, rng.integers(10000, size=400000), 20)
    if table.wants(name := "PCA, generated, 10000 × 20000, p = 16", large=True):
        wide_row(table, name, datasets.decaying(10000, 20000), 16)
    if yale is not None and table.wants(name := "epoch, Yale B", large=True):
        epoch_rows(table, name, yale[0], 256)
    if fashion is not None and table.wants(name := "epoch, Fashion-MNIST", large=True):
        epoch_rows(table, name, fashion, 32)


if __name__ == "__main__":
    main()
