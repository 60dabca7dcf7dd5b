"""Inputs: public data sets from the user's folder, and generated ones."""

import gzip
import sys
from pathlib import Path

import numpy as np
from library import Array

EEG = "eeg_motor_imagery/cov.npy"
FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")


def load(folder: Path | None, name: str) -> Array | None:
    """None, with a note, if the file is absent."""
    if folder is None or not (folder / name).exists():
        print(f"no {name} under DATASETS: its rows are left out", file=sys.stderr)
        return None
    return np.ascontiguousarray(np.load(folder / name), dtype=np.float64)


def yale_b(folder: Path | None) -> tuple[Array, Array] | None:
    """The first 52 images of each subject for training, and the other 12 for testing."""
    images = load(folder, "yaleb/images.npy")
    if images is None:
        return None
    subjects = images.reshape(38, 64, -1) / 255
    return subjects[:, :52].reshape(38 * 52, -1), subjects[:, 52:].reshape(38 * 12, -1)


def fashion_mnist() -> Array | None:
    if not FASHION.exists():
        print("no Debian package dataset-fashion-mnist: its rows are left out", file=sys.stderr)
        return None
    pixels = np.frombuffer(gzip.decompress(FASHION.read_bytes()), np.uint8, offset=16)
    return pixels.reshape(-1, 784).astype(np.float64) / 255


def spd_cloud(n: int, count: int, spread: float = 0.7) -> Array:
    """C^½ expm(S) C^½, with C of condition 100 and eigenvalues of S of deviation `spread`."""
    rng = np.random.default_rng(n)
    frame = np.linalg.qr(rng.normal(size=(n, n)))[0]
    root = frame * np.geomspace(1, 10, n) @ frame.T
    gaussian = rng.normal(size=(count, n, n))
    values, vectors = np.linalg.eigh(gaussian + gaussian.mT)
    factors = root @ vectors * np.exp(values * spread / values.std() / 2)[:, None]
    cloud: Array = factors @ factors.mT
    return (cloud + cloud.mT) / 2


def decaying(count: int, n: int, rank: int = 200) -> Array:
    """Samples whose variances fall as 1/j² over `rank` directions, with a little white noise."""
    rng = np.random.default_rng(n)
    samples = rng.normal(size=(count, n))
    scores = rng.normal(size=(count, rank)) / np.arange(1, rank + 1)
    samples *= 0.05
    samples += scores @ rng.normal(size=(rank, n))
    return samples
