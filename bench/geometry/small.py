"""Rotations, spheres and hyperbolic space, beside NumPy and closed forms in plain C."""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

sys.path.insert(0, str(Path(__file__).parent.parent))

from harness import Table, parse_flags
from library import BUILD, Array, Result, as_c, bind, call, create, lib

plain = ctypes.CDLL(str(BUILD / "bench-geometry.so"))
plain.average_plain.restype = ctypes.c_double
lib.ro_point_size.restype = ctypes.c_size_t
lib.ro_point_values.restype = ctypes.POINTER(ctypes.c_double)
rng = np.random.default_rng(0)


def bind_plain(name: str, *arguments: object) -> Callable[[], float]:
    return partial(getattr(plain, name), *map(as_c, arguments))


def random_points(m: ctypes.c_void_p, count: int = 1) -> Array:
    x = np.empty((count, lib.ro_point_size(m)))
    call("ro_random_point", create("power", m, count, None), 1, x)
    return x


def random_steps(m: ctypes.c_void_p, x: Array) -> Array:
    """Of length about 1/2 at each point."""
    u = np.empty_like(x)
    call("ro_random_tangent", create("power", m, len(x), None), 2, x, u)
    steps: Array = u * np.sqrt(len(x)) / 2
    return steps


def arcs(x: Array) -> Array:
    gram = x @ x.T
    angles: Array = np.arccos(np.clip(gram, -1, 1, out=gram), out=gram)
    return angles


def turns(q: Array) -> Array:
    gram = q @ q.T
    np.arccos(np.minimum(np.abs(gram, out=gram), 1, out=gram), out=gram)
    gram *= np.sqrt(8)
    return gram


def squared_chords(x: Array) -> Array:
    gram, squares = x @ x.T, np.einsum("ij,ij->i", x, x)
    gram *= -2
    gram += squares
    gram += squares[:, None]
    chords: Array = np.maximum(gram, 0, out=gram)
    return chords


def chords(x: Array) -> Array:
    d = squared_chords(x)
    return np.sqrt(d, out=d)


def ball_distances(x: Array) -> Array:
    d, weights = squared_chords(x), 1 / (1 - np.einsum("ij,ij->i", x, x))
    d *= 2 * weights
    d *= weights[:, None]
    d += 1
    return np.arccosh(d, out=d)


def all_distances(table: Table) -> None:
    for kind, n, count, peer, target in (
        ("rotations", 3, 1500, turns, 2),
        ("poincare", 32, 2000, ball_distances, 2),
        ("sphere", 384, 2000, arcs, 1.2),
        ("euclidean", 384, 2000, chords, 1.2),
    ):
        name = f"All distances, {count} points of {kind}({n})"
        if not table.wants(name, large=n > 100):
            continue
        m = create(kind, n, None)
        x, d = random_points(m, count), np.empty((count, count))
        theirs = Rotation.from_matrix(x.reshape(-1, 3, 3)).as_quat() if n == 3 else x
        ours = bind("ro_pairwise_dist", m, count, x, 0, None, d)
        assert ours() == 0
        np.testing.assert_allclose(d, peer(theirs), atol=1e-5)
        table.row(name, ours, {"NumPy": partial(peer, theirs)}, target)


def quaternion_mean(q: Array) -> Array:
    """Karcher's iteration from the chordal mean."""
    x: Array = np.linalg.eigh(q.T @ q)[1][:, -1]
    while True:
        c = np.clip(q @ x, -1 + 1e-16, 1 - 1e-16)
        weights = np.copysign(np.arccos(np.abs(c)), c) / np.sqrt(1 - c * c)
        u = (weights @ q - (weights @ c) * x) / len(q)
        x = (x + u) / np.linalg.norm(x + u)
        if np.linalg.norm(u) < 1e-12:
            return x


def hyperboloid_mean(a: Array) -> Array:
    """Karcher's iteration from the centroid, with steps over the mean of d coth d."""
    signs = np.r_[1, -np.ones(a.shape[1] - 1)]
    x: Array = a.mean(axis=0)
    while True:
        x /= np.sqrt(x @ (signs * x))
        c = np.maximum(a @ (signs * x), 1 + 1e-15)
        weights = np.arccosh(c) / np.sqrt(c * c - 1)
        u = (weights @ a) / (weights @ c) - x
        x += u
        if np.linalg.norm(u) < 1e-12:
            return x


