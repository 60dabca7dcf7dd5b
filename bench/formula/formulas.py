"""Formulas beside the same text in JAX and autograd, a callback in C, and Pymanopt."""

import argparse
import ctypes
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from types import SimpleNamespace
from typing import Any

import autograd
import autograd.numpy as anp
import autograd.scipy.special
import jax
import jax.numpy as jnp
import numpy as np
import pymanopt
from bridge import Problem, Unknown, as_function, flatten
from harness import Table, Work, compare, parse_flags, show
from library import BUILD, Array, Result, as_c, call
from tasks import PROBLEMS, Task, make_task

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)  # a call then ends with its results

callbacks = ctypes.CDLL(str(BUILD / "bench" / "formula" / ".libs" / "callbacks.so"))

PEERS_FALL = 1e-6  # of Pymanopt's gradient; ours solves to its own, tighter default
TARGETS = {"JAX": 2.0, "callback": 0.5, "autograd, small": 10.0}


class CallbackTask(ctypes.Structure):
    _fields_ = (
        ("sizes", ctypes.c_int * 4),
        ("data", ctypes.c_void_p * 3),
        ("work", ctypes.c_void_p),
    )


def python_cost(task: Task, xp: Any, logsumexp: Callable[..., Any]) -> Callable[..., Any]:
    """Of the unknowns' arrays, and of the data."""
    function = as_function(task.text, xp, logsumexp)

    def cost(arrays: Any, data: Any) -> Any:
        values = {
            name: SimpleNamespace(L=a[0], V=a[1]) if unknown.kind[0] == "fixed_rank" else a
            for (name, unknown), a in zip(task.unknowns.items(), arrays, strict=True)
        }
        return function({**data, **values})

    return cost


def finished(compiled: Callable[..., Any], *arguments: Any) -> Any:
    results = compiled(*arguments)
    results[0].block_until_ready()
    return results


def checked(work: Callable[[], Any], want: Array) -> Work:
    """JAX and autograd give the conjugate of a complex gradient."""
    cost, gradient = work()
    got = np.concatenate([[cost], flatten([np.conj(part) for part in gradient])])
    assert np.linalg.norm(got - want) <= 1e-9 * np.linalg.norm(want)
    return work


def gradients(name: str, task: Task, large: bool, budget: float) -> dict[str, float]:
    """Prints a row for the cost and its Euclidean gradient. Returns the peers' times over ours."""
    problem = Problem(task.text, task.unknowns, task.data)
    want, got, work = np.zeros(problem.x.size + 1), np.zeros(problem.x.size + 1), np.zeros(1 << 20)
    point = tuple(map(as_c, (problem.x.size, problem.x)))
    ours = partial(callbacks.evaluate, None, problem.handle, *point, as_c(want))
    ours()

    arrays = [np.ascontiguousarray(a) for a in task.data.values()]
    given = CallbackTask(task.sizes, tuple(a.ctypes.data for a in arrays), work.ctypes.data)
    by_hand = partial(callbacks.evaluate, callbacks[name], ctypes.byref(given), *point, as_c(got))
    start = [unknown.value for unknown in task.unknowns.values()]
    compiled = jax.jit(jax.value_and_grad(python_cost(task, jnp, jax.scipy.special.logsumexp)))
    on_device = jax.device_put((start, task.data))
    by_hand()
    assert np.linalg.norm(got - want) <= 1e-9 * np.linalg.norm(want)
    peers: dict[str, Work] = {
        "JAX": checked(partial(finished, compiled, *on_device), want),
        "callback": by_hand,
    }
    if not large:
        traced = autograd.value_and_grad(python_cost(task, anp, autograd.scipy.special.logsumexp))
        peers["autograd, small"] = checked(partial(traced, start, task.data), want)

    # Each peer has all its turns, as none is there only to find the fastest.
    ratios, cells, own = {}, [], []
    for peer, theirs in peers.items():
        timing, timings = compare(ours, {peer: theirs}, budget)
        own.append(timing.median)
        ratios[peer] = timings[peer].median / timing.median
        cells.append(f"{show(timings[peer].median)}, **{ratios[peer]:.3g}×**")
    label = f"{name.replace('_', ' ')}, {' × '.join(map(str, task.sizes))}"
    print(f"| {label} | {show(float(np.median(own)))} | " + " | ".join(cells) + " |", flush=True)
    return ratios


def pymanopt_manifold(unknown: Unknown) -> Any:
    kind, *sizes = unknown.kind
    kinds, k = pymanopt.manifolds, {"k": unknown.power} if unknown.power else {}
    match kind:
        case "euclidean":
            return kinds.Euclidean(*unknown.value.shape)
        case "oblique":  # its columns are our rows
            return kinds.Oblique(*sizes[::-1])
        case "fixed_rank":  # as its two factors, which is faster than FixedRankEmbedded
            return kinds.Euclidean(*unknown.value.shape)
    named = {
        "grassmann": kinds.Grassmann,
        "stiefel": kinds.Stiefel,
        "rotations": kinds.SpecialOrthogonalGroup,
        "spd": kinds.SymmetricPositiveDefinite,
        "sphere": kinds.Sphere,
        "complex_euclidean": kinds.ComplexEuclidean,
        "poincare": kinds.PoincareBall,
    }
    return named[kind](*sizes, **k)


