"""Single operations, beside the fastest peer; and every map that Pymanopt also computes."""

import argparse
import ctypes
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from typing import Any

import geoopt
import numpy as np
import torch
import twins
from harness import CORES, Table, Work, measure, parse_flags, settle, threads
from library import BUILD, Array, call, create, lib
from pymanopt import manifolds
from pyriemann.geometry import distance, tangentspace
from twins import Twin

repeat = ctypes.CDLL(str(BUILD / "bench-repeat.so")).repeat
lib.ro_point_size.restype = ctypes.c_size_t

# Our name: Pymanopt's, the arguments, and the result. x and y are points, u and v tangent at x,
# z ambient, g and h a Euclidean gradient and Hessian, w tangent at y, and d a number.
MAPS = {
    "inner": ("inner_product", "xuv", "d"),
    "norm": ("norm", "xu", "d"),
    "project": ("projection", "xz", "u"),
    "convert_gradient": ("euclidean_to_riemannian_gradient", "xg", "u"),
    "convert_hessian": ("euclidean_to_riemannian_hessian", "xghu", "u"),
    "retract": ("retraction", "xu", "y"),
    "exp": ("exp", "xu", "y"),
    "log": ("log", "xy", "u"),
    "dist": ("dist", "xy", "d"),
    "transport": ("transport", "xyu", "w"),
    "parallel_transport": ("", "xyu", "w"),
}


def operands(twin: Twin) -> dict[str, Array]:
    """Independent random points, and random vectors of length 1."""
    m = twin.ours
    x, y, u, v, z, g, h = (
        np.random.default_rng(seed).standard_normal(lib.ro_point_size(m)) for seed in range(7)
    )
    call("ro_random_point", m, 1, x)
    call("ro_random_point", m, 2, y)
    call("ro_random_tangent", m, 3, x, u)
    call("ro_random_tangent", m, 4, x, v)
    if twin.quotient or isinstance(twin, twins.FixedRank) or twin.name.startswith("elliptope"):
        g = invariant_gradient(twin, x)
    return {"x": x, "y": y, "u": u, "v": v, "z": z, "g": g, "h": h}


def invariant_gradient(twin: Twin, x: Array) -> Array:
    """Of a cost that depends only on the matrix that the factors stand for."""
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((2, twin.shape[0], twin.shape[-1]))
    if isinstance(twin, twins.FixedRank):
        left, right = twin.split(x)
        return np.vstack([a @ (b.T @ right), b @ (a.T @ left)]).ravel()
    gradient: Array = (a @ (a.T @ twin.point(x))).view(np.float64).ravel()
    return gradient


@dataclass
class Call:
    """A function of ours whose arguments are all pointers."""

    name: str
    arguments: list[Any]

    def repeated(self) -> tuple[Work, int]:
        """Some milliseconds of calls, and their number."""
        addresses = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in self.arguments]
        pointers = (ctypes.c_void_p * len(addresses))(*addresses)
        function = getattr(lib, self.name)

        def run(times: int) -> None:
            repeat(function, ctypes.c_size_t(times), ctypes.c_size_t(len(pointers)), pointers)

        run(1)
        start = time.perf_counter()
        run(1)
        times = max(1, int(3e-3 / (time.perf_counter() - start)))
        return partial(run, times), times

    def seconds(self, budget: float) -> float:
        work, times = self.repeated()
        return measure(work, budget).median / times


@dataclass
class Contest:
    """One map: our calls on arrays and on prepared points, and peers' calls that agree."""

    checked: Call
    prepared: Call
    peers: dict[str, Work]


def prepare(m: ctypes.c_void_p, name: str, arrays: list[Array]) -> Call:
    """The call of <riemopt/point.h>, which like a peer's checks no argument."""
    _, arguments, kind = MAPS[name]
    workspace = create("workspace", m, 0)
    ready: list[Any] = list(arrays[:-1] if name in ("inner", "norm") else arrays)
    for i, letter in enumerate(arguments + kind):
        if letter in "xy":
            ready[i] = create("point", m)
            call("ro_point_set", ready[i], arrays[i], workspace)
    return Call(f"ro_point_{name}", [*ready, workspace])


def contest(twin: Twin, name: str, others: dict[str, Callable[..., Work]] | None = None) -> Contest:
    """`others` make a peer's call from the arguments in Pymanopt's form."""
    method, arguments, kind = MAPS[name]
    given = operands(twin)
    x, y = given["x"], given["y"]
    out = np.empty(1 if kind == "d" else len(x))
    arrays = [given[letter] for letter in arguments] + [out]
    call(f"ro_{name}", twin.ours, *arrays)

    def read(letter: str, array: Array) -> Any:
        if letter in "uvw":
            return twin.tangent(y if letter == "w" else x, array)
        return twin.gradient(x, array) if letter in "gh" else twin.point(array)

    def meaning(result: Any) -> Any:
        if kind in "uw":
            return twin.velocity(twin.point(y if kind == "w" else x), result)
        return twin.place(result) if kind == "y" else result

    theirs = [read(letter, given[letter]) for letter in arguments]
    peers = {peer: make(*theirs) for peer, make in (others or {}).items()}
    if method:
        peers["Pymanopt"] = partial(getattr(twin.peer, method), *theirs)
    want = meaning(out[0] if kind == "d" else read(kind, out))
    for peer, work in peers.items():
        result = work()
        got = meaning(result.numpy() if isinstance(result, torch.Tensor) else result)
        error = np.linalg.norm(got - want) / np.linalg.norm(want)
        assert error < 1e-8, f"{twin.name} {name}: {peer} differs by {error:.2g}"

    return Contest(
        Call(f"ro_{name}", [twin.ours, *arrays]), prepare(twin.ours, name, arrays), peers
    )


