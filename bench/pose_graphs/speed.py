"""Pose graphs beside Ceres: the chordal cost from the chordal start, set-up included."""

import ctypes
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from as_formula import by_formula
from generate import PUBLIC, graph_files
from harness import Table, parse_flags, threads
from library import BUILD, Result, as_c, lib

GAP = 1e-6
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

    def as_formula(self) -> Callable[[str], float]:
        def view(address: int, rows: int, cols: int, kind: Any) -> Any:
            return np.ctypeslib.as_array(((kind * cols) * rows).from_address(address))

        return by_formula(
            view(self.poses, self.count, self.size, ctypes.c_double),
            view(self.ends, self.edge_count, 2, ctypes.c_size_t),
            view(self.edges, self.edge_count, self.size + 2, ctypes.c_double),
        )


def call(name: str, graph: Graph, *arguments: object) -> None:
    if getattr(ours, name)(ctypes.byref(graph), *map(as_c, arguments)) != 0:
        raise RuntimeError(f"{name}: {lib.ro_last_error().decode()}")


def by_callback(graph: Graph, options: str | None = None) -> float:
    result = Result()
    call("solve_by_callback", graph, options, result)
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


def compare(table: Table, path: Path) -> dict[str, float]:
    """The ratios to Ceres: stopped at the same gap, as a formula too, and run to RO_OK."""
    graph = Graph()
    call("load_graph", graph, str(path))
    least = by_callback(graph)
    target = least * (1 + GAP)
    peer, stop = best_of_ceres(graph, target), f"target={target!r}"
    ways = {
        "callback": partial(by_callback, graph, stop),
        "formula": partial(graph.as_formula(), stop),
        "callback, to the end": partial(by_callback, graph),
    }
    contenders: list[Callable[[], float]] = [peer, *ways.values()]
    for work in contenders:
        assert abs(work() / least - 1) <= GAP
    return {
        way: table.row(
            f"{path.stem}, {way}", work, {"Ceres": peer}, 1 if way == "callback" else None
        )
        for way, work in ways.items()
    }


def main() -> None:
    flags = parse_flags(__doc__)
    table = Table(f"Pose graphs, with Ceres stopped at a gap of {GAP:g}", flags)
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            compare(table, path)
            for path in graph_files(flags.data, Path(folder))
            if table.wants(path.stem, large=path.stem in PUBLIC[3:])
        ]
    print()
    for way in rows[0] if rows else ():
        print(f"Geometric mean, {way}: {statistics.geometric_mean(r[way] for r in rows):.3g}×")


if __name__ == "__main__":
    main()