def pymanopt_solves(task: Task) -> dict[str, Callable[[], float]]:
    """Its derivatives come from compiled JAX, which beats each of its own back ends."""
    unknowns = list(task.unknowns.values())
    turn = [np.transpose if u.kind[0] == "oblique" else lambda a: a for u in unknowns]
    factors = [pymanopt_manifold(u) for u in unknowns]
    many, count = len(factors) > 1, len(factors)
    manifold = pymanopt.manifolds.Product(factors) if many else factors[0]
    inner = python_cost(task, jnp, jax.scipy.special.logsumexp)

    def cost(*x: Any) -> Any:
        return inner([t(a) for t, a in zip(turn, x, strict=True)], task.data)

    def gradient(*x: Any) -> Any:
        return [jnp.conj(g) for g in jax.grad(cost, range(count))(*x)]

    def hessian(*both: Any) -> Any:
        return jax.jvp(gradient, both[:count], both[count:])[1]

    def wrapped(function: Callable[..., Any]) -> Any:
        compiled = jax.jit(function)
        return pymanopt.function.numpy(manifold)(
            lambda *x: (
                [np.asarray(a) for a in compiled(*x)] if many else np.asarray(compiled(*x)[0])
            )
        )

    value = jax.jit(cost)
    problem = pymanopt.Problem(
        manifold,
        pymanopt.function.numpy(manifold)(lambda *x: float(value(*x))),
        euclidean_gradient=wrapped(gradient),
        euclidean_hessian=wrapped(hessian),
    )
    points = [t(u.value) for t, u in zip(turn, unknowns, strict=True)]
    start = points if many else points[0]
    least = PEERS_FALL * manifold.norm(start, problem.riemannian_gradient(start))

    def solve(optimizer: Any) -> float:
        solver = optimizer(min_gradient_norm=least, verbosity=0, max_time=1)
        return float(solver.run(problem, initial_point=start).cost)

    kinds = [pymanopt.optimizers.TrustRegions]
    if unknowns[0].kind[0] != "poincare":  # which has no transport there
        kinds.append(pymanopt.optimizers.ConjugateGradient)
    return {kind.__name__: partial(solve, kind) for kind in kinds}


def solves(table: Table, name: str, task: Task) -> float:
    """Ours counts compiling the formula, and Pymanopt's does not count JAX's."""
    result, first = Result(), python_cost(task, jnp, jax.scipy.special.logsumexp)
    problem = Problem(task.text, task.unknowns, task.data)

    def ours() -> None:
        problem.compile()
        call("ro_solve", problem.handle, None, None, problem.x.copy(), result)

    ours()
    fall = float(first([u.value for u in task.unknowns.values()], task.data)) - result.cost
    assert task.least is None or abs(result.cost - task.least) <= 1e-9 * fall
    peers: dict[str, Work] = {
        solver: solve
        for solver, solve in pymanopt_solves(task).items()
        if abs(solve() - result.cost) <= 1e-6 * fall
    }
    return table.row(name.replace("_", " "), ours, peers, None)


def summary(name: str, ratios: list[float], target: float) -> None:
    mean = geometric_mean(ratios)
    verdict = "" if mean >= target else ", missed"
    print(f"{name}: {mean:.3g}× in geometric mean, least {min(ratios):.3g}×;", end=" ")
    print(f"target {target:g}×{verdict}")


def all_gradients(flags: argparse.Namespace) -> None:
    ratios = defaultdict(list)
    print("\n## A formula's cost and gradient\n")
    print("| Work | riemopt | JAX, compiled | Callback | autograd |\n" + "| --- " * 5 + "|")
    for large in (False,) if flags.quick else (False, True):
        for make in PROBLEMS:
            if flags.only in f"gradient {'large' if large else 'small'} {make.__name__}":
                task, budget = make_task(make, large, flags.data), 0.15 if large else 0.03
                for peer, ratio in gradients(make.__name__, task, large, budget).items():
                    ratios[peer].append(ratio)
    print()
    for peer, each in ratios.items():
        summary(peer, each, TARGETS[peer])


def main() -> None:
    flags = parse_flags(__doc__)
    all_gradients(flags)
    chosen = [make for make in PROBLEMS if flags.only in f"solve {make.__name__}"]
    if chosen and not flags.quick:
        table = Table("A formula's whole solve, beside Pymanopt", flags)
        table.budget = 0.1
        ratios = [
            solves(table, make.__name__, make_task(make, False, flags.data)) for make in chosen
        ]
        print()
        summary("Pymanopt", ratios, 10)


if __name__ == "__main__":
    main()
