"""How often a default solve is right, and how often it claims success when it is not.

NIST's regressions need --data, with the .dat files in its folder nist.
"""

import ctypes
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from harness import parse_flags
from library import BUILD, Array, Result, as_c, lib
from scipy import optimize

problems = ctypes.CDLL(str(BUILD / "bench" / "accuracy" / ".libs" / "problems.so"))

GRID = np.arange(1, 11) / 11
# The standard start, the number of residuals, and the least sum of squares.
FUNCTIONS: list[tuple[str, list[float], int, float]] = [
    ("rosenbrock", [-1.2, 1], 2, 0),
    ("freudenstein", [0.5, -2], 2, 48.9843),  # the minimum in whose basin the start lies
    ("powell-scaled", [0, 1], 2, 0),
    ("brown-scaled", [1, 1], 3, 0),
    ("beale", [1, 1], 3, 0),
    ("jennrich", [0.3, 0.4], 10, 124.363),
    ("helical", [-1, 0, 0], 3, 0),
    ("gulf", [5, 2.5, 0.15], 20, 0),
    ("box", [0, 10, 20], 10, 0),
    ("powell-singular", [3, -1, 0, 1], 4, 0),
    ("wood", [-3, -1, -3, -1], 6, 0),
    ("brown-dennis", [25, 5, -5, -1], 20, 85822.3),
    ("biggs", [1, 2, 1, 1, 1, 1], 13, 0),
    ("watson", [0] * 6, 31, 2.28768e-3),
    ("watson", [0] * 9, 31, 1.39977e-6),
    ("rosenbrock", [-1.2, 1] * 15, 30, 0),
    ("powell-singular", [3, -1, 0, 1] * 3, 12, 0),
    ("penalty", list(range(1, 11)), 11, 7.08766e-5),
    ("variably", list(1 - np.arange(1, 11) / 10), 12, 0),
    ("trigonometric", [0.1] * 10, 10, 2.79506e-5),  # likewise
    ("almost-linear", [0.5] * 10, 10, 0),
    ("boundary", list(GRID * (GRID - 1)), 10, 0),
    ("tridiagonal", [-1] * 10, 10, 0),
    ("banded", [-1] * 10, 10, 0),
    ("linear-full", [1] * 10, 20, 10),
    ("linear-rank", [1] * 10, 20, 380 / 82),
    ("chebyquad", list(np.arange(1, 9) / 9), 8, 3.51688e-3),
]


class Task(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("n", ctypes.c_size_t),
        ("m", ctypes.c_size_t),
        ("table", ctypes.c_void_p),
        ("unit", ctypes.c_void_p),
        ("origin", ctypes.c_void_p),
    )


@dataclass
class Case:
    """The unknowns are origin + unit b, and `answer` is the certified b, if there is one."""

    name: str
    first: Array
    count: int
    least: float
    unit: Array
    origin: Array
    table: Array | None = None
    answer: Array | None = None
    task: Task = field(init=False)

    def __post_init__(self) -> None:
        arrays = (as_c(array) for array in (self.table, self.unit, self.origin))
        self.task = Task(self.name.encode(), len(self.first), self.count, *arrays)

    def start(self) -> Array:
        return self.origin + self.unit * self.first

    def residuals(self, x: Array, along: Array | None = None) -> Array:
        out = np.empty(self.count)
        problems.bench_residuals(ctypes.byref(self.task), as_c(x), as_c(along), as_c(out))
        return out

    def jacobian(self, x: Array) -> Array:
        return np.stack([self.residuals(x, axis) for axis in np.eye(len(x))], axis=1)

    def cost(self, x: Array) -> float:
        return float(np.sum(self.residuals(x) ** 2) / 2)

    def gradient(self, x: Array) -> Array:
        return self.jacobian(x).T @ self.residuals(x)

    def is_right(self, x: Array) -> bool:
        if self.answer is not None:
            return bool(np.all(np.abs((x - self.origin) / self.unit / self.answer - 1) < 1e-3))
        return 2 * self.cost(x) <= self.least * (1 + 1e-5) + 1e-12

    def is_minimum(self, x: Array) -> bool:
        """Does MINPACK, in the problem's own units and to rounding, find nothing lower nearby?"""
        plain = Case(self.name, x, self.count, 0, np.ones_like(x), np.zeros_like(x), self.table)
        b = (x - self.origin) / self.unit
        tight = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15, "max_nfev": 300}
        fit = optimize.least_squares(plain.residuals, b, plain.jacobian, method="lm", **tight)
        return bool(fit.cost >= self.cost(x) * (1 - 1e-6) - 1e-20)