def means(table: Table) -> None:
    count = 50000
    if table.wants(name := f"Mean of {count} rotations"):
        turned = Rotation.random(rng=rng) * Rotation.from_rotvec(rng.normal(0, 0.3, (count, 3)))
        r, q, x = turned.as_matrix().copy(), turned.as_quat(), np.empty((3, 3))
        ours = bind("ro_frechet_mean", create("rotations", 3, None), count, r, None, None, x, None)
        assert ours() == 0
        np.testing.assert_allclose(x, Rotation.from_quat(quaternion_mean(q)).as_matrix(), atol=1e-9)
        table.row(name, ours, {"NumPy on quaternions": partial(quaternion_mean, q)}, 1.5)
    if table.wants(name := f"Mean of {count} points of hyperboloid(32)"):
        v = rng.normal(0, 0.2, (count, 32)) + rng.normal(0, 0.2, 32)
        a, mean = np.c_[np.sqrt(1 + (v * v).sum(axis=1)), v], np.empty(33)
        m = create("hyperboloid", 32, None)
        ours = bind("ro_frechet_mean", m, count, a, None, None, mean, None)
        assert ours() == 0
        np.testing.assert_allclose(mean, hyperboloid_mean(a), atol=1e-9)
        table.row(name, ours, {"NumPy": partial(hyperboloid_mean, a)}, 1.5)


def prepared(m: ctypes.c_void_p, x: Array, w: ctypes.c_void_p) -> ctypes.c_void_p:
    point = create("point", m)
    call("ro_point_set", point, x, w)
    return point


def values_of(point: ctypes.c_void_p, like: Array) -> Array:
    return np.ctypeslib.as_array(lib.ro_point_values(point), like.shape)


def single_maps(table: Table) -> None:
    """A thousand calls, so a microsecond in the table is a nanosecond a call."""
    for kind, form, op in (
        ("rotations", "rotation", "exp"),
        ("rotations", "rotation", "log"),
        ("sphere", "sphere", "exp"),
        ("hyperboloid", "hyperboloid", "exp"),
    ):
        if not table.wants(name := f"1000 times one {op} on {kind}(3), prepared"):
            continue
        m = create(kind, 3, None)
        x, w = random_points(m), create("workspace", m, 0)
        u = random_steps(m, x)
        y, got, want = np.empty((3, *x.shape))
        call("ro_exp", m, x, u, y)
        start, end = prepared(m, x, w), prepared(m, y, w)
        operands = (u, end) if op == "exp" else (end, got)
        ours = bind_plain("repeat_ours", getattr(lib, f"ro_point_{op}"), 1000, start, *operands, w)
        function = getattr(plain, f"{form}_{op}")
        peer = bind_plain("repeat_plain", function, 1000, x, u if op == "exp" else y, want)
        ours(), peer()
        np.testing.assert_allclose(values_of(end, x) if op == "exp" else got, want, atol=1e-12)
        table.row(name, ours, {"bare closed form": peer}, None)


def powers(table: Table) -> None:
    count = 100000
    for kind, n, form in (
        ("rotations", 3, "rotation"),
        ("poincare", 10, "ball"),
        ("spd", 3, "spd"),
    ):
        if not table.wants(name := f"exp on a power of {count} {kind}({n})"):
            continue
        factor = create(kind, n, None)
        m, x = create("power", factor, count, None), random_points(factor, count)
        u, w = random_steps(factor, x), create("workspace", m, 0)
        got, want, end = np.empty_like(x), np.empty_like(x), create("point", m)
        on_arrays = bind("ro_exp", m, x, u, got)
        on_points = bind("ro_point_exp", prepared(m, x, w), u, end, w)
        peer = bind_plain(f"{form}_exp_many", count, x, u, want)
        assert on_arrays() == on_points() == 0
        peer()
        assert np.abs(got - want).max() < 1e-9 > np.abs(values_of(end, x) - want).max()
        table.row(f"{name}, prepared", on_points, {"plain C": peer}, 2)
        table.row(f"{name}, with the checks", on_arrays, {"plain C": peer}, None)


def rotation_averaging(table: Table) -> None:
    """Both sides call one cost function, and the peer stops at the gradient that ours reached."""
    count = 10000 if table.quick else 100000
    if not table.wants(name := f"Rotation averaging, {count} rotations"):
        return
    truth = Rotation.random(count, rng=rng)
    i = np.tile(np.arange(count), 3)
    j = (i + rng.integers(1, count, len(i))) % count
    noise = Rotation.from_rotvec(rng.normal(0, 0.05, (len(i), 3)))
    ends, measured = np.c_[i, j].astype(np.uintp), (truth[i].inv() * truth[j] * noise).as_matrix()
    graph = np.array([count, len(i), ends.ctypes.data, measured.ctypes.data], np.uintp)
    start = (truth * Rotation.from_rotvec(rng.normal(0, 0.3, (count, 3)))).as_matrix()
    m, result = create("power", create("rotations", 3, None), count, None), Result()

    def ours() -> float:
        return bind_plain("average_ours", m, graph, start.copy(), result)()

    def peer() -> float:
        return bind_plain("average_plain", graph, result.gradient_norm, start.copy())()

    assert ours() == 0
    np.testing.assert_allclose(result.cost, peer(), rtol=1e-8)
    table.row(name, ours, {"L-BFGS in plain C": peer}, 2)


def main() -> None:
    table = Table("Small manifolds", parse_flags(__doc__))
    for rows in (all_distances, means, single_maps, powers, rotation_averaging):
        rows(table)


if __name__ == "__main__":
    main()
