"""Pose graphs beside Ceres: the chordal cost from the chordal start, set-up included."""

import ctypes
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

from generate import write_graph
from harness import Table, parse_flags, threads
from library import BUILD, Result, as_c, lib

GAP = 1e-6
PUBLIC = ("CSAIL", "intel", "manhattan", "sphere2500", "parking-garage", "torus3D", "ais2klinik")
DEFAULT_RADIUS, UNDAMPED_RADIUS = 1e4, 1e16

ours = ctypes.CDLL(str(BUILD / "bench" / "pose_graphs" / ".libs" / "graphs.so"))
ceres = ctypes.CDLL(str(BUILD / "bench-ceres.so"))
ceres.solve_by_ceres.restype = ctypes.c_double


class Graph(ctypes.Structure):
    """The example's pose_graph."""

    _fields_ = (
        *((name, ctypes.c_size_t) for name in ("d", "size", "count", "edge_count", "fixed_count")),
        *((name, ctypes.c_void_p) for name in ("ids", "poses", "given", "fixed", "ends", "edges")),
        ("rest", ctypes.c_void_p),
    )


def call(name: str, graph: Graph, *arguments: object) -> None:
    if getattr(ours, name)(ctypes.byref(graph), *map(as_c, arguments)) != 0:
        raise RuntimeError(f"{name}: {lib.ro_last_error().decode()}")


def solve(way: str, graph: Graph, options: str | None = None) -> float:
    result = Result()
    call(f"solve_by_{way}", graph, options, result)
    return float(result.cost)


def by_ceres(g: Graph, target: float, radius: float, by_eigen: bool) -> float:
    poses, ends, edges = map(ctypes.c_void_p, (g.poses, g.ends, g.edges))
    arguments = (g.d, g.count, poses, g.edge_count, ends, edges, target, radius)
    return float(ceres.solve_by_ceres(*map(as_c, arguments), by_eigen, lib.omp_get_max_threads()))


def best_of_ceres(graph: Graph, target: float) -> Callable[[], float]:
    """Of its two sparse solvers, and of starting undamped or by default, the fastest."""
    timed = []
    for radius, by_eigen in product((UNDAMPED_RADIUS, DEFAULT_RADIUS), {False, graph.d == 2}):
        work = partial(by_ceres, graph, target, radius, by_eigen)
        with threads(1):
            began = time.perf_counter()
            if work() <= target:
                timed.append((time.perf_counter() - began, work))
    return min(timed, key=lambda pair: pair[0])[1]


def files(data: Path | None, folder: Path) -> Iterator[Path]:
    if data and (data / "pose_graphs").exists():
        yield from (data / "pose_graphs" / f"{name}.g2o" for name in PUBLIC)
        return
    print("no pose_graphs under DATASETS: generated graphs stand in", file=sys.stderr)
    for d in (2, 3):
        write_graph(path := folder / f"generated-{d}D.g2o", d, 5000)
        yield path


def main() -> None:
    flags = parse_flags(__doc__)
    table = Table(f"Pose graphs, with Ceres stopped at a gap of {GAP:g}", flags)
    ratios: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for path in files(flags.data, Path(folder)):
            if not table.wants(path.stem, large=path.stem in PUBLIC[3:]):
                continue
            graph = Graph()
            call("load_graph", graph, str(path))
            target = solve("callback", graph) * (1 + GAP)
            peer = best_of_ceres(graph, target)
            assert peer() >= target * (1 - 2 * GAP)
            for way, options in {"to that gap": f"target={target!r}", "to the end": None}.items():
                work = partial(solve, "callback", graph, options)
                ratio = table.row(
                    f"{path.stem}, {way}", work, {"Ceres": peer}, 1 if options else None
                )
                ratios.setdefault(way, []).append(ratio)
    print()
    for way, values in ratios.items():
        print(f"Geometric mean, {way}: {statistics.geometric_mean(values):.3g}×")


if __name__ == "__main__":
    main()
