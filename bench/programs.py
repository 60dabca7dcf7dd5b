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

PYRIEMANN = """import sys, numpy as np
class NoTorch:  # pyRiemann would spend a second importing it
    def find_spec(self, name, *rest):
        if name == "torch": raise ImportError(name)
sys.meta_path.insert(0, NoTorch())
from pyriemann.geometry.mean import mean_riemann
"""
MEAN_SCRIPT = PYRIEMANN + "np.save(sys.argv[2], mean_riemann(np.load(sys.argv[1])))"
PCA_SCRIPT = """import sys, numpy as np; from sklearn.decomposition import PCA
fitted = PCA(5, svd_solver="covariance_eigh").fit(np.load(sys.argv[1]))
np.save(sys.argv[2], fitted.components_.T)"""
SCIKIT_LEARN = """import numpy as np; from sklearn.decomposition import PCA
"""

# A name, our command up to its output file, and a script that leaves the same array in `out`.
JOBS = (
    (
        "class means",
        "mean a.npy --labels y.npy --class-means",
        """A, y = np.load("a.npy"), np.load("y.npy")
out = [mean_riemann(A[y == k]) for k in range(4)]""",
    ),
    (
        "tangent coordinates",
        "mean a.npy --tangent",
        """from pyriemann.geometry.tangentspace import tangent_space
A = np.load("a.npy"); out = tangent_space(A, mean_riemann(A))""",
    ),
    (
        "distances",
        "mean a.npy --distances",
        """from pyriemann.geometry.distance import pairwise_distance
out = pairwise_distance(np.load("a.npy"))""",
    ),
    (
        "recentred by group",
        "mean a.npy --groups y.npy --recentred",
        """from pyriemann.geometry.base import invsqrtm
out, y = np.load("a.npy"), np.load("y.npy")
for k in range(4): W = invsqrtm(mean_riemann(out[y == k])); out[y == k] = W @ out[y == k] @ W""",
    ),
    (
        "nearest class mean",
        "mean a.npy --labels y.npy --test b.npy --predictions",
        """from pyriemann.classification import MDM
out = MDM().fit(np.load("a.npy"), np.load("y.npy")).predict(np.load("b.npy"))""",
    ),
    (
        "Ledoit-Wolf covariances of 500 times",
        "mean series.npy --series --matrices",
        """from pyriemann.geometry.covariance import covariances
out = covariances(np.load("series.npy"), "lwf")""",
    ),
    (
        "complex mean",
        "mean complex.npy --out",
        """out = mean_riemann(np.load("complex.npy"))""",
    ),
    (
        "scaled test scores, 20001 × 60 in CSV",
        "pca a.csv --scale --rank 5 --test b.csv --test-scores",
        """import pandas as pd; from sklearn.preprocessing import StandardScaler
A, B = pd.read_csv("a.csv"), pd.read_csv("b.csv"); scaler = StandardScaler().fit(A)
out = PCA(5).fit(scaler.transform(A)).transform(scaler.transform(B[A.columns]))""",
    ),
    (
        "scores of the transpose, 60 × 20001",
        "pca wide.npy --transpose --rank 5 --scores",
        """out = PCA(5).fit_transform(np.load("wide.npy").T)""",
    ),
)


def run(*command: object, folder: Path | None = None) -> int:
    """Returns the peak memory in bytes."""
    words = ["/usr/bin/env", "time", "--format=%M", *map(str, command)]
    environment = os.environ | {"LD_LIBRARY_PATH": str(BUILD / ".libs")}
    done = subprocess.run(words, env=environment, cwd=folder, capture_output=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def program(name: str, *arguments: object, folder: Path | None = None) -> int:
    return run(BUILD / ".libs" / f"riemopt-{name}", *arguments, folder=folder)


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


def save_job_inputs(folder: Path) -> None:
    """288 matrices of order 22 in four classes, as in a session of EEG; and a table."""
    rng = np.random.default_rng(0)
    matrices, table = datasets.spd_cloud(22, 576), datasets.decaying(20001, 60)
    series = np.linalg.cholesky(matrices[:288]) @ rng.normal(size=(288, 22, 500))
    spectra = np.fft.rfft(series)
    arrays = {"a": matrices[:288], "b": matrices[288:], "y": np.arange(288) % 4, "series": series}
    for stem, array in (arrays | {"complex": spectra @ spectra.conj().mT, "wide": table.T}).items():
        np.save(folder / f"{stem}.npy", np.ascontiguousarray(array))
    names = [f"v{j}" for j in range(60)]
    np.savetxt(folder / "a.csv", table, "%.6g", ",", header=",".join(names), comments="")
    backwards = ",".join(names[::-1])
    np.savetxt(folder / "b.csv", table[:999, ::-1], "%.6g", ",", header=backwards, comments="")


def job_row(table: Table, name: str, command: str, script: str, folder: Path) -> None:
    kind, *words = command.split()
    start, peer = (SCIKIT_LEARN, "scikit-learn") if kind == "pca" else (PYRIEMANN, "pyRiemann")
    ours = partial(program, kind, *words, "ours.npy", folder=folder)
    whole = f"{start}{script}\nnp.save('theirs', out)"
    theirs = partial(run, sys.executable, "-c", whole, folder=folder)
    memory, peer = ours(), f"{peer} script of {theirs() / 1e6:.0f} MB,"
    own, other = np.load(folder / "ours.npy"), np.load(folder / "theirs.npy")
    np.testing.assert_allclose(own, other, atol=1e-6 * abs(other).max())
    table.row(name, ours, {peer: theirs}, 2, memory=memory)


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
        for what, command, script in JOBS:
            if table.wants(name := f"riemopt-{command.split()[0]}, {what}", large=True):
                if not (folder / "b.csv").exists():
                    save_job_inputs(folder)
                job_row(table, name, command, script, folder)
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
