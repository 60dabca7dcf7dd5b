"""The chordal cost as a formula, with no callback and no Jacobians written."""

import ctypes
from collections.abc import Callable

import numpy as np
from library import Array, Result, call, create, lib
from numpy.typing import NDArray

PLANAR = """
    angle = X[i][:, 2]; D = X[j] - X[i]; c = cos(angle); s = sin(angle);
    (b * (c * D[:, 0] + s * D[:, 1] - x), b * (c * D[:, 1] - s * D[:, 0] - y),
     a * sin((D[:, 2] - turn) / 2))
"""
SPATIAL = """
    back = X.R[i].mT;
    (a * (back @ X.R[j] - M), b * (back @ (X.t[j] - X.t[i])[:, :, None] - v))
"""


class BlockKind(ctypes.Structure):
    """Room for an ro_block_kind."""

    _fields_ = (("words", ctypes.c_size_t * 32),)


def matrices(quaternions: Array) -> Array:
    out = np.empty((len(quaternions), 3, 3))
    for q, r in zip(np.ascontiguousarray(quaternions), out, strict=True):
        lib.ro_quaternion_to_rotation(*(ctypes.c_void_p(a.ctypes.data) for a in (q, r)))
    return out


def by_formula(poses: Array, ends: NDArray[np.uintp], edges: Array) -> Callable[[str], float]:
    """A solve with these options, which compiles the formula too, and returns the cost."""
    roots = np.sqrt(2 * edges[:, -2:]).T
    if poses.shape[1] == 3:
        text, pose, start = PLANAR, create("euclidean", 3, None), poses
        data = dict(
            zip(("x", "y", "turn"), edges.T[:3], strict=True), a=8**0.5 * roots[0], b=roots[1]
        )
    else:
        text, pose = SPATIAL, create("rigid_motions", 3, None)
        start = np.hstack([matrices(poses[:, 3:]).reshape(-1, 9), poses[:, :3]])
        a, b = roots[:, :, None, None]
        data = {"M": matrices(edges[:, 3:7]), "v": edges[:, :3, None], "a": a, "b": b}
    data = {name: np.ascontiguousarray(values) for name, values in data.items()}
    indices = dict(zip("ij", np.ascontiguousarray(ends.T), strict=True))

    def solve(options: str) -> float:
        power, formula = create("power", pose, len(start), None), create("formula", text.strip())
        call("ro_formula_set_unknown", formula, "X", power)
        for name, values in data.items():
            call("ro_formula_set_array", formula, name, values.ndim, np.array(values.shape), values)
        for name, rows in indices.items():
            call("ro_formula_set_indices", formula, name, len(rows), rows)
        kind, result = ctypes.byref(BlockKind()), Result()
        call("ro_formula_block_kind", kind, formula)
        problem = create("blocks_problem", power, 1, kind, 1, np.zeros(1, np.uintp))
        call("ro_solve", problem, None, options, start.copy(), result)
        lib.ro_problem_destroy(problem)
        lib.ro_formula_destroy(formula)
        lib.ro_manifold_destroy(power)
        return float(result.cost)

    return solve
