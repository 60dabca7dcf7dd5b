"""Each manifold that Pymanopt also has, and how an array of ours reads as Pymanopt's."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from library import Array, create
from pymanopt import manifolds
from pymanopt.manifolds.fixed_rank import _FixedRankPoint, _FixedRankTangentVector

FLAT = "inner norm retract log dist"
EMBEDDED = "inner norm project convert_gradient convert_hessian retract transport exp"
GEODESIC = EMBEDDED + " log dist"


def without(maps: str, *left_out: str) -> str:
    return " ".join(name for name in maps.split() if name not in left_out)


@dataclass
class Twin:
    """`maps` are those that Pymanopt computes: not its identities, nor another retraction."""

    name: str
    ours: ctypes.c_void_p
    peer: Any
    maps: str
    shape: tuple[int, ...]
    dtype: type = np.float64
    quotient: bool = False  # a point stands for Y Yᴴ
    adjust: Callable[[Any], Any] = field(default=lambda matrix: matrix)

    def point(self, x: Array) -> Any:
        return self.adjust(x.view(self.dtype).reshape(self.shape))

    def tangent(self, x: Array, u: Array) -> Any:
        return self.point(u)

    def gradient(self, x: Array, g: Array) -> Any:
        return self.point(g)

    def place(self, point: Any) -> Any:
        """What two arrays for one point have in common."""
        if self.quotient:
            return point @ (point.conj().T @ np.cos(np.arange(len(point))))
        return point

    def velocity(self, point: Any, tangent: Any) -> Any:
        return tangent


class Group(Twin):
    """Pymanopt holds the tangent vector X A as A."""

    def tangent(self, x: Array, u: Array) -> Any:
        return self.point(x).conj().mT @ self.point(u)


class FixedRank(Twin):
    """Pymanopt holds the SVD. Our random points have orthogonal columns in L."""

    def split(self, array: Array) -> list[Array]:
        rows, _, rank = self.shape
        return np.split(array.reshape(-1, rank), [rows])

    def point(self, x: Array) -> Any:
        left, right = self.split(x)
        values = np.linalg.norm(left, axis=0)
        return _FixedRankPoint(left / values, values, right.T.copy())

    def tangent(self, x: Array, u: Array) -> Any:
        (basis, values, _), (left, right) = self.point(x), self.split(u)
        middle = basis.T @ left
        return _FixedRankTangentVector(left - basis @ middle, middle, right * values)

    def gradient(self, x: Array, g: Array) -> Any:
        (basis, values, _), (left, right) = self.point(x), self.split(g)
        return left * values, np.sum(basis * left, axis=0), right.T.copy()

    def place(self, point: Any) -> Any:
        basis, values, rows = point
        return basis @ (values * (rows @ np.cos(np.arange(rows.shape[1]))))

    def velocity(self, point: Any, tangent: Any) -> Any:
        left, _, right = self.peer.embedding(point, tangent)
        return left @ (right.T @ np.cos(np.arange(len(right))))


def vectors(n: int) -> Iterator[Twin]:
    def twin(kind: str, peer: Any, maps: str, dtype: type = np.float64) -> Twin:
        return Twin(f"{kind}({n})", create(kind, n, None), peer, maps, (n,), dtype)

    yield twin("euclidean", manifolds.Euclidean(n), FLAT)
    yield twin("complex_euclidean", manifolds.ComplexEuclidean(n), FLAT, np.complex128)
    yield twin("sphere", manifolds.Sphere(n), GEODESIC)
    # Its exp drops the imaginary parts.
    yield twin("circle", manifolds.ComplexCircle(n), without(GEODESIC, "exp"), np.complex128)
    yield twin("poincare", manifolds.PoincareBall(n), without(GEODESIC, "project", "transport"))
    positive = manifolds.Positive(n, 1, use_parallel_transport=True)
    column = twin("positive", positive, without(GEODESIC, "project", "retract"))
    column.shape = (n, 1)
    yield column


def squares(n: int) -> Iterator[Twin]:
    def twin(
        kind: str, peer: Any, maps: str, dtype: type = np.float64, of: type[Twin] = Twin
    ) -> Twin:
        return of(f"{kind}({n})", create(kind, n, None), peer, maps, (n, n), dtype)

    definite = without(GEODESIC, "retract", "transport")
    group = without(GEODESIC, "transport")
    yield twin("symmetric", manifolds.Symmetric(n), FLAT + " project")
    yield twin("skew", manifolds.SkewSymmetric(n), FLAT + " project")
    yield twin("spd", manifolds.SymmetricPositiveDefinite(n), definite)
    yield twin("hpd", manifolds.HermitianPositiveDefinite(n), definite, np.complex128)
    yield twin("rotations", manifolds.SpecialOrthogonalGroup(n), group, of=Group)
    # Its projection takes the skew part without the conjugate.
    group = without(group, "project", "convert_gradient")
    yield twin("unitary", manifolds.UnitaryGroup(n), group, np.complex128, Group)


def tall(n: int, p: int) -> Iterator[Twin]:
    def twin(kind: str, peer: Any, maps: str, **more: Any) -> Twin:
        return Twin(f"{kind}({n}, {p})", create(kind, n, p, None), peer, maps, (n, p), **more)

    subspaces = without(GEODESIC, "transport")  # its projection depends on the bases
    yield twin("oblique", manifolds.Oblique(p, n), GEODESIC, adjust=lambda x: x.T.copy())
    yield twin("stiefel", manifolds.Stiefel(n, p), EMBEDDED)
    yield twin("grassmann", manifolds.Grassmann(n, p), subspaces, quotient=True)
    complex_peer = manifolds.ComplexGrassmann(n, p)
    yield twin("complex_grassmann", complex_peer, subspaces, quotient=True, dtype=np.complex128)
    yield twin("psd", manifolds.PSDFixedRank(n, p), without(subspaces, "convert_gradient"))
    # Its projection is not horizontal.
    yield twin("elliptope", manifolds.Elliptope(n, p), "inner norm convert_gradient retract")
    yield FixedRank(
        f"fixed_rank({n}, {n}, {p})",
        create("fixed_rank", n, n, p, None),
        manifolds.FixedRankEmbedded(n, n, p),
        "inner norm convert_gradient retract transport",
        (n, n, p),
    )


def powers(count: int) -> Iterator[Twin]:
    def twin(kind: str, peer: Any, maps: str, of: type[Twin]) -> Twin:
        ours = create("power", create(kind, 3, None), count, None)
        return of(f"{kind}(3)^{count}", ours, peer, maps, (count, 3, 3))

    definite = without(GEODESIC, "retract", "transport")
    yield twin("spd", manifolds.SymmetricPositiveDefinite(3, k=count), definite, Twin)
    rotations = manifolds.SpecialOrthogonalGroup(3, k=count)
    yield twin("rotations", rotations, without(GEODESIC, "transport"), Group)


def small() -> list[Twin]:
    return [*vectors(10), *squares(3), *tall(20, 3), *powers(4)]


def large() -> list[Twin]:
    return [*vectors(100_000), *squares(100), *tall(2000, 20), *powers(1000)]
