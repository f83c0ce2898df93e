"""A check for tests and notebooks."""

from typing import Any

from autograd_lib import dtypes
from autograd_lib.creation import as_tensor

__all__ = ["assert_close"]

_TOLERANCES = {
    dtypes.float16: (1e-3, 1e-5),
    dtypes.float32: (1.3e-6, 1e-5),
    dtypes.float64: (1e-7, 1e-7),
}


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
) -> None:
    """Raise AssertionError unless two tensors are alike, within a tolerance that suits them."""
    a, b = as_tensor(actual).detach(), as_tensor(expected).detach()
    for fact, checked in (("shape", True), ("device", check_device), ("dtype", check_dtype)):
        if checked and getattr(a, fact) != getattr(b, fact):
            raise AssertionError(f"the {fact}s differ: {getattr(a, fact)} != {getattr(b, fact)}")
    if rtol is None and atol is None:
        rtol, atol = max(_TOLERANCES.get(x.dtype, (0.0, 0.0)) for x in (a, b))
    if rtol is None or atol is None:
        raise ValueError("give both rtol and atol, or neither")
    dtype = dtypes.promote_types(a.dtype, b.dtype)
    a, b = a.to("cpu", dtype), b.to("cpu", dtype)
    wrong = ~a.isclose(b, rtol, atol, equal_nan)
    if wrong.any():
        raise AssertionError(
            f"Tensors are not close: {int(wrong.sum())} of {a.numel()} elements differ, "
            f"by up to {(a.double() - b.double())[wrong].abs().max().item():.3g}"
        )
