"""Sparse quadratic costs in C, on Stiefel, and max-cut beside Pymanopt's trust regions."""

import ctypes
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pymanopt
import scipy.linalg
import scipy.sparse
from harness import Table, measure, parse_flags, show
from library import BUILD, Array, Result, as_c, create

callbacks = ctypes.CDLL(str(BUILD / "bench" / "solvers" / ".libs" / "costs.so"))


@dataclass
class Quadratic:
    """tr(X^T S X W) / 2."""

    matrix: scipy.sparse.csr_array
    weights: Array
    manifold: ctypes.c_void_p
    start: Array

    def __post_init__(self) -> None:
        starts, columns = (a.astype(np.uintp) for a in (self.matrix.indptr, self.matrix.indices))
        self.arrays = (starts, columns, self.matrix.data, self.weights)
        self.record = np.array([*self.start.shape, *(a.ctypes.data for a in self.arrays)], np.uintp)
        self.result = Result()

    def solve(self, solver: str) -> None:
        given = (self.manifold, self.record, solver, self.start.copy(), self.result)
        assert callbacks.bench_solve_sparse(*map(as_c, given)) == 0

    def product(self, x: Array) -> Array:
        image: Array = self.matrix @ x * self.weights
        return image


def by_pymanopt(task: Quadratic) -> float:
    """Its oblique manifold has unit columns, so it sees the transpose."""
    manifold = pymanopt.manifolds.Oblique(*task.start.T.shape)
    wrap = pymanopt.function.numpy(manifold)
    problem = pymanopt.Problem(
        manifold,
        wrap(lambda x: np.vdot(x.T, task.product(x.T)) / 2),
        euclidean_gradient=wrap(lambda x: task.product(x.T).T),
        euclidean_hessian=wrap(lambda x, u: task.product(u.T).T),
    )
    solver = pymanopt.optimizers.TrustRegions(verbosity=0)
    return float(solver.run(problem, initial_point=task.start.T).cost)


def brockett(n: int, p: int) -> Quadratic:
    """The matrix is tridiagonal, with 1 to n on the diagonal and ones beside it."""
    bands = [np.ones(n - 1), np.arange(1.0, n + 1), np.ones(n - 1)]
    matrix = scipy.sparse.diags_array(bands, offsets=(-1, 0, 1), format="csr")
    start = np.linalg.qr(np.random.default_rng(0).normal(size=(n, p)))[0]
    return Quadratic(matrix, np.arange(1.0, p + 1), create("stiefel", n, p, None), start)


def max_cut(graph: Path, rank: int) -> Quadratic:
    i, j, w = np.loadtxt(graph, skiprows=1).T
    n = int(max(i.max(), j.max()))
    half = scipy.sparse.csr_array((w, (i.astype(int) - 1, j.astype(int) - 1)), shape=(n, n))
    start = np.random.default_rng(0).normal(size=(n, rank))
    start /= np.linalg.norm(start, axis=1, keepdims=True)
    return Quadratic(half + half.T, np.ones(rank), create("elliptope", n, rank, None), start)


def time_brockett(solver: str, budget: float) -> str:
    """Alone, as Pymanopt takes too long. The least cost is from LAPACK."""
    task = brockett(3000, 5)
    seconds = measure(partial(task.solve, solver), budget).median
    bands = task.matrix.diagonal(), task.matrix.diagonal(1)
    least = scipy.linalg.eigvalsh_tridiagonal(*bands, select="i", select_range=(0, 4))
    np.testing.assert_allclose(task.result.cost, least @ task.weights[::-1] / 2, rtol=1e-12)
    return f"{show(seconds)}, {task.result.passes:.0f} passes"


def main() -> None:
    flags = parse_flags(__doc__)
    table = Table("Sparse quadratic costs", flags)
    for graph in flags.data.glob("gset/G14*") if flags.data else ():
        if table.wants(name := "Max-cut of G14 on the elliptope, rank 40"):
            task = max_cut(graph, 40)
            task.solve("auto")
            np.testing.assert_allclose(task.result.cost, by_pymanopt(task), rtol=1e-9)
            table.row(
                name, partial(task.solve, "auto"), {"Pymanopt": partial(by_pymanopt, task)}, 4
            )
    for solver in ("lbfgs", "trust-regions"):
        if table.wants(name := f"Brockett, St(3000, 5), {solver}"):
            print(f"\n{name}: {time_brockett(solver, table.budget)}")


if __name__ == "__main__":
    main()