def time_ours(calls: list[Call], budget: float) -> list[float]:
    settle()
    return [ours.seconds(budget) for ours in calls]


def time_peers(contests: Sequence[Contest], budget: float) -> list[tuple[float, str]]:
    """For each contest, the seconds of the fastest peer at its best, and its name."""
    best = [(np.inf, "") for _ in contests]
    for count in sorted({1, CORES}):
        for peer in sorted({peer for c in contests for peer in c.peers}):
            with threads(count):
                settle()
                for i, c in enumerate(contests):
                    if peer in c.peers:
                        seconds = measure(c.peers[peer], budget).median
                        best[i] = min(best[i], (seconds, peer))
    return best


def in_torch(function: Callable[..., Any]) -> Callable[..., Work]:
    return lambda *arrays: partial(function, *map(torch.from_numpy, arrays))


def frame_contests(n: int, p: int) -> Iterator[tuple[str, Contest]]:
    for retraction in ("qr", "polar"):
        ours = create("stiefel", n, p, f"retraction={retraction}")
        twin = Twin("", ours, manifolds.Stiefel(n, p, retraction=retraction), "", (n, p))
        other = geoopt.EuclideanStiefel()
        step = other.retr if retraction == "qr" else lambda x, u, m=other: m.projx(x + u)
        yield (
            f"Stiefel {retraction} retraction",
            contest(twin, "retract", {"Geoopt": in_torch(step)}),
        )
    if 20 < n > p:
        ours = create("grassmann", n, p, None)
        twin = Twin("", ours, manifolds.Grassmann(n, p), "", (n, p), quotient=True)
        for name in ("exp", "log", "dist"):
            yield f"Grassmann {name}", contest(twin, name)


def spd_contests(n: int) -> Iterator[tuple[str, Contest]]:
    twin = Twin("", create("spd", n, None), manifolds.SymmetricPositiveDefinite(n), "", (n, n))
    other = geoopt.SymmetricPositiveDefinite()
    calls: dict[str, tuple[Callable[..., Any], Callable[..., Work]]] = {
        "exp": (other.expmap, lambda x, u: partial(tangentspace.exp_map_riemann, u, x, Cm12=True)),
        "log": (other.logmap, lambda x, y: partial(tangentspace.log_map_riemann, y, x, C12=True)),
        "dist": (other.dist, lambda x, y: partial(distance.distance_riemann, x, y)),
        "parallel_transport": (
            other.transp,
            lambda x, y, u: partial(tangentspace.transport_riemann, u, x, y),
        ),
    }
    for name, (by_torch, by_numpy) in calls.items():
        others = {"Geoopt": in_torch(by_torch), "pyRiemann": by_numpy}
        yield f"SPD {name.replace('_', ' ')}", contest(twin, name, others)


def summarize(what: str, ratios: dict[str, float], mean: float, least: float) -> None:
    if ratios:
        under = [f"{name} {ratio:.2f}×" for name, ratio in ratios.items() if ratio < least]
        print(
            f"\n{what}, the geometric mean of {len(ratios)} ratios is",
            f"{geometric_mean(ratios.values()):.3g}× (target {mean:g}×).",
            f"{len(under)} are under {least:g}×: {', '.join(under) or 'none'}.",
        )


def single_operations(flags: argparse.Namespace) -> None:
    table = Table("Single operations", flags)
    shapes = [(20, 3), (1000, 10), (2016, 256), (512, 512)]
    groups = [(f"frames {shape}", frame_contests(*shape), shape[1] > 10) for shape in shapes]
    groups += [(f"SPD ({n})", spd_contests(n), n > 22) for n in (5, 22, 64, 256)]
    table.budget /= 3
    ratios = {}
    for group, entries, large in groups:
        if not table.wants(f"single {group}", large):
            continue
        for label, entry in entries:
            name, target = f"{label} {group.partition(' ')[2]}", 1 if "nn dist" in label else 1.3
            work, calls = entry.checked.repeated()
            ratios[name] = table.row(name, work, entry.peers, target, calls)
    summarize("On arrays", ratios, 3, 1.3)


def every_map(flags: argparse.Namespace) -> None:
    names = [name for name, (method, _, _) in MAPS.items() if method]
    print("\n## Every map that Pymanopt computes\n")
    print("Its time over ours: on prepared points, and (on arrays, with our checks of input).\n")
    print("| Manifold | " + " | ".join(names) + " |\n" + "| --- " * (len(names) + 1) + "|")
    prepared, checked = {}, {}
    for size, group in (("small", twins.small()), ("large", [] if flags.quick else twins.large())):
        budget = 0.005 if size == "small" else 0.02
        for twin in (twin for twin in group if flags.only in f"maps {size} {twin.name}"):
            maps, cells = twin.maps.split(), dict.fromkeys(names, "")
            contests = [contest(twin, name) for name in maps]
            own = time_ours([ours for c in contests for ours in (c.prepared, c.checked)], budget)
            for i, (best, _) in enumerate(time_peers(contests, budget)):
                key = f"{twin.name} {maps[i]}"
                prepared[key], checked[key] = best / own[2 * i], best / own[2 * i + 1]
                cells[maps[i]] = f"{prepared[key]:.1f} ({checked[key]:.1f})"
            print(f"| {twin.name} | " + " | ".join(cells.values()) + " |", flush=True)
    summarize("On prepared points", prepared, 2, 1)
    summarize("On arrays", checked, 2, 1)


if __name__ == "__main__":
    chosen = parse_flags(__doc__)
    single_operations(chosen)
    every_map(chosen)
