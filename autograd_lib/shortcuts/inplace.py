"""`+=` and its kin, straight into their target while nothing is recorded."""

from typing import Any

from autograd_lib.devices import QUIET
from autograd_lib.dispatch import fast_path
from autograd_lib.ops.arithmetic import Add, Div, Mul, Sub, add, div, mul, sub
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.ops.casting import promote
from autograd_lib.ops.inplace import in_place, prepare_write, write_in_place
from autograd_lib.tensors import Number, Tensor

_UFUNCS: dict[Any, str] = {add: "add", sub: "subtract", mul: "multiply", div: "true_divide"}


@fast_path(in_place, [write_in_place, *_UFUNCS, Add.forward, Sub.forward, Mul.forward, Div.forward])
def write_directly(op: Any, target: Tensor, *args: Any, alpha: Number = 1, **options: Any) -> Any:
    array = target.array
    if op not in _UFUNCS or len(args) != 1 or options or prepare_write(target, *args):
        return NotImplemented
    a, b = promote(target, *args)
    if a is not target or array.dtype.kind != "f" or (alpha != 1 and op not in (add, sub)):
        return NotImplemented
    if result_shape(array.shape, b.array.shape) != array.shape:
        return NotImplemented
    if alpha != 1:
        b = mul(b, alpha)
    QUIET.copy().run(getattr(a.xp, _UFUNCS[op]), array, b.array, array)
    target._writes[0] += 1
    return target
