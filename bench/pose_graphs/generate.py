"""Writes a g2o file: a wandering path, with noisy odometry and loop closures to recent poses."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

PUBLIC = ("CSAIL", "intel", "manhattan", "sphere2500", "parking-garage", "torus3D", "ais2klinik")
TURN_NOISE, SHIFT_NOISE = 0.01, 0.05
CLOSURE_SHARE, LONGEST_CLOSURE = 0.5, 20


def write_graph(path: Path, d: int, count: int) -> None:
    rng = np.random.default_rng(count)
    turns = np.array([d == 3, d == 3, True])  # the axes about which poses turn
    shifts = np.array([True, True, d == 3])
    angles = np.cumsum(0.3 * rng.normal(size=(count, 3)) * turns, axis=0)
    rotations = Rotation.from_euler("xyz", angles)
    places = np.cumsum(rotations.apply([1.0, 0.0, 0.0]), axis=0)

    closing = rng.integers(LONGEST_CLOSURE, count, int(CLOSURE_SHARE * count))
    j = np.sort(np.concatenate([np.arange(1, count), closing]))
    repeated = np.diff(j, prepend=0) == 0
    i = j - np.where(repeated, rng.integers(2, LONGEST_CLOSURE, len(j)), 1)
    back = rotations[i].inv()
    noise = rng.normal(size=(2, len(j), 3))
    turn = back * rotations[j] * Rotation.from_rotvec(TURN_NOISE * noise[0] * turns)
    shift = back.apply(places[j] - places[i]) + SHIFT_NOISE * noise[1] * shifts

    pose = [shift, turn.as_quat()] if d == 3 else [shift[:, :2], turn.as_rotvec()[:, 2:]]
    information = np.diag([SHIFT_NOISE**-2] * d + [TURN_NOISE**-2] * int(turns.sum()))
    upper = " ".join(f"{entry:g}" for entry in information[np.triu_indices(len(information))])
    tag, numbers = ("EDGE_SE3:QUAT", 7) if d == 3 else ("EDGE_SE2", 3)
    np.savetxt(path, np.column_stack([i, j, *pose]), f"{tag} %d %d {'%.7f ' * numbers}{upper}")


def graph_files(data: Path | None, folder: Path) -> Iterator[Path]:
    if data and (data / "pose_graphs").exists():
        yield from (data / "pose_graphs" / f"{name}.g2o" for name in PUBLIC)
        return
    print("no pose_graphs under DATASETS: generated graphs stand in", file=sys.stderr)
    for d in (2, 3):
        write_graph(path := folder / f"generated-{d}D.g2o", d, 5000)
        yield path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimension", type=int, choices=(2, 3))
    parser.add_argument("poses", type=int)
    parser.add_argument("file", type=Path)
    flags = parser.parse_args()
    write_graph(flags.file, flags.dimension, flags.poses)
