"""A strict stand-in for CuPy that computes with NumPy. What runs on it has not run on a GPU.

It has only the names and keywords in `names.txt`, refuses host arrays where CuPy does, wraps
index arrays that are out of range, and lists each copy to or from the device in `transfers`.
"""

import math
import sys
from types import ModuleType, SimpleNamespace

import numpy as np

from autograd_lib import devices
from autograd_lib.kernels.simulator import simulate
from tests.cupy_double.arrays import NAMES, array, inside, lifted, ndarray, transfers, ufunc

__all__ = ["cupy", "install", "transfers"]


def _fill(target, source, prefix):
    """Give `target` each of CuPy's names under `prefix` that `source`, from NumPy, has too."""
    for full, kind in NAMES.items():
        name = full.removeprefix(prefix)
        if not full.startswith(prefix) or "." in name or name not in dir(source):
            continue
        if kind == "numpy":
            setattr(target, name, getattr(source, name))
        elif kind == "ufunc":
            setattr(target, name, ufunc(getattr(source, name)))
        elif kind.startswith("("):
            setattr(target, name, lifted(full, getattr(source, name)))
    return target


def _unwritten(make):
    """Fresh GPU memory holds anything, so reading it before writing should show."""

    def empty(*args, **keywords):
        result = make(*args, **keywords)
        result.fill(np.nan if result.dtype.kind == "f" else 1)
        return result

    return empty


def _silent(solver):
    """CuPy does not raise for a singular matrix. Its answer is not finite."""

    def solve(a, *b):
        try:
            return solver(a, *b)
        except np.linalg.LinAlgError:
            if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
                raise
            return solver(a * np.nan, *b)

    return solve


def _special(function):
    def elementwise(x):
        return np.vectorize(function, otypes=[float])(x).astype(np.result_type(x, np.float32))

    return ufunc(elementwise)


cupy = _fill(ModuleType("cupy"), np, "")
cupy.ndarray, cupy.ufunc, cupy.array = ndarray, ufunc, array
cupy.asarray = lambda a, dtype=None, order=None: array(a, dtype, False, order or "K")
cupy.asnumpy = lambda a: a.get() if type(a) is ndarray else np.asarray(a)
cupy.empty, cupy.empty_like = _unwritten(cupy.empty), _unwritten(cupy.empty_like)
cupy.linalg = _fill(SimpleNamespace(), np.linalg, "linalg.")
cupy.linalg.solve, cupy.linalg.inv = _silent(cupy.linalg.solve), _silent(cupy.linalg.inv)
cupy.random = SimpleNamespace(
    default_rng=lambda seed=None: _fill(
        SimpleNamespace(), np.random.default_rng(seed), "Generator."
    )
)
cupy.get_default_memory_pool = lambda: SimpleNamespace(free_all_blocks=lambda: None)
cupy.cuda = SimpleNamespace(
    runtime=SimpleNamespace(
        getDeviceCount=lambda: 1,
        getDeviceProperties=lambda index: {"name": b"test double"},
        deviceSynchronize=lambda: None,
    )
)
special = ModuleType("cupyx.scipy.special")
special.erf, special.erfc = _special(math.erf), _special(math.erfc)


def _raw_kernel(source, name):
    """The kernel's own source runs, in the simulator."""

    def launch(grid, block, args):
        assert all(each.flags.c_contiguous for each in args), "a kernel does not see strides"
        simulate(source, name)(grid, block, inside(args))

    return launch


cupy.RawKernel = _raw_kernel


def install(monkeypatch):
    """Make the double this process's CuPy, until `monkeypatch` is undone."""
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, special.__name__, special)
    monkeypatch.setattr(devices, "find_cupy", lambda: (cupy, ""))
    monkeypatch.setattr(devices, "unread_check", None)
    transfers.clear()
