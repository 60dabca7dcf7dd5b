"""The two experiments of Roy et al. (2019), with the same tuning for rSGD, rNAG and rSVRG.

Each solver tries the same grid of steps and decays on seed 0. The setting with the least final gap
then runs on three fresh seeds. Plots of the first go to the current folder, and a table to standard
output.
"""

import subprocess
from dataclasses import dataclass
from itertools import product
from tempfile import NamedTemporaryFile

import datasets
import numpy as np
from harness import parse_flags
from library import NOT_CONVERGED, Array, call, create

SOLVERS = {"sgd": "rSGD", "nag": "rNAG", "svrg": "rSVRG"}
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555")
SEEDS = (1, 2, 3)
ITERATION, PASSES, SECONDS, GAP = 0, 1, 2, 3  # columns of a trace


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    samples: Array  # which the problem reads
    problem: object
    shape: tuple[int, int]
    least: float
    curvature: float  # steps are multiples of its inverse
    batch: int
    passes: int
    steps: tuple[float, ...]
    decays: tuple[float, ...]

    def trace(self, solver: str, options: str, seed: int) -> Array:
        # On a fixed schedule, the full pass that ends an epoch of these two only draws the curve.
        measuring = solver in ("sgd", "nag")
        passes = 2 * self.passes - 1 if measuring else self.passes
        x = np.empty(self.shape)
        call("ro_problem_start", self.problem, seed, x)
        with NamedTemporaryFile() as file:
            limits = f"max_passes={passes} tol=1e-300 seed={seed} trace={file.name}"
            try:
                call(
                    "ro_solve",
                    self.problem,
                    solver,
                    f"{options} {limits}",
                    x,
                    None,
                    allow=NOT_CONVERGED,
                )
            except RuntimeError:  # it diverged
                return np.array([[0, 0, 0, np.inf]])
            rows = np.loadtxt(file.name, ndmin=2)
        rows[:, PASSES] -= measuring * rows[:, ITERATION]
        rows[:, GAP] = np.maximum(rows[:, GAP] / self.least - 1, 1e-16)
        return rows

    def options(self, step: float, decay: float) -> str:
        return f"step={step / self.curvature} decay={decay} batch={self.batch}"

    def tune(self, solver: str) -> tuple[float, float]:
        """Among settings that end at rounding, the one that gets there first."""

        def score(setting: tuple[float, float]) -> tuple[float, float]:
            gaps = np.maximum(self.trace(solver, self.options(*setting), 0)[:, GAP], 1e-13)
            return gaps[-1], np.log(gaps).sum()

        return min(product(self.steps, self.decays), key=score)


def yale_b(samples: Array, p: int = 256) -> Experiment:
    variances = np.linalg.eigvalsh(np.cov(samples.T, bias=True))
    return Experiment(
        name="yaleb",
        title="PCA of Extended Yale B on G(256, 2016)",
        samples=samples,
        problem=create("pca_problem", *samples.shape, samples, p, "start=random"),
        shape=(samples.shape[1], p),
        least=float(variances[:-p].sum()),
        curvature=2 * float(variances[-1]),
        batch=128,
        passes=30,
        steps=(2, 4, 8, 16, 32, 64),
        decays=(0, 0.1, 0.3, 1),
    )


def texture(name: str, title: str, matrices: Array) -> Experiment:
    manifold, mean, least = create("spd", 5, None), np.empty((5, 5)), np.empty(1)
    problem = create("mean_problem", manifold, len(matrices), matrices, None, "start=random")
    call("ro_frechet_mean", manifold, len(matrices), matrices, None, None, mean, None)
    call("ro_problem_evaluate", problem, mean, least, None)
    steps, decays = tuple(3.0**k for k in range(-7, 2)), (0, 1, 10, 100)
    return Experiment(name, title, matrices, problem, (5, 5), least[0], 1, 16, 20, steps, decays)


def plot(experiment: Experiment, curves: dict[str, Array]) -> None:
    blocks = "".join(
        f"$d{i} << END\n" + "\n".join(" ".join(map(str, row)) for row in rows) + "\nEND\n"
        for i, rows in enumerate(curves.values())
    )
    panels = "".join(
        f"set xlabel '{label}'\nplot "
        + ", ".join(
            f"$d{i} using (${column + 1} * {unit}):{GAP + 1} with linespoints"
            f" linewidth 2 pointsize 0.5 pointtype 7 linecolor '{COLOURS[i]}' title '{name}'"
            for i, name in enumerate(curves)
        )
        + "\nunset key\n"
        for label, column, unit in (("passes", PASSES, 1), ("milliseconds", SECONDS, 1000))
    )
    script = (
        f"set terminal pngcairo size 1100,440 font ',11'\nset output '{experiment.name}.png'\n"
        "set key at screen 0.5, 0.06 center horizontal maxrows 1\nset bmargin 6\n"
        "set logscale y\nset format y '10^{%T}'\nset ylabel 'gap'\n"
        f"set grid\n{blocks}set multiplot layout 1,2 title '{experiment.title}'\n{panels}"
    )
    subprocess.run(["gnuplot"], input=script, text=True, check=True)


def run(experiment: Experiment) -> None:
    contenders = [(name, solver, experiment.tune(solver)) for solver, name in SOLVERS.items()]
    untuned = [(f"{solver}, untuned", solver, None) for solver in ("vrnag", "auto")]
    curves = {}
    for name, solver, setting in contenders + untuned:
        options = experiment.options(*setting) if setting else ""
        runs = [experiment.trace(solver, options, seed) for seed in SEEDS]
        curves[name] = runs[0]
        tuning = "step {:.3g}/L, decay {:g}".format(*setting) if setting else ""
        gaps = "{1:.1e} ({0:.1e} to {2:.1e})".format(*sorted(rows[-1, GAP] for rows in runs))
        print(f"| {experiment.name} | {name} | {tuning} | {gaps} |", flush=True)
    plot(experiment, curves)


def main() -> None:
    flags = parse_flags(__doc__)
    print("| Data | Solver | Best setting | Final gap: median (range) |\n| --- | --- | --- | --- |")
    for name, folder, title in (
        ("kylberg", "kylberg6", "Fréchet mean of 240 Kylberg descriptors"),
        ("kth-tips", "kth_tips", "Fréchet mean of 810 KTH-TIPS descriptors"),
    ):
        matrices = datasets.load(flags.data, f"{folder}/cov5.npy")
        if flags.only in name and matrices is not None:
            run(texture(name, title, matrices))
    if flags.only in "yaleb" and not flags.quick and (yale := datasets.yale_b(flags.data)):
        run(yale_b(yale[0]))


if __name__ == "__main__":
    main()
