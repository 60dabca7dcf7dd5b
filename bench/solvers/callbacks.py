"""Users' callbacks: Brockett's cost beside Pymanopt, which solver to pick, and threads."""

import argparse
import ctypes
import time
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pymanopt
from harness import Table, measure, parse_flags, show
from library import BUILD, Array, Result, as_c, create

TOLERANCE = 1e-6  # on the norm of the gradient
REENTRANT = 2
SOLVERS = ("auto", "descent", "bb", "cg", "lbfgs", "trust-regions", "arc", "svrg", "srg", "vrnag")

callbacks = ctypes.CDLL(str(BUILD / "bench" / "solvers" / ".libs" / "costs.so"))


@dataclass
class Task:
    """Brockett's cost for a square matrix, and else PCA of its rows."""

    matrix: Array
    p: int
    hessian: bool = False
    result: Result = field(default_factory=Result)
    inside: Array = field(default_factory=lambda: np.zeros(1))

    def __post_init__(self) -> None:
        count, n = self.matrix.shape
        self.terms = 1 if count == n else count
        self.manifold = create("stiefel" if count == n else "grassmann", n, self.p, None)
        self.start = np.linalg.qr(np.random.default_rng(1).normal(size=(n, self.p)))[0]
        self.weights = np.arange(1.0, self.p + 1)
        self.x = self.start.copy()

    def solve(self, options: str, flags: int = 0) -> Array:
        self.x[:] = self.start
        given = (self.manifold, len(self.x), self.terms, self.matrix, int(self.hessian), flags)
        callbacks.bench_solve(*map(as_c, (*given, options, self.x, self.result, self.inside)))
        return self.x

    def product(self, x: Array) -> Array:
        return 2 * (self.matrix @ x) * self.weights

    def is_solved(self, x: Array) -> bool:
        """By the gradient, and by LAPACK's eigenvalues."""
        g = self.product(x)
        least = np.linalg.eigvalsh(self.matrix)[: self.p] @ self.weights[::-1]
        flat = np.linalg.norm(g - x @ (x.T @ g + g.T @ x) / 2) <= TOLERANCE
        return bool(flat and np.isclose(np.vdot(x, g) / 2, least, rtol=1e-10))

    def loosest(self) -> str:
        """Our `tol` is relative: the largest power of ten that meets the peers' tolerance."""
        return next(o for k in range(6, 14) if self.is_solved(self.solve(o := f"tol=1e-{k}")))


def brockett(n: int, p: int, hessian: bool) -> Task:
    a = np.random.default_rng(0).normal(size=(n, n))
    return Task((a + a.T) / 2, p, hessian)


def pca(count: int, n: int, p: int, decay: float) -> Task:
    return Task(np.random.default_rng(0).normal(size=(count, n)) * decay ** np.arange(n), p)


def by_pymanopt(task: Task) -> Array:
    manifold = pymanopt.manifolds.Stiefel(*task.start.shape)
    wrap = pymanopt.function.numpy(manifold)
    problem = pymanopt.Problem(
        manifold,
        wrap(lambda x: np.vdot(x, task.product(x)) / 2),
        euclidean_gradient=wrap(lambda x: task.product(x)),
        euclidean_hessian=wrap(lambda x, u: task.product(u)),
    )
    solver = pymanopt.optimizers.TrustRegions(min_gradient_norm=TOLERANCE, verbosity=0)
    return np.asarray(solver.run(problem, initial_point=task.start).point)


def against_pymanopt(flags: argparse.Namespace) -> None:
    table = Table("A user's callback", flags)
    for n, p in ((20, 3), (1000, 10)):
        if not table.wants(name := f"Brockett, St({n}, {p})", large=n > 100):
            continue
        task = brockett(n, p, hessian=True)
        ours = partial(task.solve, task.loosest())
        assert task.is_solved(by_pymanopt(task))
        table.row(name, ours, {"Pymanopt": partial(by_pymanopt, task)}, None)
        if n > 100:
            began = time.perf_counter()
            ours()
            outside = 1 - task.inside[0] / (time.perf_counter() - began)
            print(f"\nOutside the callback: {outside:.1%} of the time; the target is under 10%")


def choice(budget: float) -> None:
    print("\n| Milliseconds (passes) | " + " | ".join(SOLVERS) + " |")
    print("| --- " * (len(SOLVERS) + 1) + "|")
    for name, task in {
        "Brockett, St(20, 3), with Hessian": brockett(20, 3, True),
        "Brockett, St(200, 5), with Hessian": brockett(200, 5, True),
        "Brockett, St(200, 5)": brockett(200, 5, False),
        "PCA, 200 terms": pca(200, 30, 4, 0.95),
        "PCA, 2000 terms": pca(2000, 30, 4, 0.95),
        "PCA, 20000 terms": pca(20000, 30, 4, 0.95),
    }.items():
        cells = []
        for solver in SOLVERS:
            work = partial(task.solve, f"solver={solver} tol=1e-8 max_passes=5000 threads=1")
            text = f"{1e3 * measure(work, budget).median:.3g} ({task.result.passes:.0f})"
            cells.append(text if task.result.error <= 1e-8 else "over 5000 passes")
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


def reentrant(budget: float) -> None:
    print("\n| Terms | Flags 0 | `RO_REENTRANT` | Ratio |\n| --- | --- | --- | --- |")
    for count, n, p in ((50, 6, 1), (500, 6, 1), (5000, 6, 1), (20000, 30, 4)):
        solve = partial(pca(count, n, p, 0.95).solve, "solver=lbfgs tol=0 max_iterations=15")
        plain, spread = (measure(partial(solve, flags), budget).median for flags in (0, REENTRANT))
        print(f"| {count}, G({p}, {n}) | {show(plain)} | {show(spread)} | {plain / spread:.2f} |")


def main() -> None:
    flags = parse_flags(__doc__)
    against_pymanopt(flags)
    for part in (choice, reentrant):
        if flags.only in part.__name__:
            part(0.03 if flags.quick else 0.3)


if __name__ == "__main__":
    main()
