"""One text as a riemopt problem, and as a Python function for NumPy, autograd or JAX."""

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from library import Array, call, create, lib

Data = Mapping[str, Any]


@dataclass(frozen=True)
class Unknown:
    """A manifold, as in ("stiefel", 30, 4), perhaps to a power, and a point of it."""

    kind: tuple[Any, ...]
    value: Array
    power: int = 0

    def manifold(self) -> ctypes.c_void_p:
        one = create(*self.kind, None)
        return create("power", one, self.power, None) if self.power else one


def flatten(arrays: list[Any]) -> Array:
    """Complex entries become pairs."""
    return np.concatenate([np.ascontiguousarray(a).ravel().view(np.float64) for a in arrays])


class Problem:
    """Keeps the arrays that the library borrows."""

    def __init__(
        self, text: str, unknowns: Mapping[str, Unknown], data: Data, options: str | None = None
    ) -> None:
        self.kept: list[Any] = []
        formula = create("formula", text)
        for name, unknown in unknowns.items():
            call("ro_formula_set_unknown", formula, name, unknown.manifold())
        for name, value in data.items():
            self.give(formula, name, value)
        self.formula, self.options, self.handle = formula, options, ctypes.c_void_p()
        self.x = flatten([unknown.value for unknown in unknowns.values()])
        self.compile()

    def compile(self) -> None:
        lib.ro_problem_destroy(self.handle)
        self.handle = create("formula_problem", self.formula, self.options)

    def keep(self, values: Any, dtype: type | None = None) -> Any:
        self.kept.append(np.array(values, dtype, order="C"))
        return self.kept[-1]

    def give(self, formula: ctypes.c_void_p, name: str, value: Any) -> None:
        if scipy.sparse.issparse(value):
            rows = self.keep(value.indptr, np.uint64), self.keep(value.indices, np.uint64)
            call("ro_formula_set_sparse", formula, name, *value.shape, *rows, self.keep(value.data))
        elif (array := self.keep(value)).dtype.kind == "i":
            call("ro_formula_set_indices", formula, name, array.size, array)
        else:
            setter = "complex_array" if array.dtype.kind == "c" else "array"
            shape = np.array(array.shape, np.uint64)
            call(f"ro_formula_set_{setter}", formula, name, array.ndim, shape, array)


def as_function(text: str, xp: Any, logsumexp: Callable[..., Any]) -> Callable[[Data], Any]:
    """The text, run by Python on the NumPy-like module `xp`."""

    def diag(a: Any) -> Any:
        return xp.diag(a) if a.ndim < 3 else a[..., (k := np.arange(min(a.shape[-2:]))), k]

    def spectral(f: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def function(a: Any) -> Any:
            values, vectors = xp.linalg.eigh(a)
            return (vectors * f(values)[..., None, :]) @ xp.conj(xp.swapaxes(vectors, -1, -2))

        return function

    shared = "sum mean eye reshape exp log sqrt abs sin cos cosh tanh arccos arccosh maximum"
    names = {name: getattr(xp, name) for name in f"{shared} conj real imag".split()}
    names |= {name: getattr(xp.linalg, name) for name in ("norm", "inv", "solve")}
    names |= {"logm": spectral(xp.log), "expm": spectral(xp.exp), "sqrtm": spectral(xp.sqrt)}
    names |= {
        "diag": diag,
        "trace": lambda a: xp.trace(a) if a.ndim == 2 else xp.sum(diag(a), axis=-1),
        "logdet": lambda a: xp.linalg.slogdet(a)[1],
        "logsumexp": logsumexp,
    }
    *steps, result = (step.strip() for step in text.split(";"))
    code = compile("\n".join([*steps, f"result_ = {result}"]), "formula", "exec")

    def evaluate(values: Data) -> Any:
        scope = {**names, **values}
        exec(code, scope)
        return scope["result_"]

    return evaluate
