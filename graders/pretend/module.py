"""The pretend GPU's `cupy` module. It has only the names and keywords that CuPy has."""

import math
from collections.abc import Callable
from functools import wraps
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from graders.pretend.arrays import array, lifted, ndarray, ufunc
from graders.pretend.names import NAMES, refuse

# No case needs more. A huge array that is made only for its shape must stay free of cost.
_LARGEST_FILLED = 2**22


def new_cupy(device_name: str) -> Any:
    """It has no `RawKernel`, so the library takes its plain paths."""
    cupy = _imitation(np, "")
    cupy.ndarray, cupy.ufunc, cupy.array = ndarray, ufunc, array
    cupy.asarray = lambda a, dtype=None, order=None: array(a, dtype, False, order or "K")
    cupy.asanyarray = cupy.asarray
    cupy.asnumpy = lambda a: a.get() if type(a) is ndarray else np.asarray(a)
    cupy.empty, cupy.empty_like = unwritten(cupy.empty), unwritten(cupy.empty_like)
    cupy.linalg = _imitation(np.linalg, "linalg.")
    cupy.linalg.solve, cupy.linalg.inv = _silent(cupy.linalg.solve), _silent(cupy.linalg.inv)
    cupy.random = _imitation(np.random, "random.", _with_dtype)
    cupy.random.default_rng = lambda seed=None: _imitation(
        np.random.default_rng(seed), "Generator.", _with_dtype
    )
    cupy.get_default_memory_pool = lambda: SimpleNamespace(free_all_blocks=lambda: None)
    runtime = _part(
        "cupy.cuda.runtime",
        getDeviceCount=lambda: 1,
        getDeviceProperties=lambda index: {"name": device_name.encode()},
        deviceSynchronize=lambda: None,
    )
    cupy.cuda = _part("cupy.cuda", runtime=runtime)
    return cupy


def _imitation(source: Any, prefix: str, adapt: Callable[[Any], Any] = lambda same: same) -> Any:
    """A module with each of CuPy's names under `prefix` that `source`, from NumPy, has too."""
    module, known = ModuleType(f"cupy.{prefix}".rstrip(".")), set(dir(source))
    vars(module)["__getattr__"] = lambda name: refuse(prefix + name)
    for full, kind in NAMES.items():
        name = full.removeprefix(prefix)
        if not full.startswith(prefix) or name not in known:
            continue
        if kind == "numpy":
            setattr(module, name, getattr(source, name))
        elif kind == "ufunc":
            setattr(module, name, ufunc(getattr(source, name)))
        elif kind.startswith("("):
            setattr(module, name, lifted(full, adapt(getattr(source, name))))
    return module


def _part(name: str, **members: Any) -> ModuleType:
    """A module of which only these members are imitated."""
    module = ModuleType(name)
    vars(module).update(members, __getattr__=lambda member: refuse(member, listed=False))
    return module


def _with_dtype(draw: Callable[..., Any]) -> Callable[..., Any]:
    """Each of CuPy's random functions takes a dtype, and gives an array even for one number."""

    def drawn(*args: Any, dtype: Any = None, **keywords: Any) -> Any:
        numbers = draw(*args, **keywords)
        return None if numbers is None else np.asarray(numbers, dtype)

    return drawn


def unwritten(make: Callable[..., Any]) -> Callable[..., Any]:
    """Fresh memory holds anything, so reading it before writing should show."""

    @wraps(make)
    def empty(*args: Any, **keywords: Any) -> Any:
        result = make(*args, **keywords)
        if result.dtype.kind in "biufc" and result.size <= _LARGEST_FILLED:
            result.fill(np.nan if result.dtype.kind in "fc" else 1)
        return result

    return empty


def _silent(solver: Callable[..., Any]) -> Callable[..., Any]:
    """CuPy does not raise for a singular matrix. Its answer is not finite."""

    def solve(a: Any, *b: Any) -> Any:
        try:
            return solver(a, *b)
        except np.linalg.LinAlgError:
            if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
                raise
            return solver(a * np.nan, *b)

    return solve


def _special(function: Callable[[float], float]) -> ufunc:
    def elementwise(x: Any) -> Any:
        return np.vectorize(function, otypes=[float])(x).astype(np.result_type(x, np.float32))

    return ufunc(elementwise)


special = _part("cupyx.scipy.special", erf=_special(math.erf), erfc=_special(math.erfc))