def regressions(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.dat")):
        text = path.read_text()
        rows = np.array([row.split() for row in re.findall(r"^\s*b\d+ =(.*)", text, re.M)], float)
        data = np.loadtxt(text.splitlines()[60:])
        table = np.zeros((len(data), 3))
        table[:, : data.shape[1]] = data
        if path.stem == "Nelson":
            table[:, 0] = np.log(table[:, 0])
        ones = np.ones(len(rows))
        for first in rows.T[:2]:
            yield Case(path.stem, first, len(table), 0, ones, 0 * ones, table, rows[:, 2])


def functions(draws: int, decades: float) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for name, first, count, least in FUNCTIONS:
        for _ in range(draws):
            unit = 10 ** rng.uniform(-decades, decades, len(first))
            yield Case(name, np.array(first, float), count, least, unit, 0 * unit)


Outcome = tuple[Array, bool]  # the answer, and whether it was called a success


def riemopt(given: str, case: Case, options: str = "", result: Result | None = None) -> Outcome:
    x = case.start()
    arguments = map(as_c, (given, options, x, result))
    return x, problems.bench_fit(ctypes.byref(case.task), *arguments) == 0


def scipy(given: str, case: Case) -> Outcome:
    if given == "gradient":
        found = optimize.minimize(case.cost, case.start(), jac=case.gradient, method="BFGS")
    else:
        jacobian = case.jacobian if given == "jacobian" else "2-point"
        found = optimize.least_squares(case.residuals, case.start(), jacobian, method="lm")
    return found.x, found.success


def pymanopt(case: Case) -> Outcome:
    import pymanopt as peer

    space = peer.manifolds.Euclidean(len(case.first))
    wrap = peer.function.numpy(space)
    problem = peer.Problem(
        space,
        wrap(lambda x: case.cost(x)),
        euclidean_gradient=wrap(lambda x: case.gradient(x)),
    )
    solver = peer.optimizers.ConjugateGradient(verbosity=0)
    try:
        found = solver.run(problem, initial_point=case.start())
    except ZeroDivisionError:  # in its formula for beta
        return case.start(), False
    return found.point, "min grad norm" in found.stopping_criterion


def score(cases: list[Case], solve: Callable[[Case], Outcome]) -> str:
    right = false = 0
    for case in cases:
        x, success = solve(case)
        right += case.is_right(x)
        false += success and not case.is_right(x) and not case.is_minimum(x)
    return f"{right}, {false}"


def main() -> None:
    flags = parse_flags(__doc__)
    warnings.simplefilter("ignore")
    nist = list(regressions(flags.data / "nist")) if flags.data else []
    classic = list(functions(1 if flags.quick else 6, 6))
    rows = [
        ("NIST, with a Jacobian", nist, "jacobian"),
        ("NIST, without", nist, "residuals"),
        ("MGH in random units, least squares", classic, "jacobian"),
        ("MGH in random units, cost and gradient", classic, "gradient"),
    ]
    print(f"\n## Right answers, and false claims of success\n\nriemopt {lib.ro_version().decode()}")
    print("\n| Problems | Cases | riemopt | SciPy | Pymanopt |\n" + "| --- " * 5 + "|")
    for name, cases, given in rows:
        if cases and flags.only in name:
            cells = [score(cases, partial(solve, given)) for solve in (riemopt, scipy)]
            cells.append(score(cases, pymanopt) if given == "gradient" else "")
            print(f"| {name} | {len(cases)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
