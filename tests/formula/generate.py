"""Writes cases.txt: formulas, and the values that NumPy gives them on the data of support.c.

Run it from the top of the tree, with PYTHONPATH=bench:bench/formula.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from bridge import as_function
from scipy.special import logsumexp

SIZES = ((5, 4, 3), (2, 1, 1), (45, 6, 2), (150, 18, 17))  # N, n and p


def noise(name: str, *shape: int) -> Any:
    k = np.arange(np.prod(shape), dtype=np.int64) + 31 * ord(name)
    return ((k * k % 10007 * 7919 + k * 104729) % 10007 / 10007 - 0.49995).reshape(shape)


def complex_noise(name: str, *shape: int) -> Any:
    return noise(name, *shape, 2).view(np.complex128)[..., 0]


def indices(name: str, count: int, length: int) -> Any:
    return ((noise(name, count) + 0.5) * length).astype(np.int64)


def definite(a: Any) -> Any:
    return a @ a.conj().mT + np.eye(a.shape[-1])


def data(big: int, n: int, p: int) -> dict[str, Any]:
    dense = np.where(noise("F", big, big) > 0.3, noise("F", big, big), 0)
    return {
        **{"n": n, "p": p, "A": noise("A", big, n), "B": noise("B", n, n)},
        **{"b": noise("b", big), "w": noise("w", p), "Z": complex_noise("Z", big, n)},
        **{"S": definite(noise("S", n, n)), "C": definite(noise("C", big, p, p))},
        **{"i": indices("i", big, big), "j": indices("j", big, big), "k": indices("k", big, p)},
        **{"m": indices("m", 3, n), "H": complex_noise("H", n, n)},
        **{"F": scipy.sparse.csr_array(dense), "G": scipy.sparse.csr_array(dense + dense.T)},
        **{"X": noise("X", n, p), "Y": noise("Y", big, p), "Q": noise("Q", big, p, p)},
        **{"x": noise("x", n), "z": complex_noise("z", n), "W": complex_noise("W", n, p)},
    }


def main() -> None:
    path = Path(__file__).with_name("cases.txt")
    lines = []
    for line in path.read_text().splitlines():
        if line.startswith("#"):
            lines.append(line)
            continue
        text, options = (part.strip() for part in re.split(r"\|", line + "|")[:2])
        function = as_function(text, np, logsumexp)
        values = " ".join(f"{float(function(data(*size))):.15g}" for size in SIZES)
        lines.append(f"{text} | {options} | {values}")
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
