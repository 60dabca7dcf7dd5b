"""Sizes and data that nothing was tuned to, and the interfaces that the other parts leave out.

The ratio for the mean at every order is drawn in mean-by-order.png, in the current folder.
"""

import subprocess
import warnings
from functools import partial

import datasets
import geoopt
import numpy as np
import torch
from harness import CORES, Table, Work, measure, parse_flags, show
from library import Array, bind, call, create, lib
from mean import mean_row, our_mean, pairwise_row
from pca import direct_row, random_basis
from pyriemann.geometry.distance import distance_riemann

ORDERS = (*range(2, 71), 80, 81, 96, 97, 128, 181, 256, 512)


def mean_target(n: int) -> float:
    """The stated targets, joined by straight lines on logarithmic axes."""
    return float(np.exp(np.interp(np.log(n), np.log([5, 22, 64, 256]), np.log([20, 10, 5, 2]))))


def mean_by_order(table: Table) -> None:
    lines = []
    for n in (4, 13, 31) if table.quick else ORDERS:
        count = max(9, 60000 // (n * n + 20)) | 1
        name, target = f"Mean by order, n = {n}, {count} matrices", round(mean_target(n), 1)
        if table.wants(name):
            lines.append(
                f"{n} {mean_row(table, name, datasets.spd_cloud(n, count), target)} {target}"
            )
    if len(lines) == len(ORDERS):
        script = (
            "$ratios << END\n" + "\n".join(lines) + "\nEND\n"
            "set terminal pngcairo size 900,420 font ',11'; set output 'mean-by-order.png'\n"
            "set title 'The Fréchet mean of n × n matrices, against the fastest Python peer'\n"
            "set logscale xy; set grid; set xlabel 'n'; set ylabel 'times faster'\n"
            "set xtics (2, 5, 10, 22, 64, 128, 256, 512); set ytics (1, 2, 5, 10, 20, 50, 100)\n"
            "plot [1.8:560][1:100] $ratios with points pt 7 lc '#0072b2' title 'measured',"
            " '' using 1:3 with lines dt 2 lc '#555555' title 'target'\n"
        )
        subprocess.run(["gnuplot"], input=script, text=True, check=True)


def unusual_means(table: Table) -> None:
    for name, n, count, spread, least_unit in (
        ("Mean of 2 matrices, n = 5", 5, 2, 0.7, 1),
        ("Mean of 2 matrices, n = 64", 64, 2, 0.7, 1),
        ("Mean of a million matrices, n = 3", 3, 10**6 + 1, 0.7, 1),
        ("Mean, n = 12, channels in mixed units", 12, 301, 0.7, 1e-5),
        ("Mean, n = 12, conditions near 1e6", 12, 301, 4, 1),
    ):
        if table.wants(name, large=count > 1000 or spread > 1):
            units = np.geomspace(1, least_unit, n)
            mean_row(table, name, datasets.spd_cloud(n, count, spread) * np.outer(units, units), 2)
    for n, count in ((2, 501), (9, 301), (40, 101), (100, 31)):
        if table.wants(name := f"All pairs, n = {n}, {count} matrices", large=n > 9):
            pairwise_row(table, name, datasets.spd_cloud(n, count), 2)


def unusual_pca(table: Table) -> None:
    noise = np.random.default_rng(0).normal(size=(3001, 500))
    for name, samples, p in (
        ("PCA, 150 × 4, p = 2", datasets.decaying(150, 4), 2),
        ("PCA, 3001 × 500, p = 1", datasets.decaying(3001, 500), 1),
        ("PCA, 3001 × 100, p = n", datasets.decaying(3001, 100), 100),
        ("PCA, 100001 × 30, p = 5", datasets.decaying(100001, 30), 5),
        ("PCA, 101 × 2000, p = 10", datasets.decaying(101, 2000), 10),
        ("PCA, 3001 × 500 of white noise, p = 20", noise, 20),
    ):
        if table.wants(name, large=samples.shape[1] > 100):
            direct_row(table, name, samples, p)


def stepper_row(table: Table, name: str, n: int, p: int) -> None:
    x, gradient = random_basis(n, p), np.random.default_rng(1).normal(size=(n, p))
    theirs = geoopt.ManifoldParameter(torch.tensor(x), manifold=geoopt.EuclideanStiefel())
    optimizer = geoopt.optim.RiemannianSGD([theirs], lr=1e-3)
    stepper = create("stepper", create("stiefel", n, p, None), "sgd", "step=1e-3", 0)
    ours = bind("ro_stepper_step", stepper, x, gradient)
    theirs.grad = torch.tensor(gradient)
    assert ours() == 0
    optimizer.step()
    np.testing.assert_allclose(x, theirs.detach().numpy(), atol=1e-12)
    table.row(name, ours, {"Geoopt": optimizer.step}, 2)


def prepared_row(table: Table, name: str, n: int) -> None:
    a, b = datasets.spd_cloud(n, 2)
    manifold, distance = create("spd", n, None), np.empty(1)
    x, y, w = create("point", manifold), create("point", manifold), create("workspace", manifold, 0)
    call("ro_point_set", x, a, w)
    call("ro_point_set", y, b, w)
    ours, theirs = bind("ro_point_dist", x, y, distance, w), partial(distance_riemann, a, b)
    assert ours() == 0
    np.testing.assert_allclose(distance, theirs(), rtol=1e-11)
    table.row(name, ours, {"pyRiemann": theirs}, 2)


def interfaces(table: Table) -> None:
    for n, p in ((20, 3), (1000, 1), (1000, 10), (128, 128), (512, 128)):
        if table.wants(name := f"Stepper, St({n}, {p})"):
            stepper_row(table, name, n, p)
    for n in (3, 30, 200):
        if table.wants(name := f"Distance of prepared SPD points, n = {n}"):
            prepared_row(table, name, n)


def scaling(table: Table) -> None:
    """A small sum need only be no slower."""
    for n, count, target in ((5, 9, 0.95), (5, 201, 0.95), (5, 100001, 1.8), (22, 2001, 1.8)):
        if table.wants(name := f"Threads: mean, n = {n}, {count} matrices", large=target > 1):
            samples = datasets.spd_cloud(n, count)
            alone: dict[str, Work] = {"one thread": partial(our_mean, samples, "threads=1")}
            table.row(name, partial(our_mean, samples), alone, target)


def share_of_gemm(table: Table) -> None:
    """Only the operations that the algorithm needs are counted."""
    if not table.wants("Share of gemm", large=True):
        return
    square, n, p = np.random.default_rng(0).normal(size=(2000, 2000)), 2016, 256
    rate = 2 * 2000**3 / measure(partial(np.matmul, square, square), 1).median
    x, u, y = random_basis(n, p), np.zeros((n, p)), np.empty((n, p))
    manifold, samples = create("stiefel", n, p, None), datasets.decaying(20000, 1000)
    print(f"\nShare of gemm's {rate / 1e9:.0f} GFLOP/s on {CORES} cores:\n")
    for name, flops, work in (
        ("QR retraction, St(2016, 256)", 2 * n * p * p, bind("ro_retract", manifold, x, u, y)),
        ("projection, St(2016, 256)", 4 * n * p * p, bind("ro_project", manifold, x, u, y)),
        ("covariance of 20000 × 1000", 20000 * 1000**2, partial(form_covariance, samples)),
    ):
        seconds = measure(work, table.budget).median
        print(f"- {name}: {show(seconds)}, {flops / seconds / rate:.0%}")


def form_covariance(samples: Array) -> None:
    lib.ro_problem_destroy(create("pca_problem", *samples.shape, samples, 1, "method=covariance"))


def main() -> None:
    warnings.simplefilter("ignore")
    table = Table("Other sizes and interfaces", parse_flags(__doc__))
    table.budget = min(table.budget, 0.3)
    for part in (mean_by_order, unusual_means, unusual_pca, interfaces, scaling, share_of_gemm):
        part(table)


if __name__ == "__main__":
    main()
