"""Steps on embedding tables, beside Geoopt's optimizers: on some rows of a table, and on all.

Each sparse step takes other rows, as training does, so that they do not come from the cache. Geoopt
is given its gradients as coalesced sparse tensors, made beforehand.
"""

from itertools import cycle

import geoopt
import numpy as np
import torch
from harness import Table, parse_flags
from library import Array, bind, create
from numpy.typing import NDArray

ROWS_IN_A_STEP, BATCHES, STEP = 512, 400, 1e-4
OPTIONS = {"sgd": f"step={STEP}", "adam": f"step={STEP} amsgrad=no"}
MANIFOLDS = {"poincare": geoopt.PoincareBall, "sphere": geoopt.Sphere}


def start(kind: str, rows: int, n: int) -> Array:
    x = np.random.default_rng(0).normal(size=(rows, n))
    radius = 1 if kind == "sphere" else 0.5
    return np.asarray(radius * x / np.linalg.norm(x, axis=1, keepdims=True))


def stepper_on(kind: str, x: Array, solver: str) -> object:
    power = create("power", create(kind, x.shape[1], None), len(x), None)
    return create("stepper", power, solver, OPTIONS[solver], 0)


def verify(before: Array, ours: Array, theirs: torch.Tensor) -> None:
    """The moves agree to first order: Geoopt's retraction on the ball is x + u."""
    move = ours - before
    miss = np.linalg.norm(move - (theirs.detach().numpy() - before))
    assert miss < 1e-2 * np.linalg.norm(move)


def sparse_gradient(rows: NDArray[np.int64], values: Array, shape: tuple[int, ...]) -> torch.Tensor:
    indices, entries = torch.tensor(rows[None]), torch.tensor(values)
    return torch.sparse_coo_tensor(indices, entries, shape, check_invariants=False).coalesce()


def sparse_row(table: Table, name: str, kind: str, rows: int, n: int, solver: str) -> None:
    rng, x = np.random.default_rng(1), start(kind, rows, n)
    theirs = geoopt.ManifoldParameter(torch.tensor(x), manifold=MANIFOLDS[kind]())
    peer = {"sgd": geoopt.optim.SparseRiemannianSGD, "adam": geoopt.optim.SparseRiemannianAdam}
    optimizer, stepper = peer[solver]([theirs], lr=STEP), stepper_on(kind, x, solver)
    values = rng.normal(size=(ROWS_IN_A_STEP, n))
    batches = [rng.choice(rows, ROWS_IN_A_STEP, replace=False) for _ in range(BATCHES)]
    our_steps = cycle(
        [bind("ro_stepper_step_factors", stepper, x, len(b), b, values) for b in batches]
    )
    gradients = cycle([sparse_gradient(b, values, x.shape) for b in batches])

    def their_step() -> None:
        theirs.grad = next(gradients)
        optimizer.step()

    def our_step() -> None:
        assert next(our_steps)() == 0

    before = x.copy()
    our_step()
    their_step()
    verify(before, x, theirs)
    table.row(name, our_step, {"Geoopt": their_step}, 5 if kind == "poincare" else 2, memory=0)


def dense_row(table: Table, name: str, kind: str, rows: int, n: int) -> None:
    x, gradient = start(kind, rows, n), np.random.default_rng(1).normal(size=(rows, n))
    theirs = geoopt.ManifoldParameter(torch.tensor(x), manifold=MANIFOLDS[kind]())
    theirs.grad = torch.tensor(gradient)
    optimizer, before = geoopt.optim.RiemannianAdam([theirs], lr=STEP), x.copy()
    ours = bind("ro_stepper_step", stepper_on(kind, x, "adam"), x, gradient)
    assert ours() == 0
    optimizer.step()
    verify(before, x, theirs)
    table.row(name, ours, {"Geoopt": optimizer.step}, 2, memory=0)


def main() -> None:
    table = Table("The stepper on tables", parse_flags(__doc__))
    for solver, kind, rows, n in (
        ("adam", "poincare", 10_000, 10),
        ("adam", "poincare", 1_000_000, 10),
        ("sgd", "poincare", 1_000_000, 10),
        ("adam", "sphere", 100_000, 64),
    ):
        name = f"{solver} on {ROWS_IN_A_STEP} of {rows:,} rows, {kind}({n})"
        if table.wants(name, large=rows > 100_000):
            sparse_row(table, name, kind, rows, n, solver)
    for kind, rows, n in (("poincare", 100, 10), ("poincare", 100_000, 10), ("sphere", 100_000, 3)):
        if table.wants(name := f"adam on all {rows:,} rows, {kind}({n})", large=rows > 100):
            dense_row(table, name, kind, rows, n)


if __name__ == "__main__":
    main()
