"""How well `pose_graph --robust` recovers a path once a tenth of its loop closures are false.

A false closure keeps its measurement, and ends at a random pose. The reference is the solution
of the graph without those closures. The starts are the solution of the whole true graph, and
that with noise on each position.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from generate import PUBLIC, graph_files
from harness import parse_flags
from library import BUILD, Array

PROGRAM = BUILD / "demos" / "examples" / "pose_graph"
FALSE_SHARE = 0.1
START_NOISE = 0.1  # of the median step's length
SEED = 4

Lines = list[list[str]]


def read(path: Path, tag: str) -> Lines:
    return [line.split() for line in path.read_text().splitlines() if line.startswith(tag)]


def solve(folder: Path, lines: Lines, *flags: str) -> tuple[Lines, dict[str, str]]:
    """The vertices, and the lines that the program printed."""
    given, solved = folder / "in.g2o", folder / "out.g2o"
    given.write_text("".join(" ".join(words) + "\n" for words in lines))
    printed = subprocess.check_output([PROGRAM, given, solved, *flags], text=True)
    return read(solved, "VERTEX"), dict(line.split() for line in printed.splitlines())


def positions(vertices: Lines) -> Array:
    d = 2 if vertices[0][0] == "VERTEX_SE2" else 3
    return np.array([words[2 : 2 + d] for words in vertices], dtype=float)


def distance(vertices: Lines, reference: Lines) -> float:
    """The root mean square, after the best rigid alignment (Kabsch, 1976)."""
    a, b = (p - p.mean(axis=0) for p in map(positions, (vertices, reference)))
    u, _, vt = np.linalg.svd(a.T @ b)
    u[:, -1] *= np.linalg.det(u @ vt)
    return float(np.linalg.norm(a @ u @ vt - b) / np.sqrt(len(a)))


def with_noise(vertices: Lines, rng: np.random.Generator) -> Lines:
    places = positions(vertices)
    step = np.median(np.linalg.norm(np.diff(places, axis=0), axis=1))
    places += START_NOISE * step * rng.normal(size=places.shape)
    return [
        [*words[:2], *map(str, place), *words[2 + len(place) :]]
        for words, place in zip(vertices, places, strict=True)
    ]


def report(folder: Path, path: Path) -> None:
    rng = np.random.default_rng(SEED)
    edges = read(path, "EDGE")
    start, _ = solve(folder, edges)
    closures = [k for k, words in enumerate(edges) if abs(int(words[1]) - int(words[2])) != 1]
    chosen = set(rng.choice(closures, round(FALSE_SHARE * len(closures)), replace=False))
    true = [words for k, words in enumerate(edges) if k not in chosen]
    false = [
        [*edges[k][:2], start[rng.integers(len(start))][1], *edges[k][3:]] for k in sorted(chosen)
    ]
    reference, _ = solve(folder, start + true, "--from-vertices")
    found, printed = solve(folder, start + true + false, "--robust")
    from_noise, _ = solve(folder, with_noise(start, rng) + true + false, "--robust")
    size = np.sqrt(positions(reference).var(axis=0).sum())
    errors = (distance(vertices, reference) for vertices in (start, found, from_noise))
    cells = [f"{size:.3g}", len(false), printed["outliers"], *(f"{e:.2g}" for e in errors)]
    print("|", " | ".join(map(str, [path.stem, *cells])), "|", flush=True)


def main() -> None:
    flags = parse_flags(__doc__)
    print("\n## False loop closures: distances from the solution without them\n")
    print("| Graph | Radius | False | Outliers found | Start | Answer | From a noisy start |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for path in graph_files(flags.data, Path(folder)):
            if flags.only in path.stem and not (flags.quick and path.stem in PUBLIC[3:]):
                report(Path(folder), path)


if __name__ == "__main__":
    main()
