"""Each program as a whole process, beside a Python script for the same job; and reading files."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import numpy as np
from harness import Table, measure, parse_flags, show
from library import BUILD, Array

MEAN_SCRIPT = """import sys, numpy as np
class NoTorch:  # pyRiemann would spend a second importing it
    def find_spec(self, name, *rest):
        if name == "torch": raise ImportError(name)
sys.meta_path.insert(0, NoTorch())
from pyriemann.geometry.mean import mean_riemann
np.save(sys.argv[2], mean_riemann(np.load(sys.argv[1])))"""
PCA_SCRIPT = """import sys, numpy as np; from sklearn.decomposition import PCA
fitted = PCA(5, svd_solver="covariance_eigh").fit(np.load(sys.argv[1]))
np.save(sys.argv[2], fitted.components_.T)"""


def run(*command: object) -> int:
    """Returns the peak memory in bytes."""
    words = ["/usr/bin/env", "time", "--format=%M", *map(str, command)]
    environment = os.environ | {"LD_LIBRARY_PATH": str(BUILD / ".libs")}
    done = subprocess.run(words, env=environment, capture_output=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def program(name: str, *arguments: object) -> int:
    return run(BUILD / ".libs" / f"riemopt-{name}", *arguments)


def process_row(table: Table, name: str, kind: str, data: Array, folder: Path) -> None:
    source, own, other = (folder / f"{stem}.npy" for stem in ("input", "ours", "theirs"))
    np.save(source, data)
    flags = ("--rank", 5) if kind == "pca" else ()
    ours = partial(program, kind, source, "--out", own, *flags)
    script = PCA_SCRIPT if kind == "pca" else MEAN_SCRIPT
    theirs = partial(run, sys.executable, "-c", script, source, other)
    memory = ours()
    peer = f"{'scikit-learn' if flags else 'pyRiemann'} script of {theirs() / 1e6:.0f} MB,"
    np.testing.assert_allclose(np.load(own), np.load(other), atol=1e-3 if flags else 1e-5)
    table.row(name, ours, {peer: theirs}, 2, memory=memory)
    if not flags and len(data) < 1000:
        plotted = partial(ours, "--plot", folder / "gap.png")
        table.row(
            "The same with a plot; the script has none",
            plotted,
            {peer: theirs},
            2,
            memory=plotted(),
        )


def csv_row(table: Table, name: str, data: Array, form: str, folder: Path) -> None:
    """Ours also starts a process and fits one axis."""
    source, centre = folder / "table.csv", folder / "centre.npy"
    np.savetxt(source, data, fmt=form, delimiter=",")
    ours = partial(program, "pca", source, "--rank", 1, "--centre", centre)
    theirs = partial(np.loadtxt, source, delimiter=",")
    memory = ours()
    np.testing.assert_allclose(np.load(centre), theirs().mean(axis=0), atol=1e-12)
    table.row(name, ours, {"numpy.loadtxt": theirs}, 1, memory=memory)


def main() -> None:
    table = Table("The programs", parse_flags(__doc__))
    with TemporaryDirectory() as place:
        folder = Path(place)
        for n, count in ((22, 301), (5, 100001)):
            if table.wants(name := f"riemopt-mean, {count} × {n} × {n}", large=True):
                process_row(table, name, "mean", datasets.spd_cloud(n, count), folder)
        for count, n in ((501, 30), (100001, 300)):
            if table.wants(name := f"riemopt-pca, {count} × {n}", large=count > 1000):
                process_row(table, name, "pca", datasets.decaying(count, n), folder)
        for form in ("%.18e", "%d"):
            if table.wants(name := f"Reading CSV, 50001 × 60, written as `{form}`", large=True):
                csv_row(table, name, 100 * datasets.decaying(50001, 60), form, folder)
    for kind in ("spdnet", "siamese"):
        name = f"riemopt-{kind}"
        if table.wants(name, large=True) and (BUILD / name).exists():
            work = partial(program, kind)
            seconds, memory = show(measure(work, 0).median), work() / 1e6
            print(f"\n{name} on its own example, with no peer: {seconds}, {memory:.0f} MB")


if __name__ == "__main__":
    main()
