"""The built libriemopt, through ctypes."""

import ctypes
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

BUILD = Path(os.environ.get("RIEMOPT_BUILD", Path(__file__).parent.parent / "build"))
NOT_CONVERGED = 1

lib = ctypes.CDLL(str(BUILD / ".libs" / "libriemopt.so"))
for _name in ("ro_last_error", "ro_version", "ro_kernels_name", "ro_blas_name"):
    getattr(lib, _name).restype = ctypes.c_char_p


class Result(ctypes.Structure):
    """ro_result."""

    _fields_ = (
        ("cost", ctypes.c_double),
        ("gradient_norm", ctypes.c_double),
        ("iterations", ctypes.c_size_t),
        ("passes", ctypes.c_double),
        ("seconds", ctypes.c_double),
        ("stop", ctypes.c_int),
        ("error", ctypes.c_double),
        ("evaluations", ctypes.c_size_t),
        ("reserved", ctypes.c_double * 8),
    )


lib.ro_solver_result.restype = ctypes.POINTER(Result)


def as_c(value: object) -> object:
    """An int is a size_t, a str a C string, and an array or a Result a pointer to it."""
    match value:
        case np.ndarray():
            assert value.flags.c_contiguous
            return value.ctypes.data_as(ctypes.c_void_p)
        case int():
            return ctypes.c_size_t(value)
        case float():
            return ctypes.c_double(value)
        case str():
            return value.encode()
        case Result():
            return ctypes.byref(value)
    return value


def bind(name: str, *arguments: object) -> Callable[[], int]:
    """The call with its arguments converted beforehand, for timing. It returns the status."""
    return partial(getattr(lib, name), *map(as_c, arguments))


def call(name: str, *arguments: object, allow: int = 0) -> None:
    """Raises unless the status is 0 or `allow`."""
    if bind(name, *arguments)() not in (0, allow):
        raise RuntimeError(f"{name}: {lib.ro_last_error().decode()}")


def create(kind: str, *arguments: object) -> ctypes.c_void_p:
    """The object from ro_KIND_create, as in create("spd", 5, None)."""
    handle = ctypes.c_void_p()
    call(f"ro_{kind}_create", ctypes.byref(handle), *arguments)
    return handle
