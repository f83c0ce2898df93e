"""ReLU with a backward rule on raw arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from autograd_lib import dtypes, shapes
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.dispatch import fast_path
from autograd_lib.kernels.launching import Kernel, has_kernels
from autograd_lib.ops import activations
from autograd_lib.tensors import Tensor, wrap

_relu_gradient = Kernel(Path(__file__).with_suffix(".cu"), "relu_gradient")


class Relu(activations.Relu):
    def _run_backward(self, grad: Tensor) -> Any:
        if mode.recording or not (grad.xp is np or has_kernels(grad)):
            return self.backward(self, grad)
        result = self._unchanged_saved()[0].array
        if grad.xp is not np:
            out = grad.xp.empty(result.shape, result.dtype)
            _relu_gradient.for_each(out.size, grad.xp.ascontiguousarray(grad.array), result, out)
            return wrap(out)
        # A product of the bits, unlike one of the numbers, turns inf and NaN into 0 too.
        return wrap((grad.array.view(f"i{result.itemsize}") * ~(result <= 0)).view(result.dtype))


@fast_path(
    activations.relu, bypasses=[activations.Relu, shapes.broadcast_shapes, dtypes.promote_types]
)
def raw_relu(x: Tensor) -> Tensor:
    return Relu.apply(x)
